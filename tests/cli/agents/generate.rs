use insta::assert_snapshot;

use super::{POLICY, SETTINGS, VERIFIER, settings, wired};
use crate::project::Project;

const GEN: &[&str] = &["gen", "claude"];
const CHECK: &[&str] = &["gen", "claude", "--check"];
const REMOVE: &[&str] = &["gen", "claude", "--remove"];

#[test]
fn rules_are_anchored_expanded_and_cover_the_wiring_and_presets() {
    let project = Project::new(&format!("extends = ['team/house.toml']\n{POLICY}"));
    project.write("team/house.toml", "[scope]\ndeny = ['app/(old)']");
    assert_snapshot!(project.verify(&["gen", "claude", "--print", "deny"]), @r"
    exit 0
    Edit(/verify.toml)
    Edit(/.claude/worktrees/*/verify.toml)
    Edit(/team/house.toml)
    Edit(/.claude/worktrees/*/team/house.toml)
    Edit(/.claude/settings.json)
    Edit(/.claude/worktrees/*/.claude/settings.json)
    Edit(/.claude/settings.local.json)
    Edit(/.claude/worktrees/*/.claude/settings.local.json)
    Edit(/.claude/agents/verifier.md)
    Edit(/.claude/worktrees/*/.claude/agents/verifier.md)
    Edit(/.claude/commands/verify-accept.md)
    Edit(/.claude/worktrees/*/.claude/commands/verify-accept.md)
    Edit(/.claude/commands/verify-phase.md)
    Edit(/.claude/worktrees/*/.claude/commands/verify-phase.md)
    Edit(/baseline.neon)
    Edit(/.claude/worktrees/*/baseline.neon)
    Edit(/baseline.xml)
    Edit(/.claude/worktrees/*/baseline.xml)
    Edit(/app/\(old\))
    Edit(/.claude/worktrees/*/app/\(old\))
    ");
}

#[test]
fn print_shows_what_would_be_written_and_writes_nothing() {
    let project = Project::new(POLICY);
    let printed = project.verify(&["gen", "claude", "--print", "settings"]).stdout;
    assert_eq!(project.sh("ls -A").stdout, "verify.toml\n");
    project.verify(GEN).exits(0).says("created   .claude/settings.json").says("/goal ");
    assert_eq!(project.read(SETTINGS), printed);
    project.verify(GEN).exits(0).says("unchanged .claude/settings.json").never_says("updated");
}

#[test]
fn the_users_text_survives_and_comes_back_whole() {
    let theirs =
        "{\r\n\t\"x\": 1.50,\r\n\t\"permissions\": {\r\n\t\t\"deny\": [\"Read(.env)\"]\r\n\t}\r\n}";
    let notes = "\u{feff}# Café\r\n\r\nUse tabs.";
    let project = Project::new(POLICY);
    project.write(SETTINGS, theirs).write("CLAUDE.md", notes);
    project.verify(GEN).exits(0);
    for text in [project.read(SETTINGS), project.read("CLAUDE.md")] {
        assert_eq!(text.matches('\n').count(), text.matches("\r\n").count(), "{text}");
    }
    assert!(project.read(SETTINGS).starts_with(theirs.split_once(']').unwrap().0));
    project.verify(REMOVE).exits(0);
    assert_eq!((&*project.read(SETTINGS), &*project.read("CLAUDE.md")), (theirs, notes));
}

#[test]
fn removal_leaves_no_trace_and_needs_no_valid_policy() {
    let project = wired(POLICY);
    project.write("verify.toml", "[checks");
    project.verify(REMOVE).exits(0);
    assert_eq!(project.sh("ls -A").stdout, "verify.toml\n");
    project.verify(REMOVE).exits(0).says("nothing to remove");
}

#[test]
fn a_fresh_clone_drops_our_stale_rule_and_keeps_the_users_own() {
    let author = Project::new(POLICY);
    author.write(SETTINGS, r#"{"permissions": {"deny": ["Edit(/baseline.xml)"]}}"#);
    author.verify(GEN).exits(0);

    let teammate = Project::new(&POLICY.replace("baseline.{neon,xml}", "other"));
    teammate.write(SETTINGS, author.read(SETTINGS));
    teammate.verify(GEN).exits(0);
    let deny = settings(&teammate)["permissions"]["deny"].to_string();
    assert_eq!(deny.matches("baseline").count(), 1, "{deny}");
    assert!(deny.contains("Edit(/baseline.xml)") && deny.contains("Edit(/other)"), "{deny}");
}

#[test]
fn check_names_each_stale_file_and_writes_nothing() {
    let project = Project::new(POLICY);
    project.verify(CHECK).exits(1).says("ERROR drift: CLAUDE.md is missing");
    project.verify(GEN).exits(0);
    project.verify(CHECK).exits(0);
    let written = project.read(SETTINGS);
    project.write("verify.toml", POLICY.replace("neon", "yaml"));
    project.verify(CHECK).exits(1).says("ERROR drift: .claude/settings.json").says("baseline.yaml");
    assert_eq!(project.read(SETTINGS), written);
}

#[test]
fn check_minds_neither_layout_nor_the_lock_on_tests() {
    let project = wired(POLICY);
    project.write(SETTINGS, settings(&project).to_string());
    for file in ["CLAUDE.md", VERIFIER] {
        project.write(file, project.read(file).replace('\n', "\r\n"));
    }
    project.sh("CI=1 VERIFY_LOCK_TESTS=1 VERIFY_JOBS=1 verify gen claude --check").exits(0);
}

#[test]
fn a_byte_order_mark_is_dropped_from_the_settings() {
    let project = Project::new(POLICY);
    project.write(SETTINGS, "\u{feff}{\"model\": \"opus\"}");
    project.verify(GEN).exits(0);
    assert_eq!(settings(&project)["model"], "opus");
}

#[test]
fn settings_that_the_client_would_ignore_are_left_untouched() {
    for (text, error) in [
        (&b"{\n  // mine\n}"[..], "settings.json:2: invalid JSON: it cannot hold comments"),
        (b"{\n\"a\": [1,\n]}", "settings.json:3: invalid JSON: trailing comma"),
        (b"{\"a\": 1,\n\"model\": 5}", "settings.json:2: `model` must be a string"),
        (b"{\"permissions\":\n{\"deny\": \"x\"}}", ":2: `permissions.deny` must be an array"),
        (b"{\"hooks\":\n{\"Stop\": {\"hooks\": []}}}", ":2: `hooks.Stop` must be an array"),
        (b"[]", "the settings must be an object"),
        (b"\xff\xfe{\0}\0", "is not UTF-8"),
    ] {
        let project = Project::new(POLICY);
        project.write(SETTINGS, text);
        project.verify(GEN).exits(2).says(error);
        assert_eq!(std::fs::read(project.root.join(SETTINGS)).unwrap(), text);
        assert!(!project.root.join("CLAUDE.md").exists());
    }
}

#[test]
fn a_verifier_of_the_users_own_is_neither_overwritten_nor_removed() {
    let project = Project::new(POLICY);
    project.write(VERIFIER, "mine");
    project.verify(GEN).exits(2).says("a file of your own");
    project.verify(REMOVE).exits(0);
    assert_eq!(project.read(VERIFIER), "mine");
}

#[test]
fn the_block_is_renewed_in_its_place() {
    let project = Project::new(POLICY);
    project
        .write("CLAUDE.md", "top\n\n<!-- verify:begin -->\nstale\n<!-- verify:end -->\n\nbottom\n");
    project.verify(GEN).exits(0);
    let text = project.read("CLAUDE.md");
    assert!(text.ends_with("-->\n\nbottom\n") && !text.contains("stale"), "{text}");
    project.verify(REMOVE).exits(0);
    assert_eq!(project.read("CLAUDE.md"), "top\n\nbottom\n");
}

#[test]
fn half_a_block_is_an_error() {
    let project = Project::new(POLICY);
    project.write("CLAUDE.md", "top\n<!-- verify:begin -->\nmine\n");
    project.verify(GEN).exits(2).says("CLAUDE.md:2: expected one");
}

#[test]
fn a_new_claude_md_does_not_hide_agents_md() {
    let project = Project::new(POLICY);
    project.write("AGENTS.md", "Use tabs.\n");
    project.verify(GEN).exits(0);
    assert!(project.read("CLAUDE.md").starts_with("<!-- verify:begin -->\n\n@AGENTS.md\n"));
    project.verify(CHECK).exits(0);
    project.verify(REMOVE).exits(0);
    assert_eq!(project.sh("ls -A").stdout, "AGENTS.md\nverify.toml\n");
}

#[test]
fn the_users_own_import_of_agents_md_is_neither_doubled_nor_removed() {
    let project = Project::new(POLICY);
    project.write("AGENTS.md", "Use tabs.\n").write("CLAUDE.md", "@AGENTS.md\n");
    project.verify(GEN).exits(0);
    assert_eq!(project.read("CLAUDE.md").matches("@AGENTS.md").count(), 1);
    project.verify(REMOVE).exits(0);
    assert_eq!(project.read("CLAUDE.md"), "@AGENTS.md\n");
}

#[test]
fn the_wiring_can_be_removed_after_the_policy_was() {
    let project = wired(POLICY);
    assert_eq!(project.sh("rm verify.toml; verify gen claude --remove >&2; ls -A").stdout, "");
}

#[test]
fn a_linked_claude_md_stays_a_link() {
    let project = Project::new(POLICY);
    project.write("AGENTS.md", "Use tabs.\n");
    project.sh("ln -s AGENTS.md CLAUDE.md; verify gen claude; test -L CLAUDE.md").exits(0);
    assert!(project.read("AGENTS.md").contains("verify run"));
}

#[test]
fn a_quoted_block_and_a_hook_that_the_user_wrote_around_ours_are_kept() {
    let project = crate::project::Project::new("[checks.unit]\ncommand = \"true\"\n");
    let notes = "```\n<!-- verify:begin -->\nan example\n<!-- verify:end -->\n```\n";
    let own = "verify hook claude --event Stop && notify";
    let settings =
        serde_json::json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": own}]}]}});
    project.write("CLAUDE.md", notes).write(".claude/settings.json", settings.to_string());
    project.sh("verify gen claude; verify gen claude --check; verify gen claude --remove").exits(0);
    assert_eq!(project.read("CLAUDE.md"), notes);
    assert!(project.read(".claude/settings.json").contains(own));
}

#[test]
fn a_link_to_nothing_is_not_replaced() {
    let done = Project::new(POLICY).sh("ln -s ../notes.md CLAUDE.md; verify gen claude");
    done.exits(2).says("CLAUDE.md is a link to nothing");
}

#[test]
fn a_mistake_on_a_huge_line_is_named_and_not_quoted() {
    let project = Project::new(POLICY);
    project.write(SETTINGS, format!("{{\r\n\"a\": \"{}\",}}", "x".repeat(9000)));
    project.verify(GEN).exits(2).says("settings.json:2: invalid JSON").never_says("xxx");
}
