use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn set(text: &str) -> PatternSet {
    PatternSet::new(vec![Pattern::new(text).unwrap()])
}

#[test]
fn globs_are_anchored_and_a_folder_covers_what_lies_in_it() {
    for (glob, path, covered) in [
        ("tests", "tests/a/b.py", true),
        ("./tests/", "tests/b.py", true),
        ("/tests/*", "tests/a/b.py", true),
        ("tests", "src/tests/b.py", false),
        ("tests", "tests2/b.py", false),
        ("*.py", "src/a.py", false),
        ("**/*.py", "a.py", true),
        ("{src,lib/{a,b}}/*.rs", "lib/b/x.rs", true),
        ("phpunit.xml*", "phpunit.xml.dist", true),
    ] {
        assert_eq!(set(glob).covers(&RelPath::new(path)), covered, "{glob} and {path}");
    }
}

#[test]
fn a_literal_matches_itself_alone() {
    let set = PatternSet::new(vec![Pattern::literal(&RelPath::new("app/[id]/{a}*.ts"))]);
    assert!(set.covers(&RelPath::new("app/[id]/{a}*.ts")));
    assert!(!set.covers(&RelPath::new("app/i/{a}x.ts")));
}

fn joined(parts: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(parts), 1..4).prop_map(|parts| parts.join("/"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn the_shortcuts_agree_with_the_glob_itself(
        glob in joined(&["a", "b", "*", "**", "a*", "*.b", "?", "[ab]"]),
        paths in prop::collection::vec(joined(&["a", "b", "ab", "a.b", "c"]), 20),
    ) {
        let set = set(&glob);
        let plain = compile(&set.patterns()[0].globs()[0]).unwrap().compile_matcher();
        for path in paths.iter().map(|path| RelPath::new(path)) {
            let way_up: Vec<_> = path.ancestors().filter(|at| !at.is_root()).collect();
            let covered = way_up.iter().any(|at| plain.is_match(at.as_str()));
            prop_assert_eq!(set.covers(&path), covered, "{}", path);
            for folder in &way_up[1..] {
                prop_assert!(!covered || set.may_reach_into(folder, &RelPath::root()), "{}", folder);
                prop_assert!(covered || !set.covers_all_in(folder), "{}", folder);
            }
        }
    }
}
