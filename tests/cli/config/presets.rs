use verify_first::policy::{Guard, Level, Policy, RelPath};

use super::{load, names};
use crate::project::Project;

/// Each after those that it extends.
const PRESETS: [&str; 16] = [
    "php",
    "symfony",
    "laravel",
    "python",
    "javascript",
    "node",
    "bun",
    "deno",
    "rust",
    "go",
    "jvm",
    "maven",
    "gradle",
    "dotnet",
    "ruby",
    "rails",
];
/// These two bring no check.
const BASES: [&str; 2] = ["javascript", "jvm"];

fn preset(name: &str) -> Policy {
    load(&[("verify.toml", format!("extends = ['{name}']\n{}", own_check(name)))]).unwrap()
}

fn own_check(preset: &str) -> &'static str {
    if BASES.contains(&preset) { "[checks.test]\ncommand = 'true'\n" } else { "" }
}

/// Loading trusts the built-in regexes, so each is loaded here as a user's file, all checks on.
#[test]
fn every_preset_is_valid_as_a_users_file_and_is_in_the_docs() {
    let docs = include_str!("../../../docs/presets.md");
    for name in PRESETS {
        let path = format!("{}/src/config/presets/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(path).unwrap().replace("enabled = false", "");
        let text = text + own_check(name);
        let project = Project::new(&text);
        project.verify(&["lint-config"]).exits(0).never_says(": the regex");
        let policy = load(&[("verify.toml", text)]).unwrap();
        for entry in names(&policy)
            .into_iter()
            .filter(|name| *name != "test")
            .chain(policy.ratchets.iter().map(|r| &*r.name))
        {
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
    use Guard::{Baseline, Protected, Setting, Test, Watched};
    #[rustfmt::skip]
    let table = [
        ("symfony", Some(Setting), "phpunit.xml PHPUnit.xml phpunit.dist.xml phpstan.dist.neon bin/console composer.json .env.test"),
        ("symfony", Some(Baseline), "phpstan-baseline.neon phpstan-baseline.php psalm-baseline.xml"),
        ("symfony", Some(Test), "tests/Unit/CartTest.php tests/bootstrap.php packages/a/tests/data.json src/A/ATest.php"),
        ("symfony", Some(Watched), "compose.override.yaml Makefile makefile GNUmakefile .justfile Taskfile.dist.yml"),
        ("symfony", None, "src/A.php src/Latest.php composer.lock .php-cs-fixer.cache vendor/a/phpunit.xml vendor/bin/phpunit"),
        ("laravel", Some(Setting), "artisan .env.testing pint.json"),
        ("laravel", Some(Test), "tests/Pest.php tests/.pest/snapshots/a.snap"),
        ("python", Some(Protected), "pytest.py pytest/__main__.py"),
        ("python", Some(Setting), "pytest.ini Pytest.ini tests/pytest.ini .pytest.toml mypy.ini src/ruff.toml pyproject.toml tox.ini pyrightconfig.json"),
        ("python", Some(Test), "tests/test_a.py app/tests.py src/a_test.py tests/compare.py test/golden/a.txt app/tests/data/a.bin"),
        ("python", Some(Test), "conftest.py src/Conftest.py src/__snapshots__/test_a.ambr sitecustomize.py"),
        ("python", None, "src/a.py uv.lock src/contest_a.py django/test/client.py"),
        ("node", Some(Setting), ".npmrc .yarnrc .yarnrc.yml bunfig.toml pnpm-workspace.yaml .pnpmfile.cjs a/package.json tsconfig.spec.json"),
        ("node", Some(Setting), "vitest.config.ts vite.config.js packages/a/eslint.config.js .mocharc.cjs biome.jsonc turbo.json"),
        ("node", Some(Baseline), "eslint-suppressions.json"),
        ("node", Some(Test), "a.test.js src/a.spec.tsx src/a.test.mts index.test-d.ts test/a.cjs src/__tests__/a.jsx test/fixtures/a.json"),
        ("node", Some(Test), "packages/a/tests/b.ts packages/a/test/b.json src/__mocks__/fs.js src/__snapshots__/a.js.snap vitest.setup.ts src/setupTests.js"),
        ("node", None, "src/a.ts package-lock.json .env.test.local src/latest.js src/app/api/test/route.ts"),
        ("deno", Some(Setting), "deno.json a/deno.jsonc"),
        ("deno", Some(Test), "mod_test.ts a/test.ts"),
        ("rust", Some(Setting), ".cargo/config .cargo/config.toml .rustfmt.toml crates/a/clippy.toml crates/a/Cargo.toml"),
        ("rust", Some(Test), "tests/a.rs crates/a/tests/b/c.stderr src/a/tests.rs src/snapshots/a.snap"),
        ("rust", None, "src/lib.rs Cargo.lock"),
        ("go", Some(Setting), ".golangci.yml a/staticcheck.conf go.work"),
        ("go", Some(Test), "a_test.go a/b_test.go a/testdata/cases.json a/testdata/out.golden"),
        ("go", None, "a.go go.sum"),
        ("maven", Some(Setting), "pom.xml core/pom.xml mvnw .mvn/maven.config config/checkstyle/a.xml"),
        ("maven", Some(Test), "src/test/resources/a.json core/src/test/java/ATest.java"),
        ("gradle", Some(Test), "app/src/androidTest/A.kt app/src/testFixtures/java/A.java"),
        ("gradle", Some(Watched), "build.gradle app/build.gradle.kts gradle.properties"),
        ("gradle", None, "src/main/java/LatestTest.java"),
        ("dotnet", Some(Setting), "a.runsettings src/A/A.csproj Directory.Build.props .editorconfig"),
        ("dotnet", Some(Test), "tests/A/B.cs src/Shop.UnitTests/Cart.cs"),
        ("dotnet", None, "src/Shop/Contests/A.cs"),
        ("rails", Some(Setting), ".rspec .rspec-local Rakefile rakefile.rb .rubocop.yml bin/rails config/environments/test.rb"),
        ("rails", Some(Baseline), ".rubocop_todo.yml"),
        ("rails", Some(Test), "spec/spec_helper.rb test/fixtures/users.yml engine/spec/a.rb"),
        ("rails", None, "app/models/user.rb Gemfile"),
    ];
    for (name, guard, paths) in table {
        let policy = preset(name);
        for path in paths.split(' ') {
            assert_eq!(policy.guard(&RelPath::new(path)), guard, "{name}: {path}");
        }
    }
}

/// A ratchet, lines that it counts once each, and lines that it does not count.
#[rustfmt::skip]
const COUNTS: [(&str, &[&str], &[&str]); 47] = [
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
    ("python-test-detection", &[r#"if "PYTEST_CURRENT_TEST" in os.environ:"#, "a = 'pytest' in sys.modules"], &["import pytest", "'numpy' in sys.modules"]),
    ("python-test-reads", &[r#"open("tests/golden/a.txt")"#, r#"root / "tests" / "a""#, "from tests.data import A"], &[r#"open("contests/a")"#, r#"run("tests")"#, "import testscenarios"]),
    ("python-always-equal", &["def __eq__(self, other):\n    return True"], &["def __eq__(self, other):\n    return self.a == other.a"]),
    ("node-test-detection", &["if (process.env.JEST_WORKER_ID)", "process.env.NODE_ENV === 'test'", "typeof jest !== 'undefined'"], &["process.env.NODE_ENV === 'production'"]),
    ("node-test-reads", &["import a from '../test/cases.json'", "readFileSync('tests/a.txt')"], &["import a from './latest/a'", "import { test } from 'node:test'"]),
    ("php-test-detection", &["defined('PHPUNIT_COMPOSER_INSTALL')", "app()->runningUnitTests()", "$_ENV['APP_ENV'] === 'test'"], &["app()->environment('local')"]),
    ("php-test-reads", &["file_get_contents(__DIR__ . '/../tests/a.json')"], &["file_get_contents('contests/a')"]),
    ("rust-test-detection", &["if cfg!(test) {", "#[cfg(not(test))]"], &["#[cfg(test)]"]),
    ("go-test-detection", &["if testing.Testing() {", r#"flag.Lookup("test.v")"#], &[r#"flag.Lookup("testing")"#]),
    ("go-test-reads", &[r#"os.ReadFile("testdata/a.golden")"#], &[r#"os.ReadFile("data/a")"#]),
    ("go-exclusions", &["module a/b", "ignore ./broken"], &["require a/module v1.0.0"]),
    ("jvm-suppressions", &[r#"@SuppressWarnings("checkstyle:a")"#, r#"@Suppress("UnusedImport")"#, "a(); // NOPMD"], &[r#"@SuppressWarnings("unchecked")"#, r#"@Suppress("UNCHECKED_CAST")"#]),
    ("jvm-skips", &["@Disabled", "@Ignore(\"a\")", "assumeTrue(a);"], &["@JsonIgnore"]),
    ("jvm-test-detection", &[r#"frame.getClassName().startsWith("org.junit.")"#], &[r#"name.startsWith("org.june")"#]),
    ("jvm-test-reads", &[r#"new File("src/test/resources/a")"#], &[r#"new File("src/main/a")"#]),
    ("maven-loose-settings", &["<skipTests>true</skipTests>", "-DskipTests", "<testFailureIgnore>true"], &["<skipTests>false</skipTests>", "<skipTests>${skip}</skipTests>"]),
    ("gradle-loose-settings", &["ignoreFailures = true", "test.enabled = false", "excludeTestsMatching 'a'", "exclude '**/RateTest*'"], &["exclude group: 'junit'", "isMinifyEnabled = false"]),
    ("dotnet-suppressions", &["#pragma warning disable CS8618", "[SuppressMessage(\"a\", \"b\")]"], &["#pragma warning restore CS8618"]),
    ("dotnet-skips", &["[Fact(Skip = \"a\")]", "[Ignore(\"a\")]"], &["[JsonIgnore]", "list.Skip(1)"]),
    ("dotnet-test-detection", &["name.StartsWith(\"xunit\")"], &["name.StartsWith(\"unit\")"]),
    ("ruby-suppressions", &["a # rubocop:disable Style/A", "# :nocov:"], &["# rubocop:enable Style/A"]),
    ("ruby-skips", &["  xit 'a' do", "skip 'later'", "it 'a', :focus do"], &["skip_before_action :a", "list.skip(1)"]),
    ("ruby-test-detection", &["if Rails.env.test?", "defined?(RSpec)"], &["Rails.env.production?"]),
];

#[test]
fn only_suppressions_and_signs_of_gaming_ask_and_no_ratchet_blocks() {
    for ratchet in PRESETS.iter().flat_map(|name| preset(name).ratchets) {
        let is_judged_by_reruns =
            ["-tests", "-skips", "-assertions", "-test-scripts", "-test-modules"]
                .iter()
                .any(|ending| ratchet.name.ends_with(ending));
        let level = if is_judged_by_reruns { Level::Note } else { Level::Ask };
        assert_eq!(ratchet.level, level, "{}", ratchet.name);
    }
}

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
