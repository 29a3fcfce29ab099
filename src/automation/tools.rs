//! The tools that count as checks when a project's CI runs them.

use super::shell;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A runner of tests, or any other check that `init` only names.
    Test,
    /// It judges, unless it is told to fix.
    Lint,
    /// It rewrites files, unless it has one of these options.
    Judges(&'static [&'static str]),
    /// No check, but its options tell how the project is installed.
    Install,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Tool {
    /// The ecosystem that installs it. Empty for a program of the system.
    pub ecosystem: &'static str,
    /// As a preset names its check, if one has it.
    pub name: &'static str,
    pub role: Role,
    /// The words that start it. `|` parts several spellings.
    starts: &'static str,
}

use Role::{Install, Judges, Lint, Test};

const CHECK: Role = Judges(&["--check", "--check-only", "-c"]);
const FIXING: [&str; 8] =
    ["--fix", "--write", "--apply", "--autocorrect", "-a", "-A", "--exit-zero", "--version"];

const fn tool(
    ecosystem: &'static str,
    name: &'static str,
    role: Role,
    starts: &'static str,
) -> Tool {
    Tool { ecosystem, name, role, starts }
}

/// A longer start comes before a shorter one that it begins with.
static TOOLS: &[Tool] = &[
    tool("python", "pytest", Test, "pytest|py.test|hatch test"),
    tool("python", "unittest", Test, "unittest|manage.py test|django test|django-admin test"),
    tool("python", "ruff-format", Judges(&["--check", "--diff"]), "ruff format"),
    tool("python", "ruff", Lint, "ruff check|ruff"),
    tool("python", "black", CHECK, "black"),
    tool("python", "isort", CHECK, "isort"),
    tool("python", "flake8", Lint, "flake8"),
    tool("python", "pylint", Lint, "pylint"),
    tool("python", "mypy", Lint, "mypy"),
    tool("python", "pyright", Lint, "pyright|basedpyright"),
    tool("python", "ty", Lint, "ty check"),
    tool("python", "pyrefly", Lint, "pyrefly check"),
    tool("python", "bandit", Lint, "bandit"),
    tool("python", "codespell", Lint, "codespell"),
    tool("python", "uv", Install, "uv sync|uv run"),
    tool("node", "jest", Test, "jest|react-scripts test"),
    tool("node", "vitest", Test, "vitest"),
    tool("node", "mocha", Test, "mocha|_mocha"),
    tool("node", "ava", Test, "ava"),
    tool("node", "node --test", Test, "node --test|tsx --test"),
    tool("node", "bun test", Test, "bun test"),
    tool("node", "tap", Test, "tap|tape|borp|uvu|jasmine"),
    tool("node", "browser", Test, "playwright test|cypress run|karma start"),
    tool("node", "eslint", Lint, "eslint|next lint"),
    tool("node", "biome", Lint, "biome ci|biome check|biome lint|biome format"),
    tool("node", "oxlint", Lint, "oxlint"),
    tool("node", "xo", Lint, "xo"),
    tool("node", "standard", Lint, "standard"),
    tool("node", "stylelint", Lint, "stylelint"),
    tool("node", "markdownlint", Lint, "markdownlint|markdownlint-cli2"),
    tool("node", "knip", Lint, "knip"),
    tool("node", "tsd", Lint, "tsd|tstyche"),
    tool("node", "tsc", Judges(&["--noEmit"]), "tsc|vue-tsc|tsgo"),
    tool("node", "svelte-check", Lint, "svelte-check|astro check"),
    tool("node", "prettier", Judges(&["--check", "-c", "--list-different", "-l"]), "prettier"),
    tool("node", "oxfmt", CHECK, "oxfmt"),
    tool("deno", "deno-test", Test, "deno test"),
    tool("deno", "deno-lint", Lint, "deno lint"),
    tool("deno", "deno-check", Lint, "deno check"),
    tool("deno", "deno-fmt", CHECK, "deno fmt"),
    tool(
        "php",
        "phpunit",
        Test,
        "phpunit|simple-phpunit|pest|paratest|artisan test|testbench package:test",
    ),
    tool("php", "behat", Test, "behat|phpspec|codecept|artisan dusk|infection"),
    tool("php", "phpstan", Lint, "phpstan analyse|phpstan analyze|phpstan"),
    tool("php", "psalm", Lint, "psalm"),
    tool("php", "phpcs", Lint, "phpcs"),
    tool("php", "php-cs-fixer", Judges(&["--dry-run", "check"]), "php-cs-fixer"),
    tool("php", "pint", Judges(&["--test"]), "pint"),
    tool("php", "rector", Judges(&["--dry-run"]), "rector"),
    tool("php", "ecs", Lint, "ecs"),
    tool("php", "deptrac", Lint, "deptrac"),
    tool("php", "phpmd", Lint, "phpmd"),
    tool("php", "container", Test, "console lint:container"),
    tool("php", "yaml", Test, "console lint:yaml"),
    tool("php", "twig", Test, "console lint:twig"),
    tool("rust", "cargo-test", Test, "cargo test|cargo nextest run|cargo llvm-cov|cargo check"),
    tool("rust", "clippy", Lint, "cargo clippy"),
    tool("rust", "rustfmt", CHECK, "cargo fmt|rustfmt"),
    tool("rust", "cargo-deny", Test, "cargo deny|cargo audit|cargo miri test|cargo hack"),
    tool("go", "go-test", Test, "go test|gotestsum|ginkgo"),
    tool("go", "go-vet", Lint, "go vet"),
    tool("go", "gofmt", Test, "gofmt|go fmt"),
    tool("go", "golangci-lint", Lint, "golangci-lint run"),
    tool("go", "staticcheck", Lint, "staticcheck"),
    tool("go", "govulncheck", Test, "govulncheck|gosec|gofumpt|goimports|revive|golint"),
    tool("ruby", "rspec", Test, "rspec|rake spec|rails spec|parallel_rspec"),
    tool("ruby", "minitest", Test, "rake test|rails test|minitest"),
    tool("ruby", "cucumber", Test, "cucumber|brakeman|bundler-audit|steep check|rake steep|srb tc"),
    tool("ruby", "rubocop", Lint, "rubocop|rake rubocop"),
    tool("ruby", "standardrb", Lint, "standardrb|rake standard"),
    tool("jvm", "maven", Test, "mvn|mvnw"),
    tool("jvm", "gradle", Test, "gradle|gradlew"),
    tool("dotnet", "dotnet-test", Test, "dotnet test"),
    tool("dotnet", "dotnet-format", Judges(&["--verify-no-changes"]), "dotnet format"),
    tool("", "shellcheck", Lint, "shellcheck"),
    tool("", "dprint", Lint, "dprint check"),
    tool("", "typos", Lint, "typos"),
];

impl Tool {
    /// The tool that these words start, and how many of them name it.
    pub fn starting(words: &[String]) -> Option<(&'static Self, usize)> {
        let program = shell::program(words.first()?);
        let length = |start: &str| {
            let mut parts = start.split(' ');
            let is_it = parts.next() == Some(program)
                && parts.clone().eq(words[1..].iter().take(parts.clone().count()));
            is_it.then(|| parts.count() + 1)
        };
        TOOLS.iter().find_map(|tool| Some((tool, tool.starts.split('|').find_map(length)?)))
    }

    pub fn judges_with(&self, arguments: &[String]) -> bool {
        let has_any = |options: &[&str]| arguments.iter().any(|it| options.contains(&it.as_str()));
        match self.role {
            Judges(options) => has_any(options),
            Lint => !has_any(&FIXING) || self.name == "clippy",
            Test => !has_any(&["--version"]),
            Install => true,
        }
    }

    /// What a pre-commit hook or a GitHub action of this name runs, apart from its arguments.
    pub fn line_of(name: &str) -> Option<String> {
        let name = name.trim_end_matches("-action").trim_end_matches("-full");
        let name = match name {
            "ruff-check" => "ruff",
            "biome-check" | "biome-ci" => "biome",
            "clippy-check" => "clippy",
            name => name,
        };
        let tool = TOOLS.iter().find(|tool| tool.name == name)?;
        let start = tool.starts.split('|').next()?;
        match tool.role {
            Judges(options) => Some(format!("{start} {}", options[0])),
            Lint => Some(start.to_owned()),
            Test | Install => None,
        }
    }
}
