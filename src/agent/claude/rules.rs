//! The permission rules that follow from a policy.

use super::WIRING;
use super::overlap::may_overlap;
use crate::policy::{Pattern, PatternSet, Phase, Policy};

const AGENT_COMMANDS: [&str; 8] =
    ["run", "restore", "escalate", "status", "report", "log", "config", "lint-config"];
pub(super) const HUMAN_COMMANDS: [&str; 3] = ["accept", "phase", "gen"];

pub fn allow_rules() -> Vec<String> {
    AGENT_COMMANDS.iter().map(|command| format!("Bash(verify {command}:*)")).collect()
}

/// Every deny rule in force in `phase`.
pub fn deny_rules(policy: &Policy, phase: Phase) -> Vec<String> {
    [shared_rules(policy), phase_rules(policy, phase)].concat()
}

/// The rules that hold in every phase.
pub(super) fn shared_rules(policy: &Policy) -> Vec<String> {
    let files = policy.files.iter().filter(|file| !file.is_outside()).map(Pattern::literal);
    let files: PatternSet = files.collect();
    let protect = &policy.protect;
    let wiring = WIRING.settings.iter().chain(WIRING.files).copied();
    let locked = globs(&protect.paths).filter(|glob| !reaches(glob, &protect.except));
    // Tests stay in scope while they are not locked.
    let out_of_scope = globs(&policy.scope.deny)
        .filter(|glob| !reaches(glob, &protect.tests) && !reaches(glob, &protect.except));
    rules(globs(&files).chain(wiring).chain(locked).chain(out_of_scope))
}

/// The rules that `phase` adds.
pub(super) fn phase_rules(policy: &Policy, phase: Phase) -> Vec<String> {
    if !phase.locks_tests() {
        return Vec::new();
    }
    let shared = shared_rules(policy);
    let tests = globs(&policy.protect.tests).filter(|glob| !reaches(glob, &policy.protect.except));
    rules(tests).into_iter().filter(|rule| !shared.contains(rule)).collect()
}

/// The locked globs that only the hooks hold: no deny rule can say the same, exceptions included.
pub fn globs_without_rule(policy: &Policy, phase: Phase) -> Vec<&str> {
    let protect = &policy.protect;
    let tests = globs(&protect.tests).filter(|_| phase.locks_tests());
    let has_no_rule = |glob: &&str| reaches(glob, &protect.except) || !is_read_as_git_does(glob);
    globs(&protect.paths).chain(tests).filter(has_no_rule).collect()
}

fn globs(set: &PatternSet) -> impl Iterator<Item = &str> {
    set.patterns().iter().flat_map(Pattern::globs).map(String::as_str)
}

fn reaches(glob: &str, set: &PatternSet) -> bool {
    globs(set).any(|other| may_overlap(glob, other))
}

fn rules<'a>(globs: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut rules = Vec::new();
    for glob in globs.filter(|glob| is_read_as_git_does(glob)) {
        let glob = escape(glob);
        // A subagent's worktree is out of the reach of a rule anchored at the root.
        let in_worktrees =
            (!glob.starts_with("**/")).then(|| format!("Edit(/.claude/worktrees/*/{glob})"));
        for rule in [format!("Edit(/{glob})")].into_iter().chain(in_worktrees) {
            if !rules.contains(&rule) {
                rules.push(rule);
            }
        }
    }
    rules
}

/// The client inverts `[!a]`, finds no literal `?` and trims names, unlike git.
fn is_read_as_git_does(glob: &str) -> bool {
    let mut classes = glob.split('[').skip(1).filter_map(|rest| rest.split(']').next());
    !classes.any(|class| class.contains(['!', '^', '?', '*']))
        && !glob.contains(r"\?")
        && !glob.ends_with(' ')
}

/// A rule's own syntax wraps that of gitignore.
fn escape(glob: &str) -> String {
    glob.replace('\\', r"\\").replace('(', r"\(").replace(')', r"\)")
}

#[cfg(test)]
mod tests;
