//! A look at a project's tree, and what its turns and runs learn from it.

use std::cell::LazyCell;
use std::io;
use std::rc::Rc;

use super::{MOST_NAMED, Project};
use crate::gate::changes::{Attributed, Before, Observation, Turns, Writer, WriterKind, Written};
use crate::gate::store::{Committed, Mark, Notes, Runs, State, Tree, decisions};
use crate::platform::Time;
use crate::policy::attribution::{Author, Decision};

impl Project {
    /// Whether a tool hook ran while `verify` could not be found.
    pub fn has_unseen_calls(&self) -> bool {
        Mark::of_unseen_calls(self.root()).exists()
    }

    /// Looks at the whole tree, and records what differs.
    pub fn look(&mut self) -> io::Result<()> {
        let phase = self.phase();
        let has_unseen_calls = self.has_unseen_calls();
        let (store, root, wirings) =
            (self.state.store().clone(), self.root().to_owned(), self.state.wirings().clone());
        let others = LazyCell::new(|| State::of_other_worktrees(&store, &root, &wirings));
        let (log, tracker) = self.state.parts();
        log.activity.end(|writer| writer.kind == WriterKind::Task && writer.is_abandoned());
        if has_unseen_calls {
            let label = "a call made while verify was not installed";
            log.activity.begin(Writer::new(WriterKind::Unseen, "", label, phase.locks_tests()));
        }
        let turns = Turns {
            phase,
            freeze_rules: log.turns.values().any(|turn| turn.has_run_commands),
            is_blocked: log.turns.values().any(|turn| turn.is_blocked),
            is_unapproved_elsewhere: &|path, version| {
                others.iter().any(|it| it.remembers(path, version))
            },
        };
        let observation = tracker.observe(&mut log.activity, turns)?;
        if tracker.is_damaged() {
            self.state.drop_archive("it is damaged");
            return self.look();
        }
        log.activity.end(|writer| writer.kind == WriterKind::Unseen || writer.is_abandoned());
        if observation.last_removal.is_none() {
            self.record_decisions(&observation)?;
        }
        if self.log().has_unmatched_run && !self.state.is_view() {
            self.match_runs_to_tree(&observation)?;
        }
        if observation.seen.iter().any(|seen| seen.decision == Decision::Returned) {
            self.recall_questions();
        }
        if has_unseen_calls && !self.state.is_view() {
            self.state.save()?;
            let _ = std::fs::remove_file(Mark::of_unseen_calls(self.root()));
        }
        Ok(())
    }

    /// Looks at what a human's command has just written, whatever else is running.
    pub fn look_as_human(&mut self) -> io::Result<()> {
        let activity = std::mem::take(&mut self.log_mut().activity);
        let looked = self.look();
        self.log_mut().activity = activity;
        looked
    }

    /// Gives each decision of a look to the turns that it concerns, and logs it.
    fn record_decisions(&mut self, observation: &Observation) -> io::Result<()> {
        let policy = if observation.seen.is_empty() {
            Rc::default()
        } else {
            self.policy()?.unwrap_or_default()
        };
        let (log, tracker) = self.state.parts();
        for session in log.activity.authorship(None).sessions {
            let commits = observation.commits.iter().take(MOST_NAMED);
            for (id, path) in commits {
                log.turn(&session)
                    .commits
                    .insert(id.clone(), Committed { path: path.clone(), tree: None });
            }
        }
        for commit in log.turns.values_mut().filter_map(|turn| turn.commits.get_mut(tracker.head()))
        {
            commit.tree = Some(tracker.tree());
        }
        for Attributed { path, decision, authorship, shift, changed_at, is_ignored } in
            &observation.seen
        {
            let is_guarded = || policy.guard(path).is_some() || !policy.scope.permits(path);
            // The calls that went unseen have no conversation, so the next one takes them over.
            for session in &authorship.sessions {
                let turn = log.turn(session);
                turn.is_orphan |= session.is_empty();
                turn.shift = turn.shift.wrapping_add(*shift);
                if *decision == Decision::BroughtIn
                    && is_guarded()
                    && turn.brought_in.len() < MOST_NAMED
                {
                    turn.brought_in.insert(path.clone());
                }
                if *decision == Decision::Discarded && turn.discarded.len() < MOST_NAMED {
                    turn.discarded.insert(path.clone());
                }
            }
            for turn in log.turns.values_mut().filter(|turn| turn.by_human.len() < MOST_NAMED) {
                let is_news =
                    *decision == Decision::ByHuman && *changed_at >= turn.opened_at && is_guarded();
                if is_news || (*decision == Decision::OverAgent && is_guarded()) {
                    turn.by_human.insert(path.clone());
                }
            }
            if *shift != 0
                && !is_ignored
                && (authorship.by_verifier || log.changed_under_verifier.is_some())
            {
                log.changed_under_verifier.get_or_insert_default().insert(path.clone());
            }
        }
        if observation.human_committed {
            log.notes = Notes::default();
            log.is_full_run_due = false;
        }
        if !self.state.is_view() {
            // A command that wrote an ignored file may spell out a secret.
            let logged = observation.last_decisions().map(|it| {
                (&it.path, it.decision, if it.is_ignored { "" } else { &it.authorship.label })
            });
            decisions::append(self.state.store(), logged);
        }
        Ok(())
    }

    /// Work that was set aside has come back, and with it the questions of its last reruns.
    fn recall_questions(&mut self) {
        let runs = Runs::read(self.state.store());
        let tree = Tree::Digest(self.state.tracker().tree());
        if let Some(run) = runs.newest_first().find(|run| run.tree == tree && run.has_reruns) {
            self.log_mut().questions.note_reruns(&run.report.questions);
        }
    }

    /// Ties each run that had no look of its own to this tree, if nobody has changed that since.
    fn match_runs_to_tree(&mut self, observation: &Observation) -> io::Result<()> {
        let (by_human, by_agents): (Vec<_>, Vec<_>) =
            observation.seen.iter().partition(|seen| seen.authorship.author == Author::Human);
        let mut runs = Runs::read(self.state.store());
        let mut held = Vec::new();
        for run in runs.unmatched() {
            let later = by_human.iter().filter(|seen| seen.changed_at >= run.started);
            let (during, after): (Vec<&&Attributed>, Vec<_>) =
                later.partition(|seen| seen.changed_at <= run.finished);
            let written: Written =
                during.iter().map(|seen| (seen.path.clone(), Before::AsLeft)).collect();
            // After the clock has stepped back, the files' times tell nothing.
            let holds = self.state.tracker().learn_outputs(&written).is_empty()
                && after.is_empty()
                && observation.last_removal.is_none_or(|time| time <= run.finished)
                && run.finished <= Time::now();
            run.tree = Tree::Unknown;
            held.extend(holds.then_some(run));
        }
        let tree = by_agents
            .iter()
            .fold(self.state.tracker().tree(), |tree, seen| tree.wrapping_sub(seen.shift));
        for run in held {
            run.tree = Tree::Digest(tree);
            run.policy = Some(self.policy_key());
        }
        self.log_mut().has_unmatched_run = false;
        runs.write(self.state.store())
    }
}
