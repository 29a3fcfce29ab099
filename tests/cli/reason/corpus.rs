//! The recorded outputs in `tests/tool-output/`, whose README explains the labels.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use verify_first::policy::FailureKind;
use verify_first::reason::{self, Reading};

use super::tool::{CORPUS, RECORDED_ROOT, Tool, first_line};

fn outputs(extension: &str) -> Vec<PathBuf> {
    let entries = |folder: &Path| {
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
    };
    let mut paths: Vec<_> = entries(Path::new(CORPUS)).flat_map(|tool| entries(&tool)).collect();
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    paths
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

/// Case and spacing are free; a number matches whole.
fn holds(line: &str, wanted: &str) -> bool {
    let [line, wanted] = [line, wanted]
        .map(|text| text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" "));
    let digit = |letter: char| letter.is_ascii_digit();
    line.match_indices(&wanted).any(|(at, _)| {
        let follows_digit = wanted.starts_with(digit) && line[..at].ends_with(digit);
        let precedes_digit =
            wanted.ends_with(digit) && line[at + wanted.len()..].starts_with(digit);
        !follows_digit && !precedes_digit
    })
}

fn is_as_labelled(label: &Value, reading: &Reading) -> bool {
    let is_empty = reading.cut_short || reading.tests_run == Some(0);
    if label["expect"] == "green" {
        let count = label.get("tests_run");
        return !is_empty
            && !reading.ends_red
            && count.is_none_or(|count| count.as_u64() == reading.tests_run);
    }
    let has_its_kind = match label["failure_kind"].as_str() {
        Some("empty") => return is_empty,
        Some("assertion") => reading.only_assertions,
        Some(_) => {
            !reading.only_assertions
                && reading.failures.iter().any(|failure| failure.kind == FailureKind::Error)
        }
        None => true,
    };
    let line = first_line(reading);
    let mut groups = label["must_contain"].as_array().unwrap().iter();
    has_its_kind && groups.all(|group| strings(group).iter().any(|wanted| holds(&line, wanted)))
}

fn replay(path: &Path, root: &str, alter: impl Fn(String) -> String) -> (Value, Reading) {
    let label: Value =
        serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap();
    let mut tool = Tool::new(&strings(&label["files"]));
    tool.container_root = root.into();
    let output = alter(fs::read_to_string(path).unwrap().replace(RECORDED_ROOT, root));
    let failed = label["exit_code"] != 0 || tool.passes(&output).ends_red;
    let reading = tool.read(output.as_bytes(), failed);
    (label, reading)
}

fn assert_all_as_labelled(replay: impl Fn(&Path) -> (Value, Reading)) {
    let paths = outputs("txt");
    assert!(paths.len() > 300);
    let wrong = paths.iter().filter_map(|path| {
        let (label, reading) = replay(path);
        (!is_as_labelled(&label, &reading)).then(|| format!("{}: {reading:?}\n", path.display()))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn each_output_is_read_as_labelled() {
    assert_all_as_labelled(|path| replay(path, RECORDED_ROOT, |output| output));
}

#[test]
fn a_bom_crlf_and_a_root_with_spaces_and_accents_change_nothing() {
    assert_all_as_labelled(|path| {
        replay(path, "/home/dev/mon été", |output| {
            format!("\u{feff}{}", output.replace('\n', "\r\n"))
        })
    });
}

#[test]
fn a_failed_test_knows_the_file_that_holds_it() {
    for (case, file) in [
        ("pytest/exception", "tests/test_vat.py"),
        ("phpunit/v13-exception-and-failure", "tests/Unit/RefundTest.php"),
        ("jest/exception", "tests/cart.test.js"),
        ("vitest/exception-colour", "tests/cart.test.js"),
        ("node-test/exception", "test/cart.test.js"),
        ("mocha/exception", "test/cart.test.js"),
        ("go-test/assertion", "cart/cart_test.go"),
        ("go-test/panic", "cart/cart_test.go"),
        ("cargo-test/panic-with-backtrace", "tests/checkout.rs"),
    ] {
        let (_, reading) =
            replay(&Path::new(CORPUS).join(format!("{case}.txt")), RECORDED_ROOT, |output| output);
        assert_eq!(reading.failures[0].test_file.as_deref(), Some(file), "{case}");
    }
}

const SPLICES: [&[u8]; 10] = [
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"\x1b[",
    b"\x1b]8;;",
    "é\u{2028}".as_bytes(),
    b"99999999999999999999",
    b":0:",
    b"<",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mangled_outputs_give_a_plain_bounded_line(
        picks in any::<[Index; 2]>(),
        edits in prop::collection::vec((any::<Index>(), 0..40_usize, any::<Index>()), 0..12),
        limit in 0..400_usize,
    ) {
        let samples = [outputs("txt"), outputs("xml")].concat();
        let mut output = picks.map(|pick| fs::read(pick.get(&samples)).unwrap()).concat();
        for (at, length, splice) in edits {
            let at = at.index(output.len());
            output.splice(at..(at + length).min(output.len()), splice.get(&SPLICES).iter().copied());
        }
        let tool = Tool::new(&["src/cart.js", "shop/cart.py", "tests/test_cart.py"]);
        let report = tool.report(&output).unwrap_or_default();
        for reading in [tool.fails(&output), report] {
            prop_assert!(reading.failure_count >= reading.failures.len());
            prop_assert!(!(reading.only_assertions && (reading.cut_short || reading.failures.is_empty())));
            for line in reading.failures.iter().map(|failure| reason::line(failure, limit)) {
                prop_assert!(line.chars().count() <= limit);
                prop_assert!(!line.contains(|c: char| c.is_control() || c == '\u{2028}'), "{line:?}");
            }
        }
    }
}
