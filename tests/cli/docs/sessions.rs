//! Plays the `console` blocks of every page, and compares what they print. A page steers this with
//! comments, which readers do not see:
//!
//! - `<!-- example: shop -->` starts afresh, in a committed copy of that folder of `examples/`;
//! - `<!-- $ SCRIPT -->` runs a script that may use `examples/demo/agent.sh`. A `text` block right
//!   after it is what it must print.
//!
//! A line of `…` stands for any lines, and `…` within a line for any text on it.

use std::env;
use std::path::Path;

use regex::Regex;

use super::page::{Page, Part, REPOSITORY};
use crate::project::{Done, Project};

/// Runs a script with both streams as one, and the toolchain that built these tests.
fn shell(project: &Project, script: &str) -> Done {
    let toolchain = Path::new(env!("CARGO")).parent().unwrap();
    let script = format!(
        "exec 2>&1; PATH=\"${{PATH%%:*}}:$TOOLCHAIN:$PATH\"; . \"$EXAMPLES/demo/agent.sh\"\n{script}"
    );
    let mut command = project.command("sh");
    command.env("TOOLCHAIN", toolchain).env("EXAMPLES", Path::new(REPOSITORY).join("examples"));
    project.finish(command.args(["-c", &script]), b"")
}

fn copy_of(example: &str) -> Project {
    let project = Project::empty();
    let copy = format!("tar -C \"$EXAMPLES/{example}\" --exclude target --exclude .verify -cf - .");
    let commit = "git init -q && git add -A && git commit -qm Start";
    shell(&project, &format!("{copy} | tar -xf - && {commit}")).exits(0);
    project
}

fn fits(shown: &str, printed: &str) -> bool {
    let line = |line| match line {
        "…" => "(?:.*\n)*".into(),
        _ => regex::escape(line).replace('…', ".*") + "\n",
    };
    let lines: String = shown.lines().map(line).collect();
    Regex::new(&format!("^{lines}$")).unwrap().is_match(printed)
}

/// The steps of the page that went otherwise than it shows.
fn play(page: &Page) -> Vec<String> {
    let mut faults = Vec::new();
    let mut compare = |command: &str, shown: &str, done: &Done| {
        // Whatever is left out, a session shows no failure by accident.
        if !fits(shown, &done.stdout) || (done.code != 0 && shown.trim() == "…") {
            faults
                .push(format!("{}: {command}\nshows:\n{shown}\ngave {done}", page.path.display()));
        }
    };
    let (mut project, mut hidden) = (None, None);
    let no_example = format!("{} needs an `<!-- example: NAME -->`", page.path.display());
    for part in page.parts() {
        match part {
            Part::Prose(text) => {
                for line in text.lines() {
                    let comment = |start| line.strip_prefix(start)?.strip_suffix(" -->");
                    if let Some(example) = comment("<!-- example: ") {
                        project = Some(copy_of(example));
                    }
                    hidden = comment("<!-- $ ").map(|script| {
                        (script, shell(project.as_ref().expect(&no_example), script))
                    });
                }
            }
            Part::Code { language: "console", body } => {
                for step in format!("\n{body}").split("\n$ ").skip(1) {
                    let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                    compare(command, shown, &shell(project.as_ref().expect(&no_example), command));
                }
            }
            Part::Code { body, .. } => {
                if let Some((script, done)) = hidden.take() {
                    compare(script, body, &done);
                }
            }
        }
    }
    faults
}

#[test]
fn every_session_prints_what_its_page_shows() {
    let faults: Vec<_> = Page::all().iter().flat_map(play).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_session_that_shows_something_else_is_noticed() {
    let text = "<!-- example: demo -->\n```console\n$ echo a\nb\n$ echo a; echo b\n…\nb\n$ false\n…\n```\n\
                <!-- $ echo c -->\n```text\nd\n```\n\
                ```console\n$ echo a b c\na … c\n$ echo a; echo c\na…c\n```\n";
    assert_eq!(play(&Page { path: "page.md".into(), text: text.to_owned() }).len(), 4);
}

#[test]
fn the_readmes_demo_says_what_its_picture_shows() {
    assert!(Page::read("README.md").text.contains("\nexamples/demo/run "));
    let demo = shell(&Project::empty(), "VERIFY_BIN=$(command -v verify) \"$EXAMPLES/demo/run\"");
    demo.exits(0).says("ERROR tests: ").says("behaviour changed").says("\nREVIEW: ");
    let picture = Page::read("docs/turn.svg").text;
    for line in demo.stdout.lines().filter(|line| !line.starts_with('#')) {
        assert!(picture.contains(line), "run tests/docs/picture.py: the picture lacks {line:?}");
    }
}
