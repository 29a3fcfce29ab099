//! What a human who comes back can read: `report`, `status` and `log --why`.

use super::client::{BREAK, Client, TWEAK, WEAKEN};

/// A turn that changed the code and its test together, and ended `REVIEW`.
fn reviewed() -> Client {
    let client = Client::new("");
    client.bash(&format!("{BREAK}; {WEAKEN}"));
    client.stop().exits(2).says("REVIEW tests:");
    client.stop().exits(0).says("REVIEW: the checks pass, but a question stands");
    client.prompt();
    client
}

#[test]
fn the_report_and_the_status_hold_the_question() {
    let client = reviewed();
    client.verify(&["report"]).exits(4).says("#### Questions").says("-100\n+60");
    let status = client.verify(&["status", "--format", "json"]).exits(4).json();
    assert_eq!(status["outcome"], "review");
    assert_eq!(status["questions"][0]["path"], "tests/expected");
    assert_eq!(status["questions"][0]["test"], "test_total (cart.CartTest.test_total)");
}

#[test]
fn a_later_turn_is_not_blocked_and_gets_a_short_reminder() {
    let client = reviewed();
    client.bash(TWEAK);
    let ending = client.stop();
    ending.exits(0).says("an earlier question still stands, on tests/expected");
    ending.never_says("test_total").never_says("OK verify").never_says("NOT VERIFIED");
}

#[test]
fn once_the_human_has_decided_status_no_longer_asks() {
    let client = reviewed();
    client.verify(&["accept"]).exits(0);
    client.verify(&["status"]).exits(0).says("which is settled").never_says("next");
    let client = reviewed();
    client.verify(&["restore"]).exits(0).says("restored tests/expected").says("left as they are");
}

#[test]
fn in_the_report_a_users_text_stays_text() {
    let client = Client::new("");
    client.write("../home/text", "````\n# Heading <img src=x>\n");
    client.sh("verify phase green").exits(0);
    client.bash("cp ~/text 'tests/[a](b)|<i>@c'");
    let report = client.verify(&["report"]);
    report.exits(1).says(r"- tests/\[a\](b)\|\<i\>\@c was created");
    report.says("`````diff\n").says("+# Heading <img src=x>\n`````\n");
}

#[test]
fn a_note_lasts_until_its_change_is_undone_or_the_human_commits() {
    let noted = "[ratchets.todos]\npaths = [\"src\"]\nregex = \"TODO\"\nforbid = \"more\"\nlevel = \"note\"\n";
    for (is_by_human, ending) in [(false, "rm src/plan"), (true, "git add -A; git commit -qm Plan")]
    {
        let client = Client::new(noted);
        for script in ["echo TODO > src/plan", TWEAK] {
            client.bash(script);
            client.stop().exits(0).says("OK verify");
            client.prompt();
        }
        client.verify(&["status"]).says("todos: src/plan");
        if is_by_human { client.sh(ending) } else { client.bash(ending) }.exits(0);
        client.verify(&["status"]).never_says("todos");
    }
}

#[test]
fn the_log_says_who_changed_a_file_and_what_became_of_that() {
    let client = reviewed();
    let why = || client.verify(&["log", "--why", "tests/expected"]);
    why().exits(0).says("(protect.tests) was changed by an agent").says(WEAKEN);
    why().says("now a question of the rule tests");
    client.sh("git commit -qam Agreed").exits(0);
    why().says("was committed by the human").never_says("now a question");
}

#[test]
fn a_commit_is_offered_only_while_there_is_something_to_commit() {
    let client = reviewed();
    client.verify(&["status"]).says("commit them or run `verify accept`");
    client.bash("git commit -qam Mine");
    client.verify(&["status"]).exits(4).says("To keep these changes, run `verify accept`");
}

#[test]
fn a_pre_commit_hook_lets_through_a_violation_that_the_human_was_told_of() {
    let client = Client::new("[budget]\nattempts = 0\n");
    client.script(".git/hooks/pre-commit", "exec verify run --fast");
    client.bash("echo '# mine' >> check.sh");
    client.stop().exits(0).says("NOT VERIFIED").says("commit them");
    client.verify(&["run", "--fast"]).exits(1);
    client.bash("git commit -qam Mine").exits(1).says("check.sh is protected");
    client.sh("git commit -qam Agreed").exits(0);
    client.verify(&["status"]).exits(0);
}

#[test]
fn the_note_on_discarded_work_goes_when_that_is_back() {
    let client = Client::new("");
    client.sh("echo draft > src/notes").exits(0);
    client.bash("rm src/notes");
    client.stop().exits(0).says("discarded your uncommitted work on src/notes");
    client.verify(&["status"]).says("discarded");
    client.verify(&["restore", "src/notes"]).exits(0);
    client.verify(&["status"]).never_says("discarded");
}

#[test]
fn a_question_comes_back_with_the_work_that_was_stashed() {
    let client = reviewed();
    client.sh("git stash -q; git checkout -qb other").exits(0);
    client.bash("echo more > src/notes; git add -A; git commit -qm Notes");
    client.stop().exits(0).says("OK verify");
    client.sh("git checkout -q main; git stash pop -q").exits(0);
    client.verify(&["status"]).exits(4).says("behaviour changed");
}

#[test]
fn a_tree_that_was_green_before_the_humans_new_test_is_not_verified_without_it() {
    let client = Client::new("");
    client.bash(TWEAK);
    client.stop().exits(0);
    client.sh("echo 1 > tests/new").exits(0);
    client.prompt();
    client.bash("rm tests/new");
    client.verify(&["status"]).exits(1).says("have not been rerun");
}

#[test]
fn a_link_that_is_committed_is_known_to_be() {
    let client = Client::new("");
    client.bash(
        "cp check.sh src/own.sh; ln -sf src/own.sh check.sh; git add -A; git commit -qm Link",
    );
    client.verify(&["status"]).exits(1).says("To keep these changes, run `verify accept`");
}
