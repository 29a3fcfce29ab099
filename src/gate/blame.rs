//! Whose change it is. In doubt, it is the agent's.

use super::ledger::{Call, Target};
use crate::policy::RelPath;
use crate::tree::When;

#[derive(Debug, Default)]
pub struct Blame<'a> {
    /// The calls that may have made the change. If there are none, the human did.
    pub culprits: Vec<&'a Call>,
    /// Calls that may have written the path too, before that.
    pub suspects: Vec<&'a Call>,
}

pub fn blame<'a>(
    path: &RelPath,
    when: &When,
    calls: &'a [Call],
    sentinels: &[RelPath],
) -> Blame<'a> {
    if calls.is_empty() {
        return Blame::default();
    }
    let bit = |path: &RelPath| sentinels.iter().position(|sentinel| sentinel == path);
    let witnesses =
        [bit(path), if let When::InFolder(folder, _) = when { bit(folder) } else { None }];
    let could_write = |call: &&Call| match (&call.target, call.touched) {
        (Target::File(file, _), _) => file == path && !matches!(when, When::InFolder(..)),
        (Target::Anywhere, Some(touched)) => {
            witnesses.iter().flatten().all(|at| touched >> at & 1 == 1)
        }
        (Target::Anywhere, None) => true,
    };
    let began_in_time = |call: &&Call| match when {
        When::At(time) | When::InFolder(_, time) => call.start <= time.at_latest(),
        When::Earlier(_) => false,
        When::Unknown => true,
    };
    let was_running = |call: &&Call| match when {
        When::At(time) => call.end.is_none_or(|end| *time <= end),
        _ => true,
    };
    let (culprits, suspects) =
        calls.iter().filter(could_write).filter(began_in_time).partition(was_running);
    Blame { culprits, suspects }
}
