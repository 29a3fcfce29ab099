use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use verify_first::policy::{Check, Command, RelPath, Rerun};

use super::{ONE_CHECK, load};

/// The check of a preset that is moved to `web/`, with `lines` added by the root.
fn check(select: &str, lines: &str) -> Check {
    let preset = format!(
        "{ONE_CHECK}min_tests = 9\nselect = {{ files = ['**/*.x'], command = '''{select} ''' }}"
    );
    let root = format!("extends = [{{ preset = 'p.toml', dir = 'web' }}]\n[checks.unit]\n{lines}");
    load(&[("verify.toml", root), ("p.toml", preset)]).unwrap().checks.remove(0)
}

fn line(check: &Check, files: &[&str]) -> Option<String> {
    let files: Vec<_> = files.iter().map(|file| RelPath::new(file)).collect();
    let narrowed = check.narrowed(&files)?;
    assert_eq!(narrowed.min_tests, None);
    let Command::Shell(line) = narrowed.command else { panic!("`select` is a shell line") };
    Some(line.trim_end().to_owned())
}

#[test]
fn each_placeholder_takes_its_part_of_the_paths() {
    for (select, expected) in [
        ("run {files} -q", "run A.x a/B.x a/C.test.x -q"),
        ("run {dirs}/...", "run ./... ./a/..."),
        ("(run --test={names})&&x", "(run --test=A --test=B --test=C.test)&&x"),
        ("run --filter {names:|} {dirs}", "run --filter 'A|B|C.test' . ./a"),
        (r#"X="${Y} \"" run -k={names: or } {a}"#, r#"X="${Y} \"" run -k='A or B or C.test' {a}"#),
    ] {
        let files = ["web/a/B.x", "web/A.x", "web/a/C.test.x"];
        assert_eq!(line(&check(select, ""), &files).unwrap(), expected);
    }
}

#[test]
fn the_whole_check_runs_unless_every_file_can_be_named() {
    let by_file = check("run {files}", "");
    for files in [&[][..], &["web/a.x", "web/a.y"], &["a.x"], &["web/a\nb.x"]] {
        assert_eq!(line(&by_file, files), None, "{files:?}");
    }
    assert_eq!(line(&by_file, &[&format!("web/{}.x", "a".repeat(70_000))]), None);
    assert!(by_file.narrowed(&[RelPath::from_bytes(b"web/caf\xe9.x")]).is_none());
    assert_eq!(line(&check("run {files}", "dir = 'web/a'"), &["web/ab/c.x"]), None);
    for file in ["web/-a.x", "web/a|b.x", "web/[id].x"] {
        assert_eq!(line(&check("run {names}", ""), &[file]), None, "{file}");
    }
}

#[test]
fn a_different_command_drops_the_inherited_select() {
    let keeps = |lines| check("run {files}", lines).select.is_some();
    assert!(keeps("timeout = '1m'") && keeps("command = 'true'"));
    assert!(!keeps("command = 'other'") && !keeps("select = false"));
    assert!(keeps("command = 'other'\nselect = { files = ['a'], command = 'other {files}' }"));
}

#[test]
fn quarantine_takes_no_wildcard_but_the_star() {
    let check = check("run {files}", "quarantine = ['*::test_a[1?]', 'Clock*skew*skew']");
    assert!(check.quarantines("t/a.py::test_a[1?]") && check.quarantines("Clock: skew, skew"));
    for other in ["t/a.py::test_a1", "t/a.py::test_a[1?] ", "Clockskew", "A Clock skew skew"] {
        assert!(!check.quarantines(other), "{other}");
    }
}

#[test]
fn old_code_stays_away_from_shared_state_except_under_ci() {
    for (lines, at_home, under_ci) in [
        ("", Rerun::All, Rerun::All),
        ("lock = 'db'", Rerun::Tests, Rerun::All),
        ("container = 'php'", Rerun::Tests, Rerun::All),
        ("lock = 'db'\nrerun = 'all'", Rerun::All, Rerun::All),
        ("rerun = 'none'", Rerun::None, Rerun::None),
    ] {
        let check = check("run {files}", lines);
        assert_eq!((check.reruns(false), check.reruns(true)), (at_home, under_ci), "{lines}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(64) })]

    #[test]
    fn a_file_reaches_the_runner_as_one_plain_argument(name in "[-@~#aé '\"`$(){}\\[*!;&\\\\]{1,8}") {
        let line = line(&check("printf '<%s>' {files}", ""), &[&format!("web/{name}.x")]).unwrap();
        let output = duct::cmd!("sh", "-c", line).read().unwrap();
        let start = if name.starts_with(['a', 'é']) { "" } else { "./" };
        prop_assert_eq!(output, format!("<{start}{name}.x>"));
    }
}
