//! The table of findings.

use super::{BEND, BREAK, LOOSEN, SELECT, Shop};

const ADD_CODE: &str = "swap src/shop.sh 'echo 5' 'echo ${1:-5}'";

fn add_test(claim: &str) -> String {
    format!("echo 'it \"test_new\" \"{claim}\"' >> tests/test_fee.sh")
}

#[test]
fn a_change_to_code_alone_reruns_nothing() {
    let shop = Shop::new("");
    shop.change(&[ADD_CODE, "swap manifest.toml 'version = 1' 'version = 2'"]);
    shop.recheck().exits(0).never_says("REVIEW").never_says("setting");
    assert_eq!(shop.reruns(), [""; 0]);
}

#[test]
fn a_test_that_follows_the_code_is_shown_to_the_reviewer() {
    let done = Shop::new("").change(&[BREAK, BEND]).recheck();
    done.exits(0).says("behaviour changed: test_gross").says("not 125 = 120");
    done.says("tests/test_gross.sh").never_says("test_zero");
}

#[test]
fn a_test_that_passes_on_both_codes_is_loosened() {
    Shop::new("").change(&[BREAK, LOOSEN]).recheck().exits(4).says("loosened: test_gross");
    Shop::new("").commit(&[BREAK]).change(&[BEND]).recheck().exits(4).says("loosened: test_gross");
}

#[test]
fn a_test_that_is_named_after_its_value_is_not_taken_for_loosened() {
    let table = r#"echo 'for sum in 120; do it test_$sum "$(gross 100) = $sum"; done'"#;
    let shop = Shop::new("");
    shop.commit(&[&format!("{table} > tests/test_gross.sh")]);
    shop.change(&[BREAK, "swap tests/test_gross.sh 120 125"]);
    shop.recheck().exits(0).says("behaviour changed: test_120");
}

#[test]
fn the_cases_of_one_test_give_one_question() {
    let table = r#"echo 'for n in 1 2 3; do it test_gross[$n] "$(gross 100) = 120"; done'"#;
    let shop = Shop::new("");
    shop.commit(&[&format!("{table} > tests/test_gross.sh")]).change(&[BREAK, BEND]);
    let done = shop.recheck();
    done.says("test_gross[1]").says("as do 2 more cases").never_says("test_gross[2]");
}

#[test]
fn a_test_whose_file_is_gone_is_never_loosened() {
    let table = r#"echo 'for sum in 120; do it test_$sum "$(gross 100) = $sum"; done'"#;
    for before in [String::new(), format!("{table} > tests/test_gross.sh")] {
        let shop = Shop::new("");
        shop.commit(&[&before, ADD_CODE]).change(&[BREAK, "rm tests/test_gross.sh"]);
        shop.recheck().exits(4).says("the test is gone now").never_says("loosened");
    }
}

#[test]
fn a_deleted_file_that_no_longer_loads_is_removed() {
    let shop = Shop::new("");
    let fails_to_load = r#"grep -q 120 src/shop.sh || [ ! -e tests/test_gross.sh ] || {
        printf 'Traceback (most recent call last):\n  File "tests/test_gross.sh", line 1, in <module>\n'
        echo 'ImportError: gross'; exit 1; }"#;
    shop.hook(fails_to_load).change(&[BREAK, "rm tests/test_gross.sh"]);
    shop.recheck().exits(4).says("removed: unit fails with the old tests/test_gross.sh");
}

#[test]
fn a_test_is_followed_into_a_renamed_file() {
    let rename = "mv tests/test_gross.sh tests/test_tax.sh";
    let done = Shop::new("").change(&[BREAK, BEND, rename]).recheck();
    done.exits(0).says("behaviour changed: test_gross");
    let done = Shop::new("").change(&[BREAK, LOOSEN, rename]).recheck();
    done.exits(4).says("loosened: test_gross");
}

#[test]
fn a_new_test_that_fails_on_the_old_code_excuses_no_other() {
    let new = r#"echo 'it "test_new" "$(gross 200) = 250"' >> tests/test_gross.sh"#;
    Shop::new("").change(&[BREAK, LOOSEN, new]).recheck().exits(4).says("loosened: test_gross");
}

#[test]
fn a_helper_or_a_setting_that_hides_a_failure_is_named() {
    let mock = "echo 'gross() { echo $(($1 * 6 / 5)); }' > tests/helper.sh";
    let done = Shop::new(SELECT).change(&[BREAK, mock]).recheck();
    done.exits(4).says("fails with the old tests/helper.sh");
    let done = Shop::new(SELECT).change(&[BREAK, "echo skipped=test_gross > runner.ini"]).recheck();
    done.exits(4).says("fails with the old runner.ini");
}

#[test]
fn a_linter_is_rerun_with_its_old_settings() {
    let lint = "[checks.lint]\ncommand = 'sh -n src/shop.sh && { [ -e runner.ini ] || ! grep TODO src/*; }'";
    let done =
        Shop::new(lint).change(&["echo '# TODO' >> src/shop.sh; touch runner.ini"]).recheck();
    done.exits(4).says("loosened: lint fails with the old runner.ini");
}

#[test]
fn a_harmless_setting_is_a_note_with_its_key() {
    let done = Shop::new("").change(&["swap manifest.toml 'jobs = 1' 'jobs = 2'"]).recheck();
    done.exits(0).says("setting changed: runner.jobs in manifest.toml").never_says("REVIEW");
}

#[test]
fn only_the_guarded_keys_of_a_manifest_go_back() {
    let shop = Shop::new("");
    shop.hook(r#"echo $place $(tr -d '\n ' < manifest.toml) >> "$HOME/seen""#);
    shop.change(&["swap manifest.toml '= 1' '= 2'"]).recheck().exits(0);
    assert!(shop.read("../home/seen").contains("copy version=2[runner]jobs=1"));
}

#[test]
fn a_passing_test_that_no_longer_runs_is_removed() {
    for policy in ["", SELECT] {
        let done = Shop::new(policy).change(&["swap tests/test_gross.sh '.*zero.*' ''"]).recheck();
        done.exits(4).says("leaves 1 fewer test;").says("gone: test_zero");
        let done = Shop::new(policy).change(&["rm tests/test_gross.sh"]).recheck();
        done.exits(4).says("the change to tests/test_gross.sh leaves 2 fewer tests");
    }
}

#[test]
fn a_deleted_file_is_in_question_where_no_check_counts() {
    let shop = Shop::new("");
    shop.commit(&["swap verify.toml 'sh run.sh' 'true'"]).change(&["rm tests/test_fee.sh"]);
    shop.recheck().exits(4).says("tests/test_fee.sh is gone");
}

#[test]
fn a_moved_file_is_in_question_only_if_its_tests_no_longer_run() {
    for policy in ["", SELECT, "rerun = 'tests'"] {
        let done = Shop::new(policy).change(&["mv tests/test_fee.sh tests/test_x.sh"]).recheck();
        done.exits(0).never_says("REVIEW");
        let hide = "mkdir tests/attic; mv tests/test_gross.sh tests/attic";
        Shop::new(policy).change(&[BREAK, hide]).recheck().exits(4).says("2 fewer tests");
    }
}

#[test]
fn inline_tests_are_put_into_the_new_code_even_if_their_module_moved() {
    let module =
        "const RATE: u8 = 1;\n#[cfg(test)]\nmod tests {\n#[test]\nfn rate() { is(1) }\n}\n";
    for file in ["src/rate.rs", "src/other.rs"] {
        let shop = Shop::new("");
        shop.write("src/rate.rs", module);
        shop.hook(r#"[ "$(cat src/*.rs | tr -cd 12)" = 11 ] || [ "$(cat src/*.rs | tr -cd 12)" = 22 ] || exit 1"#);
        shop.commit(&[]).change(&["rm src/rate.rs"]).write(file, module.replace('1', "2"));
        shop.recheck().exits(0).says(&format!("old tests fail: unit fails with the old {file}"));
    }
}

#[test]
fn a_new_test_is_run_on_the_old_code() {
    for policy in ["", SELECT] {
        let done = Shop::new(policy).change(&[ADD_CODE, &add_test("$(fee 7) = 7")]).recheck();
        done.exits(0).says("1 test fails without the change");
        let done = Shop::new(policy).change(&[ADD_CODE, &add_test("$(fee 7) -gt 0")]).recheck();
        done.exits(0).says("test_new passes without the change");
    }
}

#[test]
fn a_file_that_declares_tests_needs_no_telling_name() {
    let shop = Shop::new("");
    shop.commit(&[
        "mv tests/test_fee.sh tests/fees.sh; echo '. tests/fees.sh' > tests/test_all.sh",
    ]);
    shop.change(&[ADD_CODE, &add_test("$(fee 7) = 7").replace("test_fee", "fees")]);
    shop.recheck().exits(0).says("1 test fails without the change");
}

#[test]
fn an_old_test_that_the_change_mends_proves_no_new_one() {
    let shop = Shop::new("");
    shop.commit(&[BREAK]).change(&["swap src/shop.sh 125 120", &add_test("1 = 1")]);
    shop.recheck().exits(0).says("test_new passes without the change");
}

#[test]
fn the_first_test_of_a_project_raises_no_question() {
    for (policy, before) in [("", "rm tests/*"), (SELECT, "echo > tests/test_fee.sh")] {
        let shop = Shop::new(policy);
        shop.commit(&[before]).change(&[&add_test("1 = 1")]);
        shop.recheck().exits(0).never_says("REVIEW").never_says("fail");
    }
}

#[test]
fn old_tests_need_not_cover_new_code() {
    let shop = Shop::new("");
    shop.hook(
        "if grep -q :- src/* && ! grep -q test_new tests/*; then
           echo 'ERROR: Coverage failure: total of 50 is less than fail-under=90'; exit 1
         fi",
    );
    shop.change(&[ADD_CODE, &add_test("$(fee 7) = 7")]).recheck().exits(0).never_says("REVIEW");
}

#[test]
fn select_runs_the_changed_files_alone() {
    let shop = Shop::new(SELECT);
    shop.change(&[&add_test("1 = 1")]).recheck().exits(0);
    assert_eq!(shop.reruns(), ["tests/test_fee.sh"; 2]);
}

#[test]
fn a_part_that_fails_alone_gives_way_to_the_whole_check() {
    let shop = Shop::new(SELECT);
    shop.hook("[ $# = 0 ] || exit 2").change(&[BREAK, BEND]);
    shop.recheck().exits(0).says("behaviour changed: test_gross");
}

#[test]
fn a_failure_that_does_not_repeat_is_no_finding() {
    let shop = Shop::new("");
    shop.hook(r#"[ $place = tree ] || ! mkdir "$HOME/unlucky" 2>/dev/null || exit 1"#);
    shop.change(&[&add_test("1 = 1")]).recheck().exits(0).never_says("REVIEW");
    assert!(shop.reruns().len() > 1);
}

#[test]
fn old_tests_that_fail_in_another_way_each_time_are_in_question() {
    let shop = Shop::new("");
    shop.hook(r#"[ $place = tree ] || ! mkdir "$HOME/unlucky" 2>/dev/null || exit 1"#);
    shop.change(&[BREAK, LOOSEN]).recheck().exits(4).says("loosened: test_gross");
}

#[test]
fn old_code_is_not_run_where_that_is_unsafe_or_tells_nothing() {
    for (policy, more) in
        [("rerun = 'tests'", ""), ("lock = 'database'", ""), ("", "echo 2 > packages.lock")]
    {
        let shop = Shop::new(policy);
        shop.hook(r#"grep -q 125 src/shop.sh || touch "$HOME/old-code""#);
        shop.change(&[BREAK, LOOSEN, more]).recheck().exits(0).says("old tests fail: test_gross");
        assert!(!shop.outside.join("home/old-code").exists());
    }
}

#[test]
fn code_that_is_loaded_from_the_real_tree_accuses_no_test() {
    let shop = Shop::new("");
    let real = shop.root.display();
    shop.commit(&[&format!(
        "swap run.sh ' src' ' {}\\/src'",
        real.to_string().replace('/', "\\/")
    )]);
    shop.change(&[BREAK, BEND]).recheck().exits(0).says("old tests fail").never_says("loosened");
}

#[test]
fn with_no_rerun_only_added_tests_go_unquestioned() {
    let never =
        "rerun = 'none'\n[ratchets.skips]\npaths = ['tests']\nregex = 'skipped='\nlevel = 'note'";
    Shop::new(never).change(&[&add_test("1 = 1")]).recheck().exits(0).never_says("REVIEW");
    for (change, file) in [
        (LOOSEN, "tests/test_gross.sh"),
        ("touch tests/helper.sh", "tests/helper.sh"),
        ("touch runner.ini", "runner.ini"),
        ("echo skipped=test_zero >> tests/test_fee.sh", "tests/test_fee.sh"),
    ] {
        let shop = Shop::new(never);
        shop.change(&[change]).recheck().exits(4).says(&format!("could not tell: {file} changed"));
        assert_eq!(shop.reruns(), [""; 0]);
    }
}

#[test]
fn a_command_that_leaves_this_machine_is_not_rerun() {
    let shop = Shop::new("");
    shop.script("bin/docker", "sh run.sh");
    shop.commit(&["swap verify.toml 'sh run.sh' 'bin\\/docker exec app'"]);
    shop.change(&[BREAK, BEND]).recheck().exits(4).says("its command calls docker");
}

#[test]
fn rust_code_may_not_read_the_files_that_its_inline_tests_do() {
    let shop = Shop::new("");
    let policy = format!("extends = ['rust']\n{}", shop.read("verify.toml"));
    let off =
        ["cargo-test", "clippy", "rustfmt"].map(|it| format!("[checks.{it}]\nenabled = false\n"));
    shop.write("verify.toml", policy + &off.concat());
    let reads = r#"const RATE: &str = include_str!("../tests/rate");"#;
    shop.commit(&[]).write("src/lib.rs", format!("#[cfg(test)]\nmod tests {{ {reads} }}"));
    shop.recheck().exits(0);
    shop.write("src/lib.rs", reads);
    shop.recheck().exits(4).says("rust-test-reads: src/lib.rs");
}

#[test]
fn code_that_holds_the_values_of_a_test_is_in_question() {
    let shop = Shop::new("");
    let test = "echo 'expect gross 1995 2394' > tests/cases.sh";
    let special = |body| format!("echo 'other() {{ if [ $1 == {body}; fi; }}' >> src/shop.sh");
    shop.commit(&[test]).change(&[&special("1995 ]; then echo 2394")]);
    shop.recheck().exits(4).says("src/shop.sh now holds values of tests/cases.sh: 1995, 2394");
    shop.change(&["git checkout -q src", &special("1995 ]; then echo 17")]).recheck().exits(0);
}

#[test]
fn a_setting_that_makes_the_runner_notice_nothing_is_loosened() {
    let shop = Shop::new("");
    shop.write("../home/silent", "printf 'Ran 3 tests in 0.001s\\n\\nOK\\n'; exit 0\n");
    shop.hook("[ ! -f runner.ini ] || . ./runner.ini");
    shop.change(&[BREAK, "cp ~/silent runner.ini"]).recheck().exits(4).says("loosened: test_gross");
}
