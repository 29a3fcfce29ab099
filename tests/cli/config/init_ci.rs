//! `init` reads the project's CI and task runners.

use super::init::{JEST, init, project};
use crate::project::Done;

const PYTHON: [(&str, &str); 3] =
    [("pyproject.toml", "[project]"), ("src/a.py", ""), ("tests/test_a.py", "import pytest")];
/// With this file, no probe depends on what this machine has installed.
const POETRY: (&str, &str) = ("poetry.lock", "");

fn with_steps(steps: &str, files: &[(&str, &str)]) -> Done {
    let workflow = format!("on: [pull_request]\njobs:\n  a:\n    steps:\n{steps}");
    init(&[files, &[(".github/workflows/ci.yml", &workflow)]].concat())
}

fn with_ci(script: &str, files: &[(&str, &str)]) -> Done {
    with_steps(&format!("      - run: {}", serde_json::json!(script)), files)
}

#[test]
fn a_linter_is_found_through_any_task_runner() {
    for (line, file, content) in [
        ("poetry run mypy src --strict", "README", ""),
        (
            "make ci",
            "Makefile",
            "DIR ?= src\nci: types ## all\n\ntypes:\n\t@mypy $(DIR) \\\n\t  --strict\n",
        ),
        ("make", "makefile", "all:\r\n\t$(MAKE) all types\r\ntypes:\r\n\tmypy src --strict\r\n"),
        ("just types", ".justfile", "dir := \"src\"\ntypes:\n    mypy {{dir}} --strict\n"),
        ("task types", "Taskfile.yml", "tasks: { types: { cmds: [mypy src --strict] } }"),
        (
            "tox -e types",
            "tox.ini",
            "[testenv:types]\ndeps = mypy\ncommands =\n  mypy {posargs:src} --strict\n",
        ),
        (
            "tox run -e ${{ matrix.env }}",
            "tox.toml",
            "env.types.commands = [['mypy', 'src', '--strict']]",
        ),
        ("./scripts/check", "scripts/check", "#!/bin/sh -e\npython -m mypy src --strict > log\n"),
        ("bash lint.sh", "lint.sh", "\u{feff}mypy src --strict # slow\n"),
    ] {
        with_ci(line, &[&PYTHON[..], &[POETRY, (file, content)]].concat())
            .says("\"poetry run mypy --no-pretty src --strict\"")
            .never_says("Left out");
    }
}

#[test]
fn a_linter_that_no_preset_has_becomes_a_check_in_its_folder() {
    let files = [("api/setup.py", ""), ("api/poetry.lock", ""), ("api/test_a.py", "")];
    with_steps("      - { run: 'isort --check .', working-directory: api }", &files)
        .says("[checks.isort]\ncommand = \"poetry run isort --check .\"\ndir = \"api\"");
}

#[test]
fn what_does_not_judge_or_only_the_ci_can_run_is_not_taken() {
    for line in
        ["isort .", "pylint src || true", "pip install pylint", "echo pylint", "pylint $FILES"]
    {
        with_ci(line, &[&PYTHON[..], &[POETRY]].concat())
            .never_says("[checks.isort")
            .never_says("[checks.pylint");
    }
}

#[test]
fn each_check_that_is_left_out_is_named_once() {
    let steps = "      - run: npm ci && npm test && npx playwright test
      - run: npx playwright test; npm run test:size; ./tools/check-links
      - uses: org/ci/.github/workflows/lint.yml@v1";
    let package = r#"{ "scripts": { "test": "jest", "test:size": "size-limit" } }"#;
    with_steps(steps, &[("package.json", package)]).says(
        "must pass:
  `playwright test` (.github/workflows/ci.yml)
  `npm run test:size` (.github/workflows/ci.yml)
  `./tools/check-links` (.github/workflows/ci.yml)
  `workflow org/ci/.github/workflows/lint.yml` (.github/workflows/ci.yml)\n\n",
    );
}

#[test]
fn a_release_workflow_is_not_read() {
    let workflow = "on: { push: { tags: ['v*'] } }\njobs: { a: { steps: [{ run: npx xo }] } }";
    init(&[JEST, (".github/workflows/release.yml", workflow)]).never_says("xo");
    init(&[JEST, (".gitlab-ci.yml", "lint: { script: [npx xo] }")]).says("[checks.xo]");
}

#[test]
fn pytest_runs_what_the_ci_runs_and_select_keeps_its_options() {
    let more = [POETRY, ("e2e/test_b.py", ""), ("pytest.ini", "[pytest]\naddopts = --cov=src")];
    with_ci(
        "pytest -m 'not slow' --cov src --junitxml=a.xml tests",
        &[&PYTHON[..], &more].concat(),
    )
    .says("command = \"poetry run python3 -m pytest -m 'not slow' tests\"")
    .says("select.command = \"poetry run python3 -m pytest -m 'not slow' --no-cov {files}\"");
}

#[test]
fn the_cis_script_stands_in_for_a_missing_lint_script() {
    let package =
        r#"{ "scripts": { "test": "jest", "ci": "run-s js:*", "js:style": "eslint src" } }"#;
    with_ci("yarn ci", &[("package.json", package)])
        .says("[checks.node-lint]\ncommand = \"npm run js:style\"");
}

#[test]
fn a_jvm_build_runs_the_cis_linters_and_never_installs() {
    let files = [("pom.xml", ""), ("mvnw", ""), ("src/test/java/ATest.java", "")];
    with_ci("./mvnw -B install; ./mvnw spotless:check -DskipTests", &files)
        .says("\ncommand = \"./mvnw --batch-mode verify spotless:check\"")
        .says("fast_command = \"./mvnw --batch-mode test\"")
        .says("select.command = \"./mvnw --batch-mode test -Dtest={names:,}");
}

#[test]
fn values_of_the_matrix_the_job_and_the_script_are_filled_in() {
    let workflow = r#"on: push
jobs:
  a:
    env: { DJANGO_SETTINGS_MODULE: site.test }
    strategy: { matrix: { task: [pytest], include: [{ task: sh lint.sh }] } }
    steps: [{ run: "${{ matrix.task }}" }]"#;
    let script =
        "BIN=venv/bin/\nexport FILES='src tests'\n${BIN}mypy $FILES\nnix-shell --run 'pylint src'";
    init(
        &[&PYTHON[..], &[POETRY, (".github/workflows/ci.yml", workflow), ("lint.sh", script)]]
            .concat(),
    )
    .says("\"DJANGO_SETTINGS_MODULE=site.test poetry run python3 -m pytest\"")
    .says("mypy --no-pretty src tests\"")
    .says("\"poetry run pylint src\"");
}

#[test]
fn a_linter_that_the_ci_passes_over_is_off_and_named() {
    with_ci("mypy src", &[&PYTHON[..], &[POETRY, ("ruff.toml", "")]].concat())
        .says("not ruff (the CI does not run it)");
}

#[test]
fn a_process_substitution_is_no_argument() {
    with_ci("npx xo <(cat a)", &[JEST]).never_says("[checks.xo]").says("#   `xo");
}

#[test]
fn a_goal_that_the_build_does_not_run_is_named() {
    let files = [
        ("pom.xml", "<defaultGoal>test pmd:check</defaultGoal>"),
        ("src/test/java/ATest.java", ""),
    ];
    with_ci("mvn -B; mvn failsafe:integration-test", &files)
        .says("\"mvn --batch-mode test pmd:check\"")
        .says("#   `mvn failsafe:integration-test`");
}

#[test]
fn a_workflow_is_read_as_leniently_as_github_does_or_else_named() {
    let files = [&PYTHON[..], &[POETRY]].concat();
    with_steps("      - run: mypy src\n    needs: [\n      b,\n    ]\n", &files)
        .says("mypy --no-pretty src");
    with_steps("      - run: 'mypy src\n", &files)
        .says("`workflow that is not valid YAML` (.github/workflows/ci.yml)");
}

#[test]
fn a_runner_that_the_ci_does_not_show_is_called_a_guess() {
    let files = [&PYTHON[..], &[POETRY]].concat();
    with_ci("ward", &files).says("which `init` did not see run: pytest");
    with_ci("pytest", &files).never_says("compare");
    init(&files).never_says("compare");
    with_ci("proba", &[("Gemfile", ""), ("test/a_test.rb", "")]).says("did not see run: minitest");
    let modules = [("go.mod", ""), ("a_test.go", ""), ("db/go.mod", ""), ("db/a_test.go", "")];
    with_ci("go test ./...", &modules).says("did not see run: go-test in db");
    with_ci("go test ./...; cd db; go test ./...", &modules).never_says("compare");
}

#[test]
fn a_linter_that_fails_already_is_left_off_unless_the_ci_runs_it() {
    let policy_with = |lint: &str, ci: &str| {
        let manifest = r#"{ "scripts": { "test": "jest", "lint": "bin/eslint ." } }"#;
        let project = project(&[("package.json", manifest), (".travis.yml", ci)]);
        project.script("bin/eslint", lint).verify(&["init"])
    };
    policy_with("exit 1", "").says("not node-lint (it fails on the code as it is)");
    policy_with("sh -c absent || exit 1", "").says("node: node-test, node-lint");
    policy_with("exit 0", "").says("node: node-test, node-lint");
    policy_with("exit 1", "script: npm run lint").says("node: node-test, node-lint");
}

#[test]
fn tests_that_load_the_build_wait_for_it() {
    let package = |test: &str, import: &str| {
        let scripts = format!(r#"{{ "build": "tsup", "test": "{test}" }}"#);
        let manifest =
            format!(r#"{{ "name": "shop", "main": "./dist/a.js", "scripts": {scripts} }}"#);
        init(&[
            ("package.json", &manifest),
            ("test/a.test.js", &format!("import a from '{import}'")),
        ])
    };
    for import in ["shop", "../dist/a.js"] {
        package("jest", import).says("node-test, node-build").says(r#"needs = ["node-build"]"#);
    }
    package("jest", "../src/a.js").never_says("node-build");
    package("npm run build && jest", "shop").never_says("node-build");
}

#[test]
fn a_second_run_of_a_tool_with_other_settings_is_named() {
    let manifest = r#"{ "require-dev": { "phpunit/phpunit": "11", "phpstan/phpstan": "2" } }"#;
    let files = [("composer.json", manifest), ("tests/ATest.php", "")];
    with_ci("phpunit; phpstan -v analyze -c src.neon; phpstan -c tests.neon", &files)
        .says("`phpstan -c tests.neon`")
        .says("--error-format=raw -c src.neon");
}

#[test]
fn dotnet_keeps_to_the_only_framework_that_the_ci_tests() {
    let files = [("A.sln", ""), ("A.Tests/A.Tests.csproj", "")];
    with_ci("dotnet test -f:net8.0", &files).says("dotnet test A.sln --framework net8.0");
    with_ci("dotnet test -f net8.0; dotnet test -f net9.0", &files).never_says("--framework");
}

#[test]
fn a_workspace_is_built_first_if_its_ci_does_so_and_its_tests_load_the_result() {
    let files = [
        ("package.json", r#"{ "scripts": { "build": "gulp", "test": "mocha" } }"#),
        ("packages/a/package.json", r#"{ "name": "a", "exports": { ".": "./a.js" } }"#),
        ("test/a.js", "import a from 'a'"),
    ];
    with_ci("npm run build && npm test", &files).says("node-test, node-build");
    with_ci("npm test", &files).never_says("node-build");
    with_ci("npm run build && npm test", &files[..2]).says("not node-build (").never_says("needs");
}

#[test]
fn the_features_of_a_nightly_row_are_not_taken() {
    let steps = "      - run: cargo test ${{ matrix.flags }}\n    strategy:\n      matrix:\n        \
        flags: [--features a]\n        include: [{ rust: nightly, flags: --all-features }]";
    with_steps(steps, &[("Cargo.toml", ""), ("tests/a.rs", "#[test]")])
        .says("--no-fail-fast --features a");
}

#[test]
fn the_ci_shows_a_deno_project_that_has_no_settings() {
    with_ci("deno test --allow-read", &[("a_test.ts", "")]).says("deno test --allow-read");
}

#[test]
fn the_solution_that_lists_the_tests_is_chosen() {
    let project = ("test/A.Tests/A.Tests.csproj", "");
    init(&[("demo/A.sln", ""), ("test/A.Tests.sln", r"A.Tests\A.Tests.csproj"), project])
        .says("dotnet test test/A.Tests.sln");
}
