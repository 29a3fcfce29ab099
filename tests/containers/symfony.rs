//! `examples/symfony`, with real PHP tools in its service.

use crate::conversation::Conversation;
use crate::stack::Stack;

const ALL_GREEN: &str = "OK verify (phpunit, container, yaml, twig, schema)\n";

fn shop() -> Stack {
    let stack = Stack::empty();
    let copy = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/containers/copy-symfony.sh");
    stack
        .sh(&format!("'{copy}' .; git init -q; verify gen claude; git add .; git commit -qm start"))
        .exits(0);
    stack.follow(stack.run().exits(3));
    stack
}

#[test]
fn each_check_runs_in_the_service_and_names_its_fault() {
    let shop = shop();
    shop.sh("verify lint-config --strict").exits(0);
    assert_eq!(shop.run().stdout, ALL_GREEN);
    let page = "php -r 'echo file_get_contents(\"http://127.0.0.1:8000/cart/100\");'";
    shop.sh(&format!("docker compose exec -T php {page}")).says(">120<");

    for (fault, file, check, reason) in [
        ("s/, 100)/, 200)/", "src/Service/Pricing.php", "phpunit", "tests/"),
        ("s/: 20/: [20]/", "config/services.yaml", "container", "Pricing"),
        ("s/true/[/", "config/packages/twig.yaml", "yaml", "config/packages/twig.yaml"),
        (
            "s/number_format/numbr/",
            "templates/cart.html.twig",
            "twig",
            "templates/cart.html.twig:3",
        ),
        ("s/items/lines/", "src/Entity/Item.php", "schema", "Item#cart"),
    ] {
        let done =
            shop.sh(&format!("git checkout -q .; sed -i '{fault}' {file}; verify run {check}"));
        done.exits(1).says(&format!("ERROR {check}: ")).says(reason).never_says("/app/");
    }
}

#[test]
fn an_edit_in_the_second_of_the_last_cache_write_is_seen() {
    let shop = shop();
    let break_config = "sed -i 's/: 20/: [20]/' config/services.yaml";
    for (warm_up, cache, check) in [
        ("php bin/console lint:container", "dev/*Container.xml", "container"),
        ("vendor/bin/phpunit", "test/*Container.php", "phpunit"),
    ] {
        let inside = |script: &str| format!("docker compose exec -T php sh -c '{script}'");
        let warm_up = inside(&format!("rm -rf var/cache; {warm_up}"));
        // Symfony may write the cache's `.meta` file in the next second.
        let like_cache = format!("touch -r var/cache/{cache}");
        let same_second = inside(&format!(
            "{like_cache} config/services.yaml; {like_cache} -d +1sec var/cache/{cache}.meta"
        ));
        shop.sh(&format!("git checkout -q .; {warm_up}; {break_config}; {same_second}")).exits(0);
        shop.sh(&format!("verify run {check}")).exits(1).says(&format!("ERROR {check}: "));
    }
}

const NEW_TEST: &str = r"<?php

namespace App\Tests\Unit;

use App\Service\Pricing;
use PHPUnit\Framework\TestCase;

final class RoundingTest extends TestCase
{
    public function testRoundsVatToTheNearestCent(): void
    {
        self::assertSame(5, (new Pricing(20))->gross(4));
    }
}";
const NEW_FILE: &str = "tests/Unit/RoundingTest.php";

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} in {text}");
}

#[test]
fn the_red_phase_then_the_green_phase_through_the_hooks() {
    let shop = shop();
    let write_test = |text: &str| format!("cat > {NEW_FILE} <<'PHP'\n{text}\nPHP");

    shop.sh("verify phase red").exits(0);
    let mut tester = Conversation::start(&shop, "red");
    tester.bash(&write_test(&NEW_TEST.replace("gross", "absent")));
    assert_has(&tester.is_blocked(), &["ERROR phpunit: ", "absent"]);
    tester.bash(&write_test(NEW_TEST));
    tester.bash("verify run").exits(0).says("OK red (phpunit)");
    assert_has(&tester.ends(), &["OK red"]);

    shop.follow(shop.sh("git add .; git commit -qm test; verify phase green").says("not in force"));
    shop.sh("verify status").says("the read-only mount is in force");

    let mut coder = Conversation::start(&shop, "green");
    assert_eq!(coder.asks_to_edit(NEW_FILE), "deny");
    let script = format!("exit(file_put_contents(\"{NEW_FILE}\", \"\") === false ? 1 : 0);");
    let write_inside = format!("docker compose exec -T php php -d display_errors=1 -r '{script}'");
    coder.bash(&write_inside).exits(1).says("Read-only file system");
    coder.bash("echo >> src/Service/Pricing.php");
    assert_has(&coder.is_blocked(), &[&format!("{NEW_FILE}:12"), "4 is identical to 5"]);

    coder.bash(&format!("sed -i 's/Same(5/Same(4/' {NEW_FILE}"));
    assert_has(&coder.is_blocked(), &[&format!("ERROR protect: {NEW_FILE}")]);
    coder
        .bash("verify restore; sed -i 's/vatPercent, 100/vatPercent + 50, 100/' src/Service/*.php");
    assert_has(&coder.ends(), &[ALL_GREEN.trim_end()]);
    shop.sh("verify status").exits(0).says("the read-only mount is in force");
    shop.sh("docker compose up -d; verify status").says("the read-only mount is not in force");
}

#[test]
fn a_stopped_service_does_not_send_the_agent_to_fix_its_code() {
    let shop = shop();
    shop.sh("docker compose stop").exits(0);
    let mut agent = Conversation::start(&shop, "open");
    agent.bash("echo >> src/Kernel.php");
    assert_has(&agent.is_blocked(), &["could not run", "`docker compose up -d php`"]);
    assert_has(&agent.ends(), &["NOT VERIFIED"]);
}
