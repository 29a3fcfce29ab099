//! Outputs that are long, noisy or broken.

use std::io::{self, BufReader, Read};

use verify_first::policy::{CheckKind, FailureKind};

use super::tool::{Tool, first_line, recorded};

fn noise(bytes: usize) -> String {
    "12:00:01 worker handled one more request\n".repeat(bytes / 41)
}

#[test]
fn a_failure_is_whole_when_it_straddles_two_reads() {
    let tool = Tool::new(&["src/cart.js"]);
    for (name, lead) in [("jest/exception.txt", 200), ("eslint/warning-before-error.txt", 130)] {
        let output = recorded(name);
        let buried = [noise((256 << 10) - lead), output.clone(), noise(1000)].concat();
        assert_eq!(tool.fails(buried), tool.fails(output));
    }
}

#[test]
fn the_place_is_found_behind_an_html_page() {
    let page = "<div class=\"trace\">Error: src/Kernel.php:3 failed</div>\n".repeat(4000);
    let output = recorded("phpunit/v13-assertion.txt")
        .replace("120.\n", &format!("120.\n<!DOCTYPE html>\n{page}"));
    let reading = Tool::new(&["tests/Unit/PricingTest.php", "src/Kernel.php"]).fails(output);
    assert_eq!(
        first_line(&reading),
        "PricingTest::testAddsVat tests/Unit/PricingTest.php:18 Failed asserting that 80 is identical to 120."
    );
    assert_eq!((reading.failure_count, reading.failures[0].kind), (1, FailureKind::Assertion));
}

#[test]
fn a_complaint_is_found_at_the_end_of_a_long_line() {
    let dots = io::repeat(b'.').take(600 << 10).chain(&b" error: disk full"[..]);
    assert!(
        first_line(&Tool::new(&[]).read(BufReader::new(dots), true)).ends_with("error: disk full")
    );
}

#[test]
fn only_the_last_drawing_of_a_line_is_quoted() {
    let output = b"error handlers 10%\rerror handlers 99%\x1b[2K\x1b[1G\x1b[31mquota\0 of caf\xe9 reached\x1b[0m\r\n";
    assert_eq!(first_line(&Tool::new(&[]).fails(output)), "quota of caf\u{fffd} reached");
}

#[test]
fn last_words_leave_out_progress_and_wrappers() {
    let output =
        noise(5000) + "the bundle is over its budget\nmake: *** [Makefile:2: all] Error 1\n";
    assert_eq!(first_line(&Tool::new(&[]).fails(output)), "the bundle is over its budget");
}

#[test]
fn silence_gives_no_failure() {
    assert_eq!(Tool::new(&[]).fails(" \n\x1b[0m\n").failures, []);
}

#[test]
fn a_passing_check_with_nothing_to_look_for_is_not_read() {
    struct Unreadable;
    impl Read for Unreadable {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::Other.into())
        }
    }
    let mut tool = Tool::new(&[]);
    tool.check.kind = CheckKind::Other;
    assert_eq!(tool.read(BufReader::new(Unreadable), false).failures, []);
}

#[test]
fn tagged_lines_of_two_services_are_told_apart_in_any_read() {
    let tool = Tool::new(&["src/cart.js"]);
    let output = recorded("jest/exception.txt");
    let mixed = output.lines().flat_map(|line| ["tests-1  | ", line, "\ndb-1     | ready\n"]);
    let mixed: String = mixed.collect();
    for lead in [0, (256 << 10) - 300] {
        assert_eq!(tool.fails(noise(lead) + &mixed), tool.fails(&output));
    }
}

#[test]
fn a_line_of_wide_spaces_is_blank() {
    let reading = Tool::new(&[]).fails("\u{a0}\n\u{3000}\nthe gadget is stuck\n");
    assert!(first_line(&reading).contains("the gadget is stuck"));
}
