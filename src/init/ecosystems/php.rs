use super::Ecosystem;
use crate::init::folder::{Folder, regex};
use crate::init::preset;
use crate::init::stack::{Choice, Off, Stack};

pub const PHP: Ecosystem = Ecosystem {
    name: "php",
    is_in: |folder| folder.has("composer.json") || folder.has_any(&PHPUNIT_FILES),
    stands_alone: |folder| folder.has("composer.lock") && folder.has_any(&PHPUNIT_FILES),
    inspect,
    images: &["php", "frankenphp", "fpm", "composer", "symfony", "laravel"],
};

/// In the order in which PHPUnit looks for them.
const PHPUNIT_FILES: [&str; 3] = ["phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"];
const OWN_PHPUNIT: &str = "vendor/bin/phpunit";
const SYSTEM_PHPUNIT: &str = "phpunit";

/// Each linter, and the files without which it does not know what to read.
const LINTERS: [(&str, &[&str]); 4] = [
    ("phpstan", &["phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"]),
    ("psalm", &["psalm.xml", "psalm.xml.dist"]),
    ("phpcs", &["phpcs.xml", "phpcs.xml.dist", ".phpcs.xml", ".phpcs.xml.dist"]),
    ("php-cs-fixer", &[".php-cs-fixer.php", ".php-cs-fixer.dist.php"]),
];

/// Packages that bring a tool, and do not hold its name.
const PROVIDERS: [(&str, &str); 2] = [("phpstan", "larastan"), ("phpcs", "php_codesniffer")];

fn inspect(folder: &Folder) -> Stack {
    let package = Package::read(folder);
    let is_symfony = folder.has("bin/console")
        && (folder.has("config/bundles.php") || package.requires("symfony/framework-bundle"));
    let preset = if is_symfony { "symfony" } else { "php" };
    let runner = package.runner();

    let mut checks = vec![phpunit(folder, preset, runner)];
    checks.extend(LINTERS.map(|(name, files)| {
        Choice::new(name)
            .only_if(Off::Unused, || folder.has_any(files))
            .only_if(Off::NotInstalled, || package.has_tool(name))
    }));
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

    fn runner(&self) -> &'static str {
        let folder = self.folder;
        let is_on_system = || !folder.is_contained && folder.runs("phpunit --version");
        if self.has_tool("pest") {
            "vendor/bin/pest"
        } else if folder.has(OWN_PHPUNIT) || self.requires("phpunit/phpunit") {
            OWN_PHPUNIT
        } else if folder.has("bin/phpunit") {
            "php bin/phpunit"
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
    let start = preset::command(preset, "phpunit").replace(OWN_PHPUNIT, runner);
    let settings = folder.first(&PHPUNIT_FILES).map(|file| folder.text(file));
    let command = if settings.is_some() { start.clone() } else { format!("{start} tests") };
    let fast_command = match unit_tests(folder, &settings.unwrap_or_default()) {
        Some(arguments) => Some(format!("{start} {arguments}")),
        // The preset's would name a suite that is not there.
        None => preset::fast_command(preset, "phpunit").map(|_| command.clone()),
    };
    Choice { fast_command, ..Choice::new("phpunit").running(command) }
        .only_if(Off::NoTests, || folder.holds("**/*{Test.php,.phpt}"))
}

/// The arguments that select the unit tests alone.
fn unit_tests(folder: &Folder, settings: &str) -> Option<String> {
    let suite = regex(r#"<testsuite\s+name="((?i:unit)[\w -]*)""#);
    match suite.captures(settings) {
        Some(found) => shlex::try_join(["--testsuite", &found[1]]).ok(),
        None => ["tests/Unit", "tests/unit"].into_iter().find(|f| folder.holds(f)).map(Into::into),
    }
}
