//! What git keeps out of the repository stays out of the state, and away from the agent.

use super::client::{Client, TWEAK};

fn state_holds(client: &Client, text: &str) -> bool {
    client.sh(&format!("grep -rqF {text} $VERIFY_STATE_DIR .verify")).code == 0
}

#[test]
fn a_change_to_an_ignored_file_runs_the_checks_and_is_not_stored() {
    let client = Client::new("");
    client.sh("echo .env > .gitignore; echo KEY=first > .env").exits(0);
    client.bash("echo KEY=second > .env");
    client.write_tool(".env", "KEY=third\n").exits(0);
    client.stop().exits(0).says("OK verify");
    assert_eq!(client.runs(), 1);
    assert!(!state_holds(&client, "KEY="));
}

#[test]
fn a_protected_secret_can_be_restored_but_is_never_shown_to_the_agent() {
    let client = Client::new("");
    let protect = "sed 's|^paths = .|&\".env\", |' verify.toml > new; mv new verify.toml";
    client.sh(&format!("{protect}; echo .env > .gitignore; echo KEY=first > .env")).exits(0);
    client.bash(": > .env");
    for command in ["verify accept -n", "verify report", "verify log --why .env"] {
        client.bash(command).says(".env").never_says("KEY=");
    }
    client.bash("verify restore").exits(0);
    assert_eq!(client.read(".env"), "KEY=first\n");

    client.sh("echo KEY=rotated > .env").exits(0);
    client.bash(TWEAK);
    client.stop().exits(0).says("OK verify");
    assert!(!state_holds(&client, "KEY=first"));
}

#[test]
fn the_plain_text_of_a_file_that_git_encrypts_is_not_stored() {
    let client = Client::new("");
    let encrypt = "for way in clean smudge; do git config filter.crypt.$way 'tr a-z n-za-m'; done
        echo 'keys filter=crypt' > .gitattributes; echo password > keys; git add -A; git commit -qm Keys";
    client.sh(encrypt).exits(0);
    client.bash(TWEAK);
    client.stop().exits(0).says("OK verify");
    assert!(!state_holds(&client, "password"));
}
