use super::{ONE_CHECK, load};
use crate::project::Project;

#[test]
fn every_mistake_is_shown_at_once_in_its_own_file() {
    let project = Project::new(
        "extends = ['team.toml']\n\n[checks.unit]\ncomand = 'true'\n\nfail_if = 'café(?=x)'\n",
    );
    project.write("team.toml", "[budget]\nattempts = '4'\n\n[scope]\ndeny = [src]\n");
    insta::assert_snapshot!(project.verify(&["lint-config"]), @r"
    exit 2
    --- stderr
      × the policy is invalid: 4 mistakes

    Error: 
      × verify.toml:4: unknown key `comand`
       ╭─[verify.toml:4:1]
     3 │ [checks.unit]
     4 │ comand = 'true'
       · ──────
     5 │ 
       ╰────
      help: did you mean `command`?

    Error: 
      × verify.toml:6: invalid regex: look-around, including look-ahead and look-behind, is not supported
       ╭─[verify.toml:6:17]
     5 │ 
     6 │ fail_if = 'café(?=x)'
       ·                ───
       ╰────
      help: put a backslash before a plain `(`, `[` or `{`, inside 'single quotes'; there is no look-around and no backreference

    Error: 
      × team.toml:2: `attempts` takes a whole number, not a string
       ╭─[team.toml:2:12]
     1 │ [budget]
     2 │ attempts = '4'
       ·            ───
     3 │ 
       ╰────
      help: write it like 3, without quotes

    Error: 
      × team.toml:5: invalid TOML: string values must be quoted, expected literal string
       ╭─[team.toml:5:9]
     4 │ [scope]
     5 │ deny = [src]
       ·         ───
       ╰────
      help: write each line as [table] or key = value, with strings in quotes
    ");
}

/// Lines to put under a valid check, then what the message and its fix must say.
const MISTAKES: [(&str, &str, &str); 55] = [
    ("hint\u{a0}= 'a'", "invalid TOML", "no-break space"),
    ("hint = “a”", "invalid TOML", "curly quotes"),
    ("hint = 'a'\rdir = 'b'", "invalid TOML", "not CR alone"),
    ("timout = '5m'", "unknown key `timout`", "did you mean `timeout`?"),
    ("depends_on = []", "unknown key `depends_on`", "did you mean `needs`?"),
    ("colour = true", "unknown key `colour`", "use one of: command, "),
    ("[protetc]", "unknown key `protetc`", "did you mean `protect`?"),
    ("command = 'again'", "invalid TOML: duplicate key", "keep one"),
    (r#"fail_if = "\d""#, "invalid TOML", "'single quotes'"),
    ("timeout = 30", "`timeout` takes a string, not a number", "\"90s\""),
    ("timeout = '30'", "`30` is not a duration", "\"90s\""),
    ("timeout = '5M'", "longer than 24 hours", "\"5m\""),
    ("timeout = '0s'", "shorter than 1 ms", "\"90s\""),
    ("retries = -1", "`retries` is out of range", "from 0 to 10"),
    ("retries = 1.5", "takes a whole number", "3"),
    ("enabled = 'no'", "takes a boolean, not a string", "without quotes"),
    ("kind = 'tests'", "`kind` cannot be `tests`", "did you mean `test`?"),
    ("modes = ['fsat']", "`modes` cannot be `fsat`", "did you mean `fast`?"),
    ("modes = 'full'", "takes an array, not a string", "[\"full\"]"),
    ("modes = []", "`modes` is empty", "enabled = false"),
    ("modes = ['fast']", "no check is in the full run", "add \"full\""),
    ("modes = ['full']\n[claude]\nstop = 'fast'", "no check is in the fast run", "stop = \"full\""),
    ("fast_command = ' '", "`fast_command` is empty", "make test"),
    ("fast_command = []", "names no program", "make"),
    ("inputs = ['!src']", "cannot be negated", "protect.except"),
    ("inputs = ['../src']", "cannot leave the project", "stay inside"),
    ("dir = '/tmp'", "takes a relative path", "folder/name"),
    ("junit = '../r.xml'", "leads out of the project", "below the folder"),
    ("container = true", "takes a service's name", "false"),
    ("container = { user = 'me' }", "names no service", "add service"),
    ("container = { service = 'a', workdir = 'app' }", "absolute path", "/app"),
    ("env = { 'A=B' = 'c' }", "cannot name a variable", "APP_ENV"),
    ("needs = ['unit']", "circular `needs`: unit -> unit", "remove one"),
    ("needs = ['uint']", "unknown check, `uint`", "did you mean `unit`?"),
    ("[checks.uint]\nenabled = false", "`uint` has no `command`", "did you mean `unit`?"),
    ("[checks.'../x']\ncommand = 'a'", "`../x` cannot be a name", "letters, digits"),
    ("[checks.Protect]\ncommand = 'a'", "verify's own rules", "another name"),
    ("[checks.UNIT]\ncommand = 'a'", "would share a log file", "another name"),
    ("[ratchets.todo]\npaths = ['src']", "`todo` has no `regex`", "add regex"),
    ("select = 'a {files}'", "takes a table, not a string", "files = ["),
    ("select = { command = 'a {files}' }", "needs both `files` and `command`", "files = ["),
    ("select = { files = ['a'], command = 'a ${files} {file}' }", "no placeholder", "{dirs}"),
    (r#"select = { files = ['a'], command = 'a "{files}"' }"#, "inside quotes", "quoted for you"),
    ("select = { files = ['a'], command = 'a {dirs}/{names}' }", "two placeholders", "space"),
    ("rerun = 'test'", "`rerun` cannot be `test`", "did you mean `tests`?"),
    ("quarantine = 'test_a'", "takes an array, not a string", "["),
    ("container = { service = 'a', project = 'My App' }", "Compose refuses `My App`", "lowercase"),
    ("[protect]\nsettings = [{ file = 'a.toml', keys = [] }]", "`file` and `keys`", "glob alone"),
    ("[protect]\nsettings = [{ file = 'a.{json,js}', keys = ['a'] }]", "`a.js` is not", "whole"),
    ("[ratchets.r]\nregex = 'a'\nlevel = 'warn'", "`level` cannot be `warn`", "block, ask, note"),
    ("[ratchets.r]\nregex = 'a'\nin = ['code']", "unknown key `in`", "did you mean `within`?"),
    ("[ratchets.r]\nregex = 'a'\nwithin = []", "`within` is empty", "\"comments\""),
    ("[budget]\nattempts = 101", "`attempts` is out of range", "from 0 to 100"),
    ("[codex.verifier]\nmax_turns = 5", "codex cannot limit", "remove `max_turns`"),
    ("modes = ['full']\n[gemini]\nstop = 'fast'", "no check is in the fast run", "stop = \"full\""),
];

#[test]
fn each_mistake_is_reported_once_with_its_fix() {
    let project = Project::empty();
    for (lines, message, fix) in MISTAKES {
        project.write("verify.toml", format!("{ONE_CHECK}{lines}\n"));
        let done = project.verify(&["lint-config"]);
        done.exits(2).says("1 mistake\n").says(message).says("╭─[verify.toml:");
        assert!(done.stderr.split_once("help:").unwrap().1.contains(fix), "{done}");
    }
}

#[test]
fn needs_must_be_in_every_run_of_the_check_that_needs_them() {
    for (setup, message) in [
        ("modes = ['full']", "`unit` needs `setup`, which is not in the fast run"),
        ("modes = ['fast']", "`unit` needs `setup`, which is not in the full run"),
        ("enabled = false", "`unit` needs `setup`, which is disabled"),
    ] {
        let policy =
            format!("{ONE_CHECK}needs = ['setup']\n[checks.setup]\ncommand = 'a'\n{setup}");
        let summary = load(&[("verify.toml", policy)]).unwrap_err().summary();
        assert_eq!(summary, format!("verify.toml:3: {message}"));
    }
}

#[test]
fn a_policy_needs_a_check() {
    for policy in ["", "[protect]\ntests = ['t']", "[checks.a]\ncommand = 'a'\nenabled = false"] {
        Project::new(policy).verify(&["lint-config"]).exits(2).says("the policy has no check");
    }
}

#[test]
fn a_wrong_value_does_not_hide_a_missing_command() {
    let summary = load(&[("verify.toml", "[checks.a]\ntimeout = 1")]).unwrap_err().summary();
    assert_eq!(summary, "verify.toml:1: `a` has no `command` (+1 more)");
}

#[test]
fn a_missing_preset_is_the_only_mistake_of_a_file_that_overrides_it() {
    let policy = "extends = ['presets/gone.toml']\n[checks.theirs]\ntimeout = '1m'";
    let invalid = load(&[("verify.toml", policy)]).unwrap_err();
    assert_eq!(invalid.summary(), "verify.toml:1: presets/gone.toml does not exist");
    assert_eq!(
        format!("{:?}", invalid.files),
        r#"[RelPath("verify.toml"), RelPath("presets/gone.toml")]"#
    );
}

#[test]
fn circular_presets_are_named_even_when_each_link_moves_them() {
    let again = "extends = [{ preset = 'a.toml', dir = 'deeper' }]";
    let invalid = load(&[("verify.toml", "extends = ['a.toml']"), ("a.toml", again)]).unwrap_err();
    assert_eq!(invalid.summary(), "a.toml:1: circular `extends`: a.toml -> a.toml");
}

#[test]
fn a_preset_that_serves_two_folders_has_its_mistake_shown_once() {
    let policy = "extends = [{ preset = 'a.toml', dir = 'x' }, { preset = 'a.toml', dir = 'y' }]";
    let preset = format!("{ONE_CHECK}retries = 99");
    let invalid = load(&[("verify.toml", policy), ("a.toml", &preset)]).unwrap_err();
    assert_eq!(invalid.summary(), "a.toml:3: `retries` is out of range");
}

#[test]
fn a_key_cannot_forge_a_line_of_output() {
    let policy = format!("{ONE_CHECK}\"x\\nOK verify\" = 1 # \u{1b}[2J\n");
    let done = Project::new(&policy).verify(&["lint-config", "--color", "always"]);
    done.exits(2).never_says("\nOK verify").never_says("\u{1b}[2J");
}

#[test]
fn a_key_in_the_wrong_table_is_shown_its_place() {
    for (lines, fix) in [
        ("extends = ['go']", "move it to the top level, above the first [table]"),
        (
            "[claude]\nrequired = true",
            "move it under an agent's verifier, such as [claude.verifier]",
        ),
        ("[protect]\nallow = ['src']", "move it under [scope]"),
        ("[[ratchets]]\nregex = 'a'", "write it like [ratchets.NAME]"),
    ] {
        Project::new(&format!("{ONE_CHECK}{lines}")).verify(&["lint-config"]).exits(2).says(fix);
    }
}
