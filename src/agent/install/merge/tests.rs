use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;

use super::*;
use crate::agent::claude;
use crate::agent::install::Role;
use crate::agent::samples::{generated, policy, seeded};

fn merge(text: Option<&str>, wanted: &Wanted) -> Option<String> {
    super::merge(&claude::CLIENT.hooks, text, wanted)
}

fn holds_gate(text: &[u8]) -> bool {
    claude::settings::parse(text).holds_gate()
}

fn object(fields: Vec<(&str, Option<Value>)>) -> Value {
    fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

/// A user's settings, some of whose rules are the same as ours.
fn settings() -> impl Strategy<Value = Value> {
    let rules = || {
        let known =
            vec!["Bash(ls:*)", "Edit(/a)", "Edit(/b)", "Bash(verify run:*)", "Read(/é \"x\")"];
        proptest::option::of(subsequence(known, 0..4).prop_map(Value::from))
    };
    let groups = || {
        let group = |command| json!({"hooks": [{"type": "command", "command": command}]});
        let known = vec![group("say done"), group("verify run --fast")];
        proptest::option::of(subsequence(known, 0..=2).prop_map(Value::from))
    };
    let permissions = (rules(), rules()).prop_map(|(a, d)| object(vec![("allow", a), ("deny", d)]));
    let hooks = (groups(), groups()).prop_map(|(s, n)| object(vec![("Stop", s), ("Setup", n)]));
    let model = proptest::option::of(Just(json!("opus")));
    (proptest::option::of(permissions), proptest::option::of(hooks), model)
        .prop_map(|(p, h, m)| object(vec![("hooks", h), ("model", m), ("permissions", p)]))
}

fn pretty_text() -> impl Strategy<Value = String> {
    let layout = (select(vec!["  ", "    ", "\t"]), select(vec!["\n", "\r\n"]), any::<bool>());
    (settings(), layout).prop_map(|(value, (indent, newline, ends_line))| {
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(indent.as_bytes());
        value
            .serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))
            .unwrap();
        bytes.extend(ends_line.then_some(b'\n'));
        String::from_utf8(bytes).unwrap().replace('\n', newline)
    })
}

fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![pretty_text(), settings().prop_map(|value| value.to_string())]
}

fn paths() -> impl Strategy<Value = Vec<&'static str>> {
    subsequence(vec!["a", "b", "c/{d,e}", "q\"(x)"], 0..4)
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_second_merge_changes_nothing(text in any_text(), paths in paths()) {
        let once = generated(Some(&text), &policy(&paths));
        prop_assert!(holds_gate(once.as_bytes()), "{once}");
        prop_assert_eq!(generated(Some(&once), &policy(&paths)), once);
    }

    #[test]
    fn removal_gives_back_the_very_bytes(text in pretty_text(), old in paths(), new in paths()) {
        let merged = generated(Some(&generated(Some(&text), &policy(&old))), &policy(&new));
        prop_assert_eq!(merge(Some(&merged), &Wanted::default()), Some(text));
    }

    #[test]
    fn removal_keeps_the_meaning_of_any_layout(text in any_text(), paths in paths()) {
        let merged = generated(Some(&text), &policy(&paths));
        prop_assert_eq!(parsed(&merge(Some(&merged), &Wanted::default()).unwrap()), parsed(&text));
    }

    #[test]
    fn an_earlier_policy_leaves_no_rule(text in any_text(), old in paths(), new in paths()) {
        let rules = |text: &str| {
            let settings = claude::settings::parse(text.as_bytes());
            let mut rules: Vec<_> = settings.rules("deny").into_iter().map(str::to_owned).collect();
            rules.sort();
            rules
        };
        let by_steps = generated(Some(&generated(Some(&text), &policy(&old))), &policy(&new));
        prop_assert_eq!(rules(&by_steps), rules(&generated(Some(&text), &policy(&new))));
    }
}

#[test]
fn a_file_that_was_all_ours_goes() {
    assert_eq!(merge(Some(&generated(None, &policy(&["a"]))), &Wanted::default()), None);
}

#[test]
fn an_old_hook_leaves_the_group_that_it_shares_with_the_user() {
    let theirs = json!({"type": "command", "command": "say done"});
    let old = json!({"type": "command", "command": "verify", "args": ["hook", "claude"]});
    let text =
        json!({"hooks": {"Stop": [{"hooks": [old, theirs]}], "PreCompact": [{"hooks": [old]}]}});
    let policy = policy(&["a"]);
    let hooks = &parsed(&generated(Some(&text.to_string()), &policy))["hooks"];
    let file = &claude::CLIENT.hooks;
    let ours = file.entry(file.event(Role::Stop)).group();
    assert_eq!(hooks["Stop"], json!([{"hooks": [theirs]}, ours]));
    assert_eq!(hooks["PreCompact"], Value::Null);
}

#[test]
fn of_two_keys_of_one_name_the_last_gets_the_hooks() {
    let merged = generated(Some(r#"{"hooks": {}, "hooks": {"Setup": []}}"#), &policy(&["a"]));
    assert!(holds_gate(merged.as_bytes()), "{merged}");
}
