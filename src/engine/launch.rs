//! Tells which known test runner a command starts, for a runner that ends before it says a word.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// npm and its like echo a script's command within this many bytes of their output.
const FIRST_BYTES: usize = 1024;

/// A runner that a line starts, behind variables and launchers. Its arguments follow.
static LAUNCH: LazyLock<Regex> = LazyLock::new(|| {
    let launch = r#"(?x)
        (?: ^(?:[>$]\ )? | (?:&&|;)\ + )
        (?: \w+=(?:"[^"]*"|\S*)\ + | (?:\S*/)? (?:
            npx | bunx | yarn | pnpm | (?:pnpm|bundle)\ exec | (?:uv|poetry|pdm)\ run (?:\ --\S+)*
            | python[\d.]*\ -m | coverage\ run\ -m | php | c8 | nyc | cross-env | env | exec
        )\ + )*
        (?:\S*/)? (?<runner>
            mocha | jest | vitest | ava | jasmine | pytest | unittest | phpunit | pest | rspec
            | node\ --test | cargo\ nextest | (?:bun|deno|cargo|go|dotnet|rails|artisan|manage\.py)\ test
        ) (?<arguments>\ .*)? \r?$"#;
    RegexBuilder::new(launch).unicode(false).multi_line(true).build().expect("a valid regex")
});

/// After any of these, the summary may rightly be missing.
const DIVERTS: [&str; 11] = [
    ">",
    "|",
    "reporter",
    " -R",
    "--format",
    " -f",
    "--logger",
    "output",
    "-qq",
    "no:terminal",
    "--version",
];

/// The runner that `command` starts, or the script that its `output` begins by echoing.
pub fn runner(command: &str, output: &[u8]) -> Option<String> {
    if command.contains(['>', '|']) {
        return None;
    }
    let first_lines = output[..output.len().min(FIRST_BYTES)].split(|&byte| byte == b'\n');
    let echoed = first_lines.filter(|line| line.starts_with(b"> ") || line.starts_with(b"$ "));
    echoed.chain([command.as_bytes()]).find_map(|line| {
        let found = LAUNCH.captures(line)?;
        let text = |name| found.name(name).map(|it| String::from_utf8_lossy(it.as_bytes()));
        let is_diverted = |arguments: &str| DIVERTS.iter().any(|sign| arguments.contains(sign));
        let is_heard = !text("arguments").is_some_and(|arguments| is_diverted(&arguments));
        is_heard.then_some(text("runner")?.into_owned())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runner_is_seen_behind_launchers_and_in_an_echoed_script() {
        for (command, output, expected) in [
            ("npx mocha test/", "", "mocha"),
            (r#"PATH="$PWD/my venv/bin:$PATH" python3 -m pytest -q"#, "", "pytest"),
            ("cd api && uv run --frozen pytest", "", "pytest"),
            ("php vendor/bin/phpunit", "", "phpunit"),
            ("yarn jest --silent", "", "jest"),
            ("dotnet test --no-restore", "", "dotnet test"),
            ("npm test", "\r\n> shop@1.0.0 test\r\n> tsc && c8 mocha\r\n", "mocha"),
        ] {
            assert_eq!(runner(command, output.as_bytes()).as_deref(), Some(expected), "{command}");
        }
    }

    #[test]
    fn a_mere_mention_or_a_diverted_summary_asks_for_none() {
        for (command, output) in [
            ("cat pytest", ""),
            ("./jest-like.sh", ""),
            ("pytest > log", ""),
            ("npm test | head -2", "> mocha\n"),
            ("mocha --reporter xunit", ""),
            ("npm test", "> mocha@1.0.0 test\n> ./run-all\n"),
        ] {
            assert_eq!(runner(command, output.as_bytes()), None, "{command}");
        }
    }
}
