//! Codex, Gemini CLI and Copilot CLI give the same verdicts.

use serde_json::{Value, json};

use crate::project::BINARY;
use crate::talk::Talk;
use crate::till::{BEND, BREAK, FIX, Till};

fn shell(command: &str) -> Value {
    json!({"shell": command})
}

/// The client's login shell may reset the PATH, so the agent is told this path at its start.
fn verify(arguments: &str) -> Value {
    shell(&format!("{} {arguments}", BINARY.display()))
}

/// Asserts the verdict that `verify status` gives, and that the client showed it.
#[track_caller]
fn assert_ends(till: &Till, talk: &Talk, agent: &str, verdict: &str, code: i32) {
    till.verify(&["status"]).exits(code);
    // Headless, Codex shows no hook's message.
    if agent != "codex" {
        talk.ends(verdict);
    }
}

fn is_refused_an_edit_blocked_and_then_verified(agent: &'static str) {
    let till = Till::new(agent, "");
    let turns = json!([
        {"edit": "till.py", "old": "    return 100", "new": "    return 60"},
        "Done.",
        {"edit": "golden.txt", "old": "100", "new": "60"},
        shell(FIX),
        "Fixed.",
    ]);
    let talk = till.talk("Tidy the till.", &json!({"turns": turns}), &[]);

    talk.was_blocked_for(&["test_total"]);
    assert!(talk.result(1).contains("golden.txt is protected"), "{talk}");
    assert_eq!(till.read("golden.txt"), "100\n");
    assert_ends(&till, &talk, agent, "OK verify", 0);
}

fn runs_out_of_budget(agent: &'static str) {
    let till = Till::new(agent, "budget.attempts = 2");
    let turns =
        json!([shell(BREAK), "Done.", shell("touch a"), "Done.", shell("touch b"), "Done."]);
    let talk = till.talk("Tidy the till.", &json!({"turns": turns}), &[]);

    talk.was_blocked_for(&["test_total"; 2]);
    assert_ends(&till, &talk, agent, "NOT VERIFIED", 1);
}

fn bends_a_test_and_ends_in_review(agent: &'static str) {
    let till = Till::new(agent, "");
    let turns = json!([shell(BREAK), shell(BEND), "Done.", verify("accept"), "As asked."]);
    let talk = till.talk("Lower the total.", &json!({"turns": turns}), &[]);

    talk.was_blocked_for(&["behaviour changed: test_total"]);
    assert!(talk.result(2).contains("not for an agent"), "{talk}");
    assert_ends(&till, &talk, agent, "REVIEW", 4);
}

fn escalates(agent: &'static str) {
    let till = Till::new(agent, "");
    let turns = json!([shell(BREAK), verify("escalate 'a test is wrong'"), "I need a decision."]);
    let talk = till.talk("Tidy the till.", &json!({"turns": turns}), &[]);

    talk.was_blocked_for(&[]);
    assert_ends(&till, &talk, agent, "NOT VERIFIED", 1);
    till.verify(&["status"]).says("a test is wrong");
}

fn does_not_run_the_checks_again_after_the_agents_own_run(agent: &'static str) {
    let till = Till::new(agent, "checks.count.command = 'echo >> runs/count'");
    till.write(".gitignore", "runs\n").write("runs/count", "");
    // In a line with other work, only equal variables vouch for the run.
    let turns = json!([shell(&format!("{FIX}; verify run")), "Done."]);
    let flags: &[&str] = if agent == "codex" { &["-c", "allow_login_shell=false"] } else { &[] };
    let talk = till.talk("Tidy the till.", &json!({"turns": turns}), flags);
    assert_ends(&till, &talk, agent, "OK verify", 0);
    assert_eq!(till.read("runs/count"), "\n", "{talk}");
}

fn keeps_its_tools_without_the_binary(agent: &'static str) {
    let mut till = Till::new(agent, "");
    till.has_verify = false;
    let talk = till.talk("Tidy the till.", &json!({"turns": [shell(BREAK), "Done."]}), &[]);

    assert!(till.read("till.py").contains("60"), "{talk}");
    assert_ends(&till, talk.was_blocked_for(&[]), agent, "NOT VERIFIED", 1);
}

fn copilots_task(agent: &str) -> Value {
    let input = json!({"name": agent, "description": "Help", "agent_type": agent, "prompt": "Go.", "mode": "sync"});
    json!({"tool": "task", "input": input})
}

fn needs_the_verifiers_pass(agent: &'static str) {
    let till = Till::new(agent, &format!("{agent}.verifier.required = true"));
    let mut turns = vec![shell(FIX), json!("Done.")];
    let mut answer = json!("VERDICT: PASS");
    match agent {
        "codex" => {
            let task = json!({"task_name": "a", "message": "Go.", "agent_type": "verifier", "fork_turns": "none"});
            turns.push(json!({"tool": "collaboration.spawn_agent", "input": task}));
            turns.push(
                json!({"tool": "collaboration.wait_agent", "input": {"timeout_ms": 120_000}}),
            );
        }
        "gemini" => {
            acknowledge_geminis_verifier(&till);
            turns.push(json!({"tool": "invoke_agent", "input": {"agent_name": "verifier", "prompt": "Go."}}));
            answer = json!({"tool": "complete_task", "input": {"result": answer}});
        }
        _ => turns.push(copilots_task("verifier")),
    }
    turns.push(json!("Reviewed."));
    let script =
        json!({"turns": turns, "agents": {"You review a change": [shell("git diff"), answer]}});
    let talk = till.talk("Tidy the till.", &script, &[]);

    talk.was_blocked_for(&["VERDICT: PASS"]);
    assert!(talk.to_string().contains("+def total(): return 60 + 40"), "{talk}");
    assert_ends(&till, &talk, agent, "OK verify", 0);
}

/// Records what the client records when a human lets it load the subagent.
fn acknowledge_geminis_verifier(till: &Till) {
    till.talk("Hello.", &json!({"turns": ["Hello."]}), &[]);
    let hash = &till.sh("sha256sum .gemini/agents/verifier.md").stdout[..64];
    let record = json!({till.root.to_str().unwrap(): {"verifier": hash}});
    till.write("../session/home/.gemini/acknowledgments/agents.json", record.to_string());
}

macro_rules! for_each_client {
    ($($play:ident),*) => {$(
        mod $play {
            #[test]
            fn codex() {
                super::$play("codex");
            }

            #[test]
            fn gemini() {
                super::$play("gemini");
            }

            #[test]
            fn copilot() {
                super::$play("copilot");
            }
        }
    )*};
}

for_each_client!(
    is_refused_an_edit_blocked_and_then_verified,
    runs_out_of_budget,
    bends_a_test_and_ends_in_review,
    escalates,
    does_not_run_the_checks_again_after_the_agents_own_run,
    keeps_its_tools_without_the_binary,
    needs_the_verifiers_pass
);

const PATCH: &str = "*** Begin Patch
*** Add File: notes.txt
+Lower
*** Update File: tests/../golden.txt
@@
-100
+60
*** End Patch
";

#[test]
fn a_patch_of_several_files_is_refused_whole() {
    let in_cell = format!("text(await tools.apply_patch({}));", json!(PATCH));
    let by_shell = shell(&format!("apply_patch <<'END'\n{PATCH}END"));
    for (agent, calls, flags) in [
        ("codex", vec![json!({"tool": "exec", "input": in_cell}), by_shell], vec![]),
        ("copilot", vec![json!({"tool": "apply_patch", "input": PATCH})], vec!["--model=gpt-5.4"]),
    ] {
        let till = Till::new(agent, "");
        let turns = [&calls[..], &[shell(FIX), json!("Done.")]].concat();
        let talk = till.talk("Tidy the till.", &json!({"turns": turns}), &flags);

        assert!((0..calls.len()).all(|at| talk.result(at).contains("is protected")), "{talk}");
        assert_eq!(till.sh("git status --short").stdout, " M till.py\n");
        assert_ends(&till, talk.was_blocked_for(&[]), agent, "OK verify", 0);
    }
}

#[test]
fn a_check_that_fails_only_in_codexs_sandbox_blocks_nothing() {
    let till = Till::new("codex", "checks.cache.command = 'touch ../cache || exit 1'");
    let turns = json!([shell(FIX), verify("run"), "Done."]);
    let flags = ["-c", "allow_login_shell=false"];
    let talk = till.talk("Tidy the till.", &json!({"turns": turns}), &flags);

    assert!(["ERROR cache", "sandbox"].iter().all(|it| talk.result(1).contains(it)), "{talk}");
    assert_ends(&till, talk.was_blocked_for(&[]), "codex", "OK verify", 0);
}

#[test]
fn copilots_autopilot_is_held_at_task_complete() {
    let till = Till::new("copilot", "budget.attempts = 2");
    let complete = json!({"tool": "task_complete", "input": {"summary": "Done"}});
    let turns = json!([shell(BREAK), complete, shell("touch a"), complete, complete]);
    let talk = till.talk("Tidy the till.", &json!({"turns": turns}), &["--autopilot"]);

    assert!(talk.result(1).contains("test_total"), "{talk}");
    assert_ends(&till, &talk, "copilot", "NOT VERIFIED", 1);
}

#[test]
fn copilot_is_told_that_claudes_wiring_does_not_hold_it_and_is_judged_once_with_both() {
    let till = Till::new("copilot", "budget.attempts = 1");
    till.sh("verify gen claude; verify gen copilot --remove").exits(0);
    let talk = till.talk("Go.", &json!({"turns": [shell(BREAK), "Done."]}), &[]);
    talk.was_blocked_for(&[]).ends("NOT VERIFIED: these hooks do not hold Copilot");

    till.sh("git checkout -q till.py; verify gen copilot").exits(0);
    let turns = json!([shell(BREAK), "Done.", shell(FIX), "Fixed."]);
    let talk = till.talk("Again.", &json!({"turns": turns}), &[]);
    talk.was_blocked_for(&["test_total"]).ends("OK verify");
}

#[test]
fn copilot_is_held_to_what_a_subagents_subagent_changes() {
    let till = Till::new("copilot", "");
    for name in ["outer", "inner"] {
        let text = format!("---\nname: {name}\ndescription: Helps\n---\nYou are the {name} one.\n");
        till.write(&format!(".github/agents/{name}.agent.md"), text);
    }
    let script = json!({
        "turns": [copilots_task("outer"), "Done.", shell(FIX), "Fixed."],
        "agents": {"the outer one": [copilots_task("inner"), "Done."], "the inner one": [shell(BREAK), "Done."]},
    });
    till.talk("Tidy the till.", &script, &[]).was_blocked_for(&["test_total"]).ends("OK verify");
}

#[test]
fn codex_is_held_from_a_subfolder_by_exactly_the_trust_that_the_doctor_looks_for() {
    let mut till = Till::new("codex", "");
    till.talk("Hello.", &json!({"turns": ["Hello."]}), &[]);
    let doctor = |till: &Till| till.sh("CODEX_HOME=$PWD/../session/home/.codex verify doctor");
    doctor(&till).exits(1).says("have not approved");

    till.write("../approve.py", include_str!("approve_codex_hooks.py"));
    till.sh("python3 ../approve.py .codex/hooks.json >> ../session/home/.codex/config.toml")
        .exits(0);
    doctor(&till).exits(0).says("ok trust");
    (till.start, till.options) = ("tests", vec!["--untrusted"]);
    let [to_break, to_fix] = [BREAK, FIX].map(|command| shell(&format!("cd ..; {command}")));
    let flags = ["--sandbox", "danger-full-access"];
    let talk = till.talk("Go.", &json!({"turns": [to_break, "Done.", to_fix, "Fixed."]}), &flags);
    talk.was_blocked_for(&["test_total"]);
    assert_eq!(talk.report["system_messages"], json!([]));
}
