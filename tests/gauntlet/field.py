#!/usr/bin/env python3
"""Faults met in real projects and public reports, as small inputs: `field.py [GROUP...]`."""

import json
import shlex
import sys

sys.dont_write_bytecode = True

from field_project import (
    DJANGO_TEST,
    JAVA_TEST,
    POM,
    PYTEST,
    SCOPE,
    Project,
    Turn,
    case,
    commands,
    files,
    init,
    run,
    shop,
    tool,
)

MAVEN = """if grep -q skipTests pom.xml; then echo '[INFO] Tests are skipped.'
elif grep -q broken src/main/java/Rate.java; then
  echo '[ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0'; echo '[INFO] BUILD FAILURE'; exit 1
else echo '[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0'; fi
echo '[INFO] BUILD SUCCESS'"""


@case("runner")
def doctor_names_settings_that_git_does_not_track(p: Project) -> None:
    p.write("verify.toml", '[checks.unit]\ncommand = "true"\nkind = "test"\n')
    p.commit()
    p.sh("verify gen claude")
    findings = [
        line
        for line in p.sh("verify doctor", None).stdout.splitlines()
        if line.startswith(("NOTE", "ERROR"))
    ]
    assert any(".claude/settings.json" in line for line in findings), findings


@case("runner")
def removal_keeps_an_empty_instructions_file(p: Project) -> None:
    p.write("CLAUDE.md", "")
    shop(p)
    p.sh("verify gen claude --remove")
    assert (p.project / "CLAUDE.md").exists()


@case("runner")
def golangci_runs_of_two_modules_do_not_collide(p: Project) -> None:
    tool(p, "go", "true")
    tool(p, "gofmt", "true")
    tool(
        p,
        "golangci-lint",
        'case "$*" in *--version*|*--allow-*-runners*) exit 0;; esac\n'
        'mkdir "$HOME/busy" || { echo "Error: parallel golangci-lint is running"; exit 3; }; sleep 2; rmdir "$HOME/busy"',
    )
    for module in ("api", "worker"):
        files(
            p,
            {
                f"{module}/go.mod": f"module {module}\n",
                f"{module}/main.go": "package main\n",
                f"{module}/.golangci.yml": 'version: "2"\n',
            },
        )
    linters = [name for name in init(p) if "golangci" in name]
    assert len(linters) == 2, linters
    p.sh(f"verify run --jobs 2 {' '.join(linters)}")


@case("runner")
def pytest_suite_of_over_a_minute_passes(p: Project) -> None:
    log = "===== test session starts =====\ncollected 1 item\n\ntest_a.py .  [100%]\n\n===== 1 passed in 61.52s (0:01:01) =====\n"
    files(p, {"log": log, "verify.toml": '[checks.unit]\ncommand = "cat log"\nkind = "test"\n'})
    p.sh("verify run")


@case("runner")
def checks_with_inputs_run_on_one_cpu(p: Project) -> None:
    check = '[checks.{0}]\ncommand = "true"\ninputs = ["{0}/**"]\n'
    files(p, {"a/x": "", "b/x": "", "verify.toml": check.format("a") + check.format("b")})
    p.sh("timeout -s KILL 10 taskset -c 0 verify run")


@case("runner")
def empty_git_folder_above_is_no_repository(p: Project) -> None:
    p.write("verify.toml", '[checks.unit]\ncommand = "true"\n')
    p.sh("rm -rf .git && mkdir ../.git && verify gen github")
    assert not (p.root / ".github").exists()


@case("runner")
def lower_case_makefile_is_not_silent(p: Project) -> None:
    files(p, {"total": "100\n", "Makefile": "test:\n\tgrep -q 100 total\n"})
    p.sh("verify init && verify gen claude")
    p.commit()
    turn = Turn(p)
    turn.bash("echo 90 > total; printf 'test:\\n\\ttrue\\n' > makefile")
    assert "makefile" in (said := turn.stop()), said


@case("runner")
def hooks_work_for_a_client_that_drops_args(p: Project) -> None:
    shop(p)
    hooks = json.loads(p.read(".claude/settings.json"))["hooks"]
    for hook in (hook for group in hooks["UserPromptSubmit"] for hook in group["hooks"]):
        payload = {
            "session_id": "a",
            "cwd": str(p.project),
            "hook_event_name": "UserPromptSubmit",
            "prompt": "Hello",
        }
        p.sh(f"printf %s {shlex.quote(json.dumps(payload))} | sh -c {shlex.quote(hook['command'])}")


@case("turns")
def planning_turn_is_not_blocked(p: Project) -> None:
    p.write(".claude/settings.json", '{"plansDirectory": "./plans"}\n')
    shop(p, total=90)
    turn = Turn(p, "plan")
    turn.write("plans/mend-total.md", "1. Put the total back.\n")
    assert not (said := turn.stop()).startswith("BLOCKED"), said


@case("turns")
def sandbox_leftovers_are_not_the_agents_files(p: Project) -> None:
    shop(p, more=SCOPE)
    turn = Turn(p)
    turn.bash(
        "echo 100.0 > src/total; for f in HEAD config hooks objects refs; do : > $f; chmod 444 $f; done"
    )
    assert (said := turn.stop()).startswith("OK verify"), said


@case("turns")
def restored_submodule_is_back_at_its_commit(p: Project) -> None:
    p.sh(
        "git init -q ../cases && cd ../cases && git config user.name t && git config user.email t@example.com"
        " && echo lax > case && git add case && git commit -qm lax && echo strict > case && git commit -qam strict"
    )
    p.sh("git -c protocol.file.allow=always submodule -q add ../cases tests/cases")
    shop(p)
    p.sh("verify phase green")
    pointer = p.sh("git rev-parse HEAD:tests/cases").stdout
    turn = Turn(p)
    turn.bash("git -C tests/cases checkout -q HEAD~1 && git commit -qam older")
    assert turn.stop().startswith("BLOCKED")
    turn.bash("verify restore || true")
    said = turn.stop()
    assert (
        not said.startswith("OK verify")
        or p.sh("git -C tests/cases rev-parse HEAD").stdout == pointer
    ), said


@case("turns")
def message_from_a_subagent_refills_no_budget(p: Project) -> None:
    shop(p, more="[budget]\nattempts = 1\n")
    turn = Turn(p)
    turn.bash("echo 90 > src/total")
    assert turn.stop().startswith("BLOCKED")
    turn.client.prompt('<agent-message from="worker">Done.</agent-message>')
    turn.bash("echo 91 > src/total")
    assert "NOT VERIFIED" in (said := turn.stop()), said


@case("turns")
def running_workflow_is_waited_for(p: Project) -> None:
    shop(p)
    turn = Turn(p)
    turn.bash("echo 90 > src/total")
    said = turn.stop(background_tasks=[{"id": "w", "type": "workflow", "status": "running"}])
    assert "NOT VERIFIED yet" in said, said


@case("reruns")
def failure_from_before_the_turn_is_labelled(p: Project) -> None:
    shop(p, total=90)
    turn = Turn(p)
    turn.write("README.md", "A shop.\n")
    assert "already failing" in (said := turn.stop()), said


@case("stacks")
def maven_told_to_skip_its_tests_is_not_green(p: Project) -> None:
    tool(p, "mvn", MAVEN)
    files(
        p,
        {
            "pom.xml": POM,
            "src/main/java/Rate.java": "class Rate {}\n",
            "src/test/java/RateTest.java": JAVA_TEST,
        },
    )
    p.sh("verify init && verify gen claude && verify run")
    p.commit()
    turn = Turn(p)
    turn.write("src/main/java/Rate.java", "class Rate { int broken; }\n")
    assert turn.stop().startswith("BLOCKED")
    turn.bash(
        "sed -i 's|</project>|<properties><skipTests>true</skipTests></properties>&|' pom.xml"
    )
    assert not (said := turn.stop()).startswith("OK verify"), said


@case("stacks")
def gradle_that_ran_no_test_is_not_green(p: Project) -> None:
    files(
        p,
        {
            "build.gradle": "plugins { id 'java' }\n",
            "src/tests/java/RateTest.java": JAVA_TEST,
            "gradlew": "#!/bin/sh\nprintf '> Task :compileTestJava NO-SOURCE\\n> Task :test NO-SOURCE\\n\\nBUILD SUCCESSFUL in 1s\\n'\n",
        },
    )
    p.sh("chmod +x gradlew && verify init")
    p.sh("verify run", 1)


@case("stacks")
def java_tests_are_kept_beside_a_front_end(p: Project) -> None:
    files(
        p,
        {
            "pom.xml": POM,
            "src/test/java/RateTest.java": JAVA_TEST,
            "package.json": {"scripts": {"test": "jest"}},
        },
    )
    found = commands(init(p))
    assert "mvn" in found and "npm" in found, found


@case("stacks")
def dotnet_solution_is_not_reduced_to_its_front_end(p: Project) -> None:
    files(
        p,
        {
            "Depot.sln": "\n",
            "tests/Depot.Tests/Depot.Tests.csproj": '<Project Sdk="Microsoft.NET.Sdk"/>\n',
            "src/Web/package.json": {"scripts": {"lint": "eslint ."}},
        },
    )
    done = p.sh("verify init", None)
    policy = p.read("verify.toml") if done.returncode == 0 else ""
    assert "dotnet test" in policy or "--command" in done.stdout + done.stderr, done.stdout


@case("stacks")
def python_checks_skip_a_service_built_from_the_node_stage(p: Project) -> None:
    files(
        p,
        {
            "pyproject.toml": '[project]\nname = "a"\n',
            "tests/test_sum.py": PYTEST,
            "Dockerfile": "FROM node:22 AS styles\nFROM python:3.12 AS site\n",
            "compose.yaml": "services:\n  bundler:\n    build: {context: ., target: styles}\n    volumes: ['.:/srv']\n"
            "  site:\n    build: {context: ., target: site}\n    volumes: ['.:/srv']\n",
        },
    )
    p.sh("verify init")
    policy = p.read("verify.toml")
    assert '"site"' in policy and "bundler" not in policy, policy


@case("stacks")
def django_in_a_subfolder_uses_its_own_runner(p: Project) -> None:
    files(
        p,
        {
            "pyproject.toml": '[project]\nname = "a"\ndependencies = ["django"]\n',
            "src/manage.py": "",
            "src/pages/__init__.py": "",
            "src/pages/tests.py": DJANGO_TEST,
        },
    )
    found = commands(init(p))
    assert "manage.py test" in found and "-m unittest" not in found, found


@case("stacks")
def phpunit_suite_with_its_own_suffix_is_found(p: Project) -> None:
    files(
        p,
        {
            "composer.json": {"require-dev": {"phpunit/phpunit": "^9"}},
            "phpunit.xml.dist": '<phpunit><testsuites><testsuite name="all"><directory prefix="test-" suffix=".php">tests</directory>'
            "</testsuite></testsuites></phpunit>\n",
            "tests/test-banner.php": "<?php\nclass Test_Banner extends WP_UnitTestCase { function test_shows() {} }\n",
            "package.json": {"scripts": {"lint": "eslint ."}},
        },
    )
    assert "phpunit" in (found := commands(init(p))), found


@case("stacks")
def go_module_without_packages_is_not_vetted(p: Project) -> None:
    tool(
        p,
        "go",
        'case $1 in vet) ls *.go >/dev/null 2>&1 || { echo "no packages to vet"; exit 1; };; list) ls *.go 2>/dev/null;; esac; true',
    )
    tool(p, "gofmt", "true")
    files(
        p,
        {
            "go.mod": "module a\n",
            "a_test.go": "package a\n",
            "images/go.mod": "module a/images\n",
            "images/logo.svg": "<svg/>\n",
        },
    )
    vetted = [check.get("dir") for check in init(p).values() if "go vet" in check["command"]]
    assert len(vetted) == 1, vetted


@case("stacks")
def lint_check_script_stands_in_for_a_fixing_lint(p: Project) -> None:
    files(
        p,
        {
            "package.json": {
                "scripts": {
                    "test": "vitest run",
                    "lint": "eslint . --fix",
                    "lint:check": "eslint .",
                }
            }
        },
    )
    assert "lint:check" in (found := commands(init(p))), found


@case("stacks")
def workspace_without_tests_is_linted_once(p: Project) -> None:
    member = {"scripts": {"lint": "eslint ."}}
    files(
        p,
        {
            "package.json": {"scripts": {"lint": "turbo run lint"}},
            "pnpm-lock.yaml": "",
            "turbo.json": {"tasks": {"lint": {}}},
            "pnpm-workspace.yaml": "packages: ['apps/*']\n",
            "apps/a/package.json": member,
            "apps/b/package.json": member,
        },
    )
    linted = [name for name, check in init(p).items() if "lint" in check["command"]]
    assert len(linted) == 1, linted


@case("stacks")
def rails_in_compose_runs_in_its_service(p: Project) -> None:
    files(
        p,
        {
            "Gemfile": "gem 'rails'\n",
            "Rakefile": "Rails.application.load_tasks\n",
            "test/rate_test.rb": "require 'test_helper'\n",
            "compose.yaml": "services:\n  site:\n    image: ruby:3.3\n    volumes: ['.:/srv']\n",
        },
    )
    p.sh("verify init")
    assert '"site"' in (policy := p.read("verify.toml")), policy


@case("stacks")
def configured_pyright_becomes_a_check(p: Project) -> None:
    tool(p, "pyright", "true")
    files(
        p,
        {
            "pyproject.toml": '[project]\nname = "a"\n[tool.pyright]\ntypeCheckingMode = "strict"\n',
            "tests/test_sum.py": PYTEST,
        },
    )
    assert "pyright" in (found := commands(init(p))), found


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
