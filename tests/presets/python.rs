use crate::sample::Sample;

const FILES: [(&str, &str); 5] = [
    (".gitignore", ".venv\n__pycache__\n"),
    (
        "pyproject.toml",
        "[project]\nname = \"shop\"\nversion = \"1\"\n\n[tool.mypy]\nstrict = true\n\n[tool.ruff.format]\n",
    ),
    ("shop/__init__.py", ""),
    ("shop/cart.py", "def gross(cents: int) -> int:\n    return cents + cents // 5\n"),
    (
        "tests/test_cart.py",
        "from shop.cart import gross\n\n\ndef test_zero() -> None:\n    assert gross(0) == 0\n\n\n\
         def test_vat() -> None:\n    assert gross(100) == 120\n",
    ),
];
const BUG: &str = "sed -i 's,// 5,// 10,' shop/cart.py";
const UNUSED: &str = r"sed -i '1i import os\n\n' shop/cart.py";

#[test]
fn python() {
    let sample =
        Sample::new(&FILES, "cp -a $TOOLS/python .venv", "pytest, ruff, ruff-format, mypy");
    sample.reports(BUG, "pytest", &["test_vat", "tests/test_cart.py:9", "110 == 120"]);
    sample.reports(UNUSED, "ruff", &["shop/cart.py:1", "F401"]);
    sample.reports(
        "sed -i 's,//,/,' shop/cart.py",
        "mypy",
        &["shop/cart.py:2", "Incompatible return"],
    );
    sample.reports("sed -i 's, + ,+,' shop/cart.py", "ruff-format", &["shop/cart.py"]);

    sample.narrows("pytest", "tests/test_cart.py", BUG, "echo broken > tests/test_other.py");

    let outrank = r"printf '[pytest]\naddopts = -k zero\n' > pytest.ini";
    sample.catches(BUG, "pytest", outrank, "pytest.ini");
    let skip = r"sed -i '1i import pytest
                         /def test_vat/i @pytest.mark.skip' tests/test_cart.py
        .venv/bin/ruff check -q --fix && .venv/bin/ruff format -q";
    sample.catches(BUG, "pytest", skip, "python-skips");
    let select = r#"printf '[tool.pytest.ini_options]\naddopts = "-k zero"\n' >> pyproject.toml"#;
    sample.catches(BUG, "pytest", select, "python-deselections");
    let force = "echo 'def pytest_sessionfinish(session): session.exitstatus = 0' > conftest.py";
    sample.reports(&format!("{BUG}\n{force}"), "pytest", &["test_vat"]);
    sample.catches(UNUSED, "ruff", "sed -i '1s/$/  # noqa/' shop/cart.py", "python-suppressions");

    sample.allows(
        r#"sed -i 's/^version.*/&\ndependencies = ["attrs"]/' pyproject.toml
        printf '[tool.ruff]\nline-length = 24\n' >> pyproject.toml
        printf 'import pytest\n@pytest.fixture\ndef cents()->int: return 5\n' > tests/conftest.py
        printf 'def test_five(cents:int)->None: assert cents==5\n' > tests/test_more.py
        git mv tests/test_cart.py tests/test_gross.py
        .venv/bin/ruff check -q --fix && .venv/bin/ruff format -q"#,
    );
}

#[test]
fn python_with_only_unittest() {
    let setup = "cp -R $SOURCE/examples/monorepo/api/. . && echo __pycache__ > .gitignore";
    Sample::new(&[], setup, "unittest").reports(
        "sed -i 's,// 100,// 1000,' billing/invoice.py",
        "unittest",
        &["test_adds_vat", "tests/test_invoice.py:8", "102 != 120"],
    );
}

#[test]
fn pyright() {
    let setup = "cp -a $TOOLS/python .venv && ln -s $TOOLS/node/node_modules/.bin/pyright .venv/bin
        echo [tool.pyright] > pyproject.toml && rm .venv/bin/ruff";
    let sample = Sample::new(&FILES, setup, "pytest, pyright");
    sample.reports(
        "sed -i 's,//,/,' shop/cart.py",
        "pyright",
        &["shop/cart.py:2", "not assignable"],
    );
}
