//! Stop, from the top down: collect, check, decide, settle.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use super::changes::{Writer, WriterKind};
use super::guarded_run::GuardedRun;
use super::project::{Project, Remedies};
use super::status::{Status, Summary};
use super::store::{Ending, Origin, Run, Standing, Turn};
use super::{Conversation, Error, Result, RunOptions, reach, turn_notes, verifier};
use crate::engine::Selection;
use crate::platform::{Time, client_process};
use crate::policy::attribution::Decision;
use crate::policy::stop::{Cause, Found, Limits, Situation, Verdict};
use crate::policy::{
    AgentName, Budget, Change, Changes, Mode, Note, Outcome, POLICY_FILE, Paths, Phase, Policy,
    RelPath, Report,
};

/// After this long with no hook, another conversation's open turn is no longer under way.
const IDLE: Duration = Duration::from_secs(120);

#[derive(Debug, Clone)]
pub struct StopRequest {
    pub agent: AgentName,
    pub options: RunOptions,
    /// Run the checks even if the turn changed nothing, and excuse no old failure.
    pub until_green: bool,
    /// A subagent, a workflow or a teammate is still at work.
    pub agents_running: bool,
    /// Any other background task is.
    pub tasks_running: bool,
    /// How many blocks in a row the client honours.
    pub blocks_in_a_row: u32,
    /// The client says that a stop was blocked since the last prompt.
    pub was_blocked: bool,
    /// Texts that the agent has arranged to be sent as prompts.
    pub scheduled: Vec<String>,
    /// What was wrong with the request itself.
    pub fault: Option<String>,
}

#[derive(Debug)]
pub struct Stopped {
    pub verdict: Verdict,
    pub budget: u32,
    pub judged: Vec<Judged>,
    /// From the projects in which the turn changed nothing.
    pub reminders: Vec<Reminder>,
    /// A turn has been handed to the human since they last spoke, so no goal may drive the agent on.
    pub has_given_up: bool,
}

/// What was found in one project.
#[derive(Debug)]
pub struct Judged {
    pub root: PathBuf,
    pub report: Report,
    pub found: Found,
    /// Why the checks gave no verdict.
    pub fault: Option<String>,
    /// Why the guard cannot tell what the agent changed.
    pub lost: Option<String>,
    /// The human has read all its questions at the end of an earlier turn.
    pub are_questions_told: bool,
    pub remedies: Remedies,
    has_reruns: bool,
    tree: u128,
    changes: Changes,
}

#[derive(Debug)]
pub enum Reminder {
    NoProject,
    /// `elsewhere` names the project, unless the agent stands in it.
    Earlier {
        elsewhere: Option<PathBuf>,
        summary: Summary,
    },
    Note(Note),
}

impl Conversation<'_> {
    pub fn stop(&mut self, request: &StopRequest) -> Result<Stopped> {
        self.expect_prompts(&request.scheduled);
        let unguarded = self.unguarded().as_ref().filter(|top| top.is_dir()).map(|top| {
            format!(
                "the worktree {} has no {POLICY_FILE}, so nothing there is checked",
                top.display()
            )
        });
        let request =
            &StopRequest { fault: request.fault.clone().or(unguarded), ..request.clone() };
        let (worked, reminders) = collect(self, request)?;
        let budget = worked.iter().filter_map(|(_, attempts)| *attempts).max();
        let budget = budget.unwrap_or(Budget::default().attempts);
        // With the count of attempts lost, blocking again might never end.
        let attempts = if self.is_lost() && request.was_blocked { 0 } else { budget };
        let limits = Limits { attempts, in_a_row: request.blocks_in_a_row };
        let needs_verdict = request.fault.is_some() || !worked.is_empty();
        let early = self
            .attempts()
            .before_checks(Situation { needs_verdict, agents_running: request.agents_running });
        let may_block = self.attempts().may_block(limits);

        let mut judged = Vec::new();
        for (root, _) in worked.iter().filter(|_| early != Some(Verdict::NotYet)) {
            judged.push(self.in_project(root, |it, project| {
                check(it.id(), project, request, early.is_none(), may_block)
            })?);
        }
        let tree = judged.iter().map(|it| it.tree).fold(0, u128::wrapping_add);
        let found = judged
            .iter()
            .map(|it| it.found)
            .chain(request.fault.as_ref().map(|_| Found::Fault))
            .max();
        let verdict = early.unwrap_or_else(|| {
            self.attempts().after_checks(found.unwrap_or(Found::Fault), tree, limits)
        });

        for one in &judged {
            self.in_project(&one.root, |it, project| {
                settle(it.id(), project, one, &verdict, request)
            })?;
        }
        self.unguarded().take_if(|_| !verdict.blocks() && verdict != Verdict::NotYet);
        judged.extend(request.fault.clone().map(Judged::of_fault));
        Ok(Stopped {
            verdict,
            budget,
            judged,
            reminders,
            has_given_up: self.attempts().has_given_up(),
        })
    }
}

/// The projects in which the turn needs a verdict, each with its budget; and reminders of the rest.
type Collected = (Vec<(PathBuf, Option<u32>)>, Vec<Reminder>);

fn collect(conversation: &mut Conversation, request: &StopRequest) -> Result<Collected> {
    let mut roots = conversation.roots();
    for root in roots.clone() {
        let nested = conversation.in_project(&root, |it, project| look(it, project, request))?;
        for inner in nested {
            conversation.in_project(&inner, |it, project| {
                it.enter(project);
                project.look()?;
                let has_changes = reach::inherit(it.gate(), project, &root)?;
                project.log_mut().turn(it.id()).needs_verdict |= has_changes;
                Ok(())
            })?;
            roots.extend((!roots.contains(&inner)).then_some(inner));
        }
    }
    let (mut worked, mut reminders) =
        (Vec::new(), Vec::from_iter(roots.is_empty().then_some(Reminder::NoProject)));
    for root in roots {
        conversation.in_project(&root, |it, project| {
            let is_main = it.main_root() == Some(&root);
            let is_forced = is_main && (request.until_green || it.attempts().has_escalated());
            if is_forced || project.log().turns.get(it.id()).is_some_and(Turn::has_work) {
                worked.push((
                    root.clone(),
                    project.current_policy()?.ok().map(|it| it.budget.attempts),
                ));
            } else {
                reminders.extend(close_idle_turn(it.id(), project, request, is_main)?);
            }
            Ok(())
        })?;
    }
    Ok((worked, reminders))
}

/// Records what has changed, and ends what no longer runs. Returns the changed projects inside this one.
fn look(
    conversation: &mut Conversation,
    project: &mut Project,
    request: &StopRequest,
) -> Result<Vec<PathBuf>> {
    let (session, is_main) =
        (conversation.id().to_owned(), conversation.main_root() == Some(project.root()));
    conversation.read_inbox(project, false)?;
    project.log_mut().adopt_orphans(&session);
    let is_running = request.agents_running || request.tasks_running;
    let is_forced = is_running || request.until_green || conversation.attempts().has_escalated();
    if !((is_main && is_forced) || may_have_work(&session, project)) {
        return Ok(Vec::new());
    }
    conversation.enter(project);
    project
        .log_mut()
        .activity
        .confirm(|it| it.session == session && it.kind == WriterKind::Formatter);
    if project.log().generation == 0 && project.has_unseen_calls() {
        reach::compare_with_commit(conversation, project, Time::default())?;
    } else {
        project.look()?;
    }
    project.log_mut().adopt_orphans(&session);

    let goes_on = |it: &Writer| match it.kind {
        WriterKind::Task => is_running,
        WriterKind::Call => it.by_subagent && request.agents_running,
        _ => false,
    };
    let task = conversation.writer(project, WriterKind::Task, "a background task");
    let activity = &mut project.log_mut().activity;
    activity.end(|writer| writer.session == session && !goes_on(writer));
    if is_running
        && is_main
        && !activity.writers().any(|it| it.session == session && it.kind == WriterKind::Task)
    {
        activity.begin(Writer { process: client_process(), ..task });
    }
    let has_work = project.log_mut().turn(&session).has_work();
    Ok(if has_work { reach::nested(project) } else { Vec::new() })
}

/// Whether there is any reason to look. A turn that only talked, on a verified tree, has none.
fn may_have_work(session: &str, project: &mut Project) -> bool {
    let log = project.log();
    let has_called =
        log.turns.contains_key(session) || log.activity.writers().any(|it| it.session == session);
    let has_ended_red =
        log.last_turn.as_ref().is_some_and(|it| matches!(it.standing, Standing::NotVerified(_)));
    let is_unsettled = log.unapproved > 0 || has_ended_red || project.has_unseen_calls();
    has_called || is_unsettled || (log.remembers_any && project.state.tracker().git_has_moved())
}

/// Ends a turn that changed nothing, and says what still stands from before.
fn close_idle_turn(
    session: &str,
    project: &mut Project,
    request: &StopRequest,
    is_main: bool,
) -> Result<Vec<Reminder>> {
    let unchecked = turn_notes::unchecked_branch(session, project);
    let log = project.log_mut();
    let Some(turn) = log.turns.remove(session) else { return Ok(Vec::new()) };
    let mut reminders: Vec<_> =
        turn.notes.iter().cloned().chain(unchecked).map(Reminder::Note).collect();
    let is_recent = log.turns.values().any(|it| Time::now().since(it.last_call) < IDLE);
    let has_ended_red = log
        .last_turn
        .as_ref()
        .is_some_and(|it| matches!(it.standing, Standing::NotVerified(_)) && it.tree == log.tree);
    if (log.unapproved > 0 || log.lost.is_some() || has_ended_red)
        && let Ok(policy) = project.policy()?
    {
        let status = Status::of(project, policy);
        if let Some(summary) = status.reminder(has_ended_red, is_recent) {
            project.note_told(&status.report, status.run.is_some_and(|run| run.has_reruns))?;
            reminders.push(Reminder::Earlier {
                elsewhere: (!is_main).then(|| project.root().to_owned()),
                summary,
            });
        }
    }
    if request.agents_running {
        project.log_mut().turns.insert(session.to_owned(), turn);
    }
    project.state.save_and_prune()?;
    Ok(reminders)
}

/// Runs the checks and the guard. Unless `runs_checks`, only the guard speaks.
fn check(
    session: &str,
    project: &mut Project,
    request: &StopRequest,
    runs_checks: bool,
    may_block: bool,
) -> Result<Judged> {
    let mut report = Report::new(Mode::Partial, Vec::new());
    let (mut fault, mut has_reruns) = (None, false);
    match project.policy()? {
        Err(invalid) => fault = Some(format!("the policy is invalid: {}", invalid.summary())),
        Ok(policy) if !runs_checks => report.add(project.standing_findings(&policy)),
        Ok(policy) => match run_checks(session, project, &policy, request, may_block) {
            Ok((run, cause)) => {
                report = run.report;
                has_reruns = run.has_reruns;
                fault = cause;
            }
            Err(Error::Plan(error)) => fault = Some(error.to_string()),
            Err(error) => return Err(error),
        },
    }
    turn_notes::add(session, project, &mut report);

    let phase = project.phase();
    let (log, tracker) = project.state.parts();
    let excuses_old = phase == Phase::Open && !request.until_green;
    let found = match report.outcome() {
        Outcome::Red if excuses_old && report.has_only_old_failures() && log.lost.is_none() => {
            Found::OldFailures
        }
        Outcome::Red => Found::Red,
        Outcome::Error => Found::Fault,
        _ if fault.is_some() => Found::Fault,
        _ if log.lost.is_some() => Found::LostState,
        Outcome::Review if log.questions.are_all_asked(&report.questions) => Found::AskedQuestions,
        Outcome::Review => Found::NewQuestion,
        Outcome::Green => Found::Green,
    };
    let (lost, tree, changes) = (log.lost.clone(), tracker.tree(), tracker.changes().clone());
    let are_questions_told = log.questions.are_all_told(&report.questions);
    let remedies = project.remedies(&report);
    Ok(Judged {
        has_reruns,
        remedies,
        root: project.root().to_owned(),
        report,
        found,
        fault,
        lost,
        are_questions_told,
        tree,
        changes,
    })
}

/// The run, and why it is no verdict, if so.
fn run_checks(
    session: &str,
    project: &mut Project,
    policy: &Policy,
    request: &StopRequest,
    may_end_early: bool,
) -> Result<(Run, Option<String>)> {
    let agent = policy.agent(request.agent);
    // A red test outside the fast suite would go unseen.
    let fast = agent.fast_stop && project.phase() != Phase::Red;
    let options =
        &RunOptions { selection: Selection { fast, names: Vec::new() }, ..request.options.clone() };
    let guarded = GuardedRun { policy, options, origin: Origin::Stop, session, may_end_early };
    let tree_before = project.state.tracker().tree();
    let mut checked = guarded.run(project, &mut |_, _| {})?;
    if checked.run.report.passes() && !checked.disturbed.is_empty() {
        // The checks passed on a tree that is no longer there.
        checked = guarded.run(project, &mut |_, _| {})?;
    }
    let report = &mut checked.run.report;
    let fault = Paths::of(&checked.disturbed).filter(|_| report.passes()).map(|paths| {
        format!("files kept changing while the checks ran: {paths}; if a check writes them, have git ignore them")
    });
    verifier::weigh(project, &agent.verifier, tree_before, report);
    report.notes.extend((report.mode == Mode::Fast && report.passes()).then_some(Note::FullRunDue));
    checked.run.standing = Standing::of_checks(report);
    project.record(policy, checked.run.clone(), checked.is_fresh)?;
    Ok((checked.run, fault))
}

/// Keeps the turn open after a block. Otherwise ends it, and approves its changes if it is green.
fn settle(
    session: &str,
    project: &mut Project,
    judged: &Judged,
    verdict: &Verdict,
    request: &StopRequest,
) -> Result<()> {
    let report = &judged.report;
    let log = project.log_mut();
    if report.passes() {
        log.questions.note_asked(&report.questions);
    }
    // A block on behalf of another project does not keep a green one open.
    if verdict.blocks() && judged.found != Found::Green {
        let turn = log.turn(session);
        turn.needs_verdict = true;
        turn.is_blocked = true;
        return Ok(());
    }
    let overriding = match verdict {
        Verdict::NotVerified(Cause::Escalated(why)) => Some(format!("the agent escalated: {why}")),
        _ => judged.fault.clone().or(request.fault.clone()),
    };
    let ended_without_a_run = overriding.is_some();
    let why_not = overriding.or(judged.lost.as_ref().map(|_| "verify's state was lost".to_owned()));
    let standing = why_not.map_or_else(|| Standing::of(report), Standing::NotVerified);
    project.keep_notes(&report.notes)?;
    if matches!(standing, Standing::Review | Standing::NotVerified(_)) {
        project.log_mut().questions.note_told(&report.questions);
        project.note_told(report, judged.has_reruns)?;
    } else {
        approve(project, judged)?;
    }
    let log = project.log_mut();
    log.turns.remove(session);
    // What is approved here may be another conversation's work, whose human must hear of it too.
    log.turns
        .values_mut()
        .filter(|turn| turn.has_work())
        .for_each(|turn| turn.notes.extend(report.notes.iter().cloned()));
    log.changed_under_verifier = None;
    log.last_turn =
        Some(Ending { at: Time::now(), tree: judged.tree, standing, ended_without_a_run });
    if judged.changes.keys().any(|path| path.name() == ".gitignore") {
        // The new rules count from now on, so the copy of a file that they ignore can go.
        project.look()?;
    }
    Ok(project.state.save_and_prune()?)
}

/// Approves what was judged, and nothing that has changed since. `OK fast` approves no check file.
fn approve(project: &mut Project, judged: &Judged) -> Result<()> {
    let is_full = judged.report.mode == Mode::Full;
    project.log_mut().is_full_run_due = !is_full;
    let left = if is_full { BTreeSet::new() } else { project.changed_check_files()? };
    let is_judged = |(path, change): &(&RelPath, &Change)| {
        judged.changes.get(*path).is_some_and(|it| it.current == change.current)
            && !left.contains(*path)
    };
    let changes = project.state.tracker().changes().iter();
    let paths: Vec<_> = changes.filter(is_judged).map(|(path, _)| path.clone()).collect();
    project.approve(&paths, Decision::Verified);
    Ok(())
}

impl Judged {
    /// Whether the human may have made some of the changes.
    pub fn has_doubt(&self) -> bool {
        self.changes.values().any(|it| it.is_doubtful && !it.is_output && !it.is_ignored)
    }

    fn of_fault(fault: String) -> Self {
        let report = Report::new(Mode::Partial, Vec::new());
        let (root, changes) = (PathBuf::new(), Changes::new());
        Self {
            root,
            report,
            found: Found::Fault,
            fault: Some(fault),
            lost: None,
            are_questions_told: true,
            has_reruns: false,
            remedies: Remedies::default(),
            tree: 0,
            changes,
        }
    }
}
