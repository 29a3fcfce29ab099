use super::ONE_CHECK;
use crate::project::Project;

fn project() -> Project {
    let project = Project::empty();
    for file in ["src/app/a.py", "tests/unit/test_a.py", "phpcs.xml", "build/api.json"] {
        project.write(file, "");
    }
    project.write(".gitignore", "/build/\n");
    project
}

/// Lines to put under a valid check, and the one warning that they earn.
const SUSPECT: [(&str, &str); 33] = [
    ("fast_command = 'make\u{a0}test'", "a no-break space"),
    ("[protect]\ntests = ['test/**']", "did you mean `tests/**`?"),
    ("[protect]\ntests = ['*.py']", "did you mean `**/*.py`?"),
    ("[protect]\npaths = ['src/App']", "did you mean `src/app`?"),
    ("[scope]\nallow = ['lib']", "`lib` matches no file"),
    ("[ratchets.r]\npaths = ['**/*.go']\nregex = 'a'", "`**/*.go` matches no file"),
    ("inputs = ['src/*.rs']", "`src/*.rs` matches no file"),
    ("[protect]\ntests = ['tests']\nexcept = ['**/*.py']", "`protect.except` covers all"),
    ("[protect]\ntests = ['tests']\npaths = ['tests/unit']", "`protect.paths` covers all"),
    ("[scope]\nallow = ['src/app']\ndeny = ['src']", "`scope.deny` covers all"),
    ("junit = 'tests/r.xml'\n[protect]\ntests = ['tests']", "written to a protected path"),
    ("dir = 'front'", "front does not exist"),
    ("container = { service = 'a', files = ['c.yml'] }", "c.yml does not exist"),
    ("fail_if = 'warning|'", "matches any text"),
    (r#"fail_if = "\bwarning""#, "is a backspace"),
    ("failure_regex = '(?<mesage>.+)'", "did you mean `message`?"),
    ("fast_command = 'make test || true'", "exits 0 whatever happens"),
    ("fast_command = 'make test 2>&1 | tail -5'", "the pipe hides the exit code"),
    ("fast_command = '''\nmake lint\nmake test\n'''", "only the last command decides"),
    ("fast_command = 'CI=1 make lint; make test'", "only the last command decides"),
    ("fast_command = 'make test; exit 0'", "only the last command decides"),
    ("fast_command = 'make test || echo failed'", "exits 0 whatever happens"),
    ("fast_command = 'make \"$A\"|tee log'", "the pipe hides the exit code"),
    ("fast_command = 'make test &'", "in the background"),
    ("select = { files = ['tests'], command = 'a {files} || true' }", "exits 0 whatever happens"),
    ("quarantine = ['**']", "every test is in quarantine"),
    ("select = { files = ['*.py'], command = 'a {files}' }", "did you mean `**/*.py`?"),
    ("container = { service = 'a', env_file = '.env.ci' }", ".env.ci does not exist"),
    ("[protect]\nsettings = ['PHPCS.xml']", "did you mean `phpcs.xml`?"),
    ("[protect]\nbaselines = ['phpcs.xml']\npaths = ['*.xml']", "`protect.paths` covers all"),
    ("fast_command = ['make', '&&', 'ls']", "no shell"),
    ("modes = ['full']\nfast_command = 'a'", "`fast_command` never runs"),
    ("lock = 'database'\n[checks.b]\ncommand = 'a'\nlock = 'databse'", "did you mean `database`?"),
];

#[test]
fn a_policy_that_cannot_work_as_meant_fails_only_when_strict() {
    let project = project();
    for (lines, warning) in SUSPECT {
        project.write("verify.toml", format!("{ONE_CHECK}{lines}\n"));
        project.verify(&["lint-config"]).exits(0).says(warning).says(", 1 warning.");
        project.verify(&["lint-config", "--strict"]).exits(2).says(warning);
    }
}

#[test]
fn sound_policies_earn_no_warning() {
    let project = project();
    for lines in [
        "[protect]\npaths = ['baseline.neon', '.phpcs.xml', '.github/**']\nwatch = ['go.mod']",
        "select = { files = ['tests'], command = 'a --filter {names:|}' }",
        "inputs = ['build/*.json', 'src']",
        "[protect]\ntests = ['{tests,spec}/**']\nexcept = ['tests/generated']",
        "fast_command = 'find src | sort | xargs lint'",
        "fast_command = 'lint || true'\nfail_if = 'error'",
        "fast_command = '''\nset -e\nmake lint\nmake test\n'''",
        "fast_command = '''\n# Both\nexport A=1\nmake lint &&\nmake \\\n  test\n'''",
        "fast_command = ['sh', '-c', 'a && b']",
        "fast_command = 'cd src; A=1; make \"a; b || true\" 2>&1 # or; not'",
        "fast_command = 'grep -r TODO src && exit 1 || true'",
        "fast_command = 'make test; status=$?; make clean; exit $status'",
        "fast_command = 'make test || { echo failed; false; }'",
        "fast_command = 'test -z $(lint | sort)'",
        "fast_command = 'serve & make test'",
        "dir = 'out'\nneeds = ['b']\n[checks.b]\ncommand = 'mkdir out'",
        "[ratchets.blank-lines]\nregex = '^$'",
    ] {
        project.write("verify.toml", format!("{ONE_CHECK}{lines}\n"));
        project.verify(&["lint-config", "--strict"]).exits(0);
    }
}

#[test]
fn no_check_is_run() {
    let project = Project::new("[checks.a]\ncommand = 'touch ran'");
    let done = project.verify(&["lint-config"]);
    assert_eq!(done.exits(0).stdout, "The policy is valid: 1 check, 0 ratchets, 0 warnings.\n");
    assert!(!project.root.join("ran").exists());
}

#[test]
fn tuning_a_check_that_its_preset_leaves_off_earns_a_warning() {
    let project = Project::new("extends = ['python']\n[checks.mypy]\ntimeout = '1m'");
    project.verify(&["lint-config"]).exits(0).says("verify.toml:2: `mypy` does not run");
}
