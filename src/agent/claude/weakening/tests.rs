use std::time::Duration;

use serde_json::{Value, json};

use super::*;
use crate::agent::samples::{generated, policy};

fn judge(before: Option<&str>, after: Option<&str>, phase: Phase) -> Option<String> {
    let path = RelPath::new(".claude/settings.json");
    weakening(&path, before.map(str::as_bytes), after.map(str::as_bytes), &policy(&["a"]), phase)
}

/// Judges the generated settings against themselves with the value at `path` replaced.
fn judge_edit(path: &str, value: Value) -> Option<String> {
    let before = generated(None, &policy(&["a"]));
    let mut after: Value = serde_json::from_str(&before).unwrap();
    *path.split('.').fold(&mut after, |node, key| match key.parse::<usize>() {
        Ok(index) => &mut node[index],
        Err(_) => &mut node[key],
    }) = value;
    judge(Some(&before), Some(&after.to_string()), Phase::Open)
}

#[test]
fn each_way_of_weakening_is_named() {
    for (path, value, words) in [
        ("disableAllHooks", json!(true), "sets disableAllHooks"),
        ("hooks", json!({}), "removes the Stop hook"),
        ("hooks.ConfigChange", json!([]), "removes the ConfigChange hook"),
        ("hooks.Stop.0.hooks.0.timeout", json!(1), "alters the Stop hook"),
        ("hooks.Stop.0.hooks.0.async", json!(true), "alters the Stop hook"),
        ("hooks.PreToolUse.0.matcher", json!("Edit"), "alters the PreToolUse hook"),
        ("permissions.deny", json!([]), "removes the deny rule Edit(/verify.toml)"),
        ("permissions.allow.0", json!("Bash(verify accept:*)"), "allows `verify accept`"),
        ("permissions.allow.0", json!("Bash(bin/verify phase *)"), "allows `verify phase`"),
        ("env.VERIFY_LOCK_TESTS", json!(0), "changes VERIFY_LOCK_TESTS"),
        ("env.PATH", json!("/tmp"), "changes PATH"),
        ("env.CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", json!("1"), "changes CLAUDE_CODE_STOP"),
        ("env.PYTEST_ADDOPTS", json!("-k none"), "changes PYTEST_ADDOPTS"),
        ("model", json!(5), "`model` must be a string"),
        ("hooks.PreToolUse.0.hooks.0.timeout", json!("5"), "must be a number above 0"),
    ] {
        let found = judge_edit(path, value).unwrap_or_default();
        assert!(found.contains(words), "{path}: {found:?}");
    }
}

#[test]
fn daily_changes_are_not_weakening() {
    for (path, value) in [
        ("permissions.allow", json!(["Bash(ls:*)", "Bash(verify status)", "Bash(npm run gen)"])),
        ("hooks.Notification", json!([{"hooks": [{"type": "command", "command": "say hi"}]}])),
        ("env.CIRCUIT", json!("1")),
        ("model", json!("opus")),
        ("disableAllHooks", json!(false)),
        ("somethingNew", json!(5)),
    ] {
        assert_eq!(judge_edit(path, value), None, "{path}");
    }
    assert_eq!(judge(None, Some(""), Phase::Open), None);
    assert_eq!(judge(Some("{"), Some("{}"), Phase::Open), None);
}

#[test]
fn a_deleted_or_void_file_is_weakening() {
    let before = generated(None, &policy(&["a"]));
    for after in [None, Some(""), Some("// off\n{}"), Some(&format!("\u{feff}{before}"))] {
        assert!(judge(Some(&before), after, Phase::Open).is_some(), "{after:?}");
    }
}

#[test]
fn a_byte_order_mark_hides_nothing() {
    let after = "\u{feff}{\"disableAllHooks\": true}";
    assert!(judge(Some("\u{feff}{}"), Some(after), Phase::Open).is_some());
}

#[test]
fn regenerating_for_a_new_policy_is_not_weakening() {
    let mut old = policy(&["a", "b"]);
    old.checks[0].timeout = Duration::from_secs(9000);
    let before = generated(None, &old);
    let after = generated(Some(&before), &policy(&["a"]));
    assert_ne!(before, after);
    assert_eq!(judge(Some(&before), Some(&after), Phase::Open), None);
}

#[test]
fn the_rules_on_tests_matter_only_while_tests_are_locked() {
    let before = Some(r#"{"permissions": {"deny": ["Edit(/tests/**)"]}}"#);
    assert!(judge(before, None, Phase::Green).is_some());
    assert_eq!(judge(before, None, Phase::Open), None);
}
