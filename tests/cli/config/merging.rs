use verify_first::policy::{Command, Policy, RelPath};

use super::{ONE_CHECK, check, globs, load, names};
use crate::project::Project;

const TEAM: &str = "
[defaults]
timeout = '1m'
container = { service = 'node', files = ['compose.yaml'] }
[checks.build]
command = 'make'
[checks.test]
command = 'make test'
needs = ['build']
inputs = ['src/**']
junit = 'report.xml'
dir = 'app'
[protect]
tests = ['tests']
[scope]
allow = ['src']
[ratchets.todo]
regex = 'TODO'
";
const TWO_FOLDERS: &str = "extends = [{ preset = 'team.toml', dir = 'web' }, { preset = 'team.toml', dir = 'apps/admin' }]\n";

fn with_team(policy: &str) -> Policy {
    load(&[("verify.toml", policy), ("team.toml", TEAM)]).unwrap()
}

#[test]
fn config_prints_each_value_with_its_origin() {
    let project = Project::new(
        "extends = ['team.toml']\n[checks.test]\nneeds = []\nenv = { CI = 1 }\ncontainer = false\n\
         [checks.build]\nenabled = false\n[protect]\ntests = ['spec']\n[budget]\nattempts = 2\n",
    );
    project.write("team.toml", TEAM);
    insta::assert_snapshot!(project.verify(&["config"]), @r#"
    exit 0
    [checks.test]
    command = "make test"  # team.toml:8
    container = false      # verify.toml:5
    needs = []             # verify.toml:3
    inputs = ["src/**"]    # team.toml:10
    dir = "app"            # team.toml:12
    env.CI = "1"           # verify.toml:4
    timeout = "1m"         # team.toml:3
    junit = "report.xml"   # team.toml:11

    [checks.build]
    enabled = false  # verify.toml:7

    [protect]
    tests = [
      "tests",  # team.toml:14
      "spec",   # verify.toml:9
    ]

    [scope]
    allow = ["src"]  # team.toml:16

    [ratchets.todo]
    paths = ["**"]  # team.toml:17
    regex = "TODO"  # team.toml:18

    [budget]
    attempts = 2  # verify.toml:11
    turns = 20    # default

    [claude]
    stop = "full"              # default
    verifier.model = "sonnet"  # default
    verifier.max_turns = 15    # default
    verifier.required = false  # default
    "#);
    assert_eq!(
        project.verify(&["config", "checks.test.timeout", "--json"]).json(),
        serde_json::json!([{ "key": ["checks", "test", "timeout"], "value": "1m", "origin": "team.toml:3" }])
    );
    project.verify(&["config", "checks.tes"]).exits(2).says("does not set `checks.tes`");
}

#[test]
fn dir_moves_everything_that_a_preset_names() {
    let policy = with_team("extends = [{ preset = 'team.toml', dir = 'web' }]");
    assert_eq!(names(&policy), ["build", "test"]);
    assert_eq!(check(&policy, "build").dir.as_str(), "web");
    let test = check(&policy, "test");
    assert_eq!(
        (test.dir.as_str(), &test.junit),
        ("web/app", &Some(RelPath::new("web/report.xml")))
    );
    assert_eq!(globs(&test.inputs), ["web/src/**"]);
    let container = test.container.as_ref().unwrap();
    assert_eq!(container.project_dir.as_str(), "web");
    assert_eq!(container.files, [RelPath::new("web/compose.yaml")]);
    assert_eq!(globs(&policy.protect.tests), ["web/tests"]);
    assert_eq!(globs(&policy.ratchets[0].paths), ["web/**"]);
}

#[test]
fn a_name_that_two_folders_share_takes_its_folder_in_front() {
    let policy = with_team(TWO_FOLDERS);
    assert_eq!(names(&policy), ["web-build", "web-test", "apps-admin-build", "apps-admin-test"]);
    assert_eq!(check(&policy, "apps-admin-test").needs, ["apps-admin-build"]);
    assert_eq!(policy.ratchets[1].name, "apps-admin-todo");
    assert_eq!(globs(&policy.scope.allow), ["web/src", "apps/admin/src"]);
    assert_eq!(policy.files, [RelPath::new("verify.toml"), RelPath::new("team.toml")]);
}

#[test]
fn the_root_overrides_a_moved_check_by_its_plain_or_its_long_name() {
    for name in ["test", "web-test"] {
        let extends = "extends = [{ preset = 'team.toml', dir = 'web' }]";
        let policy = with_team(&format!("{extends}\n[checks.{name}]\ncommand = 'other'"));
        assert_eq!(names(&policy), ["build", "test"]);
        assert_eq!(policy.checks[1].command, Command::Shell("other".into()));
        assert_eq!(policy.checks[1].dir.as_str(), "web/app");
    }
}

#[test]
fn a_name_that_two_folders_share_is_never_guessed() {
    for rest in ["[checks.test]\nretries = 1", "[checks.e2e]\ncommand = 'a'\nneeds = ['test']"] {
        let project = Project::new(&format!("{TWO_FOLDERS}{rest}"));
        project.write("team.toml", TEAM);
        project.verify(&["lint-config"]).exits(2).says("say which: web-test, apps-admin-test");
    }
}

#[test]
fn a_preset_for_the_root_never_replaces_the_check_of_another_folder() {
    let policy = with_team("extends = [{ preset = 'team.toml', dir = 'web' }, 'team.toml']");
    assert_eq!(names(&policy), ["web-build", "web-test", "build", "test"]);
    assert_eq!(check(&policy, "web-test").needs, ["web-build"]);
    assert_eq!(check(&policy, "test").needs, ["build"]);
}

#[test]
fn defaults_stay_in_their_folder_and_the_nearest_win() {
    let policy = with_team(&format!(
        "extends = [{{ preset = 'team.toml', dir = 'web' }}]\n{ONE_CHECK}\
         [defaults]\ntimeout = '2m'\nretries = 1"
    ));
    let (moved, own) = (check(&policy, "build"), check(&policy, "unit"));
    assert_eq!((moved.timeout.as_secs(), moved.retries), (60, 1));
    assert_eq!((own.timeout.as_secs(), &own.container), (120, &None));
}

#[test]
fn a_container_keeps_its_keys_until_another_service_is_named() {
    let files = |container: &str| {
        let policy =
            with_team(&format!("extends = ['team.toml']\n[checks.test]\ncontainer = {container}"));
        check(&policy, "test").container.clone().map(|c| (c.service, c.files.len(), c.mounted))
    };
    assert_eq!(files("{ mounted = false }"), Some(("node".into(), 1, false)));
    assert_eq!(files("'node'"), Some(("node".into(), 1, true)));
    assert_eq!(files("'php'"), Some(("php".into(), 0, true)));
    assert_eq!(files("false"), None);
}

#[test]
fn the_roots_allow_replaces_that_of_every_folder() {
    let policy = with_team(&format!("{TWO_FOLDERS}[scope]\nallow = ['docs']"));
    assert_eq!(globs(&policy.scope.allow), ["docs"]);
}

#[test]
fn a_preset_is_found_from_the_file_that_names_it_even_outside_the_root() {
    let policy = load(&[
        ("verify.toml", "extends = ['../org/team.toml']"),
        ("../org/team.toml", "extends = ['./base.toml']"),
        ("../org/base.toml", ONE_CHECK),
    ]);
    assert_eq!(policy.unwrap().files[2].as_str(), "../org/base.toml");
}

#[test]
fn a_preset_that_two_others_extend_does_not_undo_the_first() {
    let policy = load(&[
        ("verify.toml", "extends = ['a.toml', 'b.toml']"),
        ("a.toml", "extends = ['base.toml']\n[checks.unit]\ncommand = 'stricter'"),
        ("b.toml", "extends = ['base.toml']"),
        ("base.toml", ONE_CHECK),
    ]);
    assert_eq!(policy.unwrap().checks[0].command, Command::Shell("stricter".into()));
}

#[test]
fn a_ratchet_gains_paths_or_is_dropped() {
    let ratchets = |rest: &str| {
        let first = format!("{ONE_CHECK}[ratchets.r]\npaths = ['a']\nregex = 'x'");
        let second = format!("extends = ['first.toml']\n[ratchets.r]\n{rest}");
        load(&[("verify.toml", second), ("first.toml", first)]).unwrap().ratchets
    };
    assert_eq!(globs(&ratchets("paths = ['b']")[0].paths), ["a", "b"]);
    assert!(ratchets("enabled = false").is_empty());
}

#[test]
fn a_check_with_its_own_command_runs_though_a_preset_leaves_that_name_off() {
    let policy = with_team("extends = ['python']\n[checks.ruff]\ncommand = 'ruff check src'");
    assert_eq!(names(&policy), ["pytest", "ruff"]);
}
