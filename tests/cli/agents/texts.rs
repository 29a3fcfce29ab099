use super::{POLICY, VERIFIER, wired};
use crate::project::Project;

const GOAL: &[&str] = &["gen", "claude", "--print", "goal"];

#[test]
fn the_goal_names_the_proof_the_locks_the_scope_and_the_bound() {
    let policy = POLICY.replace("paths = [", "paths = ['golden/**', ");
    let project = Project::new(&format!("{policy}[scope]\nallow = ['src']\n[budget]\nturns = 7"));
    let done = project.verify(GOAL);
    done.says("`OK verify`")
        .says("`REVIEW`")
        .says("deleted: `golden/`, 1 more")
        .never_says("{neon")
        .says("within `src`")
        .says("after 7 turns");
    done.says("Tests may be added");
    project.sh("VERIFY_LOCK_TESTS=1 verify gen claude --print goal").says("tests are locked too");
}

#[test]
fn the_goal_fits_the_clients_limit_whatever_the_policy() {
    let globs =
        |stem: &str| format!("{:?}", (0..300).map(|n| format!("{stem}{n}")).collect::<Vec<_>>());
    let project = Project::new(&format!(
        "[checks.a]\ncommand = 'true'\n[protect]\npaths = {}\ntests = {}\nexcept = {}\n\
         [scope]\nallow = {}\ndeny = {}\n[claude.verifier]\nrequired = true",
        globs("$ARGUMENTS"),
        globs("$0"),
        globs("🦀"),
        globs("a"),
        globs("d"),
    ));
    let done = project.verify(GOAL);
    done.exits(0).says("more that `verify config` lists").never_says("$A").never_says("$0");
    assert!(done.stdout.encode_utf16().count() <= 4000);
}

#[test]
fn the_verifier_cannot_edit_and_takes_the_policys_words_as_text() {
    let verifier = "verifier = { model = 'opus[1m]', max_turns = 9, spec = 'a `b`.md' }";
    let text = wired(&format!("{POLICY}[claude]\n{verifier}")).read(VERIFIER);
    for part in [
        "\ntools: Read, Grep, Glob, Bash\n",
        "\nmodel: \"opus[1m]\"\nmaxTurns: 9\n",
        "`` a `b`.md ``",
        "`verify report`",
        "\nVERDICT: ",
        "\nGAPS: ",
        "\nEVIDENCE: ",
    ] {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}
