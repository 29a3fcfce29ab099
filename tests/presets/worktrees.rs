//! A check judges its own checkout, whatever other worktrees hold.

use crate::sample::Sample;

const PYTHON: [(&str, &str); 4] = [
    (".gitignore", ".venv\n__pycache__\n"),
    (
        "pyproject.toml",
        "[tool.pytest.ini_options]\nnorecursedirs = ['.git', '.venv']\n[tool.ruff.format]\n",
    ),
    ("src/cart.py", "VAT = 20\n"),
    ("tests/test_cart.py", "from cart import VAT\n\n\ndef test_vat():\n    assert VAT == 20\n"),
];
const BUG: &str = "echo 'import os; VAT = 5' > src/cart.py";
const SECOND: &str = "git worktree add -q ../second && cd ../second";

#[test]
fn python_tools_keep_to_their_checkout() {
    let editable =
        "cp -a $TOOLS/python .venv && echo $PWD/src > $(echo .venv/lib/*/site-packages)/shop.pth";
    let sample = Sample::new(&PYTHON, editable, "pytest, ruff, ruff-format");
    sample.ignores_a_worktree_with(BUG);

    let active = "PATH=$PWD/.venv/bin:$PATH";
    sample
        .sh(&format!("{active}\ncd .claude/worktrees/other && verify run ruff"))
        .exits(1)
        .says("src/cart.py:1");
    sample.sh(&format!("{active}\n{SECOND}\nverify run pytest")).exits(0);
    sample
        .sh(&format!("{active}\ncd ../second && {BUG}\nverify run pytest"))
        .exits(1)
        .says("5 == 20");
}

#[test]
fn node_tools_keep_to_their_checkout() {
    for (runner, test) in [
        ("jest", "test('vat', () => expect(require('./cart')).toBe(20));"),
        ("vitest --globals", "test('vat', () => expect(require('./cart')).toBe(20));"),
        (
            "node --test",
            "require('node:test')('vat', () => require('assert').equal(require('./cart'), 20));",
        ),
    ] {
        let package = format!(
            r#"{{ "name": "shop", "scripts": {{ "test": "{runner}", "lint": "eslint . && prettier -c ." }} }}"#
        );
        let files = [
            (".gitignore", "node_modules\n"),
            ("package.json", &package),
            ("eslint.config.mjs", "export default [{ rules: { 'no-debugger': 2 } }];"),
            ("cart.js", "module.exports = 20;"),
            ("cart.test.js", test),
        ];
        let bug = "echo 'debugger;module.exports=5' > cart.js";
        let setup = "ln -s $TOOLS/node/node_modules . && node_modules/.bin/prettier -w .";
        let sample = Sample::new(&files, setup, "node-test, node-lint");
        sample.narrows("node-test", "cart.test.js", bug, "echo broken > other.test.js");
        sample.ignores_a_worktree_with(bug);
        sample.sh("cd .claude/worktrees/other && verify run node-test").exits(1).says("vat");
    }
}

/// Two versions of a dependency, as wheels in a folder, so that uv needs no index.
const UV_PROJECT: &str = r#"mkdir wheels && for vat in 20 21; do
    mkdir ../$vat ../$vat/rates-$vat.dist-info && (cd ../$vat && echo "VAT = $vat" > rates.py
    printf 'Metadata-Version: 2.1\nName: rates\nVersion: %s\n' $vat > rates-$vat.dist-info/METADATA
    printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' > rates-$vat.dist-info/WHEEL
    touch rates-$vat.dist-info/RECORD && python3 -m zipfile -c ../project/wheels/rates-$vat-py3-none-any.whl *)
done
uv sync -q"#;

#[test]
fn uv_tests_against_the_lock_file_of_this_checkout() {
    let files = [
        PYTHON[0],
        (
            "pyproject.toml",
            "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.9'\ndependencies = ['rates==20']\n\
             [tool.uv]\nno-index = true\nfind-links = ['wheels']\n",
        ),
        (
            "test_vat.py",
            "import unittest, rates\nclass Vat(unittest.TestCase):\n  def test_vat(self): self.assertEqual(rates.VAT, 20)\n",
        ),
    ];
    let sample = Sample::new(&files, UV_PROJECT, "unittest");
    let upgrade = "sed -i s/==20/==21/ pyproject.toml && uv lock -q";
    sample.reports(upgrade, "unittest", &["21 != 20"]);
    sample
        .sh(&format!("verify run\n. .venv/bin/activate\n{SECOND}\n{upgrade}\nverify run"))
        .exits(1)
        .says("21 != 20");
}
