//! When a check with `inputs` may keep an earlier pass.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_128;

use super::Request;
use super::environment::ENVIRONMENT;
use super::plan::Step;
use crate::policy::Pattern;
use crate::tree;

/// A hash of all that a pass rests on, but for the definition. `None` rules out reuse.
///
/// `needs` holds the same for the steps that it needs, which may have built what it reads.
pub fn grounds(
    step: &Step,
    request: &Request,
    container: Option<&str>,
    needs: &[u128],
) -> Option<u128> {
    let mut globs = step.check.inputs.patterns().iter().flat_map(Pattern::globs);
    // A copy that no needed step brings up to date may have lagged behind the inputs.
    let is_copy = container.and(step.check.container.as_ref()).is_some_and(|one| !one.mounted);
    if (is_copy && step.needs.is_empty())
        || globs.any(|glob| passes_through_link(request.root, glob))
    {
        return None;
    }
    let _ = request.store.create();
    let files = tree::fingerprint(request.root, request.store.folder(), &step.check.inputs).ok()?;
    if files == 0 {
        // Globs that match no file would never change.
        return None;
    }
    let surroundings = container.map_or_else(|| ENVIRONMENT.to_string(), String::from);
    let version = env!("CARGO_PKG_VERSION");
    Some(xxh3_128(format!("{files} {surroundings} {needs:?} {version}").as_bytes()))
}

/// A scan does not follow a link to a folder, so it would miss the files that `glob` means.
fn passes_through_link(root: &Path, glob: &str) -> bool {
    let folders = Path::new(glob).ancestors().filter(|path| !path.as_os_str().is_empty());
    folders.map(|folder| root.join(folder)).any(|path| path.is_symlink() && path.is_dir())
}
