//! Reruns, mostly through `verify run --base`. `tests/reruns` proves the copy on real tools.

mod copy;
mod findings;
mod turns;

use std::ops::Deref;

use crate::project::{Done, Project};

const POLICY: &str = r#"
[protect]
tests = ["tests/**"]
settings = ["runner.ini", { file = "manifest.toml", keys = ["runner"] }]
dependencies = ["packages"]

[checks.unit]
command = "sh run.sh"
kind = "test"
"#;

const SELECT: &str = r#"select = { files = ["tests/test_*"], command = "sh run.sh {files}" }"#;

/// Speaks like Python's unittest, and notes its runs outside the project. `$HOME/hook` runs first.
const RUNNER: &str = r#"
case $PWD in */state/*) place=copy ;; *) place=tree ;; esac
echo "$place $*" >> "$HOME/runs"
for part in "$HOME/hook" src/*.sh tests/helper.sh runner.ini; do
  case $part in /*) ;; *) part=./$part ;; esac
  [ ! -f "$part" ] || . "$part" || exit
done
ran=0 failed=0
it() {
  case $1 in "$skipped") return ;; esac
  ran=$((ran + 1))
  eval "[ $2 ]" && return
  failed=$((failed + 1))
  printf '%070d\n' 0 | tr 0 =
  printf 'FAIL: %s (%s.%s)\n' "$1" "$(basename "$file" .sh)" "$1"
  printf '%070d\n' 0 | tr 0 -
  printf 'Traceback (most recent call last):\n  File "%s", line 1, in %s\n' "$file" "$1"
  printf 'AssertionError: not %s\n\n' "$2"
}
[ $# != 0 ] || set -- tests/test_*
for file; do [ ! -f "$file" ] || . "./$file"; done
printf '%070d\n' 0 | tr 0 -
printf 'Ran %s tests in 0.001s\n\n' $ran
[ $failed = 0 ] || { echo "FAILED (failures=$failed)"; exit 1; }
echo OK
"#;

const BREAK: &str = "swap src/shop.sh 120 125";
const BEND: &str = "swap tests/test_gross.sh '= 120' '= 125'";
const LOOSEN: &str = "swap tests/test_gross.sh '= 120' '-gt 100'";

/// A committed project with three tests.
struct Shop(Project);

impl Deref for Shop {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

impl Shop {
    /// `more` is added to the policy, below the table of the check.
    fn new(more: &str) -> Self {
        let project = Project::new(&format!("{POLICY}{more}\n"));
        project
            .write(".gitignore", ".env\npackages/\nbuilt/\n")
            .write("run.sh", RUNNER)
            .write("manifest.toml", "version = 1\n[runner]\njobs = 1\n")
            .write("src/shop.sh", "gross() { echo $(($1 * 120 / 100)); }\nfee() { echo 5; }\n")
            .write("tests/test_gross.sh", GROSS_TESTS)
            .write("tests/test_fee.sh", "it \"test_fee\" \"$(fee) = 5\"\n");
        project.sh("git init -q; git add -A; git commit -qm start").exits(0);
        Self(project)
    }

    /// Runs each script, which may call `swap FILE OLD NEW`.
    fn change(&self, scripts: &[&str]) -> &Self {
        let swap = r#"swap() { text=$(sed "s/$2/$3/" "$1"); printf '%s\n' "$text" > "$1"; }"#;
        self.sh(&format!("{swap}\n{}", scripts.join("\n"))).exits(0);
        self
    }

    fn commit(&self, scripts: &[&str]) -> &Self {
        self.change(scripts).change(&["git add -A; git commit -qm more"])
    }

    /// Has the runner start with `script`. There, `$place` is `tree` or `copy`.
    fn hook(&self, script: &str) -> &Self {
        self.write("../home/hook", format!("{script}\n:\n"));
        self
    }

    fn recheck(&self) -> Done {
        self.write("../home/runs", "");
        self.verify(&["run", "--base", "main"])
    }

    /// The arguments of each run that the last recheck made in the copy.
    fn reruns(&self) -> Vec<String> {
        let runs = self.read("../home/runs");
        runs.lines().filter_map(|line| line.strip_prefix("copy ")).map(String::from).collect()
    }
}

const GROSS_TESTS: &str = r#"it "test_zero" "$(gross 0) = 0"
it "test_gross" "$(gross 100) = 120"
"#;
