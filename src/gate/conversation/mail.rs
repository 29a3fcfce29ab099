//! What the agent's own commands left for the hooks.

use crate::gate::records::inbox::{self, News, Note};
use crate::gate::records::runs::{Run, Runs};
use crate::gate::records::worktree::Worktree;
use crate::gate::{Result, Standing, Visit};
use crate::policy::{RelPath, Report};

#[derive(Default)]
pub struct Mail {
    /// A run that a hook saw end green.
    pub own_run: Option<(Run, Report)>,
    pub escalated: bool,
    /// What the checks created in the agent's own runs.
    pub created: Vec<RelPath>,
    pub notices: Vec<String>,
}

impl Visit<'_> {
    /// Empties the inbox, at Stop.
    pub(super) fn collect_mail(&mut self, worktree: &mut Worktree) -> Result<Mail> {
        let mut mail = Mail::default();
        let green_call = worktree.ledger.green_call.take();
        for note in inbox::collect(&worktree.root, &self.id) {
            mail.escalated |= self.heed_escalation(&note);
            match note.news {
                News::Escalation(_) => {}
                News::Notice(line) => mail.notices.push(line),
                News::Ran { mut run, report, traces } => {
                    worktree.note_failures(traces.failures)?;
                    mail.created.extend(traces.created);
                    let is_witnessed = green_call.is_some_and(|began| began <= run.started);
                    if is_witnessed && run.standing == Standing::Verified {
                        mail.own_run = Some((run, *report));
                    } else {
                        run.is_hearsay = true;
                        Runs::append(&worktree.store, run, *report)?;
                    }
                }
            }
        }
        Ok(mail)
    }

    /// Takes up what must not get lost if `git clean` takes the notes away before Stop.
    pub(super) fn preview_mail(&mut self, worktree: &mut Worktree) -> Result<()> {
        for note in inbox::preview(&worktree.root, Some(&self.id)) {
            self.heed_escalation(&note);
            if let Some(traces) = note.into_traces() {
                worktree.note_failures(traces.failures)?;
            }
        }
        Ok(())
    }

    /// Whether `note` is an escalation since the last prompt.
    fn heed_escalation(&mut self, note: &Note) -> bool {
        match &note.news {
            News::Escalation(why) if note.at >= self.conversation.prompted_at => {
                self.escalate(why.clone());
                true
            }
            _ => false,
        }
    }
}
