//! Reads the project's files, and plans every change before any is made.

use std::io;
use std::path::Path;

use super::hooks::{Entry, Event};
use super::merge::{LEDGER, Wanted, merge};
use super::settings::Settings;
use super::text_file::read;
use super::{Error, LOCAL_SETTINGS, SHARED_SETTINGS, VERIFIER_FILE, instructions, rules, verifier};
use crate::policy::{Phase, Policy, RelPath};
use crate::state::replace_user_file;
use crate::tree::git;

/// A file as it is, and as it should be. `None` is no file.
#[derive(Debug)]
pub struct Change {
    pub path: &'static str,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Change {
    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    /// What is amiss, if the change is needed.
    pub fn drift(&self) -> Option<String> {
        let fault = if self.before.is_none() { "is missing" } else { "does not follow the policy" };
        self.is_needed().then(|| format!("{} {fault}", self.path))
    }

    pub fn apply(&self, root: &Path) -> Result<(), Error> {
        if !self.is_needed() {
            return Ok(());
        }
        let path = root.join(self.path);
        let Some(text) = &self.after else { return Ok(delete(root, &path)?) };
        if self.path == LOCAL_SETTINGS {
            // Committed, one person's phase would lock everyone's tests.
            git::exclude(root, &RelPath::new(LOCAL_SETTINGS))?;
        }
        replace_user_file(&path, text.as_bytes()).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write {}: {error}", self.path)).into()
        })
    }
}

/// Deletes a file, and the folders that this leaves empty.
fn delete(root: &Path, path: &Path) -> io::Result<()> {
    if path.is_symlink() {
        // The link is the user's, and so is the file behind it.
        return replace_user_file(path, b"");
    }
    fs_err::remove_file(path)?;
    for folder in path.ancestors().skip(1).take_while(|folder| *folder != root) {
        // This fails, as it should, on a folder that still holds something.
        let _ = std::fs::remove_dir(folder);
    }
    Ok(())
}

/// The files that a team commits, the settings first. They depend on the policy alone.
pub fn installation(root: &Path, policy: &Policy) -> Result<[Change; 3], Error> {
    let subagent = plan(root, VERIFIER_FILE, |old| {
        let text = verifier::install(old, &policy.claude.verifier)?;
        Ok(Some(text.replace('\n', instructions::newline_of(old.unwrap_or_default()))))
    })?;
    let block = plan(root, instructions::FILE, |old| {
        let has_agents_file = root.join(instructions::AGENTS_FILE).is_file();
        instructions::install(old, has_agents_file).map(Some)
    })?;
    Ok([plan_settings(root, SHARED_SETTINGS, &shared(policy))?, subagent, block])
}

/// The shared settings as they should be.
pub fn settings_text(root: &Path, policy: &Policy) -> Result<String, Error> {
    Ok(plan_settings(root, SHARED_SETTINGS, &shared(policy))?.after.unwrap_or_default())
}

/// Takes everything of ours out. It needs no policy.
pub fn removal(root: &Path) -> Result<[Change; 4], Error> {
    let subagent = plan(root, VERIFIER_FILE, |old| {
        Ok(old.filter(|text| !verifier::is_ours(text)).map(str::to_owned))
    })?;
    let block = plan(root, instructions::FILE, |old| {
        let rest = old.map(instructions::remove).transpose()?;
        Ok(rest.filter(|rest| !rest.is_empty() || old == Some("")))
    })?;
    let nothing = Wanted::default();
    Ok([
        plan_settings(root, SHARED_SETTINGS, &nothing)?,
        plan_local(root, &nothing)?,
        subagent,
        block,
    ])
}

/// The change that makes the local settings follow `phase`.
pub fn phase_rules(root: &Path, policy: &Policy, phase: Phase) -> Result<Change, Error> {
    plan_local(root, &Wanted { deny: rules::phase_rules(policy, phase), ..Wanted::default() })
}

/// Adds or drops the locked tests' deny rules in the local settings.
pub fn sync_phase_rules(root: &Path, policy: &Policy, phase: Phase) -> Result<(), Error> {
    phase_rules(root, policy, phase)?.apply(root)
}

pub(super) fn shared(policy: &Policy) -> Wanted {
    Wanted {
        hooks: Event::ALL.map(|event| (event, Entry::generated(event, policy))).into(),
        allow: rules::allow_rules(),
        deny: rules::shared_rules(policy),
    }
}

/// Local settings that need nothing and hold nothing of ours are not ours to judge.
fn plan_local(root: &Path, wanted: &Wanted) -> Result<Change, Error> {
    let text = read(root, LOCAL_SETTINGS)?;
    if wanted.deny.is_empty() && !text.as_ref().is_some_and(|text| text.contains(LEDGER)) {
        return Ok(Change { path: LOCAL_SETTINGS, before: text.clone(), after: text });
    }
    plan_settings(root, LOCAL_SETTINGS, wanted)
}

fn plan_settings(root: &Path, path: &'static str, wanted: &Wanted) -> Result<Change, Error> {
    plan(root, path, |old| {
        Ok(merge(old.map(|text| Settings::editable(path, text)).transpose()?, wanted))
    })
}

fn plan(
    root: &Path,
    path: &'static str,
    change: impl FnOnce(Option<&str>) -> Result<Option<String>, Error>,
) -> Result<Change, Error> {
    let before = read(root, path)?;
    let after = change(before.as_deref())?;
    if before.is_none() && after.is_some() && root.join(path).is_symlink() {
        let (problem, help) = ("is a link to nothing", "mend or delete the link");
        return Err(Error::Unusable { path: path.into(), problem, help });
    }
    Ok(Change { path, before, after })
}
