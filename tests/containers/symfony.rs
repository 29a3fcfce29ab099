//! `examples/symfony`, with real PHP tools in its service.

use crate::stack::Stack;

const ALL_GREEN: &str = "OK verify (phpunit, container, yaml, twig, schema)\n";

pub fn shop() -> Stack {
    let stack = Stack::empty();
    let copy = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/containers/copy-symfony.sh");
    stack.sh(&format!("'{copy}' .; git init -q; git add .; git commit -qm start")).exits(0);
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
