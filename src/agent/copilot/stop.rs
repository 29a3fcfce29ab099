//! Copilot's two ways to stop.
//!
//! In autopilot the agent calls `task_complete`, and a block at the Stop after it is ignored. So that
//! call is judged as the stop, and the Stop only shows the verdict.

use super::{block, deny, warning};
use crate::agent::memo::Memo;
use crate::agent::{Answer, Environment, Event, Payload, Reply};

pub(super) const TASK_COMPLETE: &str = "task_complete";
/// The client ends a turn in silence at the block after this many, tool calls or not.
pub(super) const BLOCKS_PER_PROMPT: u32 = 8;

pub(super) fn is_stop(payload: &Payload) -> bool {
    !payload.fields.has("agent_id")
        && match payload.event.as_str() {
            "PreToolUse" => payload.fields.text("tool_name") == TASK_COMPLETE,
            event => matches!(event, "Stop" | ""),
        }
}

pub(super) fn event(payload: &Payload, environment: &Environment) -> Event {
    let memo = blocks(payload, environment);
    if payload.event == "Stop" && !payload.was_blocked() {
        memo.take();
    }
    let blocks = count(&memo);
    Event::Stop {
        agents_running: false,
        tasks_running: false,
        was_blocked: payload.was_blocked() || blocks > 0,
        blocks_in_a_row: if blocks < BLOCKS_PER_PROMPT { BLOCKS_PER_PROMPT } else { 0 },
        scheduled: Vec::new(),
    }
}

/// The answer for a Stop that `task_complete` was judged for. Any other event makes it stale.
pub(super) fn take_verdict(payload: &Payload, environment: &Environment) -> Option<Answer> {
    verdict(payload, environment).take().map(show)
}

pub(super) fn answer(payload: &Payload, reply: Reply, environment: &Environment) -> Answer {
    let is_call = payload.event == "PreToolUse";
    let blocks = blocks(payload, environment);
    let text = match reply {
        Reply::Block { reason, .. } | Reply::Deny(reason) => {
            let is_counted = blocks.write(&(count(&blocks) + 1).to_string()).is_ok();
            return match (is_call, is_counted) {
                (false, _) => block(&reason),
                (true, true) => deny(&reason),
                // Uncounted refusals would never end, so the call passes and the Stop is judged.
                (true, false) => Answer::default(),
            };
        }
        Reply::Nothing => String::new(),
        Reply::Notice(text) | Reply::Halt(text) | Reply::Brief(text) | Reply::Done(text) => text,
    };
    blocks.take();
    if is_call {
        // If this is lost, the Stop is judged again.
        let _ = verdict(payload, environment).write(&text);
        return Answer::default();
    }
    show(text)
}

fn show(text: String) -> Answer {
    if text.is_empty() { Answer::default() } else { warning(text) }
}

fn verdict(payload: &Payload, environment: &Environment) -> Memo {
    Memo::new(environment, &super::translate::session(payload, environment), "verdict")
}

fn blocks(payload: &Payload, environment: &Environment) -> Memo {
    Memo::new(environment, &payload.session(), "blocks")
}

fn count(blocks: &Memo) -> u32 {
    blocks.read().and_then(|text| text.parse().ok()).unwrap_or_default()
}
