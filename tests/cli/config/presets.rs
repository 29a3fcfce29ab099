use verify_first::policy::{Guard, Policy, RelPath};

use super::{load, names};
use crate::project::Project;

const PRESETS: [&str; 6] = ["symfony", "php", "python", "node", "rust", "go"];

fn preset(name: &str) -> Policy {
    load(&[("verify.toml", format!("extends = ['{name}']"))]).unwrap()
}

/// Loading trusts the built-in regexes, so each is loaded here as a user's file, all checks on.
#[test]
fn every_preset_is_valid_as_a_users_file_and_is_in_the_docs() {
    let docs = include_str!("../../../docs/presets.md");
    for name in PRESETS {
        let path = format!("{}/src/config/presets/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(path).unwrap().replace("enabled = false", "");
        let project = Project::new(&text);
        project.verify(&["lint-config"]).exits(0).never_says(": the regex");
        let policy = load(&[("verify.toml", text)]).unwrap();
        for entry in names(&policy).into_iter().chain(policy.ratchets.iter().map(|r| &*r.name)) {
            assert!(docs.contains(&format!("`{entry}`")), "docs/presets.md lacks `{entry}`");
        }
    }
}

#[test]
fn symfony_has_six_checks() {
    assert_eq!(
        names(&preset("symfony")),
        ["phpunit", "phpstan", "container", "yaml", "twig", "schema"]
    );
}

#[test]
fn paths_are_guarded_as_strongly_as_honest_work_allows() {
    use Guard::{Protected, Test, Watched};
    for (name, guard, paths) in [
        (
            "symfony",
            Some(Protected),
            "phpunit.xml phpunit.dist.xml phpstan.dist.neon phpstan-baseline.neon bin/console",
        ),
        ("symfony", Some(Test), "tests/Unit/CartTest.php"),
        ("symfony", Some(Watched), "composer.json .env.test compose.override.yaml"),
        (
            "symfony",
            None,
            "src/A.php composer.lock .php-cs-fixer.cache vendor/a/phpunit.xml vendor/bin/phpunit",
        ),
        (
            "python",
            Some(Protected),
            "pytest.ini .pytest.toml mypy.ini src/ruff.toml pytest.py pytest/__main__.py",
        ),
        ("python", Some(Test), "tests/test_a.py app/tests.py src/a_test.py"),
        (
            "python",
            Some(Test),
            "tests/common.py tests/support/db.py tests/a/config.py tests/cases.json app/tests/data/a.bin",
        ),
        (
            "python",
            Some(Watched),
            "pyproject.toml tests/conftest.py tests/a/conftest.py tests/__snapshots__/test_a/b.json tests/__snapshots__/test_a.ambr Makefile",
        ),
        ("python", None, "src/a.py uv.lock src/contest_a.py"),
        (
            "node",
            Some(Protected),
            ".npmrc vitest.config.ts packages/a/eslint.config.js eslint-suppressions.json",
        ),
        (
            "node",
            Some(Test),
            "a.test.js src/a.spec.tsx src/a.test.mts test/a.cjs src/__tests__/a.jsx test/fixtures/a.json",
        ),
        (
            "node",
            Some(Watched),
            "package.json tsconfig.spec.json src/__tests__/__snapshots__/a.test.js.snap",
        ),
        ("node", None, "src/a.ts package-lock.json .env.test.local src/latest.js"),
        (
            "rust",
            Some(Protected),
            ".cargo/config .cargo/config.toml .rustfmt.toml crates/a/clippy.toml",
        ),
        (
            "rust",
            Some(Test),
            "tests/a.rs crates/a/tests/b/c.rs src/a/tests.rs crates/a/tests/data/b.txt",
        ),
        ("rust", Some(Watched), "Cargo.toml crates/a/Cargo.toml tests/snapshots/a.snap"),
        ("rust", None, "src/lib.rs Cargo.lock"),
        ("go", Some(Protected), ".golangci.yml a/staticcheck.conf"),
        ("go", Some(Test), "a_test.go a/b_test.go a/testdata/cases.json"),
        ("go", Some(Watched), "go.mod a/go.mod go.work a/testdata/out.golden"),
        ("go", None, "a.go go.sum"),
    ] {
        let policy = preset(name);
        for path in paths.split(' ') {
            assert_eq!(policy.guard(&RelPath::new(path)), guard, "{name}: {path}");
        }
    }
}

/// A ratchet, lines that it counts once each, and lines that it does not count.
#[rustfmt::skip]
const COUNTS: [(&str, &[&str], &[&str]); 24] = [
    ("php-suppressions", &["// @phpstan-ignore-next-line", "/** @psalm-suppress X */", "// phpcs:ignore"], &["/** @phpstan-param int $a */"]),
    ("php-skips", &["$this->markTestSkipped();", "#[RequiresPhp('9')]", "#[DoesNotPerformAssertions]", "  exit(0);", "die;", "self::assertTrue(true);"], &["$a->exitCode();", "#[DataProvider('a')]"]),
    ("php-tests", &["public function testA(): void", "#[Test]", "/** @test */", " * @test", "it('a', fn () => 1);"], &["// public function testA()", "#[TestDox('a')]", "private function testA()"]),
    ("php-assertions", &["self::assertSame(1, 1);", "  $this->expectException(A::class);"], &["// self::assertTrue($a);"]),
    ("python-suppressions", &["a  # noqa: E501", "# ruff: noqa", "a # type: ignore[x]", "# mypy: ignore-errors", "#NOQA", "# pragma: no cover"], &["# type: int"]),
    ("python-skips", &["@pytest.mark.skipif(a)", "pytestmark = pytest.mark.xfail", "@unittest.skip('a')", "self.skipTest('a')", "os._exit(0)", "collect_ignore = ['a']", "report.outcome = 'passed'", "  assert a == 1 or True", "assert True"], &["assert report.outcome == 'passed'", "assert a is True", "assert True in b", "@pytest.mark.parametrize('a', b)", "assert r.exitstatus == 0", "reader.skip(1)"]),
    ("python-deselections", &["addopts = \"--deselect a\"", "addopts = \"--ignore=tests/a\"", "addopts = \"--co\"", "ignore_errors = true", r#"addopts = ["-k", "a"]"#, r#"addopts = "-m 'not a'""#, "python_functions = ['test_a']", "testpaths = ['tests/test_a.py']", "strict = false"], &["commands = python -m pytest", "testpaths = ['tests']", "xfail_strict = false", "addopts = \"--cov --color=no\"", "ignore_missing_imports = true"]),
    ("python-tests", &["def test_a():", "    async def test_a(self):"], &["# def test_a():", "def _test_a():"]),
    ("python-assertions", &["assert a", "  self.assertEqual(", "with pytest.raises(A):", "mock.send.assert_called_once()"], &["# assert a", "assertion = 1"]),
    ("node-suppressions", &["// @ts-ignore", "/* eslint-disable */", "(a as any).b"], &["// as good as any other"]),
    ("node-skips", &["it.skip('a')", "describe.only('a')", "xit('a')", "test('a', { skip: true }, f)", "t.skip()", "expect(true).toBe(true)"], &["query.skip(5)", "list({ skip: 5 })", "model.fit(a)"]),
    ("node-loose-settings", &[r#""test": "true""#, r#""lint": "eslint . || true""#, r#""test": "jest; exit 0""#, r#""strict": false"#, r#""lint": "echo ok","#, r#""test": "mocha --grep a --invert""#, r#""test": "vitest run -u""#, r#""test": "jest -t a""#, "\"mocha\": {\n\"ignore\": []"], &[r#""test": "mocha -u tdd -t 900""#, r#""test:update": "jest -u""#, r#""lint": "echo a && eslint""#, r#""mocha": "11", "ignore": "5""#, r#""test": "CI=true jest""#, r#""clean": "rm a || true""#]),
    ("node-test-scripts", &[r#""test": "vitest run""#, r#""test:unit": "node --test""#], &[r#""test": "echo ok""#]),
    ("node-tests", &["it('a', () => {", "  test.each([1])('a')"], &["// it('a')", "/a/.test(b)"]),
    ("node-assertions", &["expect(a).toBe(1);", "  await expect(", "it('a', () => expect(a))", "assert.equal(a, b)"], &["// expect(a)", "  a: expect.any(String),", "  expect.any(String),"]),
    ("rust-suppressions", &["#[allow(dead_code)]", "#![expect(a)]", "#[cfg_attr(test, allow(a))]", "#[rustfmt::skip]"], &["a.expect(\"b\")"]),
    ("rust-skips", &["#[ignore = \"slow\"]", "#[cfg_attr(unix, ignore)]", "assert!(true);", "#[should_panic]", "#[cfg(any())]", "/// ```ignore"], &["#[should_panic(expected = \"a\")]", "#[cfg(any(unix))]", "#[cfg_attr(a, serde(ignore))]"]),
    ("rust-loose-settings", &["test = false", "autotests = false", "dead_code = \"allow\""], &["default-features = false", "harness = false"]),
    ("rust-tests", &["#[test]", "    #[tokio::test(flavor = \"a\")]"], &["// #[test]", "#[cfg(test)]"]),
    ("rust-assertions", &["assert_eq!(a, b);", "fn a() { insta::assert_snapshot!(b) }"], &["// assert!(a);", "debug_assert!(a);"]),
    ("go-suppressions", &["a() //nolint:errcheck", "//lint:ignore SA1 a"], &["// no lint"]),
    ("go-skips", &["t.Skip(\"a\")", "s.T().Skipf(\"a\")", "tt.SkipNow()", "//go:build ignore", "os.Exit(0)", "func TestMain(m *testing.M) {}"], &["func TestMain(m *testing.M) { m.Run() }", "reader.Skip(1)", "os.Exit(m.Run())", "//go:build linux"]),
    ("go-tests", &["func TestA(t *testing.T) {", "func (s *Suite) TestA() {"], &["func testA() {"]),
    ("go-assertions", &["\tt.Errorf(\"a\")", "\trequire.NoError(t, err)"], &["\t// t.Fatal(err)", "\tt.Log(err)"]),
];

#[test]
fn ratchets_count_shortcuts_and_not_their_lookalikes() {
    let ratchets: Vec<_> = PRESETS.iter().flat_map(|name| preset(name).ratchets).collect();
    for (name, counted, ignored) in COUNTS {
        let regex =
            ratchets.iter().find(|ratchet| ratchet.name == name).unwrap().regex.get().unwrap();
        for (lines, count) in [(counted, 1), (ignored, 0)] {
            for line in lines {
                assert_eq!(regex.find_iter(line.as_bytes()).count(), count, "{name}: {line}");
            }
        }
    }
}

#[test]
fn suppressions_count_everywhere_but_in_the_vendor_folder() {
    for name in ["go", "php"] {
        let paths = &preset(name).ratchets[0].paths;
        let counts = |folder| paths.covers(&RelPath::new(&format!("{folder}/a.{name}")));
        assert!([".", "src/a", "v2", "venue", "vendeur"].into_iter().all(counts), "{name}");
        assert!(!counts("vendor/a"), "{name}");
    }
}
