use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::only_shrinks;

/// A file, a rule and a count.
type Entry = (&'static str, &'static str, u32);

fn phpstan(entries: &[Entry]) -> String {
    let entry = |(file, rule, count): &Entry| {
        format!(
            "\n\t\t-\n\t\t\tmessage: '''\n\t\t\t\t#^{rule}$#\n\t\t\t'''\n\t\t\tcount: {count}\n\t\t\tpath: {file}\n"
        )
    };
    let list =
        if entries.is_empty() { " []\n".to_owned() } else { entries.iter().map(entry).collect() };
    format!("parameters:\n\tignoreErrors:{list}")
}

fn phpstan_php(entries: &[Entry]) -> String {
    let mut text = "<?php declare(strict_types = 1);\n\n$ignoreErrors = [];\n".to_owned();
    for (file, rule, count) in entries {
        let fields = format!(
            "\t'message' => '#^{rule}$#',\n\t'count' => {count},\n\t'path' => __DIR__ . '/{file}',\n"
        );
        writeln!(text, "$ignoreErrors[] = [\n{fields}];").unwrap();
    }
    text + "\nreturn ['parameters' => ['ignoreErrors' => $ignoreErrors]];\n"
}

fn psalm(entries: &[Entry]) -> String {
    let mut text =
        format!("<?xml version=\"1.0\"?>\n<files psalm-version=\"5.{}@ab\"", 99 - entries.len());
    if entries.is_empty() {
        return text + "/>\n";
    }
    text += ">\n";
    for same_file in entries.chunk_by(|a, b| a.0 == b.0) {
        writeln!(text, "  <file src=\"{}\">", same_file[0].0).unwrap();
        for (_, rule, count) in same_file {
            let places = "      <code>$x</code>\n".repeat(*count as usize);
            writeln!(text, "    <{rule} occurrences=\"{count}\">\n{places}    </{rule}>").unwrap();
        }
        text += "  </file>\n";
    }
    text + "</files>\n"
}

fn eslint(entries: &[Entry]) -> String {
    let mut files = json!({});
    for (file, rule, count) in entries {
        files[file][rule] = json!({ "count": count });
    }
    if entries.len().is_multiple_of(2) { format!("{files:#}") } else { files.to_string() }
}

fn mypy(entries: &[Entry]) -> String {
    let lines = |(file, rule, count): &Entry| {
        format!("{file}:0: error: Bad  [{rule}]\n").repeat(*count as usize)
    };
    entries.iter().rev().map(lines).collect()
}

const FORMATS: [fn(&[Entry]) -> String; 5] = [phpstan, phpstan_php, psalm, eslint, mypy];
const PLACES: [(&str, &str); 5] = [
    ("v1/a.x", "Any"),
    ("v1/a.x", "Null"),
    ("v2/a.x", "Any"),
    ("v2/a.x", "Null"),
    ("é b.x", "Any"),
];

fn with_counts(counts: [u32; 5]) -> Vec<Entry> {
    let entries = PLACES.into_iter().zip(counts).map(|((file, rule), count)| (file, rule, count));
    entries.filter(|(_, _, count)| *count > 0).collect()
}

fn shrinks(old: &str, new: &str) -> bool {
    only_shrinks(old.as_bytes(), new.as_bytes())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_list_shrinks_exactly_when_no_count_rises(
        old in prop::array::uniform5(0..12_u32),
        steps in prop::array::uniform5(prop::sample::select(vec![-12, -12, -3, -1, 0, 0, 0, 1])),
    ) {
        let new = std::array::from_fn(|at| old[at].saturating_add_signed(steps[at]));
        for format in FORMATS {
            let (before, after) = (format(&with_counts(old)), format(&with_counts(new)));
            let after = format!("\u{feff}{}", after.replace('\n', "\r\n"));
            prop_assert_eq!(shrinks(&before, &after), !steps.contains(&1), "{}\n{}", before, after);
        }
    }
}

#[test]
fn a_list_may_be_emptied_or_deleted_but_not_begun() {
    for format in FORMATS {
        let (full, empty) = (format(&with_counts([1; 5])), format(&[]));
        assert!(shrinks(&full, &empty) && shrinks(&full, ""), "{empty}");
        assert!(!shrinks(&empty, &full) && !shrinks("", &full), "{empty}");
    }
}

#[test]
fn an_entry_may_not_lose_the_line_that_bounds_it() {
    for format in [phpstan, phpstan_php] {
        let old = format(&with_counts([2, 0, 0, 1, 0]));
        for field in ["path", "count"] {
            let kept: Vec<_> = old.lines().filter(|line| !line.contains(field)).collect();
            assert!(!shrinks(&old, &kept.join("\n")), "{field}");
        }
        // The first entry's message with the second's path.
        assert!(!shrinks(&old, &format(&with_counts([0, 0, 1, 0, 0]))));
    }
}

#[test]
fn rubocops_list_is_read_by_its_headings() {
    let old = "# on 2026-01-05\n\n# Offense count: 2\nLint/Void:\n  Exclude:\n    - 'a.rb'\n    - 'b.rb'\n\n\
               Metrics/AbcSize:\n  Max: 20.5\n\nStyle/For:\n  Enabled: false\n";
    for (from, to, is_allowed) in [
        ("2026-01-05", "2026-02-07", true),
        ("    - 'a.rb'\n", "", true),
        ("20.5", "9", true),
        ("Style/For:\n  Enabled: false\n", "", true),
        ("20.5", "20.6", false),
        ("'a.rb'", "'*'", false),
        ("Style/For:\n", "", false),
    ] {
        assert_eq!(shrinks(old, &old.replace(from, to)), is_allowed, "{from} -> {to}");
    }
}

#[test]
fn plain_lists_hold_their_names_and_may_lower_their_numbers() {
    for (old, new, is_allowed) in [
        ("a.py\nb.py\n", "b.py", true),
        ("a.py\n", "a.py\na.py\n", false),
        ("a.py\n", "a.py\n*\n", false),
        ("src/2/a2.py\n", "src/1/a2.py\n", false),
        ("src/2/a2.py\n", "src/2/a1.py\n", false),
        ("10 a.py\nb.py: 3 errors\n", "9 a.py\nb.py: 2 errors\n", true),
        ("a.py:3:9\na.py:7:2\n", "a.py:7:2\n", true),
        ("42\n", "41\n", true),
        ("42\n", "100\n", false),
        ("42\n", "-1\n", false),
        (r#"{"count": 2, "files": ["a", "b"]}"#, r#"{"count": 1, "files": ["a"]}"#, true),
    ] {
        assert_eq!(shrinks(old, new), is_allowed, "{old} -> {new}");
    }
}
