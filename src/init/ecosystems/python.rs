use super::Ecosystem;
use crate::init::folder::Folder;
use crate::init::preset;
use crate::init::stack::{Choice, Off, Stack};

pub const PYTHON: Ecosystem = Ecosystem {
    name: "python",
    is_in,
    // pytest collects from every folder below it.
    stands_alone: |_| false,
    inspect,
    images: &["python", "uv", "django", "conda", "miniconda"],
};

const MANIFESTS: [&str; 6] =
    ["pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt", "manage.py"];
const SETTINGS: [&str; 3] = ["pyproject.toml", "setup.cfg", "tox.ini"];
const PYTEST_FILES: [&str; 4] = ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"];
const RUFF_FILES: [&str; 2] = ["ruff.toml", ".ruff.toml"];
const MYPY_FILES: [&str; 2] = ["mypy.ini", ".mypy.ini"];
const TESTS: &str = "**/{test_*,*_test,tests}.py";

/// The file that gives each manager away, and how it runs a command.
const MANAGERS: [(&str, &str); 3] =
    [("poetry.lock", "poetry run"), ("pdm.lock", "pdm run"), ("Pipfile", "pipenv run")];
/// How the preset's commands find the project's environment.
const OWN_ENVIRONMENT: &str = r#"PATH="$PWD/.venv/bin:$PWD/venv/bin:$PATH""#;

fn is_in(folder: &Folder) -> bool {
    let has = |table| folder.mentions(["pyproject.toml"], table);
    let only_lists_members = has(r"^\[tool\.uv\.workspace\]") && !has(r"^\[project\]");
    let has_loose_tests = folder.path.is_root() && folder.holds("{.,test,tests}/test_*.py");
    !only_lists_members && (folder.has_any(&MANIFESTS) || has_loose_tests)
}

fn inspect(folder: &Folder) -> Stack {
    let mut environment = Environment { folder, launcher: launcher(folder), is_ready: true };
    let mut checks = Vec::new();
    if uses_unittest(folder) {
        checks.push(environment.check("unittest", unittest_command(folder)));
        checks.push(Choice::off("pytest", Off::Unused));
    } else if folder.holds(TESTS) {
        environment.is_ready = environment.runs("python3 -m pytest --version");
        checks.push(environment.check("pytest", None));
    } else {
        checks.push(environment.check("pytest", None).only_if(Off::NoTests, || false));
    }
    checks.extend(linters(&environment));
    let install = if folder.upward().any(|(above, _)| above.has("uv.lock")) {
        "run `uv sync`"
    } else {
        "install pytest and the project's packages, in .venv or on the PATH"
    };
    Stack::new("python", &folder.path, checks).unless_ready(environment.is_ready, install)
}

fn linters(environment: &Environment) -> [Choice; 5] {
    let folder = environment.folder;
    let has_table = |table: &str| folder.mentions(SETTINGS, &format!(r"^\[(tool\.)?{table}[.\]]"));
    let is_listed = |tool: &str| {
        folder.mentions(manifests(folder), &format!(r#"(^|["']){tool} *(["'=<>~]|$)"#))
    };
    let uses_ruff = has_table("ruff")
        || is_listed("ruff")
        || folder.has(".venv/bin/ruff")
        || folder.has_any(&RUFF_FILES);
    let uses_ruff_format = has_table(r"ruff\.format")
        || folder.mentions(RUFF_FILES, r"^\[format\]")
        || (uses_ruff && folder.automates("ruff[ -]format"));
    let uses_black = has_table("black") && !uses_ruff_format;
    let uses_flake8 = has_table("flake8") || folder.has(".flake8");
    let uses_mypy = has_table("mypy") || is_listed("mypy") || folder.has_any(&MYPY_FILES);

    let linter = |name, program: &str, is_used, command| {
        environment
            .check(name, command)
            .only_if(Off::Unused, || is_used)
            .only_if(Off::NotInstalled, || environment.runs(&format!("{program} --version")))
    };
    let formatter = |name, program, is_used| {
        linter(name, program, is_used, None)
            .only_if(Off::Unformatted, || environment.runs(&usual_command(name)))
    };
    [
        linter("ruff", "ruff", uses_ruff, None),
        formatter("ruff-format", "ruff", uses_ruff_format),
        formatter("black", "black", uses_black),
        linter("flake8", "flake8", uses_flake8, None),
        linter("mypy", "mypy", uses_mypy, mypy_command(folder)),
    ]
}

/// Where the project's packages are installed.
struct Environment<'a> {
    folder: &'a Folder<'a>,
    /// What goes before each command.
    launcher: String,
    /// Until it is, whatever the project sets up is expected to come with it.
    is_ready: bool,
}

impl Environment<'_> {
    /// `poetry run` would create an environment, so only a search path is tried out.
    fn runs(&self, command: &str) -> bool {
        let can_be_tried = self.is_ready && self.launcher.starts_with("PATH=");
        let script = format!("RUFF_NO_CACHE=true {} {command}", self.launcher);
        !can_be_tried || self.folder.runs(&script)
    }

    fn check(&self, name: &'static str, command: Option<String>) -> Choice {
        let command = command.unwrap_or_else(|| usual_command(name));
        Choice::new(name).running(format!("{} {command}", self.launcher))
    }
}

/// The preset's command, without its launcher.
fn usual_command(check: &str) -> String {
    preset::command("python", check).replace(OWN_ENVIRONMENT, "").trim().to_owned()
}

fn launcher(folder: &Folder) -> String {
    if folder.is_contained || folder.has_any(&[".venv", "venv"]) {
        return OWN_ENVIRONMENT.to_owned();
    }
    if let Some((_, run)) = MANAGERS.iter().find(|(file, _)| folder.has(file)) {
        return (*run).to_owned();
    }
    match folder.upward().find(|(above, _)| above.has_any(&[".venv", "uv.lock"])) {
        Some((_, way)) if !way.is_empty() => format!(r#"PATH="$PWD/{way}.venv/bin:$PATH""#),
        _ => OWN_ENVIRONMENT.to_owned(),
    }
}

fn manifests<'a>(folder: &Folder<'a>) -> impl Iterator<Item = &'a str> {
    MANIFESTS.into_iter().chain(folder.find("*requirements*"))
}

/// Whether the tests are all written for unittest, and nothing asks for pytest.
fn uses_unittest(folder: &Folder) -> bool {
    let tests_mention = |regex| folder.mentions(folder.find(TESTS), regex);
    let asks_for_pytest = folder.has_any(&PYTEST_FILES)
        || folder.holds("**/conftest.py")
        || folder.mentions(manifests(folder).chain(["tox.ini"]), "pytest")
        || tests_mention(r"^(import pytest|from pytest|(async )?def test_)");
    !asks_for_pytest && tests_mention("unittest|TestCase")
}

/// Discovery does not enter a folder that is no package.
fn unittest_command(folder: &Folder) -> Option<String> {
    if folder.has("manage.py") {
        return Some("python3 manage.py test --noinput".to_owned());
    }
    let start = folder.first(&["tests", "test"])?;
    let is_package = folder.has(&format!("{start}/__init__.py"));
    (!is_package).then(|| format!("python3 -m unittest discover -s {start}"))
}

fn mypy_command(folder: &Folder) -> Option<String> {
    let lists_targets =
        r"^\[(tool\.)?mypy\](\r?\n([^\[\r\n].*)?)*?\r?\n(files|packages|modules) *=";
    if folder.mentions(SETTINGS.into_iter().chain(MYPY_FILES), lists_targets) {
        return Some("mypy --no-pretty".to_owned());
    }
    let package = ["src", "app"].into_iter().find(|name| folder.holds(&format!("{name}/**/*.py")));
    package.map(|package| format!("mypy --no-pretty {package}"))
}
