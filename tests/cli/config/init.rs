//! Detection from files alone. `tests/presets` runs `init` with real tools.

use crate::project::{Done, Project};

pub(super) const JEST: (&str, &str) = ("package.json", r#"{ "scripts": { "test": "jest" } }"#);
const SYMFONY: [(&str, &str); 6] = [
    (
        "composer.json",
        r#"{ "require": { "doctrine/orm": "3" }, "require-dev": { "phpunit/phpunit": "11" } }"#,
    ),
    ("bin/console", ""),
    ("config/bundles.php", ""),
    ("config/services.yaml", ""),
    ("phpunit.dist.xml", r#"<testsuite name="Unit">"#),
    ("tests/Unit/CartTest.php", ""),
];

pub(super) fn project(files: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    for (path, content) in files {
        project.write(path, content);
    }
    project
}

/// What `init` says, then the policy that it wrote, which must be free of warnings.
pub(super) fn init(files: &[(&str, &str)]) -> Done {
    let project = project(files);
    let mut done = project.verify(&["init"]);
    project.verify(&["lint-config", "--strict"]).exits(0);
    done.stdout.extend(["--- verify.toml\n", &project.read("verify.toml")]);
    done
}

#[test]
fn a_symfony_app_runs_in_the_service_that_has_php() {
    let compose = "services:
      web: { image: 'nginx:1', volumes: ['.:/app'] }
      worker: { build: ., volumes: ['.:/app'] }
      app: { build: . }
      db: { image: postgres, volumes: ['data:/data'] }";
    let mut files = SYMFONY.to_vec();
    files.extend([
        ("compose.yaml", compose),
        ("compose.override.yaml", "services: { app: { volumes: ['./:/app'] } }"),
        ("Dockerfile", "FROM php:8.4-fpm"),
        ("package.json", r#"{ "scripts": { "build": "encore" } }"#),
    ]);
    insta::assert_snapshot!(init(&files), @r#"
    exit 0
    Wrote verify.toml.
      symfony, in the Compose service app: phpunit, container, yaml, schema

    Left out; add as [checks.NAME] what the agent must pass:
      node: no check; not node-test (no test was found)

    Next:
      1. run `docker compose up -d app`
      2. in the service app, run `composer install`
      3. run `verify run` to try the checks; mend a red one, or set its `enabled = false`
      4. run `verify gen claude` to hold Claude Code to them
    --- verify.toml
    #:schema .verify/schema
    # Presets bring the checks, and guard the files that could weaken them.
    # `verify config` prints the merged policy.
    extends = ["symfony"]

    [defaults]
    container = "app"

    [checks.phpunit]
    fast_command = "vendor/bin/phpunit --colors=never --fail-on-warning --fail-on-risky --testsuite Unit"

    [checks.phpstan]
    enabled = false  # the project does not use it

    [checks.twig]
    enabled = false  # the project does not use it

    # Left out:
    #   node: no check; not node-test (no test was found)

    # To keep the agent's changes within some folders:
    # [scope]
    # allow = ["src/**"]
    "#);
}

#[test]
fn a_mount_is_recognised_however_it_is_written() {
    for (service, expected) in [
        ("volumes: [{ type: bind, source: ., target: /app }]", "container = \"app\""),
        ("volumes: ['${PWD}:/app:cached']", "container = \"app\""),
        ("volumes: ['${CODE:-./}:/app']", "container = \"app\""),
        ("<<: *base", "container = \"app\""),
        ("<<: [*base], profiles: [dev]", "container = { service = \"app\", profile = \"dev\" }"),
    ] {
        let compose =
            format!("x-base: &base {{ volumes: ['.:/app'] }}\nservices:\n  app: {{ {service} }}");
        init(&[JEST, ("docker-compose.yml", &compose)]).says(expected);
    }
}

#[test]
fn a_service_that_cannot_run_this_code_is_not_chosen() {
    for compose in [
        "services: { app: { image: node, volumes: ['./public:/app', 'code:/code'] } }",
        "services: { app: { image: 'php:8', volumes: ['.:/app'] } }",
        "services: { android: { build: tools, volumes: ['.:/repo'] } }",
        "services: [",
    ] {
        init(&[JEST, ("compose.yaml", compose)]).exits(0).never_says("container");
    }
}

#[test]
fn each_folder_gets_its_preset_its_service_and_its_package_manager() {
    let done = init(&[
        (
            "apps/web shop/package.json",
            r#"{ "scripts": { "test": "vitest", "lint": "eslint ." } }"#,
        ),
        ("apps/web shop/pnpm-lock.yaml", ""),
        ("admin/package.json", JEST.1),
        ("admin/compose.yaml", "services: { node: { volumes: ['.:/app'] } }"),
        ("admin/node_modules/a/package.json", JEST.1),
        ("examples/demo/package.json", JEST.1),
    ]);
    insta::assert_snapshot!(done, @r#"
    exit 0
    Wrote verify.toml.
      node in admin, in the Compose service node: node-test
      node in apps/web shop: node-test, node-lint

    Next:
      1. run `docker compose -f admin/compose.yaml up -d node`
      2. run `verify run` to try the checks; mend a red one, or set its `enabled = false`
      3. run `verify gen claude` to hold Claude Code to them
    --- verify.toml
    #:schema .verify/schema
    # Presets bring the checks, and guard the files that could weaken them.
    # `verify config` prints the merged policy.
    extends = [
      { preset = "node", dir = "admin" },
      { preset = "node", dir = "apps/web shop" },
    ]

    [checks.admin-node-test]
    container = { service = "node", files = ["admin/compose.yaml"] }

    [checks.apps-web-shop-node-test]
    command = "pnpm run test"

    [checks.apps-web-shop-node-lint]
    command = "pnpm run lint"

    # To keep the agent's changes within some folders:
    # [scope]
    # allow = ["src/**"]
    "#);
}

#[test]
fn a_workspace_that_tests_its_members_is_one_stack() {
    let root =
        r#"{ "workspaces": ["packages/*"], "scripts": { "test": "npm test --workspaces" } }"#;
    init(&[("package.json", root), ("packages/a/package.json", JEST.1)])
        .says("extends = [\"node\"]");
}

#[test]
fn a_script_that_rewrites_files_or_watches_is_not_a_check() {
    let package =
        r#"{ "scripts": { "test": "jest --watch", "test:ci": "jest", "lint": "eslint --fix" } }"#;
    init(&[("package.json", package)])
        .says("npm run test:ci")
        .says("not node-lint (its script rewrites");
}

#[test]
fn a_linter_that_is_set_up_but_not_installed_is_left_off() {
    let mut files = SYMFONY.to_vec();
    files.extend([("phpstan.neon", ""), ("vendor/autoload.php", ""), ("vendor/bin/phpunit", "")]);
    init(&files)
        .says("[checks.phpstan]\nenabled = false  # not installed")
        .never_says("composer install");
    files.push(("vendor/bin/phpstan", ""));
    init(&files).says("symfony: phpunit, phpstan,").never_says("[checks.phpstan]");
}

#[test]
fn python_runs_through_its_environment_manager() {
    let files = [
        ("pyproject.toml", "[tool.mypy]\n\nfiles = ['a']"),
        ("poetry.lock", ""),
        ("test_a.py", ""),
    ];
    init(&files).says("\"poetry run python3 -m pytest\"").says("\"poetry run mypy --no-pretty\"");
}

#[test]
fn a_project_with_no_test_yet_is_told_that_it_will_be_red() {
    init(&[("package.json", "\u{feff}{}")]).exits(0).says("write a first test");
}

#[test]
fn another_language_gets_its_build_tools_command() {
    let done = init(&[("Makefile", "test: all\n"), ("tests/a.c", "")]);
    done.says("command = \"make test\"\nkind = \"test\"").says("tests = [\"tests/**\"]");
}

#[test]
fn with_nothing_to_detect_the_user_names_the_command() {
    let project = Project::empty();
    project.verify(&["init"]).exits(2).says("verify init --command");
    assert_eq!(project.root.read_dir().unwrap().count(), 0);
    project.verify(&["init", "--command", r#"printf '%s\n' "é" > ran"#]).exits(0);
    project.verify(&["run"]).exits(0);
    assert_eq!(project.read("ran"), "é\n");
}

#[test]
fn nothing_is_overwritten() {
    let project = project(&[JEST, ("verify.toml", "mine")]);
    project.verify(&["init"]).exits(2).says("already exists");
    project.verify(&["init", "--print"]).exits(0).says("extends = [\"node\"]");
    assert_eq!(project.read("verify.toml"), "mine");
    assert!(!project.root.join(".verify").exists());
}

#[test]
fn the_schema_line_points_at_the_schema() {
    let project = project(&[JEST]);
    project.verify(&["init"]).exits(0);
    let policy = project.read("verify.toml");
    let path = policy.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
    assert_eq!(project.read(path), project.verify(&["gen", "schema"]).stdout);
}

#[test]
fn two_python_folders_may_use_different_runners() {
    let files = [
        ("a/setup.py", ""),
        ("a/test_a.py", "import unittest"),
        ("b/setup.py", ""),
        ("b/test_b.py", "import pytest"),
    ];
    init(&files).says("[checks.a-unittest]\nenabled = true").never_says("[checks.b-");
}

#[test]
fn a_nested_project_that_the_outer_tests_pass_by_gets_checks_of_its_own() {
    let done = init(&[
        JEST,
        ("client/package.json", r#"{ "scripts": { "test": "x" }, "dependencies": { "x": "1" } }"#),
        ("client/package-lock.json", ""),
        ("node_modules/jest/index.js", ""),
        ("site/package.json", r#"{ "scripts": { "lint": "x" } }"#),
        ("site/package-lock.json", ""),
        ("_examples/a/go.mod", ""),
        ("benchmarks/go.mod", ""),
    ]);
    done.says("\"node\",\n  { preset = \"node\", dir = \"client\" },\n]");
    done.says("in client, run `npm install`");
}

#[test]
fn a_crate_is_left_to_the_outer_tests_only_as_a_member_of_their_workspace() {
    for (outer, inner, is_member) in
        [("[workspace]", "", true), ("[workspace]", "[workspace]", false), ("", "", false)]
    {
        let files = [("Cargo.toml", outer), ("a/Cargo.toml", inner), ("a/src/lib.rs", "#[test]")];
        let done = init(&files);
        assert_eq!(done.exits(0).stdout.contains("dir = \"a\""), !is_member, "{done}");
    }
}

#[test]
fn a_script_is_a_check_only_if_it_judges_and_ends() {
    for (script, is_fit) in [
        ("jest -u", false),
        ("vitest watch", false),
        ("biome check --apply .", false),
        ("eslint --fix=true; tsc", false),
        ("tsc -w", false),
        ("echo \"not yet; later\" && exit 0", false),
        ("jest --watchAll=false", true),
        ("mocha -u tdd", true),
        ("eslint --fix-dry-run", true),
        ("echo start && eslint", true),
    ] {
        let package = serde_json::json!({ "scripts": { "test": "jest", "lint": script } });
        let done = init(&[("package.json", &package.to_string())]);
        assert_eq!(done.stdout.contains("node-test, node-lint"), is_fit, "{script}: {done}");
    }
}

#[test]
fn a_script_that_the_tests_call_does_not_run_twice() {
    let package = r#"{ "scripts": { "test": "npm run lint && jest", "lint": "eslint" } }"#;
    init(&[("package.json", package)]).says("not node-lint (the test script runs it)");
}

#[test]
fn a_runtimes_own_runner_needs_no_script() {
    let node = [("package.json", "{}"), ("test/unit/a.js", "require('node:test')")];
    init(&node).says("\"node --test\"").never_says("write a first test");
    let bun = [("package.json", "{}"), ("bun.lock", ""), ("src/a.test.ts", "import 'bun:test'")];
    init(&bun).says("extends = [\"bun\"]\n\n# To").never_says("write a first test");
}

#[test]
fn a_tool_that_is_yet_to_be_installed_is_not_red() {
    let package = r#"{ "devDependencies": { "vitest": "4" } }"#;
    let project = project(&[("package.json", package)]);
    project.verify(&["init"]).says("run `npm install`");
    project.verify(&["run"]).exits(3).says("could not run");
}

#[test]
fn a_broken_manifest_is_named() {
    init(&[("package.json", "{,}")]).says("mend package.json").never_says("write a first test");
}

#[test]
fn pytest_is_not_asked_of_a_project_with_no_python_test() {
    init(&[JEST, ("pyproject.toml", "[tool.ruff]")]).exits(0).never_says("install pytest");
}

#[test]
fn vendored_code_is_freed_from_the_guard() {
    let done = init(&[
        ("api/go.mod", ""),
        ("api/a_test.go", ""),
        ("api/vendor/modules.txt", ""),
        ("Cargo.toml", ""),
        ("src/lib.rs", "#[test]"),
        (".cargo/config.toml", "[source.vendored-sources]\ndirectory = \"vendor\""),
    ]);
    done.says("[protect]\nexcept = [\"vendor\", \"api/vendor\"]");
}
