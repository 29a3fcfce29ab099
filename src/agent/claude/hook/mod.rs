//! Serves the hooks: a payload in, an answer out.

mod answer;
mod payload;
mod shell;
mod stop_message;
mod verdict;

use std::path::PathBuf;

pub use answer::Answer;
pub use payload::Payload;

use super::wiring::{self, Event};
use crate::config;
use crate::gate::{
    Action, CallEnd, Gate, Result, RunOptions, Script, StopRequest, ToolCall, Visit,
};
use crate::policy::guard::Wiring;

pub const WIRING: Wiring = Wiring {
    settings: &wiring::SETTINGS_FILES,
    files: &[wiring::VERIFIER_FILE],
    weakening: wiring::weakening,
};

/// The client ends a turn, and says nothing, at the block after this many in a row.
pub const BLOCKS_IN_A_ROW: u32 = 8;

/// What the process knows apart from the payload.
#[derive(Debug)]
pub struct Setting {
    /// The folder that the client started in.
    pub home: Option<PathBuf>,
    pub user_home: PathBuf,
    pub user_settings: PathBuf,
    pub options: RunOptions,
    pub until_green: bool,
    pub blocks_in_a_row: u32,
}

pub fn serve(gate: &Gate, event: Event, payload: &Payload, setting: Setting) -> Result<Answer> {
    let is_tool_event =
        matches!(event, Event::PreToolUse | Event::PostToolUse | Event::PostToolUseFailure);
    let is_agent_event = matches!(event, Event::SubagentStart | Event::SubagentStop);
    if (is_tool_event && wiring::is_read_only_tool(&payload.tool_name))
        || (is_agent_event && !payload.is_verifier())
    {
        return Ok(Answer::Nothing);
    }
    let has_past = match event {
        Event::SessionStart => payload.source.as_deref() == Some("compact"),
        Event::UserPromptSubmit => payload.is_notification(),
        Event::PostToolUse | Event::PostToolUseFailure | Event::Stop | Event::SubagentStop => true,
        Event::SessionEnd => false,
        _ => payload.transcript_path.as_ref().is_some_and(|path| path.exists()),
    };
    let mut visit =
        gate.visit(&payload.session_id, &payload.cwd, setting.home.as_deref(), has_past)?;
    let script =
        shell::script(payload.command().unwrap_or_default(), &payload.cwd, &setting.user_home);
    let answer = match event {
        Event::SessionStart => brief(&mut visit)?,
        Event::UserPromptSubmit if payload.is_notification() => {
            visit.task_ended(payload.task_end(), &payload.cwd).map(|()| Answer::Nothing)?
        }
        Event::UserPromptSubmit => visit.human_prompt().map(|()| Answer::Nothing)?,
        Event::PreToolUse => match visit.begin_call(tool_call(payload, &script))? {
            Some(why) => Answer::Deny(format!(
                "{why}. If that cannot work, run `verify escalate \"why\"` and stop."
            )),
            None => Answer::Nothing,
        },
        Event::PostToolUse | Event::PostToolUseFailure => {
            visit.end_call(
                tool_call(payload, &script),
                call_end(payload, &payload.output(), &setting),
                &payload.cwd,
            )?;
            Answer::Nothing
        }
        Event::ConfigChange => guard_settings(&mut visit, payload)?,
        Event::SubagentStart => visit.begin_review().map(|()| Answer::Nothing)?,
        Event::SubagentStop => record_verdict(&mut visit, payload)?,
        Event::Stop => {
            let request = StopRequest {
                options: setting.options,
                until_green: setting.until_green,
                running: payload.running(),
                blocks_in_a_row: setting.blocks_in_a_row,
                was_blocked: payload.stop_hook_active,
                fault: payload.fault.clone(),
            };
            let answer = stop_message::answer(&visit.stop(&request)?, &payload.cwd);
            let file = &setting.user_settings;
            if config::read_file(file).is_ok_and(|settings| wiring::disables_hooks(&settings)) {
                answer.with_notice(&format!(
                    "{} sets disableAllHooks, so later sessions will not be verified",
                    file.display()
                ))
            } else {
                answer
            }
        }
        Event::SessionEnd => visit.end().map(|()| Answer::Nothing)?,
    };
    visit.save()?;
    Ok(answer)
}

/// The answer when `verify` itself failed. `is_on_record` says that the next Stop will know.
pub fn own_failure(event: Event, payload: &Payload, cause: &str, is_on_record: bool) -> Answer {
    let cause = crate::engine::plain_line(cause, crate::engine::REASON_LIMIT);
    match event {
        Event::Stop => {
            stop_message::own_failure(&cause, !payload.stop_hook_active && payload.fault.is_none())
        }
        Event::PreToolUse if !is_on_record => Answer::Deny(format!(
            "verify cannot record this call: {cause}. Stop, and tell the human."
        )),
        // In doubt, the settings that hold the gate stay in force.
        Event::ConfigChange => {
            Answer::Block { reason: format!("verify failed: {cause}"), notice: None }
        }
        _ => Answer::Notice(format!("verify failed, so this turn cannot end verified: {cause}")),
    }
}

fn brief(visit: &mut Visit) -> Result<Answer> {
    Ok(match visit.start()? {
        Some((Ok(policy), phase)) => Answer::Brief(wiring::briefing(&policy, phase)),
        Some((Err(invalid), _)) => Answer::Notice(format!(
            "verify: the policy is invalid, so no turn can end verified: {}",
            invalid.summary()
        )),
        None => Answer::Notice(
            "verify: there is no verify.toml here or above; nothing is checked".to_owned(),
        ),
    })
}

fn tool_call<'a>(payload: &'a Payload, script: &'a Script) -> ToolCall<'a> {
    let in_background = payload.is_in_background();
    let action = match (payload.tool_name.as_str(), payload.edited_file(), payload.command()) {
        (_, Some(file), _) => Action::Edit(file),
        ("EnterWorktree" | "ExitWorktree", ..) => Action::Move,
        (.., Some(command)) if !in_background && shell::only_reads(command) => Action::Look,
        _ => Action::Free(script),
    };
    ToolCall {
        id: &payload.tool_use_id,
        action,
        by_subagent: payload.agent_id.is_some(),
        by_verifier: payload.is_verifier(),
        in_background,
    }
}

fn call_end<'a>(payload: &Payload, output: &'a str, setting: &Setting) -> CallEnd<'a> {
    let ended_ok =
        output.trim_end().lines().next_back().is_some_and(|line| line.starts_with("OK verify ("));
    let is_own = payload.command().is_some_and(|command| command.trim() == "verify run");
    let tells_of_failure =
        || ["FAIL", "Fail", "fail", "ERROR", "not ok"].iter().any(|word| output.contains(word));
    CallEnd {
        duration: payload.duration(),
        may_linger: match payload.edited_file() {
            Some(_) => has_other_edit_hooks(setting),
            None => payload.command().is_some_and(shell::may_detach),
        },
        verified: is_own && ended_ok && payload.error.is_none() && !payload.is_in_background(),
        failing_output: (!is_own && tells_of_failure()).then_some(output),
    }
}

/// Whether another hook, such as a formatter, may run after an edit.
fn has_other_edit_hooks(setting: &Setting) -> bool {
    let of_project =
        setting.home.iter().flat_map(|home| wiring::SETTINGS_FILES.map(|file| home.join(file)));
    let mut files = of_project.chain([setting.user_settings.clone()]);
    files.any(|file| {
        config::read_file(&file).is_ok_and(|settings| wiring::acts_after_tools(&settings))
    })
}

fn guard_settings(visit: &mut Visit, payload: &Payload) -> Result<Answer> {
    let source = payload.source.as_deref().unwrap_or_default();
    let Some(file) = payload.file_path.as_ref().filter(|_| source.ends_with("_settings")) else {
        return Ok(Answer::Nothing);
    };
    let settings = config::read_file(file).unwrap_or_default();
    let ends_gate = wiring::disables_hooks(&settings)
        || (source == "project_settings" && !wiring::holds_gate(&settings));
    Ok(visit.settings_changed(file, ends_gate)?.map_or(Answer::Nothing, |why| {
        let reason = format!(
            "verify keeps the earlier settings for this session, since {} weakens the gate: {why}",
            file.display()
        );
        Answer::Block { notice: Some(reason.clone()), reason }
    }))
}

fn record_verdict(visit: &mut Visit, payload: &Payload) -> Result<Answer> {
    let Some((passed, gaps)) =
        verdict::parse(payload.last_assistant_message.as_deref().unwrap_or_default())
    else {
        return Ok(if payload.stop_hook_active {
            Answer::Notice("verify: the verifier gave no verdict".to_owned())
        } else {
            let reason = "Give your answer again, with one line `VERDICT: PASS` or `VERDICT: FAIL`, then `GAPS:` and `EVIDENCE:`.";
            Answer::Block { reason: reason.to_owned(), notice: None }
        });
    };
    let voided_by = visit.end_review(passed, &gaps)?;
    Ok(voided_by.map_or(Answer::Nothing, |paths| {
        Answer::Notice(format!(
            "verify: files changed while the verifier worked, so its verdict is void: {paths}"
        ))
    }))
}
