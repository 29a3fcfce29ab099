//! The scripts and config files through which a check could be changed without touching it.

use crate::config::script::{self, Joint, Step};
use crate::policy::wildcard::has_word;
use crate::policy::{Check, Command, RelPath};

/// Words after which the program is still to come.
const LAUNCHERS: &str = ". source env exec time timeout nice sh bash dash zsh python python3 node \
    tsx php ruby perl uv poetry pdm pipenv bundle npx run";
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
        let steps = match command {
            Command::Shell(text) => script::steps(text),
            Command::Argv(words) => vec![Step { words: words.clone(), joint: Joint::Sequence }],
        };
        let mut folder = check.dir.clone();
        for step in steps {
            match &step.words[..] {
                [cd, target] if cd == "cd" => folder = folder.join(target),
                words => paths.extend(files_of(words).into_iter().map(|file| folder.join(file))),
            }
        }
    }
    paths.retain(|path| !path.is_outside());
    paths
}

/// The program, the config files among its arguments, and those that it reads by itself.
fn files_of(words: &[String]) -> Vec<&str> {
    let program = words.iter().find(|word| !comes_before_the_program(word));
    let mut files: Vec<_> = program.map(String::as_str).into_iter().collect();
    for word in words {
        // As in `--config=lint.yml`.
        let value = word.rsplit('=').next().unwrap_or_default();
        let name = file_name(value);
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        if name.contains(".config.") || has_word(CONFIG_EXTENSIONS, extension) {
            files.push(value);
        }
        let implied = IMPLIED.iter().filter(|(programs, _)| has_word(programs, name));
        files.extend(implied.flat_map(|(_, files)| files.split(' ')));
    }
    files.retain(|file| !file.starts_with('/'));
    files
}

/// A launcher, or a flag, a variable or a duration of one.
fn comes_before_the_program(word: &str) -> bool {
    let is_duration = word.trim_end_matches(['s', 'm', 'h']).parse::<f64>().is_ok();
    let is_launcher = has_word(LAUNCHERS, file_name(word)) && !word.starts_with("./");
    is_launcher || word.starts_with('-') || word.contains('=') || is_duration
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}
