//! Which projects a tool call can write to, and what a project that is new to the gate starts from.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::changes::links::{is_same_file, resolved};
use super::changes::{Writer, WriterKind};
use super::project::Project;
use super::store::Turn;
use super::{Conversation, Gate, Result, Script};
use crate::config;
use crate::platform::Time;
use crate::policy::{Change, POLICY_FILE, RelPath};
use crate::tree::{git, is_never_scanned, look_at};

/// Words by which a command can reach a project that it does not spell out.
const WAYS_OUT: [&str; 4] = ["../", "cd ..", "~/", "$"];

/// Each project that holds one of `files`, with their names there.
pub fn of_files(conversation: &Conversation, files: &[PathBuf]) -> Vec<(PathBuf, Vec<RelPath>)> {
    let gate = conversation.gate();
    let files: Vec<_> = files.iter().map(|file| resolved(file)).collect();
    let mut roots = conversation.roots();
    for nearest in files.iter().filter_map(|file| gate.find_root(file.parent()?)) {
        roots.extend((!roots.contains(&nearest)).then_some(nearest));
    }
    let names = |root: PathBuf| {
        let own = gate_files(gate, &root);
        let name = |file: &PathBuf| {
            let as_own = own.iter().find(|path| is_same_file(&path.under(&root), file));
            as_own.cloned().or_else(|| seen_from(&root, file))
        };
        let paths: Vec<_> = files.iter().filter_map(name).collect();
        (!paths.is_empty()).then_some((root, paths))
    };
    roots.into_iter().filter_map(names).collect()
}

/// The policy and the wiring, which may be links to anywhere.
fn gate_files(gate: &Gate, root: &Path) -> Vec<RelPath> {
    let known = gate.peek(root).map(|log| log.policy_files.into_keys().collect::<Vec<_>>());
    let policy = known.filter(|files| !files.is_empty());
    let policy =
        policy.unwrap_or_else(|| config::load(root).map_or_else(|it| it.files, |it| it.files));
    policy.into_iter().chain(gate.wirings().paths()).collect()
}

/// Those of `files` that lie in the project at `root`.
pub fn within(root: &Path, files: &[PathBuf]) -> Vec<RelPath> {
    files.iter().filter_map(|file| seen_from(root, &resolved(file))).collect()
}

fn seen_from(root: &Path, path: &Path) -> Option<RelPath> {
    RelPath::within(root, path).filter(|path| !is_never_scanned(path))
}

pub fn of_script(conversation: &Conversation, script: &Script) -> Vec<PathBuf> {
    let gate = conversation.gate();
    let mut roots = conversation.roots();
    // Others may be at work in a checkout that the agent has left. It counts if it is named.
    if let Some(here) = conversation.here() {
        let text = script.text.replace(&*here.to_string_lossy(), "");
        let may_lead_out = WAYS_OUT.iter().any(|way| text.contains(way));
        let has_work = |root: &Path| {
            gate.peek(root)
                .is_some_and(|log| log.turns.get(conversation.id()).is_some_and(Turn::has_work))
        };
        roots.retain(|root| {
            seen_from(root, here).is_some()
                || seen_from(here, root).is_some()
                || may_lead_out
                || text.contains(&*root.to_string_lossy())
                || has_work(root)
        });
    }
    // Stop would run a project's commands unasked, so a stranger's clone must not get in this way.
    let ours = LazyCell::new(|| conversation.main_root().and_then(git::common_folder));
    for root in script.folders.iter().filter_map(|folder| gate.find_root(&resolved(folder))) {
        if !roots.contains(&root) && ours.is_some() && git::common_folder(&root) == *ours {
            roots.push(root);
        }
    }
    roots
}

/// The worktree around `place`, if it is another of the project at `root` and lacks its policy.
pub fn worktree_without_policy(root: &Path, place: &Path) -> Option<PathBuf> {
    let (ours, top) = (git::checkout_around(root)?, git::checkout_around(place)?);
    let policy = top.join(root.strip_prefix(ours).ok()?).join(POLICY_FILE);
    (top != ours && git::common_folder(top) == git::common_folder(ours) && !policy.exists())
        .then(|| top.to_owned())
}

/// The projects of the same repository inside `project`, with an approved policy and changed files.
pub fn nested(project: &mut Project) -> Vec<PathBuf> {
    let root = project.root().to_owned();
    let tracker = project.state.tracker();
    let folders = tracker.source_changes().flat_map(|(path, _)| path.ancestors().skip(1));
    let mut folders: BTreeSet<_> = folders.filter(|it| !it.is_root() && !it.is_outside()).collect();
    folders.retain(|folder| tracker.approved(&folder.join(POLICY_FILE)).is_some());
    let is_ours = |inner: &PathBuf| {
        git::common_folder(inner) == git::common_folder(&root) && config::load(inner).is_ok()
    };
    folders.iter().map(|folder| folder.under(&root)).filter(is_ours).collect()
}

/// Has `project` take over the unapproved changes that it shares with the project at `source`.
///
/// That is the project around it, or another worktree that it was branched off. Says if any came.
pub fn inherit(gate: &Gate, project: &mut Project, source: &Path) -> Result<bool> {
    let folder = seen_from(source, project.root()).unwrap_or_default();
    let mut source = Project::view(gate, source, false);
    let theirs = source.state.tracker();
    let mut any_came = false;
    for (path, change) in theirs.source_changes().filter(|(path, _)| path.starts_with(&folder)) {
        let inner = RelPath::new(&path.as_str()[folder.as_str().len()..]);
        any_came |=
            project.state.tracker().adopt(inner, change, &|entry| theirs.read(path, entry))?;
    }
    Ok(any_came)
}

/// Takes the first look at a project. It may hold what the agent did in the others.
pub fn first_look(conversation: &Conversation, project: &mut Project) -> Result<()> {
    project.look()?;
    let ours = git::common_folder(project.root());
    let is_sibling = |root: &PathBuf| {
        root != project.root()
            && seen_from(root, project.root()).is_none()
            && seen_from(project.root(), root).is_none()
    };
    let siblings = conversation.roots().into_iter().filter(is_sibling);
    let siblings: Vec<_> =
        siblings.filter(|root| ours.is_some() && git::common_folder(root) == ours).collect();
    siblings.iter().try_for_each(|sibling| inherit(conversation.gate(), project, sibling).map(drop))
}

/// Records a call that went into a project of which there is no snapshot: a commit stands in for one.
pub fn compare_with_commit(
    conversation: &Conversation,
    project: &mut Project,
    began: Time,
) -> Result<()> {
    first_look(conversation, project)?;
    let root = project.root().to_owned();
    // A checkout that the call made began as its first commit. Elsewhere, what is new is in doubt.
    if let Some(commit) = git::first_checkout(&root, began) {
        let call =
            conversation.writer(project, WriterKind::Call, "the call that made this worktree");
        project.log_mut().activity.begin(Writer { began, is_certain: true, ..call });
        project.state.tracker().start_from(&commit);
        project.look()?;
        project.log_mut().activity.end(|it| it.is_certain && it.began == began);
        return Ok(());
    }
    let locks_tests = project.phase().locks_tests();
    for (path, approved) in git::changed_since(&root, "HEAD").unwrap_or_default() {
        let is_older = look_at(&path.under(&root), false)?
            .is_none_or(|(seen, _)| seen.changed.at_latest() < began);
        let tracker = project.state.tracker();
        let (current, locked) = (tracker.version(&path), locks_tests.then_some(approved));
        let change = Change { approved, current, locked, is_doubtful: true, ..Change::default() };
        if !(change.is_undone() || is_older) && tracker.adopt(path, &change, &|_| None)? {
            project.log_mut().turn(conversation.id()).needs_verdict = true;
        }
    }
    Ok(())
}
