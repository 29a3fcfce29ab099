use verify_first::policy::{AgentName, Guard, Level, Phase, Region, RelPath};

use super::{ONE_CHECK, globs, load};
use crate::project::Project;

const TEAM: &str = "
[defaults]
before = '. ./env'
[checks.unit]
command = 'true'
quarantine = ['slow*']
select = { files = ['t/*'], command = 'run {files}' }
[protect]
tests = ['t']
settings = ['a.ini', { file = '**/p.toml', keys = ['tool.a'] }]
baselines = ['t/known.txt']
dependencies = ['.venv']
[ratchets.skips]
regex = 'skip'
within = ['code']
level = 'ask'
";
const IN_WEB: &str = "extends = [{ preset = 'team.toml', dir = 'web' }]\n";

#[test]
fn each_file_gets_its_strongest_guard() {
    let root =
        "[protect]\nsettings = [{ file = 'web/p.toml', keys = ['tool.b'] }]\nexcept = ['web/free']";
    let policy =
        load(&[("verify.toml", format!("{IN_WEB}{root}")), ("team.toml", TEAM.into())]).unwrap();
    for (path, guard, keys, is_locked) in [
        ("web/a.ini", Some(Guard::Setting), None, true),
        ("web/p.toml", Some(Guard::Setting), Some("tool.a tool.b"), false),
        ("web/t/p.toml", Some(Guard::Setting), None, true),
        ("web/t/known.txt", Some(Guard::Baseline), None, false),
        ("web/t/a.ini", Some(Guard::Test), None, true),
        ("web/A.INI", Some(Guard::Setting), None, true),
        ("web/P.toml", Some(Guard::Setting), Some("tool.a tool.b"), false),
        ("web/free/p.toml", None, None, false),
        ("p.toml", None, None, false),
    ] {
        let path = RelPath::new(path);
        assert_eq!(policy.guard(&path), guard, "{path}");
        assert_eq!(policy.setting_keys(&path).map(|keys| keys.join(" ")).as_deref(), keys);
        assert_eq!(policy.is_locked(&path, Phase::Green), is_locked, "{path}");
        assert!(!policy.is_locked(&path, Phase::Open));
    }
    assert_eq!(globs(&policy.protect.dependencies), ["web/.venv"]);
}

#[test]
fn a_new_regex_counts_everywhere_again() {
    let ratchet = |lines: &str| {
        let root = format!("{IN_WEB}{lines}");
        let ratchet = load(&[("verify.toml", &*root), ("team.toml", TEAM)]).unwrap().ratchets.pop();
        ratchet.map(|ratchet| (ratchet.within, ratchet.level)).unwrap()
    };
    assert_eq!(
        ratchet("[ratchets.skips]\nlevel = 'note'"),
        (Some(vec![Region::Code]), Level::Note)
    );
    assert_eq!(ratchet("[ratchets.skips]\nregex = '# skip'"), (None, Level::Ask));
    assert_eq!(ratchet("[ratchets.own]\nregex = 'TODO'"), (None, Level::Block));
}

#[test]
fn a_ratchet_for_code_counts_in_no_check_file() {
    let root = format!("{IN_WEB}[ratchets.skips]\ncode_only = true\n[protect]\ntests = ['web/u']");
    let policy = load(&[("verify.toml", &*root), ("team.toml", TEAM)]).unwrap();
    let count = |path| policy.ratchets[0].matches(&RelPath::new(path), b"skip").unwrap().len();
    assert_eq!(["web/a.py", "web/t/a.py", "web/u/a.py", "web/a.ini"].map(count), [1, 0, 0, 0]);
}

#[test]
fn an_agents_table_holds_for_that_agent_alone() {
    let policy = format!("{ONE_CHECK}[gemini]\nstop = 'fast'\nverifier.spec = 'spec.md'");
    let policy = load(&[("verify.toml", policy)]).unwrap();
    assert_eq!(
        AgentName::ALL.map(|name| policy.agent(name).fast_stop),
        [false, false, true, false]
    );
    assert_eq!(policy.guard(&RelPath::new("spec.md")), Some(Guard::Watched));
}

#[test]
fn config_prints_tables_within_values() {
    let root = "[checks.unit]\nquarantine = ['flaky*']\n[codex.verifier]\nrequired = true";
    let project = Project::new(&format!("{IN_WEB}{root}"));
    project.write("team.toml", TEAM);
    let shown = project.verify(&["config"]);
    shown.says("before = \". ./env\"").says("\"slow*\",").says("\"flaky*\",");
    shown.says(r#"select = { files = ["web/t/*"], command = "run {files}" }  # team.toml:7"#);
    shown.says(r#"  { file = "web/**/p.toml", keys = ["tool.a"] },"#).never_says("[gemini]");
    insta::assert_snapshot!(project.verify(&["config", "codex"]), @r#"
    exit 0
    [codex]
    verifier.required = true    # verify.toml:5
    stop = "full"               # default
    verifier.model = "inherit"  # default
    "#);
    let again = project.write("verify.toml", &shown.stdout).verify(&["config", "protect.settings"]);
    again.exits(0).says(r#"{ file = "web/**/p.toml", keys = ["tool.a"] }"#);
}
