//! The scripts and config files through which a check could be changed without touching it.

use crate::policy::{Check, Command, RelPath};

const INTERPRETERS: &str = "sh bash dash zsh python python3 node php ruby perl . source env exec";
const SEPARATORS: &str = "&& || | ;";
const CONFIG_EXTENSIONS: &str = "cfg conf dist ini json mk neon toml xml yaml yml";

/// Programs, and the files that they read without being told to.
const IMPLIED: [(&str, &str); 13] = [
    ("make", "Makefile makefile GNUmakefile"),
    ("just", "justfile Justfile"),
    ("npm pnpm yarn bun", "package.json"),
    ("composer", "composer.json"),
    ("cargo", "Cargo.toml .cargo/config.toml"),
    ("phpunit", "phpunit.xml phpunit.xml.dist phpunit.dist.xml"),
    ("phpstan", "phpstan.neon phpstan.neon.dist phpstan.dist.neon phpstan-baseline.neon"),
    ("pytest tox", "pytest.ini pyproject.toml setup.cfg tox.ini conftest.py"),
    ("ruff mypy", "pyproject.toml ruff.toml .ruff.toml mypy.ini"),
    ("eslint", "eslint.config.js eslint.config.mjs eslint.config.cjs .eslintrc.json"),
    ("jest", "jest.config.js jest.config.mjs jest.config.ts"),
    ("vitest", "vitest.config.js vitest.config.ts vite.config.js vite.config.ts"),
    ("tsc", "tsconfig.json"),
];

/// Paths that `check` may depend on. Not all of them exist.
pub(super) fn of(check: &Check) -> Vec<RelPath> {
    let mut paths = Vec::new();
    for command in [&check.command].into_iter().chain(&check.fast_command) {
        let words = match command {
            Command::Shell(script) => shlex::split(&script.replace(['\n', ';'], " ; ")),
            Command::Argv(words) => Some(words.clone()),
        };
        paths.extend(named_in(&words.unwrap_or_default()).map(|path| check.dir.join(path)));
    }
    paths.retain(|path| !path.is_outside());
    paths
}

fn named_in(words: &[String]) -> impl Iterator<Item = &str> {
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let mut is_program = true;
    words.iter().flat_map(move |word| {
        let value = word.rsplit('=').next().unwrap_or_default();
        let name = value.rsplit('/').next().unwrap_or_default();
        let is_config = name.contains(".config.")
            || name.rsplit_once('.').is_some_and(|(_, end)| is_in(CONFIG_EXTENSIONS, end));
        let named = (is_program || is_config) && !value.starts_with('/');
        let is_prefix = word.starts_with('-') || word.contains('=') || is_in(INTERPRETERS, name);
        is_program = is_in(SEPARATORS, word) || (is_program && is_prefix);
        let implied = IMPLIED.iter().filter(move |(programs, _)| is_in(programs, name));
        named.then_some(value).into_iter().chain(implied.flat_map(|(_, files)| files.split(' ')))
    })
}
