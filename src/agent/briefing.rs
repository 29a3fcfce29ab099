//! What the agent is told of the current phase: the `/goal` text, and the lines at its start.

use super::VERIFIER_NAME;
use super::prose::limits;
use crate::policy::{AgentName, Phase, Policy};

/// Bytes per list. With the fixed words, the goal stays within the client's 4,000 characters.
const GOAL_ROOM: usize = 340;
const BRIEFING_ROOM: usize = 200;

/// The goal's judge has no tools, so every condition is one that the transcript proves.
pub fn goal(policy: &Policy, agent: AgentName, phase: Phase) -> String {
    let task = match phase {
        Phase::Open => "The requested change is made",
        Phase::Red => {
            "Tests for the requested behaviour are written and fail by assertion, with no \
             implementation beyond empty stubs"
        }
        Phase::Green => "The code makes the locked tests pass",
    };
    let mut sentences = vec![format!(
        "/goal {task}, and `verify run`, run after the last change to any file, printed a last \
         line that starts with `{}`. Only that command's own output is proof: a claim is not, nor \
         is `OK fast` or `OK partial`. That line also proves that the following limits were kept.",
        last_line(phase)
    )];
    sentences.extend(limits(policy, phase, GOAL_ROOM));
    if policy.agent(agent).verifier.required {
        sentences.push(format!(
            "After the last change, the `{VERIFIER_NAME}` subagent also answered `VERDICT: PASS`."
        ));
    }
    sentences.push(
        "A last line that starts with `REVIEW` ends the work too, but only if the task asked for \
         each change that it names, and the answer to the human says so."
            .to_owned(),
    );
    sentences.push(format!(
        "If this cannot be reached within the limits, or is not reached after {} turns, run \
         `verify escalate \"why\"` and stop: the goal is then impossible, not met.",
        policy.budget.turns
    ));
    sentences.join(" ")
}

/// A deny rule refuses an edit without saying why, so the locks are explained up front.
pub fn briefing(policy: &Policy, agent: AgentName, phase: Phase, program: Option<&str>) -> String {
    let mut lines = vec![format!(
        "This project is gated by `verify`. Before you end a turn that changed files, run \
         `verify run`: it must end with `{}`. `verify run --fast` is quicker while you work.",
        last_line(phase)
    )];
    lines.push(match phase {
        Phase::Red => "Phase: red. Write tests that fail by assertion, and only the empty stubs \
                       that they need to load. Do not implement yet."
            .to_owned(),
        Phase::Open | Phase::Green => format!("Phase: {phase}."),
    });
    lines.extend(limits(policy, phase, BRIEFING_ROOM));
    if policy.agent(agent).verifier.required {
        lines.push(format!(
            "Once the checks pass, have the `{VERIFIER_NAME}` subagent review the change, in the \
             foreground: the turn ends only after its `VERDICT: PASS`."
        ));
    }
    lines.push(
        "A `REVIEW` line is a question for the human: take that change back, or, if the task asked \
         for it, stop and say why. If a test or a rule is wrong, or you are stuck, run \
         `verify escalate \"why\"` and stop."
            .to_owned(),
    );
    lines.extend(program.map(|path| format!("If your shell does not find `verify`, it is {path}")));
    lines.join("\n")
}

fn last_line(phase: Phase) -> &'static str {
    if phase == Phase::Red { "OK red" } else { "OK verify" }
}
