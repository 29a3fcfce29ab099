//! Plans every change to a project's files before any is made.

use std::path::Path;

use super::merge::{LEDGER, Wanted, merge};
use super::{Change, Document, Error, Settings, instructions};
use crate::agent::{Client, installed};
use crate::config;
use crate::policy::{Phase, Policy};

/// The permission rules of a client that takes them from the project.
#[derive(Debug)]
pub struct Permissions {
    pub allow: fn() -> Vec<String>,
    /// The deny rules of every phase.
    pub deny: fn(&Policy) -> Vec<String>,
    /// The deny rules that a phase adds.
    pub deny_in_phase: fn(&Policy, Phase) -> Vec<String>,
    /// The uncommitted settings file that gets the rules of a phase.
    pub personal_file: &'static str,
    /// The locked globs that no deny rule can say.
    pub globs_without_rule: fn(&Policy, Phase) -> Vec<&str>,
}

impl Client {
    pub fn permissions(&self) -> Option<&Permissions> {
        self.permissions.as_ref()
    }

    /// Whether it is wired at `root`, even if that wiring is broken.
    pub fn is_installed(&self, root: &Path) -> bool {
        let read = |path| config::read_file(&root.join(path)).unwrap_or_default();
        self.hooks.is_called_in(&read(self.hooks.path))
            || Document::is_ours(&String::from_utf8_lossy(&read(self.documents[0].path)))
    }

    /// Whether the client would load the hooks at `root`, and find ours for a stop among them.
    pub fn is_held(&self, root: &Path) -> bool {
        Settings::read(&self.hooks, root, self.hooks.path).holds_gate()
    }

    /// The files that a team commits. They depend on the policy alone.
    pub fn installation(&self, root: &Path, policy: &Policy) -> Result<Vec<Change>, Error> {
        let mut changes = vec![self.hooks_change(root, policy)?];
        for document in self.documents {
            let renew = |old: Option<&str>| document.renew(old, self.name, policy).map(Some);
            changes.push(Change::plan(root, document.path, renew)?);
        }
        changes.push(Change::plan(root, self.instructions, |old| {
            let has_agents_file = root.join(instructions::AGENTS_FILE).is_file();
            instructions::install(self.instructions, old, has_agents_file).map(Some)
        })?);
        Ok(changes)
    }

    /// The change to the file that holds the hooks.
    pub fn hooks_change(&self, root: &Path, policy: &Policy) -> Result<Change, Error> {
        self.settings_change(root, self.hooks.path, &self.wanted(policy))
    }

    /// Takes everything of ours out. It needs no policy.
    pub fn removal(&self, root: &Path) -> Result<Vec<Change>, Error> {
        let mut changes = vec![self.settings_change(root, self.hooks.path, &Wanted::default())?];
        changes.extend(self.personal_change(root, Vec::new())?);
        for document in self.documents {
            changes.push(Change::plan(root, document.path, |old| {
                Ok(old.filter(|text| !Document::is_ours(text)).map(str::to_owned))
            })?);
        }
        // One client's instructions are often a link to another's.
        let file = |client: &Self| root.join(client.instructions).canonicalize().ok();
        let shares_file = |other: &&Self| other.name != self.name && file(other) == file(self);
        if !installed(root).iter().any(shares_file) {
            changes.push(Change::plan(root, self.instructions, |old| {
                old.map_or(Ok(None), |text| instructions::remove(self.instructions, text))
            })?);
        }
        Ok(changes)
    }

    /// The change that makes one person's settings follow `phase`, if the client has deny rules.
    pub fn phase_change(
        &self,
        root: &Path,
        policy: &Policy,
        phase: Phase,
    ) -> Result<Option<Change>, Error> {
        let deny = self.permissions().map(|rules| (rules.deny_in_phase)(policy, phase));
        self.personal_change(root, deny.unwrap_or_default())
    }

    pub(in crate::agent) fn wanted(&self, policy: &Policy) -> Wanted {
        let events = self.hooks.events.iter();
        Wanted {
            hooks: events.map(|event| (event.name, self.hooks.entry(event))).collect(),
            allow: self.permissions().map(|rules| (rules.allow)()).unwrap_or_default(),
            deny: self.permissions().map(|rules| (rules.deny)(policy)).unwrap_or_default(),
        }
    }

    fn personal_change(&self, root: &Path, deny: Vec<String>) -> Result<Option<Change>, Error> {
        let Some(path) = self.permissions().map(|rules| rules.personal_file) else {
            return Ok(None);
        };
        // Settings that need nothing and hold nothing of ours are not ours to judge.
        let text = super::text_file::read(root, path)?;
        if deny.is_empty() && !text.is_some_and(|text| text.contains(LEDGER)) {
            return Ok(None);
        }
        let change = self.settings_change(root, path, &Wanted { deny, ..Wanted::default() })?;
        Ok(Some(Change { is_personal: true, ..change }))
    }

    fn settings_change(
        &self,
        root: &Path,
        path: &'static str,
        wanted: &Wanted,
    ) -> Result<Change, Error> {
        Change::plan(root, path, |old| {
            let old = old.map(|text| Settings::editable(&self.hooks, path, text)).transpose()?;
            Ok(merge(&self.hooks, old, wanted))
        })
    }
}
