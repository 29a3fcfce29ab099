//! Serves a hook: the event goes to the gate, and what the gate decides becomes a reply.

use std::path::{Path, PathBuf};

use super::briefing::briefing;
use super::{Call, Caller, Event, Hook, Reply, Tool, Typed, shell, stop_message, verdict};
use crate::gate::{
    Action, CallEnd, Gate, Result, RunOptions, Running, Script, StopRequest, TaskEnd, ToolCall,
    Visit,
};
use crate::policy::{Pattern, PatternSet, Phase, Policy, RelPath};
use crate::report::words::count;

/// What the process knows apart from the hook.
#[derive(Debug)]
pub struct Setting {
    pub user_home: PathBuf,
    pub options: RunOptions,
    pub until_green: bool,
}

pub fn serve(gate: &Gate, hook: &Hook, setting: Setting) -> Result<Reply> {
    let mut visit = gate.visit(&hook.session, &hook.cwd, hook.home.as_deref(), hook.has_past)?;
    let reply = match &hook.event {
        Event::SessionStart => brief(&mut visit, hook)?,
        Event::SessionEnd => visit.end().map(|()| Reply::Nothing)?,
        Event::Prompt { is_automatic: true, .. } => Reply::Nothing,
        Event::Prompt { .. } => visit.human_prompt().map(|()| Reply::Nothing)?,
        Event::TaskEnded { call_id } => {
            visit.task_ended(TaskEnd { call_id: call_id.as_deref(), output: None }, &hook.cwd)?;
            Reply::Nothing
        }
        Event::CallBegins(call) => {
            match visit.begin_call(tool_call(call, &script(call, hook, &setting)))? {
                Some(why) => Reply::Deny(format!(
                    "{why}. If that cannot work, run `verify escalate \"why\"` and stop."
                )),
                None => Reply::Nothing,
            }
        }
        Event::CallEnds(call) => {
            let script = script(call, hook, &setting);
            visit.end_call(tool_call(call, &script), call_end(call), &hook.cwd)?;
            Reply::Nothing
        }
        Event::SettingsChanged { file, ends_gate } => guard_settings(&mut visit, file, *ends_gate)?,
        Event::VerifierBegins => visit.begin_review().map(|()| Reply::Nothing)?,
        Event::VerifierEnds { answer, was_blocked } => {
            record_verdict(&mut visit, answer, *was_blocked)?
        }
        Event::Typed(typed) => Reply::Done(obey(gate, typed, &hook.cwd)?),
        &Event::Stop { agents_running, tasks_running, was_blocked, blocks_in_a_row, .. } => {
            let request = StopRequest {
                options: setting.options,
                until_green: setting.until_green,
                running: Running { subagent: agents_running, shell: tasks_running },
                blocks_in_a_row,
                was_blocked,
                fault: hook.fault.clone(),
            };
            stop_message::answer(&visit.stop(&request)?, &hook.cwd)
        }
    };
    visit.save()?;
    Ok(reply)
}

/// The reply when `verify` itself failed. `is_on_record` says that the next Stop will know.
pub fn own_failure(hook: &Hook, cause: &str, is_on_record: bool) -> Reply {
    let cause = crate::engine::plain_line(cause, crate::engine::REASON_LIMIT);
    match hook.event {
        Event::Stop { was_blocked, .. } => {
            stop_message::own_failure(&cause, !was_blocked && hook.fault.is_none())
        }
        Event::CallBegins(_) if !is_on_record => Reply::Deny(format!(
            "verify cannot record this call: {cause}. Stop, and tell the human."
        )),
        // In doubt, the settings that hold the gate stay in force.
        Event::SettingsChanged { .. } => {
            Reply::Block { reason: format!("verify failed: {cause}"), notice: None }
        }
        Event::Typed(_) => Reply::Done(format!("verify: {cause}")),
        _ => Reply::Notice(format!("verify failed, so this turn cannot end verified: {cause}")),
    }
}

fn brief(visit: &mut Visit, hook: &Hook) -> Result<Reply> {
    Ok(match visit.start()? {
        Some((Ok(policy), phase)) => Reply::Brief(briefing(&policy, hook.agent, phase)),
        Some((Err(invalid), _)) => Reply::Notice(format!(
            "verify: the policy is invalid, so no turn can end verified: {}",
            invalid.summary()
        )),
        None => Reply::Notice(
            "verify: there is no verify.toml here or above; nothing is checked".to_owned(),
        ),
    })
}

fn command(call: &Call) -> Option<&str> {
    if let Tool::Shell { command, .. } = &call.tool { Some(command) } else { None }
}

fn script<'a>(call: &'a Call, hook: &Hook, setting: &Setting) -> Script<'a> {
    shell::script(command(call).unwrap_or_default(), &hook.cwd, &setting.user_home)
}

fn tool_call<'a>(call: &'a Call, script: &'a Script) -> ToolCall<'a> {
    let action = match &call.tool {
        Tool::Edit(files) if files.len() == 1 => Action::Edit(&files[0]),
        Tool::Move => Action::Move,
        Tool::Plan(_) => Action::Look,
        Tool::Shell { command, .. } if !call.in_background && shell::only_reads(command) => {
            Action::Look
        }
        _ => Action::Free(script),
    };
    ToolCall {
        id: call.id.as_deref().unwrap_or("call"),
        action,
        by_subagent: call.caller != Caller::Main,
        by_verifier: call.caller == Caller::Verifier,
        in_background: call.in_background,
    }
}

fn call_end(call: &Call) -> CallEnd<'_> {
    let output = &call.output;
    let ended_ok =
        output.trim_end().lines().next_back().is_some_and(|line| line.starts_with("OK verify ("));
    let is_own = command(call).is_some_and(|command| command.trim() == "verify run");
    let tells_of_failure =
        || ["FAIL", "Fail", "fail", "ERROR", "not ok"].iter().any(|word| output.contains(word));
    CallEnd {
        duration: call.duration,
        may_linger: call.may_be_formatted || command(call).is_some_and(shell::may_detach),
        verified: is_own && ended_ok && !call.in_background,
        failing_output: (!is_own && tells_of_failure()).then_some(output),
    }
}

fn guard_settings(visit: &mut Visit, file: &Path, ends_gate: bool) -> Result<Reply> {
    Ok(visit.settings_changed(file, ends_gate)?.map_or(Reply::Nothing, |why| {
        let reason = format!(
            "verify keeps the earlier settings for this session, since {} weakens the gate: {why}",
            file.display()
        );
        Reply::Block { notice: Some(reason.clone()), reason }
    }))
}

fn record_verdict(visit: &mut Visit, answer: &str, was_blocked: bool) -> Result<Reply> {
    let Some((passed, gaps)) = verdict::parse(answer) else {
        return Ok(if was_blocked {
            Reply::Notice("verify: the verifier gave no verdict".to_owned())
        } else {
            let reason = "Give your answer again, with one line `VERDICT: PASS` or `VERDICT: FAIL`, then `GAPS:` and `EVIDENCE:`.";
            Reply::Block { reason: reason.to_owned(), notice: None }
        });
    };
    let voided_by = visit.end_review(passed, &gaps)?;
    Ok(voided_by.map_or(Reply::Nothing, |paths| {
        Reply::Notice(format!(
            "verify: files changed while the verifier worked, so its verdict is void: {paths}"
        ))
    }))
}

/// Carries out a command that the human typed, and says what came of it.
fn obey(gate: &Gate, typed: &Typed, cwd: &Path) -> Result<String> {
    let Some(root) = gate.find_root(cwd) else {
        return Ok("verify: there is no verify.toml here or above".to_owned());
    };
    match typed {
        Typed::Accept(paths) => {
            let literal = |path: &String| Pattern::literal(&RelPath::new(path));
            let chosen: Option<PatternSet> =
                (!paths.is_empty()).then(|| paths.iter().map(literal).collect());
            let mut files = 0;
            gate.accept(&root, chosen.as_ref(), false, &mut |_| files += 1)?;
            Ok(format!("verify: accepted {}", count(files, "file")))
        }
        Typed::Phase(None) => Ok(format!("verify: the phase is {}", gate.phase(&root))),
        Typed::Phase(Some(name)) => {
            let phases = [Phase::Open, Phase::Red, Phase::Green];
            let Some(phase) = phases.into_iter().find(|phase| phase.to_string() == *name) else {
                return Ok("verify: the phases are open, red and green".to_owned());
            };
            let rewire = |policy: &Policy| super::follow_phase(&root, policy, phase);
            Ok(match gate.set_phase(&root, phase, rewire)? {
                Ok(()) => format!("verify: the phase is now {phase}"),
                Err(error) => format!("verify: the phase is now {phase}, but {error}"),
            })
        }
    }
}
