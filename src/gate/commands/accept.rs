//! `verify accept`: the human approves an agent's changes.

use std::collections::BTreeSet;
use std::path::Path;

use crate::engine;
use crate::gate::changes::Tracker;
use crate::gate::project::Project;
use crate::gate::store::Runs;
use crate::gate::{Error, Gate, Result};
use crate::policy::attribution::Decision;
use crate::policy::guard::Findings;
use crate::policy::{
    Changes, Contents, Fact, Finding, Guard, PatternSet, Policy, RelPath, Report, Version,
};
use crate::tree::git;

/// A change to show. Content that is absent, lost or secret is `None`.
#[derive(Debug)]
pub struct Shown {
    pub path: RelPath,
    pub before: (Version, Option<Vec<u8>>),
    pub after: (Version, Option<Vec<u8>>),
    /// Git keeps the file out of the repository, or its plain text. An agent must not read it here.
    pub is_private: bool,
}

#[derive(Debug)]
pub struct Accepted {
    /// The changes that the guard speaks of.
    pub shown: Vec<Shown>,
    /// Why the state had been lost, if it was.
    pub lost: Option<String>,
}

impl Gate {
    /// Approves the agent's changes to `paths`, or all of them.
    pub fn accept(&self, root: &Path, paths: Option<&PatternSet>) -> Result<Accepted> {
        let mut project = Project::lock(self, root)?;
        project.look()?;
        let (chosen, accepted) = waiting(&mut project, paths)?;
        project.approve(&chosen, Decision::Accepted);
        project.log_mut().lost.take_if(|_| paths.is_none());
        let latest = Runs::read(project.state.store());
        if project.state.tracker().changes().is_empty()
            && latest.latest().is_some_and(|it| lacks_count(&it.report))
        {
            engine::forget_history(project.state.store())?;
        }
        // The turn log repeats which policy is approved now.
        let _ = project.policy()?;
        project.state.save_and_prune()?;
        Ok(accepted)
    }

    /// What [`Self::accept`] would approve.
    pub fn waiting(
        &self,
        root: &Path,
        paths: Option<&PatternSet>,
        by_agent: bool,
    ) -> Result<Accepted> {
        let mut view = Project::view(self, root, by_agent);
        view.look()?;
        Ok(waiting(&mut view, paths)?.1)
    }
}

/// Of a project that has just been looked at.
pub(super) fn waiting(
    project: &mut Project,
    paths: Option<&PatternSet>,
) -> Result<(Vec<RelPath>, Accepted)> {
    let policy = project.policy()?.unwrap_or_default();
    let (findings, root) = (project.standing_findings(&policy), project.root().to_owned());
    let (log, tracker) = project.state.parts();
    let is_chosen = |path: &&RelPath| paths.is_none_or(|paths| paths.covers(path));
    let chosen: Vec<_> = tracker.changes().keys().filter(is_chosen).cloned().collect();
    if paths.is_some() && chosen.is_empty() {
        return Err(Error::usage(
            "no agent has an unapproved change there",
            "`verify status` lists those that do",
        ));
    }
    let guarded = guarded_paths(tracker, &policy, &findings);
    let shown: Vec<_> =
        chosen.iter().filter(|path| paths.is_some() || guarded.contains(path)).collect();
    let shown =
        Shown::all(&root, &shown, tracker.changes(), &|path, entry| tracker.read(path, entry));
    Ok((chosen.clone(), Accepted { shown, lost: log.lost.clone().filter(|_| paths.is_none()) }))
}

/// The changes that a rule or a rerun speaks of, or could.
fn guarded_paths<'a>(
    tracker: &'a Tracker,
    policy: &Policy,
    findings: &Findings,
) -> BTreeSet<&'a RelPath> {
    let found = || findings.violations.iter().chain(&findings.questions);
    let named: BTreeSet<_> = found().flat_map(Finding::files).collect();
    let broken = policy.ratchets.iter().filter(|ratchet| {
        found().any(|it| matches!(&it.fact, Fact::Ratchet { name, files, .. } if *name == ratchet.name && !files.is_whole()))
    });
    let broken: Vec<_> = broken.collect();
    let is_guarded = |path: &&RelPath| {
        named.contains(path)
            || policy.guard(path).is_some_and(|guard| guard != Guard::Watched)
            || broken.iter().any(|ratchet| ratchet.paths.covers(path))
    };
    tracker.changes().keys().filter(is_guarded).collect()
}

impl Shown {
    pub(in crate::gate) fn all(
        root: &Path,
        paths: &[&RelPath],
        changes: &Changes,
        contents: Contents,
    ) -> Vec<Self> {
        let filtered = git::filtered(root, paths);
        let shown = |path: &&RelPath| {
            let change = changes.get(*path)?;
            let side =
                |version: Version| (version, version.and_then(|entry| contents(path, entry)));
            Some(Self {
                path: (*path).clone(),
                before: side(change.locked.unwrap_or(change.approved)),
                after: side(change.current),
                is_private: change.is_ignored || filtered.contains(*path),
            })
        };
        paths.iter().filter_map(shown).collect()
    }
}

/// Whether a test check may be red only since it has stopped reporting a count of tests.
fn lacks_count(report: &Report) -> bool {
    report.faulty_checks().any(|check| check.is_test && check.tests_run.is_none())
}
