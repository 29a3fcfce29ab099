//! The recheck of a branch in CI, which needs no state: commits stand in for the snapshots.

mod branch;

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use xxhash_rust::xxh3::xxh3_128;

use crate::config;
use crate::engine::Request;
use crate::gate::guarded_run::Observer;
use crate::gate::rerun::Reruns;
use crate::gate::{Error, Gate, Result, RunOptions, Shown};
use crate::policy::guard::{Findings, Rules};
use crate::policy::rerun::{self, Kind};
use crate::policy::{
    Changes, Fact, FileNote, Finding, Mode, Note, POLICY_FILE, PatternSet, Phase, Policy, Reader,
    RelPath, Report, Rule,
};
use crate::tree::git::{self, Blobs};
use crate::tree::{BlobStore, Reach, Snapshot, Survey, shift};
use branch::Branch;

#[derive(Debug, Clone)]
pub struct Base {
    pub revision: String,
    /// Changes that a reviewer has passed.
    pub accepted: PatternSet,
    pub enforces_scope: bool,
}

impl Gate {
    /// The report, and the changes that its findings name.
    pub fn run_against(
        &self,
        root: &Path,
        base: &Base,
        options: &RunOptions,
        observer: Observer,
    ) -> Result<(Report, Vec<Shown>)> {
        let (tip, fork) = find_commits(root, &base.revision)?;
        let phase = Phase::Open.with_lock(self.lock_tests);
        let (policy, is_first_policy) = judging_policy(root, &tip, base)?;
        let at_fork = RefCell::new(Blobs::new(root));
        let wirings = &self
            .wirings()
            .installed(|path| at_fork.borrow_mut().read(&format!("{fork}:./{}", path.as_str())));
        let branch = Branch { root, fork: &fork, policy: &policy, wirings, phase };
        let store = self.store.worktree(root);
        let request = options.request(root, &store, phase);

        let before = branch.changes()?;
        let mut report = options.run_checks(&policy, &request, phase, observer)?;
        // What the checks ran on counts, even if they then undid it.
        let mut changes = branch.changes()?;
        for (path, change) in &mut changes {
            change.is_output = !before.contains_key(path);
        }
        let undone = before.into_iter().filter(|(path, _)| !changes.contains_key(path));
        changes.extend(undone.collect::<Vec<_>>());
        changes.retain(|path, _| {
            !(is_first_policy && (policy.files.contains(path) || wirings.includes(path)))
        });

        let blobs = BlobStore::new(root, store.path("copies"));
        let contents = &|path: &RelPath, entry| blobs.read(path, entry);
        let rules = Rules {
            policy: &policy,
            phase,
            wirings,
            enforces_scope: base.enforces_scope,
            contents,
        };
        let mut findings = waived(&rules, &changes, &base.accepted);
        let mut edited = policy.files.iter().filter(|file| changes.contains_key(*file)).peekable();
        if edited.peek().is_some() && root.join(POLICY_FILE).exists() {
            match config::load(root) {
                Ok(own) if edited.all(|file| base.accepted.covers(file)) => {
                    allow_settings(&mut findings, &Rules { policy: &own, ..rules }, &changes);
                }
                Ok(_) => {}
                // No reviewer can pass a policy that would stop every run once it is merged.
                Err(invalid) => findings.violations.push(Finding::at(
                    &RelPath::new(POLICY_FILE),
                    Fact::InvalidPolicy(invalid.summary()),
                )),
            }
        }
        report.add(findings);
        if report.passes() && report.mode == Mode::Full {
            let found = rerun(&rules, &changes, &report, &request, options.in_ci, &fork)?;
            report.notes.extend(found.notes.into_iter().map(Note::Rerun));
            for question in found.questions {
                let is_annotation =
                    matches!(question.kind, Kind::BehaviourChanged | Kind::OldTestsFail)
                        || (!question.files.is_empty()
                            && question.files.iter().all(|it| base.accepted.covers(it)));
                if is_annotation {
                    report.notes.push(Note::Finding(question.into()));
                } else {
                    report.questions.push(question.into());
                }
            }
        }
        report.notes.extend(is_first_policy.then(|| Note::FirstPolicy(base.revision.clone())));
        report.reader = Reader::Reviewer;
        let named: BTreeSet<_> = report.findings().flat_map(Finding::files).collect();
        let shown = Shown::all(root, &Vec::from_iter(named), &changes, contents);
        Ok((report, shown))
    }
}

/// The guard's findings, without those that lie in accepted paths.
fn waived(rules: &Rules, changes: &Changes, accepted: &PatternSet) -> Findings {
    let mut findings = rules.findings(changes);
    let found = findings.violations.iter().chain(&findings.questions).flat_map(Finding::files);
    let note =
        FileNote::Accepted.on(found.filter(|path| accepted.covers(path)).collect::<BTreeSet<_>>());
    let Some(note) = note else { return findings };
    // A ratchet counts over all its files, so it is counted again without the accepted ones.
    let mut rest = changes.clone();
    rest.retain(|path, _| !accepted.covers(path));
    let Findings { mut violations, mut questions, .. } = rules.findings(&rest);
    let was_broken = |name: &str| {
        findings.violations.iter().chain(&findings.questions).any(|it| it.ratchet() == Some(name))
    };
    for list in [&mut violations, &mut questions] {
        list.retain(|finding| finding.ratchet().is_none_or(was_broken));
    }
    findings.notes.push(note);
    Findings { violations, questions, ..findings }
}

/// Settings that were generated again from an accepted policy need only serve that one.
fn allow_settings(findings: &mut Findings, rules: &Rules, changes: &Changes) {
    let serves = |path: &RelPath| {
        rules.wirings.is_settings(path)
            && changes.get(path).is_some_and(|it| rules.weakening(path, it).is_none())
    };
    findings
        .violations
        .retain(|it| !(it.rule() == Rule::Protect && it.path.as_ref().is_some_and(serves)));
}

fn rerun(
    rules: &Rules,
    changes: &Changes,
    real: &Report,
    request: &Request,
    in_ci: bool,
    fork: &str,
) -> Result<rerun::Findings> {
    let source =
        changes.iter().filter(|(_, change)| !change.is_output && change.approved != change.current);
    let changes: BTreeMap<_, _> =
        source.map(|(path, it)| (path.clone(), (it.approved, it.current))).collect();
    let snapshot = LazyCell::new(|| {
        let (mut snapshot, reach) = (Snapshot::default(), &Reach::of(&rules.policy.protect));
        // A tree that cannot be listed gives a copy in which the checks fail, which is a question.
        let _ = snapshot
            .scan(request.root, Survey { reach, wanted: &BTreeSet::new(), freeze_rules: false });
        snapshot
    });
    let files = &|| {
        let mut files = Vec::new();
        snapshot.each_file(&mut |path, entry| files.push((path, entry)));
        files
    };
    let old = xxh3_128(fork.as_bytes());
    let new = changes
        .iter()
        .map(|(path, (old, new))| shift(path, *old, *new))
        .fold(old, u128::wrapping_add);
    let (policy, contents, is_ignored) =
        (rules.policy, rules.contents, &|path: &RelPath| snapshot.is_ignored(path));
    let reruns = Reruns {
        request: *request,
        policy,
        in_ci,
        files,
        is_ignored,
        changes: &changes,
        contents,
        trees: (old, new),
    };
    Ok(reruns.judge(real, rerun::Earlier::default())?)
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
