//! A project in a temporary folder, with a home and a state folder of its own.

use std::fmt;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use tempfile::TempDir;

/// The binary under test: `$VERIFY_BIN`, or else the one that cargo built for these tests.
pub static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let path = std::env::var_os("VERIFY_BIN").unwrap_or(env!("CARGO_BIN_EXE_verify").into());
    fs::canonicalize(path).expect("VERIFY_BIN names a file")
});

pub struct Project {
    _sandbox: TempDir,
    /// The folder that holds the project, the home and the state.
    pub outside: PathBuf,
    pub root: PathBuf,
}

impl Project {
    pub fn empty() -> Self {
        let sandbox = TempDir::new().unwrap();
        let outside = sandbox.path().canonicalize().unwrap();
        let root = outside.join("project");
        fs::create_dir(&root).unwrap();
        fs::create_dir(outside.join("home")).unwrap();
        let identity =
            "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n";
        fs::write(outside.join("home/.gitconfig"), identity).unwrap();
        Self { _sandbox: sandbox, outside, root }
    }

    pub fn new(policy: &str) -> Self {
        let project = Self::empty();
        project.write("verify.toml", policy);
        project
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Another process writes it: a file that any thread's child still has open cannot be run.
    pub fn script(&self, path: &str, body: &str) -> &Self {
        let write = r#"mkdir -p "$(dirname "$0")"; cat > "$0"; chmod +x "$0""#;
        let text = format!("#!/bin/sh\n{body}\n");
        self.finish(self.command("sh").args(["-ec", write, path]), text.as_bytes()).exits(0);
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// A command in the project, with none of the caller's settings and `verify` on its PATH.
    pub fn command(&self, program: &str) -> Command {
        let bin = BINARY.parent().unwrap().display();
        let mut command =
            Command::new(if program == "verify" { BINARY.as_path() } else { Path::new(program) });
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", format!("{bin}:{}", std::env::var("PATH").unwrap()))
            .env("HOME", self.outside.join("home"))
            .env("VERIFY_STATE_DIR", self.outside.join("state"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", &self.outside)
            .envs(std::env::var_os("LLVM_PROFILE_FILE").map(|file| ("LLVM_PROFILE_FILE", file)));
        command
    }

    /// Runs `verify` with these arguments.
    pub fn verify(&self, args: &[&str]) -> Done {
        self.finish(self.command("verify").args(args), b"")
    }

    /// Runs a script in `sh -e`.
    pub fn sh(&self, script: &str) -> Done {
        self.finish(self.command("sh").args(["-ec", script]), b"")
    }

    /// Runs `command` to its end, with `input` on its standard input.
    pub fn finish(&self, command: &mut Command, input: &[u8]) -> Done {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // The command may end without reading.
        let _ = child.stdin.take().unwrap().write_all(input);
        self.done(&child.wait_with_output().unwrap())
    }

    pub fn done(&self, output: &std::process::Output) -> Done {
        let text = |bytes| {
            String::from_utf8_lossy(bytes).replace(self.outside.to_str().unwrap(), "[SANDBOX]")
        };
        let code = output.status.code().unwrap_or(-1);
        Done { code, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

/// How a command ended. Its `Display` form suits an inline snapshot.
#[derive(Debug)]
pub struct Done {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Done {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// Asserts that one of the two streams holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in {self}");
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "{text:?} in {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self}"))
    }
}

impl fmt::Display for Done {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit {}\n{}", self.code, self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "--- stderr\n{}", self.stderr)?;
        }
        Ok(())
    }
}
