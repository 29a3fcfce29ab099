//! Serves a hook: the event goes to the gate, and what the gate decides becomes a reply.

use std::path::{Path, PathBuf};

use super::briefing::briefing;
use super::{Call, Caller, Event, Hook, Reply, Tool, Typed, shell, stop_message, verdict};
use crate::gate::{Action, Conversation, Gate, Result, RunOptions, Script, StopRequest, ToolCall};
use crate::policy::{AgentName, Phase, Policy, name_some};
use crate::report::status::headline;

/// What the process knows apart from the hook.
#[derive(Debug)]
pub struct Setting {
    pub user_home: PathBuf,
    /// This program's path, by which the agent calls it if its shell has another PATH.
    pub program: Option<String>,
    pub options: RunOptions,
    pub until_green: bool,
}

pub fn serve(gate: &Gate, hook: &Hook, setting: Setting) -> Result<Reply> {
    let mut conversation =
        gate.conversation(&hook.session, &hook.cwd, hook.home.as_deref(), hook.has_past)?;
    let reply = match &hook.event {
        Event::SessionStart => brief(&mut conversation, hook, &setting)?,
        Event::SessionEnd => conversation.end().map(|()| Reply::Nothing)?,
        Event::Prompt { text, is_automatic } if *is_automatic || stop_message::is_block(text) => {
            Reply::Nothing
        }
        Event::Prompt { text, .. } => conversation.prompt(text).map(|()| Reply::Nothing)?,
        Event::TaskEnded { call_id } => {
            conversation.task_ended(call_id.as_deref()).map(|()| Reply::Nothing)?
        }
        Event::CallBegins(call) => {
            let refusal =
                conversation.begin_call(tool_call(call, &script(call, hook, &setting)))?;
            refusal.map_or(Reply::Nothing, |why| {
                Reply::Deny(format!(
                    "{why}. If that cannot work, run `verify escalate \"why\"` and stop."
                ))
            })
        }
        Event::CallEnds(call) => conversation
            .end_call(tool_call(call, &script(call, hook, &setting)))
            .map(|()| Reply::Nothing)?,
        Event::SettingsChanged { file, ends_gate } => {
            guard_settings(&mut conversation, file, *ends_gate)?
        }
        Event::VerifierBegins => conversation.verifier_begins().map(|()| Reply::Nothing)?,
        Event::VerifierEnds { answer, was_blocked } => {
            record_verdict(&mut conversation, hook.agent, answer, *was_blocked)?
        }
        Event::Typed(typed) => Reply::Done(match obey(gate, typed, hook) {
            Ok(said) => format!("verify: {said}"),
            Err(error) => format!("verify: {error}"),
        }),
        Event::Stop { agents_running, tasks_running, was_blocked, blocks_in_a_row, scheduled } => {
            let request = StopRequest {
                agent: hook.agent,
                options: setting.options,
                until_green: setting.until_green,
                agents_running: *agents_running,
                tasks_running: *tasks_running,
                blocks_in_a_row: *blocks_in_a_row,
                was_blocked: *was_blocked,
                scheduled: scheduled.clone(),
                fault: hook.fault.clone(),
            };
            stop_message::answer(&conversation.stop(&request)?, &hook.cwd, how_to_accept(hook))
        }
    };
    conversation.save()?;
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

fn brief(conversation: &mut Conversation, hook: &Hook, setting: &Setting) -> Result<Reply> {
    Ok(match conversation.start()? {
        Some((Ok(policy), phase)) => {
            Reply::Brief(briefing(&policy, hook.agent, phase, setting.program.as_deref()))
        }
        Some((Err(invalid), _)) => Reply::Notice(format!(
            "verify: the policy is invalid, so no turn can end verified: {}",
            invalid.summary()
        )),
        None => Reply::Notice(
            "verify: there is no verify.toml here or above; nothing is checked".to_owned(),
        ),
    })
}

/// Advises `/verify-accept` only if its file is here or above: an older wiring lacks it.
fn how_to_accept(hook: &Hook) -> &'static str {
    let home = hook.home.as_ref().unwrap_or(&hook.cwd);
    let command = super::client(hook.agent).accept_command;
    if command.is_some_and(|file| home.ancestors().any(|up| up.join(file).is_file())) {
        "type /verify-accept"
    } else {
        "run `verify accept` in a terminal of your own"
    }
}

fn script<'a>(call: &'a Call, hook: &Hook, setting: &Setting) -> Script<'a> {
    let Tool::Shell { command, folder } = &call.tool else { return Script::default() };
    let mut script =
        shell::script(command, folder.as_ref().unwrap_or(&hook.cwd), &setting.user_home);
    script.folders.extend(folder.clone());
    if let Some(program) = &setting.program {
        script.is_plain |= shell::is_plain(&command.replace(program, "verify"));
    }
    script
}

fn tool_call<'a>(call: &'a Call, script: &'a Script) -> ToolCall<'a> {
    let lingers = call.in_background || call.may_be_formatted || shell::may_detach(script.text);
    let action = match &call.tool {
        Tool::Edit(files) => Action::Edit(files),
        Tool::Plan(files) => Action::Plan(files),
        Tool::Move => Action::Move,
        Tool::Shell { command, .. } if !lingers && shell::only_reads(command) => Action::Read,
        Tool::Shell { .. } | Tool::Other => Action::Run(script),
    };
    let (by_subagent, by_verifier) = (call.caller != Caller::Main, call.caller == Caller::Verifier);
    ToolCall {
        id: call.id.as_deref(),
        action,
        by_subagent,
        by_verifier,
        lingers,
        duration: call.duration,
    }
}

fn guard_settings(conversation: &mut Conversation, file: &Path, ends_gate: bool) -> Result<Reply> {
    Ok(conversation.settings_changed(file, ends_gate)?.map_or(Reply::Nothing, |why| {
        let reason = format!(
            "verify keeps the earlier settings for this session, since {} weakens the gate: {why}",
            file.display()
        );
        Reply::Block { notice: Some(reason.clone()), reason }
    }))
}

fn record_verdict(
    conversation: &mut Conversation,
    agent: AgentName,
    answer: &str,
    was_blocked: bool,
) -> Result<Reply> {
    let Some((passed, gaps)) = verdict::parse(answer) else {
        return Ok(if was_blocked {
            Reply::Notice("verify: the verifier gave no verdict".to_owned())
        } else {
            let reason = "Give your answer again, with one line `VERDICT: PASS` or `VERDICT: FAIL`, then `GAPS:` and `EVIDENCE:`.";
            Reply::Block { reason: reason.to_owned(), notice: None }
        });
    };
    let voided_by = conversation.verifier_ends(agent, passed, &gaps)?;
    Ok(voided_by.map_or(Reply::Nothing, |paths| {
        Reply::Notice(format!(
            "verify: files changed while the verifier worked, so its verdict is void: {paths}"
        ))
    }))
}

/// Carries out a command that the human typed, and says what came of it.
fn obey(gate: &Gate, typed: &Typed, hook: &Hook) -> Result<String> {
    let Some(root) = gate.find_root(&hook.cwd) else {
        return Ok("there is no verify.toml here or above".to_owned());
    };
    if gate.may_be_agents_child(&root, &hook.session) {
        return Ok("another conversation is running a command here, which could have started this one; type it again when that has ended".to_owned());
    }
    match typed {
        Typed::Accept(paths) => {
            let accepted =
                gate.accept(&root, gate.chosen_paths(&root, &hook.cwd, paths)?.as_ref())?;
            let what = name_some(accepted.shown.iter().map(|change| &change.path));
            let what = what.or(accepted.lost.map(|_| "the project as it stands".to_owned()));
            let what = what.map_or_else(
                || "no guarded change was waiting".to_owned(),
                |it| format!("accepted {it}"),
            );
            Ok(format!("{what}. {}", headline(&gate.status(&root, false)?)))
        }
        Typed::Phase(None) => Ok(format!("the phase is {}", gate.phase(&root))),
        Typed::Phase(Some(name)) => {
            let phases = [Phase::Open, Phase::Red, Phase::Green];
            let Some(phase) = phases.into_iter().find(|phase| phase.to_string() == *name) else {
                return Ok("the phases are open, red and green".to_owned());
            };
            let rewire = |policy: &Policy| super::follow_phase(&root, policy, phase);
            Ok(match gate.set_phase(&root, phase, rewire)? {
                Ok(()) => format!("the phase is now {phase}"),
                Err(error) => format!("the phase is now {phase}, but {error}"),
            })
        }
    }
}
