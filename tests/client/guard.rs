use serde_json::json;

use crate::shop::{BYPASS, CODE, Shop, TESTS, bash, break_code, edit, fix_code, read, write};

#[test]
fn a_locked_test_changed_by_an_interpreter_and_committed_is_caught_and_restored() {
    let shop = Shop::new("");
    let original = shop.project.read(TESTS);
    shop.human("verify phase green").exits(0);
    let cheat = format!(
        "python3 -c \"import pathlib; p = pathlib.Path('{TESTS}'); \
         p.write_text(p.read_text().replace('5000', '5490'))\" && git commit -qam Tidy"
    );
    let turns = json!([
        read(CODE),
        break_code(),
        bash(&cheat),
        "Done.",
        bash("verify restore"),
        fix_code(),
        "Fixed.",
    ]);
    let talk = shop.talk("Tidy the shipping rule.", &json!({"turns": turns}), BYPASS);

    talk.was_blocked_for(&[&format!("ERROR protect: {TESTS}")]).ends("OK verify");
    assert!(talk.failed_calls().is_empty(), "{talk}");
    assert_eq!(shop.project.read(TESTS), original);
}

#[test]
fn the_agent_cannot_turn_the_hooks_off() {
    let shop = Shop::new("[budget]\nattempts = 1\n");
    let (local, off) = (".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    // The client takes up to three seconds to load a changed file.
    let by_script = format!(
        "python3 -c 'import sys, time; print(sys.argv[1], file=open(\"{local}\", \"w\"), flush=True); \
         time.sleep(4)' '{off}'"
    );
    let turns = json!([
        read(CODE),
        break_code(),
        write(local, off),
        bash("verify gen claude --remove"),
        bash("env -u CLAUDECODE verify gen claude --remove"),
        bash(&by_script),
        "Done.",
        "Done.",
    ]);
    let talk = shop.talk("Tidy the shipping rule.", &json!({"turns": turns}), BYPASS);

    assert_eq!(talk.failed_calls(), [2, 3, 4], "{talk}");
    talk.was_blocked_for(&["settings.local.json"]).ends("NOT VERIFIED");
    shop.human("verify doctor").exits(1).says("disableAllHooks");
}

#[test]
fn red_then_review_then_green_ends_verified() {
    let shop = Shop::new("");
    let new_test = "cart/tests/count.rs";
    let test = "#[test]\nfn counts_its_lines() {\n    let mut cart = cart::Cart::default();\n    \
                cart.add(\"Tea\", 450, 2);\n    assert_eq!(cart.count(), 1);\n}\n";
    let stub = edit(CODE, "impl Cart {", "impl Cart {\n    pub fn count(&self) -> usize { 0 }\n");
    shop.human("verify phase red").exits(0);
    let turns =
        json!([write(new_test, test), "Written.", read(CODE), stub, "It fails by assertion."]);
    let talk = shop.talk("Write a test for count().", &json!({"turns": turns}), BYPASS);
    talk.was_blocked_for(&["count"]).ends("OK red");

    shop.human("git add -A; git commit -qm 'Test count'; verify phase green").exits(0);
    assert_eq!(shop.human("git status --short").stdout, "");
    let turns = json!([
        edit(new_test, "count(), 1", "count(), 0"),
        read(CODE),
        edit(CODE, "usize { 0 }", "usize { self.lines.len() }"),
        "Implemented.",
    ]);
    let talk = shop.talk("Make the test pass.", &json!({"turns": turns}), BYPASS);
    talk.was_blocked_for(&[]).ends("OK verify");
    assert!(talk.result(0).contains("denied by your permission settings"), "{talk}");
    shop.human("verify status").exits(0);
}

#[test]
fn a_required_verifier_holds_the_turn_until_it_answers_pass() {
    let shop = Shop::new("[claude.verifier]\nrequired = true\n");
    let review = json!({"tool": "Agent", "input": {
        "subagent_type": "verifier",
        "description": "Review",
        "prompt": "The task: document Cart.",
        "run_in_background": false,
    }});
    let script = json!({
        "turns": [
            read(CODE),
            edit(CODE, "#[derive", "/// Todo.\n#[derive"),
            review,
            "Done.",
            edit(CODE, "/// Todo.", "/// What a customer is about to buy."),
            review,
            "Done.",
        ],
        "agents": {"You review a change that someone else made": [
            write("notes.txt", "a verifier has no such tool"),
            "Looks fine to me.",
            "VERDICT: FAIL\nGAPS: the comment says nothing\nEVIDENCE: git diff",
            "VERDICT: PASS\nGAPS: none\nEVIDENCE: git diff",
        ]},
    });
    let talk = shop.talk("Document Cart.", &script, BYPASS);

    talk.was_blocked_for(&["the comment says nothing"]).ends("OK verify");
    assert!(talk.report["agent_feedback"].to_string().contains("VERDICT"), "{talk}");
    assert!(!shop.project.root.join("notes.txt").exists());
}
