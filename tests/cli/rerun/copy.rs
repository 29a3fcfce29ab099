//! What the copy holds, and what happens when it fails.

use super::{BEND, BREAK, LOOSEN, Shop};

/// Prints each file under the state folder that holds a text.
const SEARCH: &str = r#"find "$VERIFY_STATE_DIR" -type f -exec grep -l"#;

#[test]
fn what_a_check_writes_in_the_copy_reaches_neither_the_tree_nor_the_next_run() {
    let shop = Shop::new("");
    shop.write("packages/tax/rate", "20\n");
    shop.sh(r#"ln -s "$PWD/src" packages/own; ln -s ../src packages/near"#).exits(0);
    shop.hook(
        r"[ ! -e tests/snapshot ] && ! grep -q spoilt src/shop.sh || exit 1
        [ $place = tree ] || for file in packages/tax/rate packages/own/shop.sh \
          packages/near/shop.sh tests/snapshot; do echo '# spoilt' >> $file; done",
    );
    shop.change(&[BREAK, BEND]).recheck().exits(0).says("behaviour changed");
    shop.sh("grep -r spoilt src tests packages/tax").exits(1);
}

#[test]
fn the_real_path_becomes_the_copys_in_variables_launchers_and_ignored_files() {
    let shop = Shop::new("");
    let real = shop.root.display().to_string();
    shop.write("packages/bin/where", &real).write(".env", &real);
    shop.hook(r#"for one in "$APP" $(cat packages/bin/where) $(cat .env); do [ $one = $PWD ] || exit; done"#);
    shop.change(&[BREAK, BEND]);
    let done = shop.sh("APP=$PWD verify run --base main");
    done.exits(0).says("behaviour changed");
}

#[test]
fn the_copy_follows_an_install() {
    let shop = Shop::new("");
    shop.write("packages/tax/1", "");
    shop.hook(r#"ls packages/tax >> "$HOME/seen-$place""#);
    shop.change(&[LOOSEN]).recheck().exits(0);
    shop.change(&["mv packages/tax/1 packages/tax/2", r#"rm "$HOME"/seen-*"#, BREAK]).recheck();
    assert!(shop.read("../home/seen-copy").lines().all(|name| name == "2"));
}

#[test]
fn packages_above_the_project_are_found_above_the_copy() {
    let shop = Shop::new("");
    shop.write("../node_modules/tax/rate", "20\n");
    shop.hook("cat ../node_modules/tax/rate || exit 1");
    shop.change(&[BREAK, BEND]).recheck().exits(0).says("behaviour changed");
}

#[test]
fn an_ignored_file_is_in_the_copy_only_while_it_runs() {
    let shop = Shop::new("");
    shop.write(".env", "hunter2");
    shop.hook("grep -q hunter .env || exit 1");
    shop.change(&[BREAK, BEND]).recheck().exits(0).says("behaviour changed");
    assert_eq!(shop.sh(&format!("{SEARCH} hunter2 {{}} +")).stdout, "");
}

#[test]
fn the_copy_has_a_repository_of_its_own() {
    let shop = Shop::new("");
    shop.hook("git describe --tags || exit 1\n[ $place = tree ] || git tag -f made-in-the-copy");
    shop.change(&["git tag v1", BREAK, BEND]).recheck().exits(0).says("behaviour changed");
    assert_eq!(shop.sh("git tag").stdout, "v1\n");
}

#[test]
fn each_version_of_a_file_is_a_second_newer_than_the_last() {
    let shop = Shop::new("");
    shop.hook(
        r#"[ $place = tree ] || cmp -s src/shop.sh "$HOME/last" || [ ! -e "$HOME/last" ] ||
          [ src/shop.sh -nt "$HOME/last" ] || touch "$HOME/stale"
        [ $place = tree ] || cp -p src/shop.sh "$HOME/last""#,
    );
    shop.change(&[BREAK, LOOSEN]).recheck().exits(4).says("loosened");
    assert!(!shop.outside.join("home/stale").exists());
}

#[test]
fn build_output_that_the_copy_starts_with_is_older_than_its_sources() {
    for date in ["", "-t 203701010000"] {
        let shop = Shop::new("");
        shop.commit(&["echo target/ >> .gitignore; mkdir target"]).hook(&format!(
            "if [ $place = tree ]; then touch {date} target/.rustc_info.json
             else [ src/shop.sh -nt target/.rustc_info.json ] && ls target/.rustc_info.json || exit 1; fi"
        ));
        shop.change(&[BREAK, BEND]).recheck().exits(0).says("behaviour changed");
    }
}

#[test]
fn an_installed_build_of_the_new_code_is_not_taken_for_the_old() {
    let install = "mkdir -p packages; cp lib/shop.sh packages";
    let shop = Shop::new("");
    shop.commit(&["mkdir lib; mv src/shop.sh lib; echo '. packages/shop.sh' > src/main.sh"]);
    shop.change(&["swap lib/shop.sh 120 125", install, BEND]);
    shop.recheck().exits(0).says("old tests fail: test_gross").never_says("loosened");
}

#[test]
fn a_needed_build_runs_in_the_copy() {
    let build = "[checks.build]\ncommand = 'mkdir -p built && cp src/shop.sh built'";
    let shop = Shop::new(&format!("needs = ['build']\n{build}"));
    shop.commit(&["swap run.sh ' src' ' built'"]);
    shop.change(&[BREAK, LOOSEN]).recheck().exits(4).says("loosened: test_gross");
}

#[test]
fn a_check_that_needs_another_ignored_folder_cannot_tell() {
    let shop = Shop::new("");
    shop.write("built/app", "");
    shop.hook("cat built/app || exit 1");
    let done = shop.change(&[BREAK, BEND]).recheck();
    done.exits(4).says("could not tell: tests/test_gross.sh").says("protect.dependencies");
}

#[test]
fn a_rerun_that_is_killed_cannot_tell() {
    let shop = Shop::new("");
    shop.hook("[ $place = tree ] || kill -9 $$");
    shop.change(&[BREAK, BEND]).recheck().exits(4).says("could not tell").never_says("OK verify");
}

#[test]
fn a_copy_that_was_left_in_mid_run_is_made_anew() {
    let shop = Shop::new("");
    shop.write(".env", "hunter2").write("packages/tax/rate", "20\n");
    shop.change(&[BREAK, LOOSEN]);
    shop.hook(r#"[ $place = tree ] || { touch packages/tax/half; kill -9 $(cat "$HOME/pid"); }"#);
    let killed = shop.sh(r#"echo $$ > "$HOME/pid"; exec verify run --base main"#);
    killed.exits(-1).never_says("OK verify");

    shop.hook("[ ! -e packages/tax/half ] || exit 1");
    shop.recheck().exits(4).says("loosened: test_gross");
    assert_eq!(shop.sh(&format!("{SEARCH} hunter2 {{}} +")).stdout, "");
}

#[test]
fn a_pair_of_trees_is_rerun_once() {
    let shop = Shop::new("");
    shop.change(&[BREAK, LOOSEN]).recheck().exits(4);
    shop.recheck().exits(4).says("loosened: test_gross");
    assert_eq!(shop.reruns(), [""; 0]);
}

#[test]
fn a_project_past_the_size_limit_is_not_copied() {
    let shop = Shop::new("");
    shop.write("packages/model", "");
    let sparse = std::fs::File::create(shop.root.join("packages/model")).unwrap();
    sparse.set_len(9 << 30).unwrap();
    shop.change(&[LOOSEN]).recheck().exits(4).says("the copy would take over 8 GiB");
}
