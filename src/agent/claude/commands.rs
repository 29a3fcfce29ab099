//! The commands that a human types in the conversation.
//!
//! A hook carries them out. With `disable-model-invocation`, only typing makes that hook fire. But
//! a skill of the same name could lack that key, and then a scheduled prompt fires it too.

use crate::agent::install::Document;
use crate::agent::memo::Memo;
use crate::agent::{Answer, Environment, Event, Hook, Reply, Translation};

pub(super) const ACCEPT: &str = "verify-accept";
pub(super) const PHASE: &str = "verify-phase";

pub(super) const ACCEPT_FILE: Document = Document {
    path: ".claude/commands/verify-accept.md",
    text: |_, mark| text(mark, "accept", "Approve the changes that wait for you", "PATH..."),
};

pub(super) const PHASE_FILE: Document = Document {
    path: ".claude/commands/verify-phase.md",
    text: |_, mark| text(mark, "phase", "Show or set the phase", "open|red|green"),
};

pub(super) fn matcher() -> String {
    format!("{ACCEPT}|{PHASE}")
}

/// Refuses a typed command while the agent has scheduled a prompt that names one.
pub(super) fn screen(hook: Hook, environment: &Environment) -> Translation {
    let memo = || Memo::new(environment, &hook.session, "scheduled");
    let names_one = |text: &String| text.contains(ACCEPT) || text.contains(PHASE);
    match &hook.event {
        // If the memo cannot be written, neither can the state that a command would change.
        Event::Stop { scheduled, .. } if scheduled.iter().any(names_one) => drop(memo().write("")),
        Event::Stop { .. } => drop(memo().take()),
        Event::Typed(_) if memo().read().is_some() => {
            let text = "verify: nothing was done, since the agent has scheduled this command. \
                        If you typed it, run it in a terminal of your own.";
            return Translation::Answer(Answer::usual(&Reply::Done(text.to_owned())));
        }
        _ => {}
    }
    Translation::Hook(hook)
}

/// The model reads the body only if the hook did not answer. Prettier would rewrite any quotes.
fn text(mark: &str, command: &str, description: &str, hint: &str) -> String {
    format!(
        "\
---
{mark}
description: {description}
argument-hint: {hint}
disable-model-invocation: true
---

No hook of `verify` took this command, so it did nothing. Tell the human to run
`verify {command}` in a terminal of their own, and `verify doctor` to see why. Do nothing else.
"
    )
}
