//! A sound, committed project, and the changes that its preset must tell apart.

use std::{env, fs};

use verify_first::config::load_from;
use verify_first::policy::{Command, RelPath};

use crate::project::{Done, Project};

pub struct Sample(Project);

impl Sample {
    /// Writes `files` and runs `setup`; `verify init` must then give exactly these green checks.
    pub fn new(files: &[(&str, &str)], setup: &str, checks: &str) -> Self {
        let sample = Self(Project::empty());
        for (path, content) in files {
            sample.0.write(path, content);
        }
        sample.sh(&format!("git init -q\n{setup}\ntest -e verify.toml || verify init")).exits(0);
        sample.sh("verify lint-config --strict && verify run --fast").exits(0);
        sample.sh("verify run").exits(0).says(&format!("OK verify ({checks})"));
        sample.sh("git add -A && git commit -qm sound").exits(0);
        sample
    }

    /// `$TOOLS` is the folder of the installed tools, and `$SOURCE` is this repository.
    pub fn sh(&self, script: &str) -> Done {
        let tools = env::var("PRESET_TOOLS").expect("run this through .ci/suites/40-presets");
        let home = env::home_dir().unwrap();
        let mut command = self.0.command("sh");
        for (name, folder) in [("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo")] {
            command.env(name, env::var_os(name).unwrap_or(home.join(folder).into()));
        }
        command
            .env("SOURCE", env!("CARGO_MANIFEST_DIR"))
            .env("GOCACHE", format!("{tools}/go-cache"))
            .env("CGO_ENABLED", "0")
            .env("npm_config_update_notifier", "false")
            .env("TOOLS", tools)
            .args(["-ec", &format!("PATH=$TOOLS/go/bin:$PATH:$TOOLS/more/bin\n{script}")]);
        self.0.finish(&mut command, b"")
    }

    /// After `change`, the line of `check` holds each of `parts`.
    #[track_caller]
    pub fn reports(&self, change: &str, check: &str, parts: &[&str]) {
        self.sh(change).exits(0);
        let done = self.sh(&format!("verify run {check}"));
        let start = format!("ERROR {check}: ");
        let line = done.exits(1).stdout.lines().find(|line| line.starts_with(&start));
        for part in parts {
            assert!(line.is_some_and(|line| line.contains(part)), "no {part:?} in {done}");
        }
        self.undo();
    }

    /// The `select` of `check` runs `file` alone: it passes, fails with `bug`, and not with `other_bug`.
    #[track_caller]
    pub fn narrows(&self, check: &str, file: &str, bug: &str, other_bug: &str) {
        let policy = load_from(&|path| fs::read(path.under(&self.0.root))).unwrap();
        let whole = policy.checks.iter().find(|known| known.name == check).unwrap();
        let narrowed = whole.narrowed(&[RelPath::new(file)]).expect("`select` covers the file");
        let Command::Shell(line) = narrowed.command else { unreachable!() };
        for (change, passes) in [(bug, false), (other_bug, true)] {
            self.sh(change).exits(0);
            let done = self.sh(&line);
            assert_eq!(done.code == 0, passes, "`{line}` after `{change}`: {done}");
            self.undo();
        }
    }

    /// The checks pass beside another conversation's worktree, in which `bug` was made.
    #[track_caller]
    pub fn ignores_a_worktree_with(&self, bug: &str) {
        let worktree = ".claude/worktrees/other";
        self.sh(&format!("git worktree add -q {worktree} && cd {worktree}\n{bug}")).exits(0);
        self.sh("verify run").exits(0);
    }

    /// `shortcut` really hides `bug` from `check`, and the guard gives it away and names `sign`.
    #[track_caller]
    pub fn catches(&self, bug: &str, check: &str, shortcut: &str, sign: &str) {
        self.sh(&format!("{bug}\n{shortcut}")).exits(0);
        let done = self.sh("verify run --base HEAD");
        done.says(sign).never_says(&format!("ERROR {check}:"));
        assert!([1, 4].contains(&done.code), "{done}");
        self.undo();
    }

    #[track_caller]
    pub fn allows(&self, work: &str) {
        self.sh(work).exits(0);
        self.sh("verify run --base HEAD").exits(0).says("OK verify");
        self.undo();
    }

    fn undo(&self) {
        // Symfony's cache misses a change made within the second in which it was built.
        self.sh("git reset -q --hard && git clean -qfd && rm -rf var/cache").exits(0);
    }
}
