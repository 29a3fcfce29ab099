mod environment;

use super::Ecosystem;
use crate::automation::Call;
use crate::automation::Folder;
use crate::init::stack::{Choice, Off, Selection, Stack, line};
use crate::init::{is_aside, preset};
use crate::policy::RelPath;
use environment::{Environment, OWN_ENVIRONMENT};

pub const PYTHON: Ecosystem = Ecosystem {
    name: "python",
    is_in,
    // pytest collects from every folder below it, unless it is told where to look.
    stands_alone: |folder| folder.has_any(&["uv.lock", "poetry.lock", "pdm.lock"]),
    inspect,
    start: |folder, program| {
        let environment = Environment::new(folder);
        environment.has(program).then(|| environment.command(program, program))
    },
    images: &["python", "uv", "django", "conda", "miniconda"],
};

const MANIFESTS: [&str; 6] =
    ["pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt", "manage.py"];
const SETTINGS: [&str; 3] = ["pyproject.toml", "setup.cfg", "tox.ini"];
const PYTEST_FILES: [&str; 4] = ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"];
const RUFF_FILES: [&str; 2] = ["ruff.toml", ".ruff.toml"];
const MYPY_FILES: [&str; 2] = ["mypy.ini", ".mypy.ini"];
const TESTS: &str = "**/{test_*,*_test,tests}.py";
/// The options that decide which tests run, and with which settings.
const PYTEST_OPTIONS: [&str; 8] =
    ["-m", "-k", "-c", "--ignore", "--deselect", "--ds", "--doctest-modules", "--import-mode"];

fn is_in(folder: &Folder) -> bool {
    let has = |table| folder.mentions(["pyproject.toml"], table);
    let only_lists_members =
        has(r"^\[tool\.uv\.workspace\]") && !has(r"^\[(project\]|tool\.pytest)");
    let has_loose_tests = folder.path.is_root() && folder.holds("{.,test,tests}/test_*.py");
    !only_lists_members && (folder.has_any(&MANIFESTS) || has_loose_tests)
}

fn inspect(folder: &Folder) -> Stack {
    let environment = Environment::new(folder);
    let mut checks = if uses_unittest(folder) {
        vec![unittest(folder, &environment), Choice::off("pytest", Off::Unused)]
    } else {
        vec![pytest(folder, &environment).only_if(Off::NoTests, || has_pytest_tests(folder))]
    };
    checks.extend(linters(folder, &environment));
    let on = checks
        .iter()
        .filter(|check| check.is_on() && !matches!(check.name, "unittest" | "ruff-format"));
    let install = environment.how_to_install(&on.map(|check| check.name).collect::<Vec<_>>());
    Stack::new("python", &folder.path, checks).unless_ready(environment.is_ready, &install)
}

fn has_pytest_tests(folder: &Folder) -> bool {
    let is_asked_for = || folder.ci_calls().any(|call| call.is("pytest"));
    !uses_unittest(folder) && (folder.holds(TESTS) || is_asked_for())
}

/// It follows the CI's runs: all the paths that they name, and the options that they all have.
fn pytest(folder: &Folder, environment: &Environment) -> Choice {
    let calls: Vec<&Call> = folder.ci_calls().filter(|call| call.is("pytest")).collect();
    let mut options = calls.first().map(|call| call.options(&PYTEST_OPTIONS)).unwrap_or_default();
    options.retain(|option| calls.iter().all(|call| call.groups().contains(option)));
    let named: Vec<_> = calls.iter().map(|call| call.targets(folder)).collect();
    let mut targets = if named.iter().any(Vec::is_empty) { Vec::new() } else { named.concat() };
    targets.sort();
    targets.dedup();
    // Where pytest finds the same tests by itself, the preset's command serves.
    let lies_in = |file: &str, target: &String| {
        file.starts_with(target.trim_start_matches("./")) || target == "."
    };
    let is_all = folder.find(TESTS).all(|file| targets.iter().any(|it| lies_in(file, it)));
    if is_all && options.is_empty() && folder.holds(TESTS) {
        targets.clear();
    }
    let start = environment.command("pytest", &line(&usual_command("pytest"), &options));
    let start = with_variables(calls.first().copied(), start);
    // A few files alone would miss the threshold of coverage.
    let measures = folder
        .mentions(SETTINGS.into_iter().chain(PYTEST_FILES), r#"^(addopts.*|\s+["']?)--cov\b"#);
    let files = if measures { "--no-cov {files}" } else { "{files}" };
    Choice::new("pytest").running(line(&start, &targets)).selecting(format!("{start} {files}"))
}

/// `command`, after the variables by which the CI's call finds the code and its settings.
fn with_variables(call: Option<&Call>, command: String) -> String {
    let variables =
        ["DJANGO_SETTINGS_MODULE", "PYTHONPATH"].iter().filter_map(|it| call?.variable(it));
    variables.cloned().chain([command]).collect::<Vec<_>>().join(" ")
}

fn linters(folder: &Folder, environment: &Environment) -> [Choice; 6] {
    let has_table = |table: &str| folder.mentions(SETTINGS, &format!(r"^\[(tool\.)?{table}[.\]]"));
    let uses_ruff = has_table("ruff")
        || lists(folder, "ruff")
        || folder.has(".venv/bin/ruff")
        || folder.has_any(&RUFF_FILES);
    let uses_ruff_format =
        has_table(r"ruff\.format") || folder.mentions(RUFF_FILES, r"^\[format\]");
    let uses_black = has_table("black") && !uses_ruff_format && !folder.ci_runs("ruff-format");
    let uses_flake8 = has_table("flake8") || folder.has(".flake8");
    let uses_mypy = has_table("mypy") || lists(folder, "mypy") || folder.has_any(&MYPY_FILES);
    let uses_pyright = has_table("(based)?pyright") || folder.has("pyrightconfig.json");
    let pyright = if lists(folder, "basedpyright") { "basedpyright" } else { "pyright" };

    let linter = |name, program: &str, is_set_up: bool, start: &str, usual: String| {
        let own = folder
            .ci_arguments(name)
            .filter(|own| !own.is_empty() && own != &["."] || name == "mypy");
        let command = own.map_or(usual, |own| line(start, &own));
        Choice::new(name)
            .running(environment.command(program, &command))
            .if_used(folder, is_set_up)
            .only_if(Off::NotInstalled, || environment.has(program))
    };
    let formatter = |name, program, is_set_up, start| {
        let command =
            folder.ci_arguments(name).map_or(usual_command(name), |own| line(start, &own));
        linter(name, program, is_set_up, start, usual_command(name))
            .only_if(Off::Unformatted, || environment.runs(&command))
    };
    let flake8 = usual_command("flake8");
    [
        linter("ruff", "ruff", uses_ruff, &usual_command("ruff"), usual_command("ruff")),
        formatter("ruff-format", "ruff", uses_ruff_format, "ruff format"),
        formatter("black", "black", uses_black, "black"),
        linter("flake8", "flake8", uses_flake8, &flake8, flake8.clone()),
        linter("mypy", "mypy", uses_mypy, "mypy --no-pretty", mypy_command(folder)),
        linter("pyright", pyright, uses_pyright, pyright, pyright.to_owned()),
    ]
}

/// The preset's command, without its launcher.
fn usual_command(check: &str) -> String {
    preset::command("python", check).replace(OWN_ENVIRONMENT, "").trim().to_owned()
}

fn manifests<'a>(folder: &Folder<'a>) -> impl Iterator<Item = &'a str> {
    MANIFESTS.into_iter().chain(folder.find("*requirements*"))
}

/// Whether the project depends on `package`.
fn lists(folder: &Folder, package: &str) -> bool {
    folder.mentions(manifests(folder), &format!(r#"(^|["']){package} *(["'=<>~\[]|$)"#))
}

/// Whether the CI runs unittest alone, or the tests are all written for it and nothing asks for pytest.
fn uses_unittest(folder: &Folder) -> bool {
    if folder.ci_runs("pytest") || folder.ci_runs("unittest") {
        return !folder.ci_runs("pytest");
    }
    let tests_mention = |regex| folder.mentions(folder.find(TESTS), regex);
    let asks_for_pytest = folder.has_any(&PYTEST_FILES)
        || folder.holds("**/conftest.py")
        || folder.mentions(manifests(folder).chain(["tox.ini"]), "pytest")
        || tests_mention(r"^(import pytest|from pytest|(async )?def test_)");
    !asks_for_pytest && tests_mention("unittest|TestCase")
}

fn unittest(folder: &Folder, environment: &Environment) -> Choice {
    let ci = folder.ci_calls().find(|call| call.is("unittest"));
    let start = |command: &str| with_variables(ci, environment.command("django", command));
    let check = |command: &str| Choice::new("unittest").running(start(command));
    let scripts = folder.find("{.,*}/manage.py").filter(|file| !is_aside(&RelPath::new(file)));
    let manage = scripts.min_by_key(|file| file.len());
    if let Some(Ok(script)) = manage.map(shlex::try_quote) {
        let settings = ci.map(|call| call.options(&["--settings"])).unwrap_or_default();
        let tests = line(&format!("python3 {script} test --noinput"), &settings);
        // Django looks for tests from the current folder, and not from that of its script.
        let place = script.replace("manage.py", "").replace("''", "");
        let all =
            if manage == Some("manage.py") { tests.clone() } else { format!("{tests} {place}") };
        return check(&all).selecting(start(&format!("{tests} {{dirs}}")));
    }
    let own = ci.map(|call| {
        let module = call.start.join(" ").replace("django-admin", "django");
        line(&format!("python3 -m {module}"), &call.known_arguments())
    });
    // Discovery does not enter a folder that is no package.
    let loose =
        folder.first(&["tests", "test"]).filter(|it| !folder.has(&format!("{it}/__init__.py")));
    match own.or(loose.map(|start| format!("python3 -m unittest discover -s {start}"))) {
        Some(command) => Choice { select: Some(Selection::Impossible), ..check(&command) },
        None => check(&usual_command("unittest")).selecting(start("python3 -m unittest {files}")),
    }
}

fn mypy_command(folder: &Folder) -> String {
    let lists_targets =
        r"^\[(tool\.)?mypy\](\r?\n([^\[\r\n].*)?)*?\r?\n(files|packages|modules) *=";
    if folder.mentions(SETTINGS.into_iter().chain(MYPY_FILES), lists_targets) {
        return "mypy --no-pretty".to_owned();
    }
    let package = ["src", "app"].into_iter().find(|name| folder.holds(&format!("{name}/**/*.py")));
    package.map_or_else(|| usual_command("mypy"), |package| format!("mypy --no-pretty {package}"))
}
