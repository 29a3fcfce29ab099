//! A change to a client's settings, which it reloads as it runs.

use std::path::Path;
use std::time::Duration;

use super::changes::links::resolved;
use super::project::Project;
use super::{Conversation, Result};
use crate::platform::{Stat, Time};
use crate::policy::Note;

/// A change may reach the client this long after the call that made it.
const RELOAD_DELAY: Duration = Duration::from_secs(5);

impl Conversation<'_> {
    /// Why the client must not take up the changed settings `file`, if so.
    ///
    /// `ends_gate` says that the file, as it stands, would turn the hooks off.
    pub fn settings_changed(&mut self, file: &Path, ends_gate: bool) -> Result<Option<String>> {
        let file = resolved(file);
        let mut objection = None;
        for root in self.roots() {
            let found = self.in_project(&root, |it, project| {
                let weakening = weakening(project, &file)?;
                if weakening.is_some() || !ends_gate {
                    return Ok(weakening);
                }
                // Of a file that is gone, its folder tells.
                let stat = file.ancestors().find_map(|path| Stat::of(path, true).ok()?);
                let was_changed_in_turn = project.log().last_hook.is_some_and(|last| {
                    Time::now().since(last) < RELOAD_DELAY
                        && stat.is_none_or(|it| it.changed <= last)
                });
                let turn = project.log_mut().turns.get_mut(it.id()).map(|turn| {
                    turn.notes.push(Note::HooksOff(file.display().to_string()));
                    turn.needs_verdict = true;
                });
                Ok((turn.is_some() || was_changed_in_turn)
                    .then(|| "turns the hooks off".to_owned()))
            })?;
            objection = objection.or(found);
        }
        Ok(objection)
    }
}

/// What an agent's unapproved change to `file` weakens.
fn weakening(project: &mut Project, file: &Path) -> Result<Option<String>> {
    if !project.log().may_hold_agents_work() {
        return Ok(None);
    }
    project.look()?;
    let (policy, phase, root) =
        (project.policy()?.unwrap_or_default(), project.phase(), project.root().to_owned());
    let tracker = project.state.tracker();
    Ok(tracker.with_rules(&policy, phase, |rules| {
        let settings = tracker.changes().iter().filter(|(path, _)| rules.wirings.is_settings(path));
        let mut this = settings.filter(|(path, _)| resolved(&path.under(&root)) == file);
        this.find_map(|(path, change)| rules.weakening(path, change))
    }))
}
