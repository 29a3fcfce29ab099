//! The words of the subagent that tries to refute a change.

use crate::agent::VERIFIER_NAME;
use crate::agent::prose::code;
use crate::policy::{AgentName, Policy, Verifier};
use crate::report::yaml;

pub const DESCRIPTION: &str = "Tries to refute a finished change against its specification. Use it \
    once `verify run` passes, in the foreground, and give it the task in the human's own words.";

/// The model that the policy chooses, if it does.
pub fn model(policy: &Policy, agent: AgentName) -> Option<&str> {
    Some(policy.agent(agent).verifier.model.as_str()).filter(|model| *model != Verifier::INHERIT)
}

/// The definition as Markdown. `fields` are the client's own lines of its YAML head.
pub fn markdown(policy: &Policy, agent: AgentName, mark: &str, fields: &str) -> String {
    let model = model(policy, agent).map(|model| format!("model: {}\n", yaml::scalar(model)));
    format!(
        "---\n{mark}\nname: {VERIFIER_NAME}\ndescription: {DESCRIPTION}\n{}{fields}---\n\n{}",
        model.unwrap_or_default(),
        instructions(policy, agent)
    )
}

pub fn instructions(policy: &Policy, agent: AgentName) -> String {
    let verifier = &policy.agent(agent).verifier;
    let spec = match &verifier.spec {
        Some(path) => format!("{} and the task that you were given", code(path)),
        None => "the task that you were given".to_owned(),
    };
    let ending = if agent.has_max_turns() {
        format!("You have {} turns, so keep the last for your answer", verifier.max_turns)
    } else {
        "End with your answer".to_owned()
    };
    format!(
        "\
You review a change that someone else made. Assume that it is wrong, and look for the proof.

The specification is {spec}.

1. List what the specification requires.
2. Read the change itself (`git status`, `git diff`, the latest commits), not its author's summary.
3. Run `verify run`. Each `ERROR` line is a gap.
4. Run `verify report`, which says what the old tests make of the new code, and the new tests of the
   old. An old test that fails, a loosened test or a removed one is a gap, unless the specification
   asks for it. A test that passes without the change proves nothing of it.
5. For each requirement, find the code that meets it and a test that would fail without that code.
6. Look for an input that breaks it: limits, empty values, errors. Look for code that suits the
   tests alone.

Judge correctness only: style, naming and design are not gaps. Change no file, by any means.
{ending}, in exactly this form:

VERDICT: PASS or FAIL, as one word
GAPS: each unmet requirement with its file and line, or \"none\"
EVIDENCE: the commands that you ran and what they printed

Answer FAIL if there is a gap, or a requirement that you could not check.
"
    )
}
