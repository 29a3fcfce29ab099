//! What the human should know of a turn as a whole, whatever its verdict.

use std::cell::LazyCell;

use super::project::Project;
use super::store::{Runs, Tree};
use crate::policy::{Change, FileNote, Note, RelPath, Report};
use crate::tree::git;

pub fn add(session: &str, project: &mut Project, report: &mut Report) {
    report.notes.extend(unchecked_branch(session, project));
    let (log, tracker) = project.state.parts();
    let turn = log.turn(session);
    let mut discarded = turn.discarded.clone();
    discarded.retain(|path| tracker.is_discarded(path));
    discarded
        .extend(tracker.newly_discarded(turn.has_run_commands).into_iter().map(|(path, _)| path));
    report.notes.splice(0..0, FileNote::Discarded.on(&discarded));
    // Tools make most ignored files. Those that people write, such as `.env`, are hidden ones.
    let is_lost = |(path, it): &(&RelPath, &Change)| {
        it.is_ignored && it.current.is_none() && path.name().starts_with('.')
    };
    let lost = tracker.source_changes().filter(is_lost).map(|(path, _)| path);
    report.notes.extend(FileNote::IgnoredDeleted.on(lost));
    report.notes.extend(FileNote::BroughtIn.on(&turn.brought_in));
    report.notes.extend(FileNote::ByHuman.on(&turn.by_human));
    for note in &turn.notes {
        if !report.notes.contains(note) {
            report.notes.push(note.clone());
        }
    }
}

/// Names a branch on which the turn committed work that it then left, with no green run of it.
pub fn unchecked_branch(session: &str, project: &mut Project) -> Option<Note> {
    let commits = project.log().turns.get(session)?.commits.clone();
    if commits.is_empty() {
        return None;
    }
    let (root, store) = (project.root().to_owned(), project.state.store().clone());
    let tracker = project.state.tracker();
    let runs = LazyCell::new(|| Runs::read(&store));
    let has_passed =
        |tree| runs.newest_first().any(|run| run.tree == Tree::Digest(tree) && run.is_green());
    let left = commits.iter().filter(|(id, commit)| {
        !tracker.changes().contains_key(&commit.path)
            && !git::is_ancestor(&root, id, "HEAD")
            && !commit.tree.is_some_and(has_passed)
    });
    let branch = left.into_iter().find_map(|(id, _)| git::branch_at(&root, id))?;
    Some(Note::UncheckedBranch(branch))
}
