//! `verify restore`: undoes an agent's violations. What it replaces is kept.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::gate::changes::{Tracker, Undone};
use crate::gate::project::Project;
use crate::gate::store::inbox::{self, News};
use crate::gate::{Gate, Result};
use crate::policy::guard::Findings;
use crate::policy::{
    Change, Fact, FileNote, Finding, Guard, PatternSet, Policy, RelPath, Rule, Version,
};

#[derive(Debug, Default)]
pub struct Restored {
    pub undone: Undone,
    /// Check files in question were put back, and the code that changed with them was not.
    pub leaves_code: bool,
    /// The ratchets and doubts that stand. A file is restored for them only if it is named.
    pub left: Vec<Finding>,
}

impl Gate {
    /// Undoes the violations of locks and scope and the check files in question, or every change of an agent's to `paths`.
    ///
    /// `agent` is the conversation that asks, whose human is then told. `cwd` is left standing.
    pub fn restore(
        &self,
        root: &Path,
        cwd: &Path,
        paths: Option<&PatternSet>,
        agent: Option<&str>,
    ) -> Result<Restored> {
        let mut project = Project::view(self, root, agent.is_some());
        if project.log().generation == 0 {
            return Ok(Restored::default());
        }
        project.look()?;
        let policy = project.policy()?.unwrap_or_default();
        let findings = project.standing_findings(&policy);
        let tracker = project.state.tracker();
        let mut targets = BTreeMap::new();
        if let Some(paths) = paths {
            // What is to be undone now outranks what an earlier turn discarded.
            let as_target = |(path, entry)| (path, Some(entry));
            targets.extend(tracker.discarded_work().into_iter().map(as_target));
            targets.extend(tracker.changes().iter().map(|(path, it)| (path.clone(), it.approved)));
            targets.extend(tracker.newly_discarded(true).into_iter().map(as_target));
            targets.retain(|path, version| paths.covers(path) && tracker.version(path) != *version);
        }
        for finding in findings.violations.iter().filter(|it| it.rule() != Rule::Ratchet) {
            let Some((path, change)) =
                finding.path.as_ref().and_then(|it| tracker.changes().get_key_value(it))
            else {
                continue;
            };
            if paths.is_none_or(|paths| paths.covers(path)) {
                targets.insert(path.clone(), earlier_version(finding, change));
            }
        }
        if paths.is_none() {
            for path in questioned(tracker, &policy, &findings) {
                targets.entry(path.clone()).or_insert(tracker.approved(path));
            }
        }
        let undone = tracker.undo(&targets, cwd)?;
        if let Some(note) = FileNote::Restored
            .on(undone.put_back.iter().chain(&undone.removed))
            .filter(|_| agent.is_some())
        {
            let _ = inbox::post(root, agent, News::Note(note));
        }
        project.look()?;
        let had_questions = findings.questions.iter().any(|it| it.rule() == Rule::Tests);
        let leaves_code = had_questions
            && !undone.put_back.is_empty()
            && project.state.tracker().source_changes().next().is_some();
        let findings = project.standing_findings(&policy);
        let ratchets = findings.violations.into_iter().filter(|it| it.rule() == Rule::Ratchet);
        let left = ratchets.chain(findings.questions).collect();
        Ok(Restored { undone, leaves_code, left })
    }
}

/// The check files that a finding names, and the deleted tests that no other can have taken in.
fn questioned<'a>(tracker: &'a Tracker, policy: &Policy, findings: &Findings) -> Vec<&'a RelPath> {
    let asked: BTreeSet<_> = findings
        .questions
        .iter()
        .filter(|it| it.ratchet().is_none())
        .flat_map(Finding::files)
        .collect();
    let counted: BTreeSet<_> = findings.violations.iter().flat_map(Finding::files).collect();
    let is_test = |path| policy.guard(path) == Some(Guard::Test);
    let may_have_moved =
        tracker.source_changes().any(|(path, it)| is_test(path) && it.current.is_some());
    let chosen = tracker.source_changes().filter(|(path, change)| {
        let is_deleted_test = is_test(path) && change.current.is_none();
        let is_check_file = is_test(path) || policy.guard(path) == Some(Guard::Setting);
        !change.is_doubtful
            && ((is_check_file && asked.contains(path))
                || (is_deleted_test && (counted.contains(path) || !may_have_moved)))
    });
    chosen.map(|(path, _)| path).collect()
}

/// A lock goes back to the file as it was locked, with the agent's work from before that.
fn earlier_version(finding: &Finding, change: &Change) -> Version {
    let breaks_lock =
        matches!(finding.fact, Fact::Locked(_) | Fact::LockedKeys(_) | Fact::LockedInlineTests);
    change.locked.filter(|_| breaks_lock).unwrap_or(change.approved)
}
