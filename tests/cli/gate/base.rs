//! `verify run --base`.

use insta::assert_snapshot;

use super::client::{BREAK, Client, WEAKEN};

fn branch(more_policy: &str, work: &str) -> Client {
    let client = Client::new(more_policy);
    client.sh(&format!("git switch -qc work; {work}; git add -A; git commit -qm work")).exits(0);
    client
}

#[test]
fn the_policy_of_the_base_judges_the_branch() {
    let client =
        branch("", &format!("{BREAK}; echo 'checks.unit.command = \"true\"' > verify.toml"));
    client.verify(&["run"]).exits(0);
    assert_snapshot!(client.verify(&["run", "--base", "main"]), @"
    exit 1
    ERROR unit: test_total (cart.CartTest.test_total) tests/expected:1 AssertionError: 60 != 100 (detail: .verify/logs/unit.log)
    ERROR protect: verify.toml is protected and changed; undo that, or have a reviewer pass it with --accept
    FAILED verify (unit, protect)
    ");
    let accepted = client.verify(&["run", "--base", "main", "--accept", "*.toml"]);
    accepted.exits(1).says("FAILED verify (unit)").says("accepted by a reviewer: verify.toml");
}

#[test]
fn tests_are_open_unless_locked() {
    let client = branch("", &format!("{BREAK}; {WEAKEN}"));
    client.verify(&["run", "--base", "main"]).exits(0).says("NOTE behaviour changed: test_total");
    client.sh("VERIFY_LOCK_TESTS=1 verify run --base main").exits(1).says("changed while locked");
}

#[test]
fn scope_is_a_notice_unless_asked_for() {
    let client = branch("[scope]\nallow = [\"src\"]\n", "echo hello > README");
    client.verify(&["run", "--base", "main"]).exits(0).says("NOTE changed out of scope: README");
    client.verify(&["run", "--base", "main", "--scope"]).exits(1).says("ERROR scope: README");
}

#[test]
fn ratchets_count_since_the_merge_base_and_later_work_on_the_base_is_not_the_branchs() {
    let ratchet = "[ratchets.quiet]\npaths = [\"src\"]\nregex = \"noqa\"\nforbid = \"more\"\n";
    let client = branch(ratchet, "echo noqa > src/a");
    client.sh("git switch -q main; echo '# new' >> check.sh; git commit -qam later; git switch -q work").exits(0);
    client
        .verify(&["run", "--base", "main"])
        .exits(1)
        .says("quiet: src/a: 1 more")
        .never_says("check.sh");
}

#[test]
fn a_branch_that_takes_out_the_hooks_is_caught() {
    let client = branch("", "echo '{}' > .claude/settings.json");
    client.verify(&["run", "--base", "main"]).exits(1).says("settings.json weakens the gate");
}

#[test]
fn a_base_with_no_policy_is_judged_by_the_branchs_own() {
    let client = Client::new("");
    client.sh("git rm -rq verify.toml .claude; git commit -qm bare; git switch -qc work; git revert --no-edit HEAD").exits(0);
    client.verify(&["run", "--base", "main"]).exits(0).says("main has no valid verify.toml");
}

#[test]
fn a_base_that_git_cannot_reach_is_explained() {
    let client = branch("", "echo a > a");
    client.verify(&["run", "--base", "nowhere"]).exits(2).says("git knows no revision `nowhere`");
    let shallow = "git clone -q --depth 1 --no-single-branch file://$PWD ../ci; cd ../ci; verify run --base origin/main";
    client.sh(shallow).exits(2).says("too shallow").says("fetch-depth: 0");
    client.sh("rm -rf .git; verify run --base main").exits(2).says("needs a git repository");
}

const HOUSE: &str = "printf '[checks.lint]\\ncommand = \"true\"\\n' >";

#[test]
fn a_policy_file_behind_a_link_protects_itself() {
    let client = Client::new("");
    client.sh("mkdir cfg; mv verify.toml cfg/; ln -s cfg/verify.toml .; git add -A; git commit -qm link; git switch -qc work").exits(0);
    client.verify(&["run", "--base", "main"]).exits(0);
    client.sh(&format!("{HOUSE} cfg/verify.toml; git commit -qam work")).exits(0);
    client.verify(&["run", "--base", "main"]).exits(1).says("verify.toml is protected and changed");
}

#[test]
fn a_preset_in_a_submodule_above_the_project_protects_itself() {
    let client = Client::new("");
    client
        .sh(&format!(
            "git init -q ../house; {HOUSE} ../house/p.toml; git -C ../house add -A; git -C ../house commit -qm one
             git -c protocol.file.allow=always submodule -q add \"$PWD/../house\" house
             mkdir app; echo 'extends = [\"../house/p.toml\"]' > app/verify.toml
             git add -A; git commit -qm app; git switch -qc work; cd app; verify run --base main"
        ))
        .exits(0);
    client
        .sh("echo '# lax' >> house/p.toml; git -C house commit -qam two; git commit -qam bump")
        .exits(0);
    client.sh("cd app; verify run --base main").exits(1).says("../house/p.toml is protected");
}

#[test]
fn line_ends_that_git_converts_are_no_change() {
    let client = branch("", "echo a > a");
    client
        .sh("git config core.autocrlf true; rm verify.toml; git checkout -q verify.toml")
        .exits(0);
    assert!(client.read("verify.toml").contains("\r\n"));
    client.verify(&["run", "--base", "main"]).exits(0);
}

#[test]
fn accepting_one_file_leaves_a_ratchet_to_the_others() {
    let ratchet = "[ratchets.quiet]\npaths = [\"src\"]\nregex = \"noqa\"\nforbid = \"more\"\n";
    let client = branch(ratchet, "echo noqa > src/a; echo noqa > src/b");
    let run = |accepted| client.verify(&["run", "--base", "main", "--accept", accepted]);
    run("src/a").exits(1).says("quiet: src/b: 1 more");
    run("src/b").exits(1).says("quiet: src/a: 1 more");
    run("src").exits(0);
}
