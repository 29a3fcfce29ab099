use super::Ecosystem;
use crate::automation::{Folder, regex};
use crate::init::preset;
use crate::init::stack::{Choice, Off, Stack, line};

pub const PHP: Ecosystem = Ecosystem {
    name: "php",
    is_in: |folder| folder.has("composer.json") || folder.has_any(&PHPUNIT_FILES),
    stands_alone: |folder| folder.has("composer.lock") && folder.has_any(&PHPUNIT_FILES),
    inspect,
    start: |folder, tool| {
        Package::read(folder).has_tool(tool).then(|| format!("vendor/bin/{tool}"))
    },
    images: &["php", "frankenphp", "fpm", "composer", "symfony", "laravel", "sail"],
};

/// In the order in which PHPUnit looks for them.
const PHPUNIT_FILES: [&str; 3] = ["phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"];
const OWN_PHPUNIT: &str = "vendor/bin/phpunit";
const STRICT: [&str; 2] = ["--fail-on-warning", "--fail-on-risky"];
/// Words that change nothing of a linter's verdict.
const QUIET: [&str; 7] =
    ["analyze", "-v", "-vvv", "--verbose", "--no-interaction", "--no-ansi", "--no-colors"];
const SYSTEM_PHPUNIT: &str = "phpunit";

/// Each linter, and the files without which it does not know what to read.
const LINTERS: [(&str, &[&str]); 5] = [
    ("phpstan", &["phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"]),
    ("psalm", &["psalm.xml", "psalm.xml.dist"]),
    ("phpcs", &["phpcs.xml", "phpcs.xml.dist", ".phpcs.xml", ".phpcs.xml.dist"]),
    ("php-cs-fixer", &[".php-cs-fixer.php", ".php-cs-fixer.dist.php"]),
    ("pint", &["pint.json"]),
];

/// Packages that bring a tool, and do not hold its name.
const PROVIDERS: [(&str, &str); 4] = [
    ("phpstan", "larastan"),
    ("phpcs", "coding-standard"),
    ("ecs", "easy-coding-standard"),
    ("phpcs", "php_codesniffer"),
];

fn inspect(folder: &Folder) -> Stack {
    let package = Package::read(folder);
    let is_symfony = folder.has("bin/console")
        && (folder.has("config/bundles.php") || package.requires("symfony/framework-bundle"));
    let is_laravel = folder.has("artisan") && package.requires("laravel/");
    let preset = if is_symfony {
        "symfony"
    } else if is_laravel {
        "laravel"
    } else {
        "php"
    };
    let runner = package.runner();

    let mut checks = vec![phpunit(folder, preset, runner)];
    checks.extend(LINTERS.map(|(name, files)| package.linter(name, files)));
    if is_symfony {
        checks.extend(package.console_checks());
    }
    let is_ready = package.is_installed || (runner == SYSTEM_PHPUNIT && !is_symfony);
    Stack::new(preset, &folder.path, checks).unless_ready(is_ready, "run `composer install`")
}

struct Package<'a> {
    folder: &'a Folder<'a>,
    required: Vec<String>,
    is_installed: bool,
}

impl<'a> Package<'a> {
    fn read(folder: &'a Folder<'a>) -> Self {
        let manifest = folder.json("composer.json");
        let tables = ["require", "require-dev"].iter().filter_map(|key| manifest[key].as_object());
        let required = tables.flat_map(|table| table.keys().cloned()).collect();
        Self { folder, required, is_installed: folder.has("vendor/autoload.php") }
    }

    fn requires(&self, part: &str) -> bool {
        self.required.iter().any(|name| name.contains(part))
    }

    /// Until the packages are installed, the manifest tells what will be.
    fn has_tool(&self, tool: &str) -> bool {
        if self.is_installed {
            return self.folder.has(&format!("vendor/bin/{tool}"));
        }
        self.requires(tool)
            || PROVIDERS.iter().any(|&(brought, name)| brought == tool && self.requires(name))
    }

    fn linter(&self, name: &'static str, files: &[&str]) -> Choice {
        let folder = self.folder;
        let usual = preset::command("php", name);
        // The fixers' own arguments would undo the check mode.
        let arguments =
            folder.ci_arguments(name).filter(|_| !matches!(name, "php-cs-fixer" | "pint"));
        let mut arguments = arguments.unwrap_or_default();
        arguments
            .retain(|word| !usual.contains(&format!(" {word}")) && !QUIET.contains(&word.as_str()));
        Choice::new(name)
            .running(line(&usual, &arguments))
            .if_used(folder, folder.has_any(files))
            .only_if(Off::NotInstalled, || self.has_tool(name))
    }

    fn runner(&self) -> &'static str {
        let folder = self.folder;
        let is_on_system = || !folder.is_contained && folder.runs("phpunit --version");
        if self.has_tool("pest") {
            "vendor/bin/pest"
        } else if folder.has(OWN_PHPUNIT) || self.requires("phpunit/phpunit") {
            OWN_PHPUNIT
        } else if folder.has("bin/phpunit") {
            "php bin/phpunit"
        } else if self.requires("phpunit-bridge") {
            "vendor/bin/simple-phpunit"
        } else if !self.requires("phpunit") && is_on_system() {
            SYSTEM_PHPUNIT
        } else {
            OWN_PHPUNIT
        }
    }

    fn console_checks(&self) -> [Choice; 4] {
        let folder = self.folder;
        let has_twig =
            self.requires("twig-bundle") || folder.mentions(["config/bundles.php"], "TwigBundle");
        let has_orm = self.requires("doctrine/orm") || self.requires("orm-pack");
        [
            Choice::new("container"),
            Choice::new("yaml").only_if(Off::Unused, || folder.holds("config/**/*.{yaml,yml}")),
            Choice::new("twig").only_if(Off::Unused, || has_twig && folder.has("templates")),
            Choice::new("schema").only_if(Off::Unused, || has_orm),
        ]
    }
}

fn phpunit(folder: &Folder, preset: &str, runner: &str) -> Choice {
    let mut start = preset::command(preset, "phpunit").replace(OWN_PHPUNIT, runner);
    let calls: Vec<_> = folder.ci_calls().filter(|call| call.is("phpunit")).collect();
    // A suite that its CI lets pass with warnings may have some.
    for option in STRICT.iter().filter(|_| !calls.is_empty()) {
        if calls.iter().all(|call| call.options(&[option]).is_empty()) {
            start = start.replace(&format!(" {option}"), "");
        }
    }
    let settings = folder.first(&PHPUNIT_FILES).map(|file| folder.text(file));
    let own_options: &[_] = if settings.is_some() {
        &["--exclude-group"]
    } else {
        &["--exclude-group", "-c", "--configuration"]
    };
    let start =
        line(&start, &calls.first().map(|call| call.options(own_options)).unwrap_or_default());
    let knows_tests =
        settings.is_some() || start.contains(" -c") || start.contains(" --configuration");
    let command = if knows_tests {
        start.clone()
    } else {
        format!("{start} {}", folder.first(&["tests", "test", "Tests"]).unwrap_or("tests"))
    };
    let fast_command = match unit_tests(folder, settings.as_deref().unwrap_or_default()) {
        Some(arguments) => Some(format!("{start} {arguments}")),
        // The preset's would name a suite that is not there.
        None => preset::fast_command(preset, "phpunit").map(|_| command.clone()),
    };
    // A suite may have a prefix or a suffix of its own.
    let has_tests = || {
        folder.holds("**/*{Test.php,.phpt}")
            || (knows_tests && folder.holds("{test,tests}/**/*.php"))
    };
    Choice { fast_command, ..Choice::new("phpunit").running(&command) }
        .selecting(format!("{command} --filter {{names:|}}"))
        .only_if(Off::NoTests, has_tests)
}

/// The arguments that select the unit tests alone.
fn unit_tests(folder: &Folder, settings: &str) -> Option<String> {
    let suite = regex(r#"<testsuite\s+name="((?i:unit)[\w -]*)""#);
    match suite.captures(settings) {
        Some(found) => shlex::try_join(["--testsuite", &found[1]]).ok(),
        None => ["tests/Unit", "tests/unit"].into_iter().find(|f| folder.holds(f)).map(Into::into),
    }
}
