//! What was found in one folder: a preset, and which checks suit the project.

use std::fmt;

use super::compose::Service;
use super::preset;
use crate::automation::Folder;
use crate::policy::RelPath;

/// The preset of a project whose language has none.
pub const NO_LANGUAGE: &str = "common";

#[derive(Debug)]
pub struct Stack {
    pub preset: &'static str,
    pub folder: RelPath,
    /// The test check comes first.
    pub checks: Vec<Choice>,
    pub service: Option<Service>,
    /// What installs the project's tools, if they are missing.
    pub install: Option<String>,
    /// Globs of tests and of settings that the preset does not know.
    pub tests: Vec<String>,
    pub settings: Vec<String>,
    /// A folder of other people's code that is committed with the project.
    pub vendored: Option<RelPath>,
}

#[derive(Debug, Default)]
pub struct Choice {
    pub name: &'static str,
    /// Why the check is off.
    pub off: Option<Off>,
    /// `None` keeps the preset's.
    pub command: Option<String>,
    pub fast_command: Option<String>,
    /// Another check of its stack, which must pass first.
    pub needs: Option<&'static str>,
    /// `None` keeps the preset's if the command stays too, since it was written for that one.
    pub select: Option<Selection>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Selection {
    /// The preset's files, with this command.
    Running(String),
    Own {
        files: Vec<String>,
        command: String,
    },
    /// The preset's would not work here.
    Impossible,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Off {
    Unused,
    NotInCi,
    NoTests,
    NotInstalled,
    Unformatted,
    /// It finds faults that no CI has asked to mend.
    Red,
    /// For this reason, the project's own script cannot be a check.
    Unfit(&'static str),
}

impl Off {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Unused => "the project does not use it",
            Self::NotInCi => "the CI does not run it",
            Self::NoTests => "no test was found",
            Self::NotInstalled => "not installed",
            Self::Unformatted => "format the code first",
            Self::Red => "it fails on the code as it is",
            Self::Unfit(reason) => reason,
        }
    }
}

impl Choice {
    pub fn new(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn off(name: &'static str, why: Off) -> Self {
        Self { off: Some(why), ..Self::new(name) }
    }

    pub fn is_on(&self) -> bool {
        self.off.is_none()
    }

    /// Turns the check off unless `holds`, which is asked only while the check is on.
    #[must_use]
    pub fn only_if(self, otherwise: Off, holds: impl FnOnce() -> bool) -> Self {
        Self { off: self.off.or_else(|| (!holds()).then_some(otherwise)), ..self }
    }

    /// A linter is on if the CI runs it, or if it `is_set_up` and the CI runs no other.
    #[must_use]
    pub fn if_used(self, folder: &Folder, is_set_up: bool) -> Self {
        let is_in_ci = folder.ci_runs(self.name);
        self.only_if(Off::Unused, || is_in_ci || is_set_up)
            .only_if(Off::NotInCi, || is_in_ci || !folder.ci_lints())
    }

    #[must_use]
    pub fn running(self, command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..self }
    }

    /// `command` runs some of the files that the preset's `select` names.
    #[must_use]
    pub fn selecting(self, command: String) -> Self {
        Self { select: Some(Selection::Running(command)), ..self }
    }
}

/// A command of `start` and more words.
pub fn line(start: &str, rest: &[String]) -> String {
    let words = [start].into_iter().chain(rest.iter().map(String::as_str));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

impl Stack {
    pub fn new(preset: &'static str, folder: &RelPath, checks: Vec<Choice>) -> Self {
        let folder = folder.clone();
        Self {
            preset,
            folder,
            checks,
            service: None,
            install: None,
            tests: Vec::new(),
            settings: Vec::new(),
            vendored: None,
        }
    }

    /// Advises `install` while the project's tools are missing.
    #[must_use]
    pub fn unless_ready(self, is_ready: bool, install: &str) -> Self {
        Self { install: (!is_ready).then(|| install.to_owned()), ..self }
    }

    /// Frees `vendor/` from the guard, if `is_vendored`.
    #[must_use]
    pub fn with_vendor_folder(self, is_vendored: bool) -> Self {
        Self { vendored: is_vendored.then(|| self.folder.join("vendor")), ..self }
    }

    pub fn command(&self, check: &Choice) -> String {
        check.command.clone().unwrap_or_else(|| preset::command(self.preset, check.name))
    }

    pub fn has_checks(&self) -> bool {
        self.checks.iter().any(Choice::is_on)
    }

    pub fn has_tests(&self) -> bool {
        self.checks[0].is_on()
    }

    /// Turns the test check on, so that the policy has a check, though it is red for now.
    pub fn expect_tests(&mut self) {
        self.checks[0].off = None;
        self.install = Some("write a first test: a run with none is red".to_owned());
    }

    pub fn advice(&self) -> Vec<String> {
        let place = match &self.service {
            Some(service) => format!("in the service {}, ", service.name),
            None if self.folder.is_root() => String::new(),
            None => format!("in {}, ", self.folder),
        };
        let start = self.service.iter().map(|service| format!("run `{}`", service.start_command()));
        start.chain(self.install.iter().map(|step| format!("{place}{step}"))).collect()
    }
}

impl fmt::Display for Stack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.preset == NO_LANGUAGE { "commands" } else { self.preset })?;
        if !self.folder.is_root() {
            write!(f, " in {}", self.folder)?;
        }
        if let Some(service) = &self.service {
            write!(f, ", in the Compose service {}", service.name)?;
        }
        let on: Vec<_> = self.checks.iter().filter(|c| c.is_on()).map(|c| c.name).collect();
        write!(f, ": {}", if on.is_empty() { "no check".to_owned() } else { on.join(", ") })?;
        for check in &self.checks {
            if let Some(off) = check.off.filter(|&off| off != Off::Unused) {
                write!(f, "; not {} ({})", check.name, off.reason())?;
            }
        }
        Ok(())
    }
}
