use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const REGIONS: [(Region, &str); 3] =
    [(Region::Code, "CODE"), (Region::Comments, "COMMENT"), (Region::Strings, "STRING")];

fn count(regex: &str, within: Option<&[Region]>, path: &str, text: &str) -> Vec<String> {
    let ratchet = Ratchet {
        name: "r".to_owned(),
        paths: PatternSet::default(),
        exempt: None,
        regex: LazyRegex::new(regex),
        within: within.map(<[Region]>::to_vec),
        forbid: Forbid::More,
        level: Level::Block,
    };
    let found = ratchet.matches(&RelPath::new(path), text.as_bytes()).unwrap();
    found.into_iter().map(|text| String::from_utf8(text).unwrap()).collect()
}

/// Each capital word names the region that it lies in.
const SOURCES: [(&str, &str); 20] = [
    ("a.py", "CODE('# STRING', \"it's STRING\")  # COMMENT 'COMMENT'\nCODE // 2"),
    ("a.py", "'''STRING\n# STRING \\''' STRING'''\nCODE(r'\\\\', \"\") # don't COMMENT\nCODE"),
    ("a.rb", "CODE \"#{x} STRING\" # COMMENT\ns =~ /\\#/ && CODE"),
    ("a.ts", "CODE('http://STRING') // COMMENT\n/* COMMENT\n * it's COMMENT */ CODE"),
    ("a.ts", "`STRING\n// STRING ${a ? `http://STRING` : f({})} STRING` + CODE // COMMENT"),
    ("a.js", "s.replace(/[`'/]/g, 'STRING'); CODE // COMMENT\nreturn /\"/.test(CODE, \"STRING\")"),
    ("a.js", "x = a / CODE / 2 // COMMENT\nf(/* COMMENT */ CODE, // COMMENT\n)"),
    ("a.tsx", "<p>Don't {/* COMMENT */}</p>\n<a href='STRING' /> {CODE}"),
    ("a.vue", "<!-- COMMENT -->\n<script>CODE('STRING') // COMMENT\n</script>"),
    ("a.php", "#[CODE('STRING')] # COMMENT\n/** COMMENT */ CODE(\"/* STRING\"); // COMMENT"),
    ("a.php", "<p>It's</p>\n<?php CODE(); // COMMENT"),
    ("a.rs", "fn f<'a>(x: &'a CODE, y: &'a u8) { '\"'; '\\''; CODE } // COMMENT"),
    (
        "a.rs",
        "#[CODE] r#\"STRING \" // STRING\"#; r\"STRING\\\"; CODE; \"STRING\n#[STRING]\" // COMMENT",
    ),
    ("a.go", "CODE(`STRING\\`, '\"', \"STRING\") //COMMENT\n`\n// STRING\n`; CODE"),
    ("A.java", "@CODE(\"STRING\") /** COMMENT */ \"\"\"\n// STRING\n\"\"\"; CODE"),
    ("A.cs", "@\"STRING\\\"; CODE; @\"a \"\"STRING\"\"\n\" // COMMENT"),
    ("a.c", "CODE /* never closed\nCOMMENT"),
    ("a.json", "{\"STRING\": 1} // STRING"),
    ("a.md", "# STRING\nSTRING"),
    ("é a.py", "\u{feff}CODE('é STRING')  # é COMMENT"),
];

#[test]
fn a_match_counts_in_the_region_where_it_lies() {
    for (path, text) in SOURCES {
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            for (region, word) in REGIONS {
                let found = count("CODE|COMMENT|STRING", Some(&[region]), path, &text);
                assert_eq!(found, vec![word; text.matches(word).count()], "{path}: {text}");
            }
        }
    }
}

#[test]
fn a_match_lies_where_its_first_mark_does() {
    let text = "\u{feff}if env['TESTING']:  # noqa\n    # if env['TESTING']";
    let code = count(r"^\s*(# )?if env\['\w+", Some(&[Region::Code]), "a.py", text);
    assert_eq!(code, ["if env['TESTING"]);
    assert_eq!(count(r"\s+# noqa", Some(&[Region::Comments]), "a.py", text), ["# noqa"]);
}

#[test]
fn all_matches_count_without_within_or_in_an_unknown_language() {
    let text = "skip('skip') # skip";
    assert_eq!(count("skip", None, "a.py", text).len(), 3);
    assert_eq!(count("skip", Some(&[Region::Code]), "a.lua", text).len(), 3);
    assert_eq!(count("skip", Some(&[Region::Code]), "Makefile", text).len(), 3);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(64) })]

    #[test]
    fn each_match_lies_in_exactly_one_region(source in 0..SOURCES.len(), text in "[x'\"`/*#\\\\r${}\n ]{0,40}") {
        let within = |(region, _)| count("x", Some(&[region]), SOURCES[source].0, &text).len();
        prop_assert_eq!(REGIONS.map(within).iter().sum::<usize>(), text.matches('x').count());
    }
}
