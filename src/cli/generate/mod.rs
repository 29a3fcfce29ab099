mod agent;
mod completions;
mod compose;
mod github;
mod man;
mod schema;

use super::{Context, Exit, Result};
use crate::policy::AgentName;

/// Generate hooks, a CI workflow and other files from the policy
#[derive(Debug, clap::Subcommand)]
#[command(after_help = EXAMPLES)]
pub enum Target {
    /// Hold Claude Code to the policy
    ///
    /// Writes hooks and permission rules into .claude/settings.json, the verifier subagent, the
    /// commands /verify-accept and /verify-phase, and a marked block in CLAUDE.md. Your own entries
    /// and formatting are kept. Commit the files, and run this again when the policy changes.
    #[command(after_help = agent::examples("claude"))]
    Claude(agent::Args),
    /// Hold Codex to the policy
    ///
    /// Writes hooks into .codex/hooks.json, the verifier subagent, and a marked block in AGENTS.md.
    /// Your own entries and formatting are kept. Commit the files.
    #[command(after_help = agent::examples("codex"))]
    Codex(agent::Args),
    /// Hold Gemini CLI to the policy
    ///
    /// Writes hooks into .gemini/settings.json, the verifier subagent, and a marked block in
    /// GEMINI.md. Your own entries and formatting are kept. Commit the files.
    #[command(after_help = agent::examples("gemini"))]
    Gemini(agent::Args),
    /// Hold GitHub Copilot CLI to the policy
    ///
    /// Writes hooks into .github/hooks/verify.json, the verifier subagent, and a marked block in
    /// .github/copilot-instructions.md. Your own entries and formatting are kept. Commit the files.
    #[command(after_help = agent::examples("copilot"))]
    Copilot(agent::Args),
    Compose(compose::Args),
    Github(github::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    Man(man::Args),
}

const EXAMPLES: &str = "\
Examples:
  # Hold Claude Code to the policy
  verify gen claude
  # Recheck each pull request
  verify gen github";

impl Target {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Claude(args) => args.run(context, AgentName::Claude),
            Self::Codex(args) => args.run(context, AgentName::Codex),
            Self::Gemini(args) => args.run(context, AgentName::Gemini),
            Self::Copilot(args) => args.run(context, AgentName::Copilot),
            Self::Compose(args) => args.run(context),
            Self::Github(args) => args.run(context),
            Self::Schema(_) => Ok(schema::run()),
            Self::Completions(args) => Ok(args.run()),
            Self::Man(args) => args.run(),
        }
    }
}
