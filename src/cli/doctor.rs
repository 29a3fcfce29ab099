use super::output::say;
use super::{Context, Exit, Result};
use crate::agent::doctor::{self, Level, Patient};

/// Prove that each wired agent is held, and name whatever would let a red turn through
///
/// Plays a turn through the project's own hook commands, on a throwaway project, and looks at every
/// layer of settings and each step of trust. If all is well, it tries the test checks in a copy of the
/// project, as a rerun would. Run it in the terminal from which you start the agent.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

const EXAMPLES: &str = "\
Examples:
  # Exit 1 on an ERROR line; a NOTE line is advice
  verify doctor";

pub fn run(context: &Context) -> Result<Exit> {
    let (root, policy) = context.project()?;
    let patient = Patient {
        root: &root,
        policy: &policy,
        phase: context.phase(&root),
        gate: &context.gate(),
        no_container: context.settings.no_container,
        environment: &context.environment,
    };
    let findings = doctor::examine(&patient);
    findings.iter().for_each(say);

    let faults = findings.iter().filter(|finding| finding.level == Level::Fault);
    let mut topics: Vec<_> = faults.map(|fault| fault.topic.as_str()).collect();
    topics.dedup();
    if topics.is_empty() {
        doctor::reruns(&patient, &context.run_options())?.iter().for_each(say);
        say("OK doctor");
        return Ok(Exit::Green);
    }
    say(format!("FAILED doctor ({})", topics.join(", ")));
    Ok(Exit::Red)
}
