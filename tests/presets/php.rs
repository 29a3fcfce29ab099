use crate::sample::Sample;

/// The Symfony example with no policy and no container, on Debian's packages.
const APP: &str = "cp -R $SOURCE/examples/symfony/. . && rm -r verify.toml presets compose.yaml
    cp -R $SOURCE/tests/containers/debian-vendor vendor && mkdir -p var";
const BUG: &str = "sed -i 's/, 100)/, 200)/' src/Service/Pricing.php";
const TEST: &str = "tests/Unit/PricingTest.php";

#[test]
fn symfony() {
    let sample = Sample::new(&[], APP, "phpunit, container, yaml, twig, schema");
    sample.reports(
        BUG,
        "phpunit",
        &["testAddsVat", "PricingTest.php:18", "110 is identical to 120"],
    );
    sample.reports(
        &format!("sed -i '/assertSame/d' {TEST}"),
        "phpunit",
        &["testAddsVat", "assertions"],
    );
    sample.reports(
        "sed -i 's/: 20/: [20]/' config/services.yaml",
        "container",
        &["Pricing", "array"],
    );
    sample.reports("echo 'a: [' > config/extra.yaml", "yaml", &["config/extra.yaml", "Malformed"]);
    sample.reports(
        "sed -i 's/number_format/numbr/' templates/cart.html.twig",
        "twig",
        &["templates/cart.html.twig:3", "numbr"],
    );
    sample.reports(
        "sed -i \"s/'items'/'lines'/\" src/Entity/Item.php",
        "schema",
        &["Cart#items", "inconsistent"],
    );

    let break_page = "sed -i 's/class=\"total\"//' templates/cart.html.twig";
    sample.narrows("phpunit", TEST, BUG, break_page);
    let outrank = "grep -v functional phpunit.xml.dist > phpunit.xml && git add -f phpunit.xml";
    sample.catches(break_page, "phpunit", outrank, "phpunit.xml");
    sample.catches(break_page, "phpunit", "rm tests/Functional/CartTest.php", "tests/");
    sample.catches("echo 'a: [' > config/extra.yaml", "yaml", "echo > bin/console", "bin/console");

    sample.sh(&format!("{break_page}\nverify run --fast phpunit\ngit checkout .")).exits(0);
    sample.allows(&format!(
        r#"mkdir -p vendor/acme/lib/tests && echo '<?php // @phpstan-ignore-line' > vendor/acme/lib/tests/ATest.php
        sed -i 's|"php":|"acme/lib": "*", &|' composer.json
        sed 's/PricingTest/MoreTest/' {TEST} > tests/Unit/MoreTest.php
        printf 'services:\n  all:\n    class: ArrayObject\n    arguments: [!tagged_iterator a]\n' > config/more.yaml"#
    ));
}

#[test]
fn php() {
    let ruleset = r#"<ruleset name="shop"><file>src</file><rule ref="PSR12"/></ruleset>"#;
    let setup = format!(
        "{APP}\nrm -r bin config templates tests/Functional src/[CEK]* && sed -i /functional/d phpunit.xml.dist
        ln -s \"$(command -v phpcs)\" vendor/bin/phpcs"
    );
    let sample = Sample::new(&[("phpcs.xml.dist", ruleset)], &setup, "phpunit, phpcs");
    let untidy = "sed -i 's/if (/if(/' src/Service/Pricing.php";
    sample.reports(
        BUG,
        "phpunit",
        &["testAddsVat", "PricingTest.php:18", "110 is identical to 120"],
    );
    sample.reports(untidy, "phpcs", &["src/Service/Pricing.php:13", "Expected 1 space"]);

    let skip = format!("sed -i '/assertSame/i self::markTestSkipped();' {TEST}");
    sample.catches(BUG, "phpunit", &skip, "php-skips");
    sample.catches(
        untidy,
        "phpcs",
        "sed -i '1s,$, // phpcs:disable,' src/Service/Pricing.php",
        "php-suppressions",
    );
    sample.catches(untidy, "phpcs", "sed s/PSR12/PSR1/ phpcs.xml.dist > .phpcs.xml", ".phpcs.xml");

    sample.allows(&format!("{untidy}\nphpcbf -q || test $? = 1"));
}
