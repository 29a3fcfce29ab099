//! When a check with `inputs` may keep an earlier pass.

use xxhash_rust::xxh3::xxh3_128;

use super::Request;
use super::environment::ENVIRONMENT;
use super::plan::{Step, with_needs};
use crate::policy::{CheckResult, Status};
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
    let surroundings = container.map_or_else(|| ENVIRONMENT.to_string(), String::from);
    let version = env!("CARGO_PKG_VERSION");
    Some(xxh3_128(format!("{files} {surroundings} {needs:?} {version}").as_bytes()))
}

/// The steps to run again, because a reused step may have left them without what it once made.
pub fn in_doubt(steps: &[Step], results: &[CheckResult]) -> Vec<usize> {
    let mut doubted = vec![false; steps.len()];
    let with_status = |wanted: &[Status]| {
        (0..steps.len()).filter(|&at| wanted.contains(&results[at].status)).collect::<Vec<_>>()
    };
    let rests_on_reuse =
        |at: &usize| with_needs(steps, *at).iter().any(|&need| results[need].cached);
    for failed in with_status(&[Status::Failed, Status::Error]) {
        for at in with_needs(steps, failed).into_iter().filter(rests_on_reuse) {
            doubted[at] = true;
        }
    }
    if doubted.contains(&true) {
        for at in with_status(&[Status::Skipped]) {
            doubted[at] = true;
        }
    }
    (0..steps.len()).filter(|&at| doubted[at]).collect()
}
