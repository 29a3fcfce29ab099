//! The recheck of a branch in CI, which needs no state: commits stand in for the snapshots.

mod branch;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use crate::config;
use crate::gate::trial::Observer;
use crate::gate::{Error, Gate, Result, RunOptions};
use crate::policy::guard::{Audience, Findings, Judge, name_some};
use crate::policy::{
    Changes, POLICY_FILE, PatternSet, Phase, Policy, RelPath, Report, Rule, Violation,
};
use crate::tree::Vault;
use crate::tree::git::{self, Blobs};
use branch::Branch;

#[derive(Debug, Clone)]
pub struct Base {
    pub revision: String,
    /// Changes that a reviewer has passed.
    pub accepted: PatternSet,
    pub enforces_scope: bool,
}

impl Gate {
    pub fn run_against(
        &self,
        root: &Path,
        base: &Base,
        options: &RunOptions,
        observer: Observer,
    ) -> Result<Report> {
        let (tip, fork) = find_commits(root, &base.revision)?;
        let phase = Phase::Open.with_lock(self.lock_tests);
        let (policy, is_first_policy) = judging_policy(root, &tip, base)?;
        let branch = Branch { root, fork: &fork, policy: &policy, wiring: &self.wiring, phase };
        let before = branch.changes()?;
        let mut report = self.run_checks(root, &policy, phase, options, observer)?;

        // What the checks ran on counts, even if they then undid it.
        let mut changes = branch.changes()?;
        for (path, change) in &mut changes {
            change.is_output = !before.contains_key(path);
        }
        let is_setup = |path: &RelPath| policy.files.contains(path) || self.wiring.includes(path);
        let vault = Vault::new(root, self.store.worktree(root).path("copies"));
        let judge = Judge {
            policy: &policy,
            phase,
            wiring: &self.wiring,
            audience: Audience::Reviewer { enforces_scope: base.enforces_scope },
            contents: &|path, entry| vault.read(path, entry),
        };
        let undone = before.into_iter().filter(|(path, _)| !changes.contains_key(path));
        changes.extend(undone.collect::<Vec<_>>());
        changes.retain(|path, _| !(is_first_policy && is_setup(path)));
        let mut findings = judge.judge(&changes);
        if !base.accepted.is_empty() {
            waive(&mut findings, &judge, &changes, &base.accepted);
        }
        let mut edited = policy.files.iter().filter(|file| changes.contains_key(*file)).peekable();
        if edited.peek().is_some() && root.join(POLICY_FILE).exists() {
            match config::load(root) {
                Ok(own) if edited.all(|file| base.accepted.covers(file)) => {
                    allow_settings(&mut findings, &Judge { policy: &own, ..judge }, &changes);
                }
                Ok(_) => {}
                Err(invalid) => findings.violations.push(unusable(&invalid)),
            }
        }
        report.add(findings);
        if is_first_policy {
            report.notices.push(format!(
                "{} has no valid {POLICY_FILE}, so this branch's own policy judges it",
                base.revision
            ));
        }
        Ok(report)
    }
}

/// Drops the violations that lie in accepted paths. It adds none.
fn waive(findings: &mut Findings, judge: &Judge, changes: &Changes, accepted: &PatternSet) {
    let paths = findings.violations.iter().filter_map(|violation| violation.path.as_ref());
    let waived = name_some(paths.filter(|path| accepted.covers(path)).collect::<BTreeSet<_>>());
    findings.notices.extend(waived.map(|paths| format!("accepted by a reviewer: {paths}")));

    // A ratchet counts over all its files, so it is counted again without the accepted ones.
    let mut rest = changes.clone();
    rest.retain(|path, _| !accepted.covers(path));
    let recounted = judge.judge(&rest).violations;
    let ratchet = |violation: &Violation| {
        let is_named = |name: &str| violation.message.starts_with(&format!("{name}: "));
        let named = judge.policy.ratchets.iter().position(|ratchet| is_named(&ratchet.name));
        named.filter(|_| violation.rule == Rule::Ratchet)
    };
    let what_is_left = |old: Violation| match ratchet(&old) {
        None => old.path.as_ref().is_none_or(|path| !accepted.covers(path)).then_some(old),
        named => recounted.iter().find(|new| ratchet(new) == named).cloned(),
    };
    findings.violations = findings.violations.drain(..).filter_map(what_is_left).collect();
}

/// Settings that were generated again from an accepted policy need only serve that one.
fn allow_settings(findings: &mut Findings, judge: &Judge, changes: &Changes) {
    let serves = |path: &RelPath| {
        judge.wiring.settings.contains(&path.as_str())
            && changes.get(path).is_some_and(|change| judge.weakening(path, change).is_none())
    };
    let is_answered = |broken: &Violation| {
        broken.rule == Rule::Protect && broken.path.as_ref().is_some_and(serves)
    };
    findings.violations.retain(|violation| !is_answered(violation));
}

/// No reviewer can pass a policy that would stop every run once it is merged.
fn unusable(invalid: &config::Invalid) -> Violation {
    let message = format!(
        "this branch's policy is invalid: {}; mend what `verify lint-config` names",
        invalid.summary()
    );
    Violation { rule: Rule::Protect, path: Some(RelPath::new(POLICY_FILE)), message }
}

/// The base's commit, and the last one that it shares with `HEAD`.
fn find_commits(root: &Path, revision: &str) -> Result<(String, String)> {
    let deepen = "fetch the whole history: `git fetch --unshallow`, or `fetch-depth: 0` on GitHub";
    if let Err(error) = git::resolve(root, "HEAD") {
        return Err(Error::usage(
            format!("--base needs a git repository with a commit ({error})"),
            "run it in a clone",
        ));
    }
    let tip = git::resolve(root, revision).map_err(|_| {
        let help = if git::is_shallow(root) {
            format!("this clone is shallow; {deepen}")
        } else {
            "check the name, or fetch it: `git fetch origin BRANCH`".to_owned()
        };
        Error::usage(format!("git knows no revision `{revision}`"), help)
    })?;
    let fork = git::merge_base(root, &tip, "HEAD").ok_or_else(|| {
        if git::is_shallow(root) {
            Error::usage(
                format!("this clone is too shallow to show where it left `{revision}`"),
                deepen,
            )
        } else {
            Error::usage(
                format!("`{revision}` and HEAD share no commit"),
                "name the branch that this one will be merged into",
            )
        }
    })?;
    Ok((tip, fork))
}

/// The base's policy. If the base has none that loads, the branch's own, and `true`.
fn judging_policy(root: &Path, tip: &str, base: &Base) -> Result<(Policy, bool)> {
    let blobs = RefCell::new(Blobs::new(root));
    let at_base = |path: &RelPath| blobs.borrow_mut().read(&format!("{tip}:./{}", path.as_str()));
    if at_base(&RelPath::new(POLICY_FILE)).is_none() {
        return Ok((config::load(root)?, true));
    }
    // A preset that the base does not hold comes from a submodule or a package.
    let read =
        |path: &RelPath| at_base(path).map_or_else(|| config::read_file(&path.under(root)), Ok);
    match config::load_from(&read) {
        // Only a branch that a reviewer has passed can mend it.
        Err(_) if base.accepted.covers(&RelPath::new(POLICY_FILE)) => {
            Ok((config::load(root)?, true))
        }
        loaded => Ok((loaded?, false)),
    }
}
