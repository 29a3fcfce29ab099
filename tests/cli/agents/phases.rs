//! The part of the wiring that follows the phase, and who may take the wiring out.

use super::{LOCAL, POLICY, SETTINGS, open_turn, wired};

#[test]
fn the_green_phase_adds_local_rules_that_git_does_not_see() {
    let project = wired(POLICY);
    project.sh("git init -q; git add -A; git commit -qm Start; verify phase green").exits(0);
    assert!(project.read(LOCAL).contains("Edit(/tests/**)"));
    assert_eq!(project.sh("git status --short").stdout, "");
    project.verify(&["gen", "claude", "--check"]).exits(0);
    project.verify(&["phase", "open"]).exits(0);
    assert!(!project.root.join(LOCAL).exists());
}

#[test]
fn the_users_local_settings_outlive_the_phase_and_the_wiring() {
    let theirs = "{\n  \"permissions\": {\n    \"allow\": [\"Bash(ls:*)\"]\n  }\n}\n";
    for undo in ["verify phase red", "verify gen claude --remove"] {
        let project = wired(POLICY);
        project.write(LOCAL, theirs);
        project.sh(&format!("verify phase green; grep -q tests {LOCAL}; {undo}")).exits(0);
        assert_eq!(project.read(LOCAL), theirs);
    }
}

#[test]
fn regenerating_in_the_green_phase_renews_the_local_rules() {
    let project = wired(POLICY);
    project.verify(&["phase", "green"]).exits(0);
    project.write("verify.toml", POLICY.replace("tests/**", "spec/**"));
    project.verify(&["gen", "claude"]).exits(0).says("updated   .claude/settings.local.json");
    let local = project.read(LOCAL);
    assert!(local.contains("Edit(/spec/**)") && !local.contains("tests"), "{local}");
}

#[test]
fn a_lock_for_one_process_writes_no_rule() {
    let project = wired(POLICY);
    project.sh("VERIFY_LOCK_TESTS=1 verify gen claude").exits(0);
    assert!(!project.root.join(LOCAL).exists());
}

#[test]
fn an_agent_cannot_remove_the_wiring() {
    let project = wired(POLICY);
    project.sh("CLAUDECODE=1 verify gen claude --remove").exits(2).says("not for an agent");
    open_turn(&project);
    project.verify(&["gen", "claude", "--remove"]).exits(2).says("not for an agent");
    assert!(project.root.join(SETTINGS).exists());
}
