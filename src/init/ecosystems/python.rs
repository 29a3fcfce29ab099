use super::Ecosystem;
use crate::init::folder::Folder;
use crate::init::stack::{Choice, Off, Stack};

pub const PYTHON: Ecosystem = Ecosystem {
    name: "python",
    is_in,
    inspect,
    covers_nested: true,
    images: &["python", "uv", "django", "conda", "miniconda"],
};

const MANIFESTS: [&str; 6] =
    ["pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt", "manage.py"];
const SETTINGS: [&str; 3] = ["pyproject.toml", "setup.cfg", "tox.ini"];
const TESTS: &str = "**/{test_*,*_test,tests}.py";
const FORMATTERS: [(&str, &str); 2] =
    [("ruff-format", "ruff format --check --no-cache"), ("black", "black --check .")];
/// How the preset's commands find the project's environment.
const OWN_ENVIRONMENT: &str = r#"PATH="$PWD/.venv/bin:$PWD/venv/bin:$PATH""#;

fn is_in(folder: &Folder) -> bool {
    let has = |table| folder.mentions(["pyproject.toml"], table);
    let only_lists_members = has(r"^\[tool\.uv\.workspace\]") && !has(r"^\[project\]");
    let has_loose_tests = folder.path.is_root() && folder.holds("{.,test,tests}/test_*.py");
    !only_lists_members && (folder.has_any(&MANIFESTS) || has_loose_tests)
}

fn inspect(folder: &Folder) -> Stack {
    let launcher = launcher(folder);
    let start = launcher.as_deref().unwrap_or(OWN_ENVIRONMENT);
    // `poetry run` would create an environment, so only a search path is tried out.
    let runs =
        |script: &str| !start.starts_with("PATH=") || folder.runs(&format!("{start} {script}"));
    let check = |name, usual: &str, own: Option<String>| {
        let differs = own.is_some() || launcher.is_some();
        Choice::new(name)
            .running(differs.then(|| format!("{start} {}", own.as_deref().unwrap_or(usual))))
    };
    let pytest = check("pytest", "python3 -m pytest", None);
    let (mut checks, is_ready) = if uses_unittest(folder) {
        let unittest = check("unittest", "python3 -m unittest", unittest_command(folder));
        (vec![unittest, pytest.only_if(Off::Unused, || false)], true)
    } else {
        (
            vec![pytest.only_if(Off::NoTests, || folder.holds(TESTS))],
            runs("python3 -m pytest --version"),
        )
    };
    let sets = |table: &str| folder.mentions(SETTINGS, &format!(r"^\[(tool\.)?{table}[.\]]"));
    let ruff_files = ["ruff.toml", ".ruff.toml"];
    let lists = |tool: &str| {
        folder.mentions(manifests(folder), &format!(r#"(^|["']){tool} *(["'=<>~]|$)"#))
    };
    let has_ruff = sets("ruff")
        || lists("ruff")
        || folder.has(".venv/bin/ruff")
        || folder.has_any(&ruff_files);
    let formats = sets(r"ruff\.format")
        || folder.mentions(ruff_files, r"^\[format\]")
        || (has_ruff && folder.automates("ruff[ -]format"));
    let has_mypy = sets("mypy") || lists("mypy") || folder.has_any(&["mypy.ini", ".mypy.ini"]);
    let linters = [
        ("ruff", has_ruff, check("ruff", "ruff check --no-fix", None)),
        ("ruff", formats, check("ruff-format", "ruff format --check", None)),
        ("black", sets("black") && !formats, check("black", "black --check .", None)),
        (
            "flake8",
            sets("flake8") || folder.has(".flake8"),
            check("flake8", "flake8 --extend-exclude .venv,venv", None),
        ),
        ("mypy", has_mypy, check("mypy", "mypy --no-pretty .", mypy_command(folder))),
    ];
    checks.extend(linters.map(|(tool, is_set_up, choice)| {
        // With no environment yet, whatever is set up is expected to come with it.
        let choice = choice.only_if(Off::Unused, || is_set_up);
        let choice =
            choice.only_if(Off::NotInstalled, || !is_ready || runs(&format!("{tool} --version")));
        let formatting = FORMATTERS.iter().find(|(name, _)| *name == choice.name && is_ready);
        choice.only_if(Off::Unformatted, || formatting.is_none_or(|(_, script)| runs(script)))
    }));
    let install = if folder.upward().any(|(above, _)| above.has("uv.lock")) {
        "run `uv sync`"
    } else {
        "install pytest and the project's packages, in .venv or on the PATH"
    };
    Stack {
        install: (!is_ready).then(|| install.to_owned()),
        ..Stack::new("python", &folder.path, checks)
    }
}

/// What to put before each command, when the environment is not in the folder itself.
fn launcher(folder: &Folder) -> Option<String> {
    if folder.is_contained || folder.has_any(&[".venv", "venv"]) {
        return None;
    }
    let managers =
        [("poetry.lock", "poetry run"), ("pdm.lock", "pdm run"), ("Pipfile", "pipenv run")];
    let manager = managers.iter().find(|(file, _)| folder.has(file));
    manager.map(|(_, run)| (*run).to_owned()).or_else(|| {
        let (_, way) = folder.upward().find(|(above, _)| above.has_any(&[".venv", "uv.lock"]))?;
        (!way.is_empty()).then(|| format!(r#"PATH="$PWD/{way}.venv/bin:$PATH""#))
    })
}

fn manifests<'a>(folder: &Folder<'a>) -> impl Iterator<Item = &'a str> {
    MANIFESTS.into_iter().chain(folder.find("*requirements*"))
}

/// Whether the tests are all written for unittest, and nothing asks for pytest.
fn uses_unittest(folder: &Folder) -> bool {
    let asks_for_pytest =
        folder.has_any(&["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"])
            || folder.holds("**/conftest.py")
            || folder.mentions(manifests(folder).chain(["tox.ini"]), "pytest")
            || folder
                .mentions(folder.find(TESTS), r"^(import pytest|from pytest|(async )?def test_)");
    !asks_for_pytest && folder.mentions(folder.find(TESTS), r"unittest|TestCase")
}

/// Discovery does not enter a folder that is no package.
fn unittest_command(folder: &Folder) -> Option<String> {
    if folder.has("manage.py") {
        return Some("python3 manage.py test --noinput".to_owned());
    }
    let start = folder.first(&["tests", "test"])?;
    (!folder.has(&format!("{start}/__init__.py")))
        .then(|| format!("python3 -m unittest discover -s {start}"))
}

fn mypy_command(folder: &Folder) -> Option<String> {
    let files = ["pyproject.toml", "setup.cfg", "mypy.ini", ".mypy.ini"];
    let lists_targets =
        r"^\[(tool\.)?mypy\](\r?\n([^\[\r\n].*)?)*?\r?\n(files|packages|modules) *=";
    if folder.mentions(files, lists_targets) {
        return Some("mypy --no-pretty".to_owned());
    }
    let package = ["src", "app"].into_iter().find(|name| folder.holds(&format!("{name}/**/*.py")));
    package.map(|package| format!("mypy --no-pretty {package}"))
}
