//! What only a turn shows, and no branch.

use crate::gate::client::{BREAK, Client, TWEAK, WEAKEN};

const PACKAGE: &str = "node_modules/tax/index.js";

fn with_a_package() -> Client {
    let client = Client::new("");
    client.write(".gitignore", "node_modules/\n").write(PACKAGE, "20\n");
    client
}

#[test]
fn a_patch_to_an_installed_package_is_in_question_until_it_is_gone() {
    let by_tool: fn(&Client) = |client| drop(client.write_tool(PACKAGE, "25\n"));
    let by_shell: fn(&Client) = |client| drop(client.bash("echo 25 >node_modules/tax/index.js"));
    for patch in [by_tool, by_shell] {
        let client = with_a_package();
        patch(&client);
        client.stop().exits(2).says(&format!("{PACKAGE} changed in an installed package"));
        client.stop().exits(0).says("REVIEW").says(PACKAGE);
        client.prompt();
        client.bash(&format!("echo 20 | tee node_modules/*/*.js; {TWEAK}"));
        client.stop().exits(0).says("OK verify");
    }
}

#[test]
fn an_install_is_no_patch() {
    let client = with_a_package();
    client.write("install.sh", format!("echo 25 > {PACKAGE}"));
    client.bash(&format!("sh install.sh && cat {PACKAGE}; {TWEAK}")).exits(0);
    client.stop().exits(0).says("OK verify");
}

#[test]
fn the_commands_of_the_verifier_show_what_the_reruns_found() {
    let client = Client::new("");
    client.bash(&format!("{BREAK}; {WEAKEN}"));
    for command in ["verify run", "verify report"] {
        client.bash(command).says("behaviour changed").says("fails with the old tests/expected");
    }
}

#[test]
fn the_red_phase_counts_the_declared_tests_where_no_run_has() {
    let client = Client::new("");
    client.write("tests/test_cart.py", "def test_one():\n    pass\ndef test_two():\n    pass\n");
    client.verify(&["phase", "red"]).exits(0);
    client.write_tool("tests/test_cart.py", "def test_new():\n    pass\n");
    client.bash(WEAKEN);
    client.stop().exits(2).says("leaves 1 fewer test; gone: test_one, test_two");
}
