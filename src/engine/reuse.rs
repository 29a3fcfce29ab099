//! When a check with `inputs` may keep an earlier pass.

use xxhash_rust::xxh3::xxh3_128;

use super::Request;
use super::environment::ENVIRONMENT;
use super::plan::Step;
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
