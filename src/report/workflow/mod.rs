//! The GitHub Actions workflow that `verify gen github` writes.

use xxhash_rust::xxh3::xxh3_64;

use super::yaml::scalar;
use crate::policy::RelPath;

const STAMP: &str =
    "# Written by `verify gen github`, which will not replace it once you edit it. Checksum: ";
/// Where `verify` comes from is the repository's own setting.
const INSTALL_FROM_GIT: &str = r#"cargo install --locked --git "${VERIFY_GIT_URL:?set this repository variable to the git URL of verify}" verify-first"#;

#[derive(Debug)]
pub struct Workflow<'a> {
    /// The project's folder in the repository.
    pub project: &'a RelPath,
    pub matrix: bool,
    pub label: &'a str,
    pub install: Option<&'a str>,
}

impl Workflow<'_> {
    /// Also the name of its last job. Each project of a repository has its own.
    pub fn name(&self) -> String {
        let words = self.project.as_str().split(|c: char| !c.is_alphanumeric() && c != '_');
        let words = ["verify"].into_iter().chain(words.filter(|word| !word.is_empty()));
        words.collect::<Vec<_>>().join("-")
    }

    pub fn text(&self) -> String {
        let jobs =
            if self.matrix { include_str!("matrix.yml") } else { include_str!("single.yml") };
        let template = [include_str!("head.yml"), jobs]
            .concat()
            .replace("%%setup%%\n", include_str!("setup.yml"))
            .replace("%%policy%%\n", include_str!("policy.yml"))
            .replace("%%checks%%\n", include_str!("checks.yml"));
        // One pass, so that no value is taken for a slot.
        let parts = template.split("%%").enumerate();
        let body: String = parts
            .map(|(index, part)| if index % 2 == 0 { part.to_owned() } else { self.slot(part) })
            .collect();
        stamped(&body)
    }

    fn slot(&self, name: &str) -> String {
        match name {
            "name" => scalar(&self.name()),
            "folder" if self.project.is_root() => ".".into(),
            "folder" => scalar(self.project.as_str()),
            "install" => match self.install {
                Some(command) => scalar(command),
                None => format!("|\n          {INSTALL_FROM_GIT}"),
            },
            "label" => scalar(self.label),
            "check" if self.matrix => "          CHECK: ${{ matrix.check }}\n".into(),
            "selection" if self.matrix => r#" -- "$CHECK""#.into(),
            _ => String::new(),
        }
    }
}

fn stamped(body: &str) -> String {
    format!("{STAMP}{:016x}\n{body}", xxh3_64(body.as_bytes()))
}

/// Whether `text` is as some version of the generator wrote it.
pub fn is_unedited(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    text.split_once('\n').is_some_and(|(_, body)| stamped(body) == text)
}
