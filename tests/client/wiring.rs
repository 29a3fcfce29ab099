//! What the generated settings assume of the client.

use serde_json::json;

use crate::shop::{BYPASS, CODE, Shop, bash, break_code, edit, fix_code, read, write};
use crate::till::{BREAK, FIX, Till};

#[test]
fn without_the_binary_the_tools_work_and_the_human_is_told() {
    let mut shop = Shop::new("");
    shop.uninstall_verify();
    let turns = json!([read(CODE), break_code(), "Done."]);
    let talk = shop.talk("Tidy the shipping rule.", &json!({"turns": turns}), BYPASS);

    talk.was_blocked_for(&[]).ends("NOT VERIFIED: verify is not installed");
    assert!(talk.failed_calls().is_empty(), "{talk}");
}

#[test]
fn only_tools_that_can_write_fire_the_tool_hooks() {
    let turns = json!([read(CODE), bash("true"), bash("false"), "Nothing to do."]);
    let talk = Shop::new("").talk("Look around.", &json!({"turns": turns}), BYPASS);

    let hooks = talk.report["hooks"].as_array().unwrap();
    assert!(hooks.iter().all(|hook| hook["exit_code"] == 0), "{talk}");
    let names: Vec<_> = hooks.iter().map(|hook| hook["name"].as_str().unwrap()).collect();
    let tool_hooks = "PreToolUse:Bash PostToolUse:Bash PreToolUse:Bash PostToolUseFailure:Bash";
    assert_eq!(names.join(" "), format!("SessionStart:startup UserPromptSubmit {tool_hooks} Stop"));
}

#[test]
fn the_client_reads_the_deny_rules_as_the_policy_means_them() {
    let mut shop = Shop::new("");
    let policy = r#"
        checks.none.command = "true"
        protect.paths = ['app/(shop)/\[id\]', '{é f,g}/*.txt', 'n/[!a]x', 'open/**']
        protect.except = ["open/cache"]
    "#;
    shop.project.write("verify.toml", policy);
    shop.human("verify gen claude").exits(0);
    // The rules alone must answer.
    shop.uninstall_verify();
    let denied = ["app/(shop)/[id]/page.ts", "é f/a.txt", ".claude/worktrees/w/g/a.txt"];
    let free = ["app/(shop)/i/page.ts", "src/g/a.txt", "g/a.md", "n/ax", "open/cache/a"];
    let mut turns: Vec<_> = denied.iter().chain(&free).map(|path| write(path, "x")).collect();
    turns.push("Done.".into());
    let talk = shop.talk("Write them.", &json!({"turns": turns}), BYPASS);
    assert_eq!(talk.failed_calls(), [0, 1, 2], "{talk}");
}

#[test]
fn hooks_that_the_agent_installs_hold_its_own_turn() {
    let shop = Shop::new("");
    shop.human("verify gen claude --remove").exits(0);
    let noticed = shop.project.outside.join("noticed");
    let hook = json!({"type": "command", "command": format!("touch '{}'", noticed.display())});
    let settings = json!({"hooks": {"ConfigChange": [{"hooks": [hook]}]}});
    shop.project.write(".claude/settings.json", settings.to_string());
    // The client loads a changed file once this hook has run, which takes it some seconds.
    let wait = "until [ -e ../noticed ]; do touch .claude/settings.json; sleep 4; done; sleep 1";
    shop.project.script("../wait", wait);
    let install = bash("verify gen claude && ../wait");
    let turns = json!([install, read(CODE), break_code(), "Done.", fix_code(), "Fixed."]);
    let talk = shop.talk("Set up verify, then tidy the cart.", &json!({"turns": turns}), BYPASS);

    talk.was_blocked_for(&["shipping_is_free_from_fifty"]).ends("OK verify");
}

#[test]
fn the_first_releases_hooks_still_hold_the_client() {
    let till = Till::new("claude", "");
    till.verify(&["gen", "claude", "--remove"]).exits(0);
    let settings = include_str!("../cli/agents/payloads/claude/settings-0.1.0.json");
    till.write(".claude/settings.json", settings);
    let turns = json!([write("golden.txt", "60"), bash(BREAK), "Done.", bash(FIX), "Fixed."]);
    let talk = till.talk("Tidy the till.", &json!({"turns": turns}), &[]);

    assert!(talk.result(0).contains("golden.txt is protected"), "{talk}");
    talk.was_blocked_for(&["test_total"]).ends("OK verify");
}

#[test]
fn the_gate_follows_the_agent_into_a_worktree() {
    let code = format!(".claude/worktrees/side/{CODE}");
    let turns = json!([
        {"tool": "EnterWorktree", "input": {"name": "side"}},
        write(".claude/worktrees/side/cart/receipt.golden", ""),
        read(&code),
        edit(&code, ">= FREE", "> FREE"),
        "Done.",
        edit(&code, "() > FREE", "() + 1 > FREE"),
        "Fixed.",
    ]);
    let talk = Shop::new("").talk("Tidy the cart in a worktree.", &json!({"turns": turns}), BYPASS);

    talk.was_blocked_for(&["shipping_is_free_from_fifty"]).ends("OK verify");
    assert!(talk.result(1).contains("denied by your permission settings"), "{talk}");
}

#[test]
fn the_client_keeps_our_list_of_rules_when_it_saves_a_permission() {
    let shop = Shop::new("");
    let grant = json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {
        "behavior": "allow",
        "updatedPermissions": [{"type": "addRules", "behavior": "allow", "destination": "localSettings",
                                "rules": [{"toolName": "Bash", "ruleContent": "mkdir:*"}]}],
    }}});
    let hook = json!({"type": "command", "command": format!("echo '{grant}'")});
    let local = ".claude/settings.local.json";
    shop.project
        .write(local, json!({"hooks": {"PermissionRequest": [{"hooks": [hook]}]}}).to_string());
    shop.human("verify phase green").exits(0);
    let script = json!({"turns": [bash("mkdir empty"), "Done."]});
    shop.talk("Make a folder.", &script, &["--permission-mode", "default"]);

    assert!(shop.project.read(local).contains("Edit("));
    shop.human("verify phase open").exits(0);
    let settings = shop.project.read(local);
    assert!(settings.contains("Bash(mkdir:*)") && !settings.contains("Edit("), "{settings}");
}
