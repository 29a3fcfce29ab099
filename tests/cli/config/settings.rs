//! Run settings: default < the user's file < a variable < a flag.

use super::ONE_CHECK;
use crate::project::Project;

const FILE: &str = "../home/.config/verify/config.toml";

#[test]
fn each_layer_wins_over_those_below_it() {
    let project = Project::new(ONE_CHECK);
    project.write(FILE, "format = 'json'");
    project.verify(&["run"]).says("\"outcome\"");
    project.sh("VERIFY_FORMAT= verify run").says("\"outcome\"");
    project.sh("VERIFY_FORMAT=junit verify run").says("<testsuites");
    project.sh("VERIFY_FORMAT=xml verify run --format text").exits(0).says("OK verify");
}

#[test]
fn a_bad_setting_is_named_where_it_was_set() {
    let project = Project::new(ONE_CHECK);
    project.sh("VERIFY_JOBS=0 verify run").exits(2).says("VERIFY_JOBS must be a whole number");
    for (text, error) in [
        ("color = 'yes'", "config.toml: `color` must be auto, always or never"),
        ("job = 1", "config.toml: `job` is not one of jobs, color"),
        ("state_dir = 'state'", "config.toml: `state_dir` must be"),
    ] {
        project.write(FILE, text).verify(&["run"]).exits(2).says(error).never_says("VERIFY_");
    }
}

#[test]
fn a_comment_in_another_encoding_does_not_void_the_file() {
    let project = Project::new(ONE_CHECK);
    project.write(FILE, b"lock_tests = true # caf\xe9\r\n").verify(&["phase"]).says("green");
}

#[test]
fn the_state_folder_is_a_path_whatever_it_looks_like() {
    let project = Project::new(ONE_CHECK);
    project.sh("VERIFY_STATE_DIR=123 verify phase red; test -d 123").exits(0);
    project.write(FILE, "state_dir = '~/kept'");
    project.sh("unset VERIFY_STATE_DIR; verify phase red; test -d ~/kept").exits(0);
}
