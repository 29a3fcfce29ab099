use std::path::Path;

use crate::agent::briefing::goal;
use crate::agent::install::Change;
use crate::agent::{self, Client};
use crate::cli::output::{say, say_difference, say_file_change, say_next_steps};
use crate::cli::{Context, Error, Exit, Result};
use crate::gate::Gate;
use crate::policy::{AgentName, Phase, Policy};

#[derive(Debug, clap::Args)]
#[group(multiple = false)]
pub struct Args {
    /// Print one part, and write nothing
    #[arg(long, value_name = "PART", num_args = 0..=1, default_missing_value = "settings")]
    print: Option<Part>,
    /// Write nothing, and exit 1 if the files no longer follow the policy
    #[arg(long)]
    check: bool,
    /// Take out all that this command wrote
    #[arg(long)]
    remove: bool,
}

pub fn examples(agent: &str) -> String {
    format!(
        "\
Examples:
  # Write or update the files
  verify gen {agent}
  # In CI: fail if they are out of date
  verify gen {agent} --check
  # See the hooks, and write nothing
  verify gen {agent} --print"
    )
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Part {
    /// The file that holds the hooks, as it would be written
    #[value(alias = "hooks")]
    Settings,
    /// Claude Code's deny rules of the current phase, one a line
    Deny,
    /// Claude Code's allow rules, one a line, for `claude -p --allowedTools`
    Allow,
    /// The /goal text of the current phase
    Goal,
}

impl Args {
    pub fn run(self, context: &Context, name: AgentName) -> Result<Exit> {
        let client = agent::client(name);
        if self.remove {
            return remove(context, client);
        }
        let (root, policy) = context.project()?;
        if self.check {
            return check(client, &root, &policy);
        }
        let phase = context.phase(&root);
        match self.print {
            Some(part) => say(part.text(client, &root, &policy, phase)?.trim_end()),
            None => install(context, client, &root, &policy, phase)?,
        }
        Ok(Exit::Green)
    }
}

impl Part {
    fn text(self, client: &Client, root: &Path, policy: &Policy, phase: Phase) -> Result<String> {
        let rules = client.permissions().ok_or_else(|| {
            let message = format!("{} gets no permission rules", client.title);
            Error::usage(message, "its hooks refuse locked edits; see `--print settings`")
        });
        Ok(match self {
            Self::Settings => client.hooks_change(root, policy)?.after.unwrap_or_default(),
            Self::Deny => {
                let rules = rules?;
                [(rules.deny)(policy), (rules.deny_in_phase)(policy, phase)].concat().join("\n")
            }
            Self::Allow => (rules?.allow)().join("\n"),
            Self::Goal => goal(policy, client.name, phase),
        })
    }
}

fn install(
    context: &Context,
    client: &Client,
    root: &Path,
    policy: &Policy,
    phase: Phase,
) -> Result<()> {
    let mut changes = client.installation(root, policy)?;
    // A lock set for this one process must not outlive it in a file.
    let lasting_phase = Gate { lock_tests: false, ..context.gate() }.phase(root);
    changes.extend(client.phase_change(root, policy, lasting_phase)?.filter(Change::is_needed));
    let was_held = client.is_held(root);
    for change in &changes {
        apply(root, change)?;
    }
    if !was_held {
        context.note_hooks_installed(root);
    }
    let bare = client.permissions().map(|rules| (rules.globs_without_rule)(policy, phase));
    if let Some(globs) = bare.filter(|globs| !globs.is_empty()) {
        let globs = globs.join(", ");
        say(format!("held by the hooks alone, since a deny rule would refuse too much: {globs}"));
    }
    say_next_steps([
        "commit these files",
        client.first_start,
        "run `verify doctor` to prove the wiring",
    ]);
    if client.has_goal {
        say("\nOptional: to keep the agent going until it is done, paste this after your task.\n");
        say(goal(policy, client.name, phase));
    }
    Ok(())
}

fn check(client: &Client, root: &Path, policy: &Policy) -> Result<Exit> {
    let changes = client.installation(root, policy)?;
    for change in &changes {
        let Some(drift) = change.drift() else { continue };
        say(format!("ERROR drift: {drift}"));
        if let (Some(before), Some(after)) = (&change.before, &change.after) {
            say_difference(before, after);
        }
    }
    let name = client.name.as_str();
    if !changes.iter().any(Change::is_needed) {
        say(format!("OK gen {name} (the files follow the policy)"));
        return Ok(Exit::Green);
    }
    say(format!("FAILED gen {name}; run `verify gen {name}` and commit the result"));
    Ok(Exit::Red)
}

fn remove(context: &Context, client: &Client) -> Result<Exit> {
    let root = context.root_or_here();
    context.require_human(&root, &format!("verify gen {} --remove", client.name.as_str()))?;
    let changes = client.removal(&root)?;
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
