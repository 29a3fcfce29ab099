//! Where a Python project's packages are installed, and how a check reaches them.

use serde_json::Value as Json;

use super::lists;
use crate::automation::{Folder, regex};
use crate::init::stack::line;

/// How the preset's commands find the project's environment.
pub const OWN_ENVIRONMENT: &str = r#"PATH="$PWD/.venv/bin:$PWD/venv/bin:$PATH""#;
/// It brings this checkout's environment in line with `uv.lock`, which it never writes.
const UV: &str = "uv run --frozen";
/// The file that gives each manager away, and how it runs a command.
const MANAGERS: [(&str, &str); 3] =
    [("poetry.lock", "poetry run"), ("pdm.lock", "pdm run"), ("Pipfile", "pipenv run")];
const UV_OPTIONS: [&str; 5] =
    ["--all-extras", "--all-groups", "--all-packages", "--extra", "--group"];

pub struct Environment<'a> {
    folder: &'a Folder<'a>,
    /// What goes before each command.
    launcher: String,
    /// What goes before a probe. A manager would create an environment, so it is a search path.
    search_path: Option<String>,
    /// Whether it is installed. Until then, each tool that the project sets up is assumed to come.
    pub is_ready: bool,
}

impl<'a> Environment<'a> {
    pub fn new(folder: &'a Folder<'a>) -> Self {
        let has_own = folder.is_contained || folder.has_any(&[".venv", "venv"]);
        let manager = MANAGERS.iter().find(|(file, _)| !has_own && folder.has(file));
        let search_path = match folder.upward().find(|(up, _)| up.has_any(&[".venv", "uv.lock"])) {
            Some((_, way)) if !has_own && !way.is_empty() => {
                format!(r#"PATH="$PWD/{way}.venv/bin:$PATH""#)
            }
            _ => OWN_ENVIRONMENT.to_owned(),
        };
        let launcher = match manager {
            Some((_, run)) => (*run).to_owned(),
            None if uses_uv(folder) => line(UV, &uv_options(folder)),
            None => search_path.clone(),
        };
        let search_path = manager.is_none().then_some(search_path);
        let mut environment = Self { folder, launcher, search_path, is_ready: true };
        environment.is_ready = if environment.is_uv() {
            folder.upward().any(|(above, _)| above.has(".venv"))
        } else {
            !lists(folder, "pytest") && !super::has_pytest_tests(folder)
                || environment.runs("python3 -m pytest --version")
        };
        environment
    }

    fn is_uv(&self) -> bool {
        self.launcher.starts_with(UV)
    }

    pub fn runs(&self, command: &str) -> bool {
        let search_path = self.search_path.as_ref().filter(|_| self.is_ready);
        search_path
            .is_none_or(|path| self.folder.runs(&format!("RUFF_NO_CACHE=true {path} {command}")))
    }

    pub fn has(&self, program: &str) -> bool {
        // pyright's own launcher downloads Node when it is first run.
        (self.is_uv() && lists(self.folder, program))
            || self.runs(&format!("sh -c 'command -v {program}'"))
    }

    /// `command`, which needs `package`, as a check runs it.
    pub fn command(&self, package: &str, command: &str) -> String {
        let group =
            uv_group(self.folder, package).filter(|it| self.is_uv() && !self.launcher.contains(it));
        format!("{} {command}", line(&self.launcher, group.as_slice()))
    }

    pub fn how_to_install(&self, tools: &[&str]) -> String {
        if self.folder.upward().any(|(above, _)| above.has("uv.lock")) {
            return "run `uv sync`".to_owned();
        }
        format!("install {} and the project's packages, in .venv or on the PATH", tools.join(", "))
    }
}

/// With an environment and no uv, the user installs some other way.
fn uses_uv(folder: &Folder) -> bool {
    let Some((home, _)) = folder.upward().find(|(above, _)| above.has("uv.lock")) else {
        return false;
    };
    let is_member =
        home.path == folder.path || home.mentions(["pyproject.toml"], r"^\[tool\.uv\.workspace\]");
    is_member && !folder.is_contained && (folder.has_program("uv") || !home.has(".venv"))
}

/// The extras and groups that the CI installs for its tests.
fn uv_options(folder: &Folder) -> Vec<String> {
    let before_tests =
        folder.ci_calls().take_while(|call| !call.is("pytest") && !call.is("unittest"));
    let given = before_tests.filter(|call| call.is("uv")).map(|call| call.options(&UV_OPTIONS));
    let mut options = given.filter(|options| !options.is_empty()).last().unwrap_or_default();
    // The command that `uv run` starts may have options of the same names.
    let manifest = folder.toml("pyproject.toml");
    let lists = [&manifest["dependency-groups"], &manifest["project"]["optional-dependencies"]];
    options.retain(|option| {
        option
            .split_once([' ', '='])
            .is_none_or(|(_, name)| lists.iter().any(|it| it[name].is_array()))
    });
    let all_packages = "--all-packages".to_owned();
    if folder.mentions(["pyproject.toml"], r"^\[tool\.uv\.workspace\]")
        && !options.contains(&all_packages)
    {
        options.push(all_packages);
    }
    options
}

/// The option that has uv install `package`, unless it does so unasked.
fn uv_group(folder: &Folder, package: &str) -> Option<String> {
    let manifest = folder.toml("pyproject.toml");
    let groups = &manifest["dependency-groups"];
    let requirement = regex(&format!(r"^{package}($|[^\w-])"));
    let names_it =
        |list: &Json| items(list).filter_map(Json::as_str).any(|it| requirement.is_match(it));
    let mut included = items(&groups["dev"]).filter_map(|item| item["include-group"].as_str());
    if names_it(&groups["dev"]) || included.any(|group| names_it(&groups[group])) {
        return None;
    }
    [("--group", groups), ("--extra", &manifest["project"]["optional-dependencies"])]
        .into_iter()
        .find_map(|(option, lists)| {
            let (name, _) = lists.as_object()?.iter().find(|(_, list)| names_it(list))?;
            shlex::try_join([option, name]).ok()
        })
}

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}
