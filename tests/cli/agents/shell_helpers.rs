//! `verify gen completions` and `verify gen man`, which need no project.

use crate::project::Project;

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let done = Project::empty().verify(&["gen", "completions", shell]);
        done.exits(0).says("lint-config").says("strict");
    }
}

#[test]
fn the_manual_has_a_page_for_each_command() {
    let project = Project::empty();
    project.verify(&["gen", "man"]).exits(0).says(".TH verify 1");
    project.verify(&["gen", "man", "--out", "man/man1"]).exits(0);
    assert!(project.read("man/man1/verify-gen-claude.1").contains(r"\-\-remove"));
}
