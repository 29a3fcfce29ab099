//! Which stacks `init` finds, where it runs them, and how it narrows their runs.

use super::init::{JEST, init, project};

const JAVA_TEST: (&str, &str) = ("src/test/java/ATest.java", "");

#[test]
fn no_stack_is_dropped_beside_a_front_end() {
    let cases: [(&[(&str, &str)], &str); 8] = [
        (&[("pom.xml", ""), JAVA_TEST], "maven: maven-test"),
        (&[("build.gradle.kts", ""), JAVA_TEST], "gradle: gradle-test"),
        (&[("A.sln", ""), ("tests/A.Tests/A.Tests.csproj", "")], "dotnet: dotnet-test"),
        (&[("Gemfile", "gem 'rspec'"), ("spec/a_spec.rb", "")], "ruby: rspec"),
        (
            &[
                ("Gemfile", ""),
                ("bin/rails", ""),
                ("config/application.rb", ""),
                ("test/a_test.rb", ""),
            ],
            "rails: minitest",
        ),
        (&[("api/deno.json", "{}"), ("api/a_test.ts", "")], "deno in api: deno-test"),
        (
            &[("api/mix.exs", ""), ("api/test/a.exs", "")],
            "command = \"mix test\"\nkind = \"test\"\ndir = \"api\"",
        ),
        (&[("Makefile", "test:\n\t./run-c-tests\n")], "#   `./run-c-tests`"),
    ];
    for (files, expected) in cases {
        init(&[files, &[JEST]].concat()).says(expected).says("node: node-test");
    }
}

#[test]
fn a_stack_with_nothing_to_check_is_named() {
    init(&[JEST, ("api/pom.xml", "")]).says("#   maven in api: no check; not maven-test (no test");
}

#[test]
fn a_workspace_is_linted_once_and_its_members_keep_their_tests() {
    let member = r#"{ "scripts": { "test": "jest", "lint": "eslint ." } }"#;
    let root = ("package.json", r#"{ "scripts": { "lint": "turbo run lint" } }"#);
    init(&[root, ("apps/a/package.json", member), ("apps/b/package.json", member)])
        .says("node: node-lint;")
        .says("node in apps/a: node-test\n  node in apps/b: node-test\n");
}

#[test]
fn a_go_module_with_no_package_of_its_own_is_no_stack() {
    init(&[("go.mod", ""), ("api/go.mod", ""), ("api/a_test.go", ""), ("logo/go.mod", "")])
        .says("extends = [{ preset = \"go\", dir = \"api\" }]");
}

#[test]
fn select_starts_the_scripts_runner_on_the_files_alone() {
    for (scripts, expected) in [
        (
            r#""test": "jest --coverage && eslint .""#,
            Some("node_modules/.bin/jest --coverage=false --runTestsByPath {files}"),
        ),
        (
            r#""test": "TZ=UTC vitest run src""#,
            Some("TZ=UTC node_modules/.bin/vitest run --coverage.enabled=false {files}"),
        ),
        (
            r#""test": "xo && node --import tsx --test src/*.test.js""#,
            Some("node --test --import tsx {files}"),
        ),
        (
            r#""test": "npm run unit", "unit": "c8 mocha -r src/a.test.js src""#,
            Some("node_modules/.bin/mocha -r src/a.test.js {files}"),
        ),
        (r#""pretest": "tsc", "test": "jest""#, None),
        (r#""test": "rollup -c && jest""#, None),
        (r#""test": "jest && mocha""#, None),
    ] {
        let package = format!(r#"{{ "scripts": {{ {scripts} }} }}"#);
        let done = init(&[("package.json", &package), ("src/a.test.js", "")]);
        match expected {
            Some(command) => done.says(&format!("select.command = \"{command}\"")),
            None => done.never_says("select"),
        };
    }
}

#[test]
fn select_follows_a_command_of_its_own() {
    let pest =
        r#"{ "require": { "laravel/framework": "12" }, "require-dev": { "pestphp/pest": "4" } }"#;
    init(&[
        ("api/composer.json", pest),
        ("api/artisan", ""),
        ("api/phpunit.xml", ""),
        ("api/tests/ATest.php", ""),
    ])
    .says("{ preset = \"laravel\", dir = \"api\" }")
    .says("select.files = [\"api/**/*Test.php\"]\nselect.command = \"vendor/bin/pest ");
    init(&[("Cargo.toml", "autotests = false"), ("tests/a.rs", "#[test]")]).says("select = false");
}

#[test]
fn uv_installs_the_group_that_holds_each_tool() {
    let manifest = "[project.optional-dependencies]\ntests = ['pytest>=8']\n[dependency-groups]\ndev = ['ruff']\ntypes = ['mypy']";
    init(&[("pyproject.toml", manifest), ("uv.lock", ""), ("test_a.py", "")])
        .says("\"uv run --frozen --extra tests python3 -m pytest {files}\"")
        .says("\"uv run --frozen ruff check --no-fix\"")
        .says("\"uv run --frozen --group types mypy --no-pretty .\"");
}

#[test]
fn django_in_a_subfolder_finds_its_tests_there() {
    let test = ("src/pages/tests.py", "from django.test import TestCase");
    init(&[("pyproject.toml", ""), ("src/manage.py", ""), test])
        .says("python3 src/manage.py test --noinput src/'");
}

#[test]
fn a_service_is_found_wherever_compose_would_find_it() {
    let service = "services: { app: { image: node, volumes: ['..:/app'] } }";
    let beside = "services: { app: { image: node, volumes: ['.:/app'] } }";
    let cases: [&[(&str, &str)]; 6] = [
        &[
            ("compose.yaml", "include: [docker/app.yaml, compose.yaml]"),
            ("docker/app.yaml", service),
        ],
        &[("compose.yaml", "include: [{ path: [docker/app.yaml] }]"), ("docker/app.yaml", service)],
        &[
            (
                "compose.yaml",
                "services: { app: { extends: { file: docker/a.yaml, service: app } } }",
            ),
            ("docker/a.yaml", service),
        ],
        &[("compose.yaml", "services: { app: { extends: app, volumes: ['.:/app'] } }")],
        &[(".env", "COMPOSE_FILE=docker/app.yaml\r\n"), ("docker/app.yaml", service)],
        &[
            (".env", "COMPOSE_FILE=\"a.yaml:docker/b.yaml\""),
            ("a.yaml", ""),
            ("docker/b.yaml", beside),
        ],
    ];
    for files in cases {
        init(&[files, &[JEST]].concat()).says("container = \"app\"");
    }
    let project = project(&[JEST, ("dev.yaml", beside)]);
    let mut command = project.command("verify");
    project
        .finish(command.args(["init", "--print"]).env("COMPOSE_FILE", "dev.yaml"), b"")
        .says("container = { service = \"app\", files = [\"dev.yaml\"] }");
}

#[test]
fn a_service_has_the_language_of_the_stage_that_it_builds() {
    let dockerfile = "FROM python:3 AS api\nFROM --platform=linux/amd64 node:22 as base\nFROM base AS dev\nFROM nginx";
    let compose = "services:
      a: { build: { context: ., target: api }, volumes: ['.:/app'] }
      b: { build: ., volumes: ['.:/app'] }
      c: { build: { target: dev }, volumes: ['.:/app'] }";
    init(&[JEST, ("Dockerfile", dockerfile), ("compose.yaml", compose)]).says("container = \"c\"");
}

#[test]
fn sail_runs_as_its_own_user() {
    let compose = "services: { laravel.test: { image: sail-8.4/app, environment: { LARAVEL_SAIL: 1 }, volumes: ['.:/var/www/html'] } }";
    init(&[("composer.json", "{}"), ("tests/ATest.php", ""), ("compose.yaml", compose)])
        .says("container = { service = \"laravel.test\", user = \"sail\" }");
}
