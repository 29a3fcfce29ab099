//! Which projects a tool call can write to.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use crate::config;
use crate::gate::records::ledger::Turn;
use crate::gate::tracking::links::{is_same_file, resolved};
use crate::gate::{Action, Script, Visit};
use crate::policy::RelPath;
use crate::tree::{git, lies_in_cache};

/// Words by which a command can reach a project that it does not spell out.
const WAYS_OUT: [&str; 5] = ["../", "cd ..", "~/", "$HOME", "$CLAUDE_PROJECT_DIR"];

/// A project that a call reaches, with the file if the call is an edit.
pub struct Place {
    pub root: PathBuf,
    pub file: Option<RelPath>,
}

/// `path` as the project at `root` sees it, if it does.
fn seen_from(root: &Path, path: &Path) -> Option<RelPath> {
    RelPath::within(root, path).filter(|path| !lies_in_cache(path))
}

impl Visit<'_> {
    pub(super) fn places_of(&self, action: Action) -> Vec<Place> {
        let roots = match action {
            Action::Edit(file) => return self.places_of_file(&resolved(file)),
            Action::Free(script) => self.roots_of_script(script),
            Action::Move | Action::Look => self.roots_of_script(&Script::default()),
        };
        roots.into_iter().map(|root| Place { root, file: None }).collect()
    }

    fn places_of_file(&self, file: &Path) -> Vec<Place> {
        let place = |root: PathBuf| {
            let path = self.own_file(&root, file).or_else(|| seen_from(&root, file))?;
            Some(Place { root, file: Some(path) })
        };
        let mut roots = self.roots();
        let nearest = file.parent().and_then(|folder| self.gate.find_root(folder));
        roots.extend(nearest.filter(|root| !roots.contains(root)));
        roots.into_iter().filter_map(place).collect()
    }

    /// The name that `file` has as a part of the policy or the wiring, which may lie anywhere.
    fn own_file(&self, root: &Path, file: &Path) -> Option<RelPath> {
        let known =
            self.gate.peek(root).map(|ledger| ledger.policy_files.into_keys().collect::<Vec<_>>());
        let policy = known.filter(|files| !files.is_empty()).unwrap_or_else(|| {
            config::load(root).map_or_else(|invalid| invalid.files, |policy| policy.files)
        });
        let mut own = policy.into_iter().chain(self.gate.wiring.paths());
        own.find(|path| is_same_file(&path.under(root), file))
    }

    fn roots_of_script(&self, script: &Script) -> Vec<PathBuf> {
        let mut roots = self.roots();
        // Others may be at work in a checkout that the agent has left. It counts if it is named.
        if let Some(here) = &self.here {
            let text = script.text.replace(&*here.to_string_lossy(), "");
            let may_lead_out = WAYS_OUT.iter().any(|way| text.contains(way));
            let has_work = |root: &Path| {
                let ledger = self.gate.peek(root);
                ledger.is_some_and(|it| it.turns.get(&self.id).is_some_and(Turn::has_work))
            };
            roots.retain(|root| {
                seen_from(root, here).is_some()
                    || may_lead_out
                    || text.contains(&*root.to_string_lossy())
                    || has_work(root)
            });
        }
        // Stop would run a project's commands unasked, so a stranger's clone must not get in this way.
        let ours = LazyCell::new(|| self.main_root().and_then(git::common_folder));
        let entered = script.folders.iter().filter_map(|it| self.gate.find_root(&resolved(it)));
        for root in entered {
            if !roots.contains(&root) && ours.is_some() && git::common_folder(&root) == *ours {
                roots.push(root);
            }
        }
        roots
    }
}
