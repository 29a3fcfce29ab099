use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::policy::Entry;

fn sh(root: &Path, script: &str) -> String {
    let command = duct::cmd!("sh", "-c", script).dir(root).env("GIT_CONFIG_GLOBAL", "/dev/null");
    command.stderr_null().unchecked().read().unwrap()
}

fn scan(snapshot: &mut Snapshot, root: &Path) -> (BTreeMap<RelPath, Entry>, Vec<Difference>) {
    let (reach, wanted) = (Reach::default(), BTreeSet::new());
    let survey = Survey { reach: &reach, wanted: &wanted, freeze_rules: false };
    let differences = snapshot.scan(root, survey).unwrap().differences;
    let mut files = BTreeMap::new();
    snapshot.each_file(&mut |path, entry| _ = files.insert(path, entry));
    files.retain(|path, _| !snapshot.is_ignored(path));
    (files, differences)
}

#[test]
fn a_snapshot_holds_what_git_would_list() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap().join("app");
    sh(
        folder.path(),
        r"git init -q; mkdir -p app/build/deep app/src/gen app/docs; cd app
          printf '*.log\n/app/docs/*\n!/app/docs/keep\n' > ../.gitignore; echo local > ../.git/info/exclude
          printf '\357\273\277build/\r\n!good.log\r\n{a,b}\r\n' > .gitignore; echo '/gen' > src/.gitignore
          touch a b.log good.log local build/deep/tracked build/x src/gen/y src/z docs/keep docs/drop '{a,b}'
          git add -f build/deep/tracked; ln -s src link; mkfifo pipe",
    );
    let listed: BTreeSet<_> =
        sh(&root, "git ls-files -co --exclude-standard").lines().map(RelPath::new).collect();
    assert_eq!(
        scan(&mut Snapshot::default(), &root).0.into_keys().collect::<BTreeSet<_>>(),
        listed
    );
}

fn edit() -> impl Strategy<Value = String> {
    let path = || prop::sample::select(vec!["a", "b", "a/a", "a/b", "b/a", "a/a/a"]);
    (0..7, path(), path(), 0..3).prop_map(|(kind, one, other, text)| match kind {
        0 | 1 => format!("mkdir -p $(dirname {one}); echo {text} > {one}"),
        2 => format!("rm -rf {one}"),
        3 => format!("mv {one} {other}"),
        4 => format!("chmod +x {one}"),
        5 => format!("ln -s nowhere/{text} {one}"),
        _ => format!("echo {text} > {one} && touch -t 202001010000 {one}"),
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn the_cache_hides_no_change(rounds in prop::collection::vec(prop::collection::vec(edit(), 1..4), 6)) {
        let folder = tempfile::tempdir().unwrap();
        let (root, mut snapshot) = (folder.path(), Snapshot::default());
        let mut replayed = BTreeMap::new();
        for edits in rounds {
            sh(root, &edits.join("\n"));
            let (files, differences) = scan(&mut snapshot, root);
            prop_assert_eq!(&files, &scan(&mut Snapshot::default(), root).0);
            for Difference { path, before, after, .. } in differences {
                prop_assert_eq!(replayed.remove(&path), before);
                replayed.extend(after.map(|entry| (path, entry)));
            }
            prop_assert_eq!(&files, &replayed);
        }
    }
}
