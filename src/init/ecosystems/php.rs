use regex::Regex;

use super::Ecosystem;
use crate::init::folder::Folder;
use crate::init::stack::{Choice, Off, Stack};

pub const PHP: Ecosystem = Ecosystem {
    name: "php",
    is_in: |folder| folder.has("composer.json") || folder.has_any(&PHPUNIT_FILES),
    inspect,
    covers_nested: true,
    images: &["php", "frankenphp", "fpm", "composer", "symfony", "laravel"],
};

/// In the order in which PHPUnit looks for them.
const PHPUNIT_FILES: [&str; 3] = ["phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"];
const PHPUNIT: &str = "vendor/bin/phpunit";
const FLAGS: &str = "--colors=never --fail-on-warning --fail-on-risky";

/// Each linter, and the files without which it does not know what to read.
const LINTERS: [(&str, &[&str]); 4] = [
    ("phpstan", &["phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"]),
    ("psalm", &["psalm.xml", "psalm.xml.dist"]),
    ("phpcs", &["phpcs.xml", "phpcs.xml.dist", ".phpcs.xml", ".phpcs.xml.dist"]),
    ("php-cs-fixer", &[".php-cs-fixer.php", ".php-cs-fixer.dist.php"]),
];

fn inspect(folder: &Folder) -> Stack {
    let manifest = folder.json("composer.json");
    let requires = |part: &str| {
        let tables = ["require", "require-dev"].map(|key| manifest[key].as_object());
        tables.iter().flatten().flat_map(|table| table.keys()).any(|name| name.contains(part))
    };
    let is_symfony = folder.has("bin/console")
        && (folder.has("config/bundles.php") || requires("symfony/framework-bundle"));
    let is_installed = folder.has("vendor/autoload.php");
    // Until the packages are installed, the manifest tells what will be.
    let has_tool = |tool: &str| {
        if is_installed { folder.has(&format!("vendor/bin/{tool}")) } else { requires(tool) }
    };
    let runner = if has_tool("pest") {
        "vendor/bin/pest"
    } else if !has_tool("phpunit/phpunit") && !folder.has(PHPUNIT) && folder.has("bin/phpunit") {
        "php bin/phpunit"
    } else if !requires("phpunit")
        && !folder.has(PHPUNIT)
        && !folder.is_contained
        && folder.runs("phpunit --version")
    {
        "phpunit"
    } else {
        PHPUNIT
    };
    let mut checks = vec![phpunit(folder, runner, is_symfony)];
    checks.extend(LINTERS.map(|(name, files)| {
        Choice::new(name)
            .only_if(Off::Unused, || folder.has_any(files))
            .only_if(Off::NotInstalled, || has_tool(name))
    }));
    if is_symfony {
        let has_twig =
            requires("twig-bundle") || folder.mentions(["config/bundles.php"], "TwigBundle");
        checks.extend([
            Choice::new("container"),
            Choice::new("yaml").only_if(Off::Unused, || folder.holds("config/**/*.{yaml,yml}")),
            Choice::new("twig").only_if(Off::Unused, || has_twig && folder.has("templates")),
            Choice::new("schema")
                .only_if(Off::Unused, || requires("doctrine/orm") || requires("orm-pack")),
        ]);
    }
    let lacks_packages = !is_installed && (runner != "phpunit" || is_symfony);
    Stack {
        install: lacks_packages.then(|| "run `composer install`".to_owned()),
        ..Stack::new(if is_symfony { "symfony" } else { "php" }, &folder.path, checks)
    }
}

fn phpunit(folder: &Folder, runner: &str, is_symfony: bool) -> Choice {
    let settings = folder.first(&PHPUNIT_FILES).map(|file| folder.text(file));
    let target = if settings.is_some() { "" } else { " tests" };
    let suite =
        Regex::new(r#"<testsuite\s+name="((?i:unit)[\w -]*)""#).expect("the regex is valid");
    let suite = settings.as_ref().and_then(|xml| Some(suite.captures(xml)?.get(1)?.as_str()));
    let unit_folder = ["tests/Unit", "tests/unit"].into_iter().find(|unit| folder.holds(unit));
    let part = match suite {
        Some(name) if name.contains(' ') => Some(format!(" --testsuite '{name}'")),
        Some(name) => Some(format!(" --testsuite {name}")),
        None => unit_folder.map(|unit| format!(" {unit}")),
    };
    let is_usual = runner == PHPUNIT && target.is_empty();
    // Only the symfony preset has a fast command, for a suite named `unit`.
    let fast = match part {
        _ if is_symfony && is_usual && suite == Some("unit") => None,
        None if is_symfony => Some(target.to_owned()),
        part => part,
    };
    let line = |rest: &str| format!("{runner} {FLAGS}{rest}");
    let choice = Choice::new("phpunit").running((!is_usual).then(|| line(target)));
    Choice { fast_command: fast.as_deref().map(line), ..choice }
        .only_if(Off::NoTests, || folder.holds("**/*{Test.php,.phpt}"))
}
