//! When a check with `inputs` may keep an earlier pass.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_128;

use super::Request;
use super::environment::ENVIRONMENT;
use super::plan::Step;
use crate::policy::Pattern;
use crate::tree::Inputs;

/// The step's inputs as they are now. `None` rules out reuse.
pub fn read_inputs<'a>(step: &Step, request: &Request<'a>) -> Option<Inputs<'a>> {
    let inputs = &step.check.inputs;
    let mut globs = inputs.patterns().iter().flat_map(Pattern::globs);
    // Code that is copied into a container may be stale, unless a needed step refreshes it.
    let is_copy =
        !request.no_container && step.check.container.as_ref().is_some_and(|one| !one.mounted);
    if inputs.is_empty()
        || (is_copy && step.needs.is_empty())
        || globs.any(|glob| passes_through_link(request.root, glob))
    {
        return None;
    }
    let _ = request.store.create();
    let files = Inputs::read(request.root, request.store.folder(), inputs).ok()?;
    // Globs that match no file would never change.
    (files.fingerprint != 0).then_some(files)
}

/// A hash of all that a pass rests on, but for the definition.
///
/// `needs` holds the same for the steps that it needs, which may have built what it reads.
pub fn grounds(inputs: &Inputs, container: Option<&str>, needs: &[u128]) -> u128 {
    let surroundings = container.map_or_else(|| ENVIRONMENT.to_string(), String::from);
    let (files, version) = (inputs.fingerprint, env!("CARGO_PKG_VERSION"));
    xxh3_128(format!("{files} {surroundings} {needs:?} {version}").as_bytes())
}

/// A scan does not follow a link to a folder, so it would miss the files that `glob` means.
fn passes_through_link(root: &Path, glob: &str) -> bool {
    let folders = Path::new(glob).ancestors().filter(|path| !path.as_os_str().is_empty());
    folders.map(|folder| root.join(folder)).any(|path| path.is_symlink() && path.is_dir())
}
