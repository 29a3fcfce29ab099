use miette::GraphicalReportHandler;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use verify_first::config::{explain, to_toml};
use verify_first::policy::Policy;

use super::{check, globs, load};
use crate::project::Project;

const BASE: &str = "[checks.a]\ncommand = 'a'\n[checks.b]\ncommand = 'b'\n";

#[derive(Debug, Clone)]
struct Layer {
    default_retries: Option<u32>,
    retries: Option<u32>,
    variable: Option<(&'static str, String)>,
    paths: Vec<&'static str>,
    allow: Option<&'static str>,
}

fn layers() -> impl Strategy<Value = Vec<Layer>> {
    let retries = || proptest::option::of(0..10_u32);
    let glob = || select(vec!["src", "tests/**", "*.lock", "{a,b}/c"]);
    let variable = proptest::option::of((select(vec!["A", "b.c"]), "[ -~é\n\t\u{7f}]{0,6}"));
    let layer = (retries(), retries(), variable, vec(glob(), 0..3), proptest::option::of(glob()));
    let layer = layer.prop_map(|(default_retries, retries, variable, paths, allow)| Layer {
        default_retries,
        retries,
        variable,
        paths,
        allow,
    });
    vec(layer, 1..6)
}

impl Layer {
    fn text(&self) -> String {
        let variable = self.variable.as_ref();
        let lines = [
            self.default_retries.map(|count| format!("defaults.retries = {count}")),
            self.retries.map(|count| format!("checks.a.retries = {count}")),
            variable.map(|(name, text)| {
                format!("checks.b.env.{name:?} = {}", toml::Value::from(&**text))
            }),
            Some(format!("protect.paths = {:?}", self.paths)),
            self.allow.map(|glob| format!("scope.allow = [{glob:?}]")),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }
}

/// The layers as presets: all in one `extends`, or each extending the one before.
fn files(layers: &[Layer], chained: bool) -> Vec<(String, String)> {
    let mut files = vec![("0.toml".to_owned(), BASE.to_owned())];
    for (before, layer) in layers.iter().enumerate() {
        let extends =
            if chained { format!("extends = ['{before}.toml']\n") } else { String::new() };
        files.push((format!("{}.toml", before + 1), extends + &layer.text()));
    }
    let listed = &files[if chained { layers.len() } else { 0 }..];
    let root = format!("extends = {:?}", listed.iter().map(|file| &file.0).collect::<Vec<_>>());
    files.push(("verify.toml".to_owned(), root));
    files
}

fn loaded(files: &[(String, String)]) -> Policy {
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text)).collect();
    Policy { files: Vec::new(), ..load(&files).unwrap() }
}

const EVERY_KIND_OF_KEY: &str = r#"extends = ["rust", { preset = "team.toml", dir = "é" }]
[defaults]
container = { service = "php", files = ["c.yml"], workdir = "/app" }
env = { A = "é", B = 1 }
[checks.unit]
command = ["a", "b"] # naïve
fail_if = '(?<file>\S+)é:\d+'
hint = """
two lines"""
needs = ["own"]
timeout = "1m"
modes = ["full"]
[checks.own]
command = "\u00e9"
[ratchets.r]
paths = ["{a,b}/[cd]*"]
regex = "x+"
"#;

fn splinter() -> impl Strategy<Value = &'static str> {
    select(vec![
        "", "\n", "\r", "\t", "\"", "'", "'''", "[", "]", "[[", "{", "}", "=", ",", ".", "..", "/",
        "\\", "#", "(", "*", "é", "漢", "\u{301}", "\u{feff}", "\u{1b}", "\u{85}", "-1", "0x",
        "1e9",
    ])
}

proptest! {
    #![proptest_config(Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn the_last_value_wins_and_protection_only_adds_up(layers in layers()) {
        let policy = loaded(&files(&layers, false));
        let last = |value: fn(&Layer) -> Option<u32>| layers.iter().rev().find_map(value);
        let default = last(|layer| layer.default_retries).unwrap_or(0);
        prop_assert_eq!(check(&policy, "a").retries, last(|layer| layer.retries).unwrap_or(default));
        prop_assert_eq!(check(&policy, "b").retries, default);
        let variables = layers.iter().filter_map(|layer| layer.variable.clone());
        prop_assert_eq!(&check(&policy, "b").env, &variables.map(|(k, v)| (k.into(), v)).collect());
        let allow = layers.iter().rev().find_map(|layer| layer.allow);
        prop_assert_eq!(globs(&policy.scope.allow), Vec::from_iter(allow));
        for glob in layers.iter().flat_map(|layer| &layer.paths) {
            prop_assert_eq!(globs(&policy.protect.paths).iter().filter(|g| *g == glob).count(), 1);
        }
    }

    #[test]
    fn nesting_presets_equals_listing_them(layers in layers()) {
        let shown = |chained| format!("{:?}", loaded(&files(&layers, chained)));
        prop_assert_eq!(shown(true), shown(false));
    }

    #[test]
    fn what_config_prints_loads_as_the_same_policy(layers in layers()) {
        let (project, files) = (Project::empty(), files(&layers, false));
        for (path, text) in &files {
            project.write(path, text);
        }
        let printed = [("verify.toml".to_owned(), to_toml(&explain(&project.root).unwrap()))];
        prop_assert_eq!(format!("{:?}", loaded(&printed)), format!("{:?}", loaded(&files)));
    }

    #[test]
    fn a_damaged_policy_loads_or_is_explained(
        edits in vec((any::<Index>(), 0..4_usize, splinter()), 1..12),
    ) {
        let mut letters: Vec<_> = EVERY_KIND_OF_KEY.chars().collect();
        for (at, removed, inserted) in edits {
            let at = at.index(letters.len() - removed);
            letters.splice(at..at + removed, inserted.chars());
            let text = String::from_iter(&letters);
            let preset = text.split_once('\n').unwrap().1;
            let Err(invalid) = load(&[("verify.toml", &*text), ("team.toml", preset)]) else {
                continue;
            };
            let mut shown = invalid.summary();
            prop_assert!(!shown.contains('\n') && shown.contains(".toml:"), "{shown}");
            GraphicalReportHandler::new().render_report(&mut shown, &invalid).unwrap();
            prop_assert!(shown.contains("help:") && !shown.contains("Failed to read"), "{shown}");
        }
    }
}
