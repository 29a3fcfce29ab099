//! Whose change it is. In doubt, it is the agent's.

use crate::gate::records::call::{Call, Target};
use crate::policy::RelPath;
use crate::tree::{Difference, When};

#[derive(Debug, Default)]
pub struct Blame<'a> {
    /// The calls that may have made the change. If there are none, the human did.
    pub culprits: Vec<&'a Call>,
    /// Calls that may have written the path too, before that.
    pub suspects: Vec<&'a Call>,
}

pub fn blame<'a>(change: &Difference, calls: &'a [Call], sentinels: &[RelPath]) -> Blame<'a> {
    let mut blame = Blame::default();
    let times = || [&change.when].into_iter().chain(&change.arrival);
    let was_deleted = change.after.is_none()
        && matches!(&change.when, When::InFolder(folder, _) if Some(folder) == change.path.parent().as_ref());
    // A call that left the file as it was cannot have deleted it, whatever else it did to the folder.
    let left_in_place =
        |call: &Call| was_deleted && !may_have_touched(call, &change.path, sentinels);
    for call in calls.iter().filter(|call| !left_in_place(call)) {
        if times()
            .any(|when| could_have(call, &change.path, when, sentinels) && was_running(call, when))
        {
            blame.culprits.push(call);
        } else if could_have(call, &change.path, &change.when, sentinels) {
            blame.suspects.push(call);
        }
    }
    blame
}

/// Whether `call` could have written `path`, at `when` or before.
fn could_have(call: &Call, path: &RelPath, when: &When, sentinels: &[RelPath]) -> bool {
    let (witness, time) = match when {
        When::At(time) => (path, time),
        When::InFolder(folder, time) => (folder, time),
        When::Earlier(_) => return false,
        When::Unknown => {
            return call.reaches_anywhere() || call.target == Target::File(path.clone());
        }
    };
    let reaches = match &call.target {
        Target::File(file) => file == path && matches!(when, When::At(_)),
        Target::Anywhere => may_have_touched(call, witness, sentinels),
    };
    call.start <= time.at_latest() && reaches
}

fn may_have_touched(call: &Call, path: &RelPath, sentinels: &[RelPath]) -> bool {
    let bit = || sentinels.iter().position(|sentinel| sentinel == path);
    call.touched.is_none_or(|touched| bit().is_none_or(|at| touched >> at & 1 == 1))
}

/// A folder's time is only that of its last change, so it clears no call that had ended by then.
fn was_running(call: &Call, when: &When) -> bool {
    !matches!((when, call.end), (When::At(time), Some(end)) if *time > end)
}
