use std::fmt::Write;

use super::{ONE_CHECK, load};
use crate::project::Project;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).fold(String::new(), |mut text, number| {
        writeln!(text, "{}", line(number)).unwrap();
        text
    })
}

#[test]
fn each_limit_is_named_when_it_is_passed() {
    let project = Project::empty();
    for (rest, message) in [
        ("#".repeat(300 << 10), "verify.toml is larger than 256 KiB"),
        (format!("env = {}", "[".repeat(100_000)), "invalid TOML"),
        (format!("env{} = 1", ".a".repeat(50_000)), "invalid TOML"),
        (format!("fail_if = '{}'", "a".repeat(4097)), "longer than 4096 bytes"),
        (format!("fail_if = '{}'", "(".repeat(4000)), "invalid regex"),
        (r"fail_if = '(\w{100}){100}'".to_owned(), "compiles to more than 10 MiB"),
        (format!("inputs = ['{}']", "{a,b}".repeat(30)), "more than 256 globs"),
        (lines(1000, |n| format!("[checks.c{n}]\ncommand = 'a'")), "more than 1000"),
        (lines(150, |n| format!("k{n} = 1")), "150 mistakes, of which the first 100"),
    ] {
        project.write("verify.toml", format!("{ONE_CHECK}{rest}"));
        let done = project.verify(&["lint-config"]);
        done.exits(2).says(message);
        assert!(done.stderr.len() < 50_000, "{message}: {} bytes", done.stderr.len());
    }
}

#[test]
fn presets_may_nest_eight_deep() {
    let nested = |depth: usize| {
        verify_first::config::load_from(&|path| {
            let level = path.name().trim_end_matches(".toml").parse().unwrap_or(0_usize);
            let next = format!("extends = ['{}.toml']", level + 1);
            Ok(if level == depth { ONE_CHECK.into() } else { next.into() })
        })
    };
    assert_eq!(nested(8).unwrap().files.len(), 9);
    assert_eq!(nested(9).unwrap_err().summary(), "8.toml:1: presets nest more than 8 deep");
}

#[test]
fn a_policy_may_have_sixty_four_presets() {
    let with = |count| {
        let items = lines(count, |n| format!("{{ preset = 'a.toml', dir = 'd{n}' }},"));
        load(&[("verify.toml", format!("extends = [{items}]")), ("a.toml", ONE_CHECK.into())])
    };
    assert_eq!(with(64).unwrap().checks.len(), 64);
    assert!(with(65).unwrap_err().summary().contains("more than 64 presets"));
}

#[test]
fn the_longest_chain_of_needs_loads() {
    let chain = lines(999, |n| format!("[checks.c{n}]\ncommand = 'a'\nneeds = ['c{}']", n + 1));
    let policy = load(&[("verify.toml", chain + "[checks.c999]\ncommand = 'a'")]).unwrap();
    assert_eq!(policy.checks[998].needs, ["c999"]);
}

#[test]
fn a_preset_that_is_a_pipe_is_never_opened() {
    let project = Project::new("extends = ['pipe.toml']");
    project.sh("mkfifo pipe.toml").exits(0);
    project.verify(&["lint-config"]).exits(2).says("pipe.toml cannot be read: it is not a regular");
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let clean = "[checks.a]\ncommand = '''\nset -e\necho é\n'''\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let shown = |policy: &str| Project::new(policy).verify(&["config"]).exits(0).stdout.clone();
    assert_eq!(shown(&windows), shown(clean));
}

#[test]
fn other_encodings_are_refused_by_name() {
    let utf16: Vec<_> = ONE_CHECK.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&utf16[..], b"# caf\xe9\n"] {
        let summary = load(&[("verify.toml", bytes)]).unwrap_err().summary();
        assert_eq!(summary, "verify.toml:1: verify.toml is not UTF-8 text");
    }
}
