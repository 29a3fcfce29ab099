use crate::sample::Sample;

const COPY: &str = "cp -R $SOURCE/examples/monorepo/. . && echo __pycache__ > .gitignore";

#[test]
fn each_team_has_its_own_checks_and_rules() {
    let sample = Sample::new(&[], COPY, "unittest, node-test");
    let wrong_price = "sed -i 's/(2)/(1)/' web/src/price.js";
    sample.reports(wrong_price, "node-test", &["shows two decimals", "web/test/price.test.js:7"]);
    // Python's bytecode cache cannot see an edit that keeps the size and the second.
    let halve = "touch -r api/billing/invoice.py ../then
        sed -i 's,// 100,// 200,' api/billing/invoice.py && touch -r ../then api/billing/invoice.py";
    sample.reports(halve, "unittest", &["api/tests/test_invoice.py:8"]);
    sample.catches(
        halve,
        "unittest",
        "sed -i s/20/40/ api/billing/rates.py",
        "protect: api/billing/rates.py",
    );
    sample.allows("echo '// a float is fine here' >> web/src/price.js");
}

#[test]
fn init_finds_both_folders() {
    let setup = format!("{COPY}\nrm -r verify.toml presets && touch api/requirements.txt");
    Sample::new(&[], &setup, "unittest, node-test");
}

#[test]
fn a_real_validator_accepts_every_preset_and_refuses_a_typo() {
    let validate = r#"$TOOLS/python/bin/python - "$@" <<'END'
import json, os, sys, tomllib, jsonschema
schema = json.load(open(os.environ["SOURCE"] + "/schemas/verify.schema.json"))
for name in sys.argv[1:]:
    jsonschema.validate(tomllib.load(open(name, "rb")), schema)
END"#;
    let sample =
        Sample::new(&[("typo.toml", "checks.a.comand = 'a'")], COPY, "unittest, node-test");
    let files =
        "verify.toml presets/*.toml $(ls $SOURCE/src/config/presets/*.toml | grep -v caches.toml)";
    sample.sh(&format!("set -- {files}\n{validate}")).exits(0);
    sample.sh(&format!("set -- typo.toml\n{validate}")).exits(1).says("'comand' was unexpected");
}
