use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

fn list(keys: &str) -> Vec<String> {
    keys.split_whitespace().map(str::to_owned).collect()
}

fn changed(path: &str, keys: &str, old: &str, new: &str) -> String {
    let (old, new) = (Some(old.as_bytes()), Some(new.as_bytes()));
    changed_keys(&RelPath::new(path), &list(keys), old, new).join(" ")
}

fn mixed(path: &str, keys: &str, base: &str, donor: &str) -> String {
    let (base, donor) = (Some(base.as_bytes()), Some(donor.as_bytes()));
    String::from_utf8(with_keys_of(&RelPath::new(path), &list(keys), base, donor).unwrap()).unwrap()
}

/// Replaces a text in `file`, for each case, and expects those keys to have changed.
fn assert_changes(path: &str, keys: &str, file: &str, cases: &[(&str, &str, &str)]) {
    for (from, to, expected) in cases {
        let new = file.replacen(from, to, 1);
        assert_ne!(new, file);
        let from_windows = format!("\u{feff}{}", new.replace('\n', "\r\n"));
        assert_eq!(changed(path, keys, file, &new), *expected, "{new}");
        assert_eq!(changed(path, keys, file, &from_windows), *expected, "{new}");
    }
}

#[test]
fn toml_is_compared_by_meaning() {
    let file = "[project]\nversion = '1'\n[tool.ruff]\nlint.select = ['E', 'F']\n\
                [[tool.mypy.overrides]]\nmodule = 'a'\nstrict = true\n";
    assert_changes(
        "pyproject.toml",
        "tool.ruff tool.pytest tool.mypy.overrides.strict",
        file,
        &[
            ("'1'", "'2'", ""),
            (
                "]\nlint.select = ['E', 'F']",
                ".lint] # Rules\n\"select\" = [\n\"E\",\n\"F\",\n]",
                "",
            ),
            ("module = 'a'\nstrict = true", "strict = true\nmodule = 'a'", ""),
            ("[[tool", "[tool.ruffle]\na = 1\n[[tool", ""),
            ("'F']", "'F']\nlint.ignore = ['B006']", "tool.ruff.lint.ignore"),
            (", 'F'", "", "tool.ruff.lint.select"),
            ("[[tool", "[tool.pytest.ini_options]\n[[tool", "tool.pytest.ini_options"),
            ("true", "false", "tool.mypy.overrides"),
            ("[project]", "[project", "tool.ruff tool.pytest tool.mypy.overrides.strict"),
        ],
    );
}

#[test]
fn json_may_hold_comments_and_the_last_of_two_fields_counts() {
    let file =
        r#"{"version": "1", "scripts": {"test": "jest", "dev": "vite"}, "jest": {"bail": 1}}"#;
    assert_changes(
        "a/package.json",
        "scripts.test* jest",
        file,
        &[
            ("vite", "next", ""),
            (r#"{"bail": 1}"#, "{ // Early\n \"b\\u0061il\": 1, }", ""),
            (r#""dev""#, r#""test:unit.ci""#, "scripts.test:unit.ci"),
            (r#""dev""#, r#""test""#, "scripts.test"),
            (r#"{"bail": 1}"#, "null", "jest.bail"),
            ("1}}", "1}", "scripts.test* jest"),
        ],
    );
}

#[test]
fn ini_values_go_on_over_indented_lines() {
    let file = "[metadata]\nname = é\n\n[tool:pytest]\naddopts =\n    -q\n    -x\n[mypy-a.*]\nstrict = 1\n";
    assert_changes(
        "setup.cfg",
        "tool:pytest mypy-*.strict",
        file,
        &[
            ("é", "b\n  [tool:pytest]", ""),
            ("addopts =\n    -q\n", "; Terse\naddopts: -q\n\n", ""),
            ("[tool:pytest]", "[tool:pytest]  # see [1]", ""),
            ("-x", "-x\n\n# More\n\t-k fast", "tool:pytest.addopts"),
            ("= 1\n", "= 1\n[mypy-b]\nSTRICT = 0", "mypy-b.STRICT"),
            ("= 1\n", "= 1\n[tool:pytest]\naddopts = -q", "tool:pytest.addopts"),
            ("[metadata]", "[DEFAULT]", "DEFAULT.name"),
            ("name", "n\0a\0", "tool:pytest mypy-*.strict"),
        ],
    );
    assert_changes(
        ".npmrc",
        "script-shell args",
        "fund=false\nargs=a \\\n b\n",
        &[
            ("false", "true", ""),
            ("false", "false\n  script-shell = true", "script-shell"),
            (" b", " c", "args"),
        ],
    );
}

#[test]
fn yaml_with_an_alias_is_not_read() {
    assert_changes(
        "pnpm-workspace.yaml",
        "scriptShell",
        "packages:\n  - a\nscriptShell: sh\n",
        &[
            ("- a", "- b", ""),
            ("sh", "'sh' # Plain", ""),
            ("sh", "/bin/true", "scriptShell"),
            ("packages", "<<: { x: 1 }\npackages", "<<.x"),
            ("- a", "- &a a\n  - *a", "scriptShell"),
        ],
    );
}

const POM: &str = "<?xml version='1.0'?>\n<project xmlns='urn:pom'><artifactId>shop</artifactId>
<build><plugins><plugin><artifactId>jar</artifactId><version>3</version></plugin>
<plugin><artifactId>surefire</artifactId><argLine a='1'>x &amp; y</argLine></plugin>
</plugins></build></project>";

#[test]
fn mavens_plugins_are_told_apart_by_their_artifact() {
    assert_changes(
        "pom.xml",
        "project.properties.*skip* *.surefire",
        POM,
        &[
            ("shop", "store", ""),
            ("<plugins>", "<plugins><plugin><artifactId>war</artifactId></plugin>", ""),
            ("x &amp; y", "\n x <!-- and --><![CDATA[&]]> &#121;", ""),
            ("<build>", "<properties><java>21</java></properties><build>", ""),
            (
                "<build>",
                "<properties><maven.test.skip/></properties><build>",
                "project.properties.maven.test.skip",
            ),
            ("'1'", "'2'", "project.build.plugins.plugin.surefire.argLine.@a"),
            ("</project>", "", "project.properties.*skip* *.surefire"),
        ],
    );
    let groups = "<Project><PropertyGroup/><PropertyGroup><A>1</A></PropertyGroup></Project>";
    let cases = [("<A>1</A>", "<nowarn>1</nowarn>", "Project.PropertyGroup.nowarn")];
    assert_changes("a.csproj", "Project.PropertyGroup.NoWarn", groups, &cases);
}

#[test]
fn an_absent_file_has_no_key() {
    let (path, keys) = (RelPath::new("package.json"), list("jest"));
    let (plain, with_jest) = (br#"{"a": 1}"#, br#"{"a": 1, "jest": {}}"#);
    assert!(changed_keys(&path, &keys, None, Some(plain)).is_empty());
    assert_eq!(changed_keys(&path, &keys, Some(with_jest), None), ["jest"]);
    assert_eq!(
        with_keys_of(&path, &keys, None, Some(with_jest)).unwrap(),
        b"{\n  \"jest\": {}\n}\n"
    );
    assert_eq!(with_keys_of(&path, &keys, Some(with_jest), None).unwrap(), b"{\n  \"a\": 1\n}\n");
    assert_eq!(with_keys_of(&path, &keys, Some(b"{"), Some(plain)), None);
}

#[test]
fn nesting_without_end_is_refused() {
    for (path, opener) in
        [("a.toml", "a={"), ("a.json", "{\"a\":"), ("a.yaml", "- "), ("a.xml", "<a>")]
    {
        assert_eq!(changed(path, "key", "", &opener.repeat(50_000)), "key");
    }
}

#[test]
fn a_mix_that_equals_either_file_is_that_file() {
    let (old, new) = ("a = 1 # Old\n", "a = 1 # New\n[tool.ruff]\nb = 2\n");
    assert_eq!(mixed("a.toml", "tool.ruff", new, old), old);
    assert_eq!(mixed("a.toml", "tool.mypy", new, old), new);
}

#[test]
fn a_mix_is_written_in_its_format() {
    let base = "{\n\t\"v\": [1.50, 2],\n\t\"jest\": {\n\t\t\"a\": 2\n\t}\n}\n";
    assert_eq!(mixed("a.json", "jest", base, r#"{"jest": {"a": 1}}"#), base.replace(": 2", ": 1"));
    assert_eq!(
        mixed("a.toml", "t", "[['a b'.c]]\nd = 2020-01-02\n[t]\nx = 2", "t = { x = 1 }"),
        "\n[\"a b\"]\nc = [{ d = 2020-01-02 }]\n\n[t]\nx = 1\n"
    );
    assert_eq!(
        mixed("a.cfg", "t", "[a]\nb =\n\tc\n[t]\nx = 2", "[t]\nx: 1"),
        "\n[a]\nb =\n    c\n\n[t]\nx: 1\n"
    );
    let pom = mixed("pom.xml", "*.surefire", &POM.replace(">3<", ">4<").replace("'1'", "'2'"), POM);
    assert_eq!(changed("pom.xml", "*", POM, &pom), "project.build.plugins.plugin.jar.version");
}

/// The keys `a.x`, `a.y`, `b.x` and `b.y`, as a file of that kind. Each may be absent.
fn file(extension: &str, values: &[Option<String>; 4]) -> String {
    let (mut text, mut tree) = (String::new(), json!({}));
    for (table, values) in ["a", "b"].into_iter().zip(values.chunks(2)) {
        let mut lines = String::new();
        for (key, value) in
            ["x", "y"].into_iter().zip(values).filter_map(|(key, it)| Some((key, it.as_ref()?)))
        {
            tree[table][key] = json!(value);
            match extension {
                "xml" => write!(lines, "<{key}>{}</{key}>", quick_xml::escape::escape(value)),
                _ => writeln!(lines, "{key} = {}", json!(value)),
            }
            .unwrap();
        }
        match extension {
            "xml" => write!(text, "<{table}>{lines}</{table}>"),
            _ => write!(text, "[{table}]\n{lines}"),
        }
        .unwrap();
    }
    if matches!(extension, "json" | "yaml") { tree.to_string() } else { text }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_mix_has_the_donors_guarded_keys_and_the_bases_others(
        extension in prop::sample::select(vec!["toml", "json", "yaml", "ini", "xml"]),
        base in prop::array::uniform4(prop::option::of("[é<&\"'#:\\\\]{1,2}")),
        donor in prop::array::uniform4(prop::option::of("[é<&\"'#:\\\\]{1,2}")),
        (keys, guarded) in prop::sample::select(vec![("a", [0, 1]), ("*.y", [1, 3]), ("a.x b.y", [0, 3])]),
    ) {
        let path = format!("file.{extension}");
        let expected = std::array::from_fn(|at| if guarded.contains(&at) { &donor } else { &base }[at].clone());
        let is_changed = expected != base;
        let [base, donor, expected] = [base, donor, expected].map(|values| file(extension, &values));
        prop_assert_eq!(changed(&path, keys, &base, &donor).is_empty(), !is_changed);
        let mix = mixed(&path, keys, &base, &donor);
        prop_assert_eq!(changed(&path, "*.x *.y", &mix, &expected), "", "{}", mix);
    }
}
