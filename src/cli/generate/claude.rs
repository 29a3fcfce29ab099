use std::path::Path;

use crate::agent::briefing::goal;
use crate::agent::claude::wiring::{self, Change};
use crate::cli::output::{say, say_difference, say_file_change, say_next_steps};
use crate::cli::{Context, Exit, Result};
use crate::gate::Gate;
use crate::policy::{Phase, Policy};

/// Hold Claude Code to the policy: hooks, permission rules, the verifier and the /goal text
///
/// Writes .claude/settings.json, .claude/agents/verifier.md and a marked block in CLAUDE.md. Your
/// own entries and formatting are kept. Commit the three files, and run this again when the policy
/// changes.
#[derive(Debug, clap::Args)]
#[group(multiple = false)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print one part, and write nothing
    #[arg(long, value_name = "PART")]
    print: Option<Part>,
    /// Write nothing, and exit 1 if the files no longer follow the policy
    #[arg(long)]
    check: bool,
    /// Take out all that this command wrote
    #[arg(long)]
    remove: bool,
}

const EXAMPLES: &str = "\
Examples:
  # Write or update the files
  verify gen claude
  # In CI: fail if they are out of date
  verify gen claude --check
  # The /goal text for the current phase
  verify gen claude --print goal";

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Part {
    /// .claude/settings.json as it would be written
    Settings,
    /// The deny rules of the current phase, one a line
    Deny,
    /// The allow rules, one a line, for `claude -p --allowedTools`
    Allow,
    /// The /goal text of the current phase
    Goal,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        if self.remove {
            return remove(context);
        }
        let (root, policy) = context.project()?;
        if self.check {
            return check(&root, &policy);
        }
        let phase = context.phase(&root);
        match self.print {
            Some(Part::Settings) => say(wiring::settings_text(&root, &policy)?.trim_end()),
            Some(Part::Deny) => say(wiring::deny_rules(&policy, phase).join("\n")),
            Some(Part::Allow) => say(wiring::allow_rules().join("\n")),
            Some(Part::Goal) => say(goal(&policy, phase)),
            None => install(context, &root, &policy, phase)?,
        }
        Ok(Exit::Green)
    }
}

fn install(context: &Context, root: &Path, policy: &Policy, phase: Phase) -> Result<()> {
    let changes = wiring::installation(root, policy)?;
    // A lock set for this one process must not outlive it in a file.
    let lasting_phase = Gate { lock_tests: false, ..context.gate() }.phase(root);
    let local = wiring::phase_rules(root, policy, lasting_phase)?;
    for change in changes.iter().chain(local.is_needed().then_some(&local)) {
        apply(root, change)?;
    }
    let [settings, ..] = &changes;
    if !settings.before.as_ref().is_some_and(|old| wiring::holds_gate(old.as_bytes())) {
        context.note_hooks_installed(root);
    }
    let bare = wiring::globs_without_rule(policy, phase);
    if !bare.is_empty() {
        let globs = bare.join(", ");
        say(format!("held by the hooks alone, since a deny rule would refuse too much: {globs}"));
    }
    say_next_steps([
        "commit these files",
        "run `verify doctor` to prove the wiring",
        "start Claude Code in the folder of verify.toml",
    ]);
    say("\nOptional: to keep the agent going until it is done, paste this after your task.\n");
    say(goal(policy, phase));
    Ok(())
}

fn check(root: &Path, policy: &Policy) -> Result<Exit> {
    let changes = wiring::installation(root, policy)?;
    for change in &changes {
        let Some(drift) = change.drift() else { continue };
        say(format!("ERROR drift: {drift}"));
        if let (Some(before), Some(after)) = (&change.before, &change.after) {
            say_difference(before, after);
        }
    }
    if !changes.iter().any(Change::is_needed) {
        say("OK gen claude (the files follow the policy)");
        return Ok(Exit::Green);
    }
    say("FAILED gen claude; run `verify gen claude` and commit the result");
    Ok(Exit::Red)
}

fn remove(context: &Context) -> Result<Exit> {
    let root = context.root_or_here();
    context.require_human(&root, "verify gen claude --remove")?;
    let changes = wiring::removal(&root)?;
    if !changes.iter().any(Change::is_needed) {
        say("nothing to remove");
    }
    for change in changes.iter().filter(|change| change.is_needed()) {
        apply(&root, change)?;
    }
    Ok(Exit::Green)
}

fn apply(root: &Path, change: &Change) -> Result<()> {
    change.apply(root)?;
    say_file_change(change.path, change.before.as_deref(), change.after.as_deref());
    Ok(())
}
