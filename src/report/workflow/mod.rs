//! The GitHub Actions workflow that `verify gen github` writes.

use xxhash_rust::xxh3::xxh3_64;

use super::yaml::scalar;
use crate::policy::{AgentName, RelPath};

const STAMP: &str =
    "# Written by `verify gen github`, which will not replace it once you edit it. Checksum: ";
/// The install step of a workflow that has no [`Source`].
const ASK_FOR_SOURCE: &str =
    "echo '::error::Run verify gen github again, with --release, --git or --install'; exit 1";

/// Where a workflow gets `verify`. It stands in the file, since a fork's run gets no variable.
#[derive(Debug)]
pub enum Source {
    /// The address of one release's files.
    Release(String),
    Git {
        url: String,
        revision: String,
    },
    Command(String),
}

#[derive(Debug)]
pub struct Workflow<'a> {
    /// The project's folder in the repository.
    pub project: &'a RelPath,
    pub matrix: bool,
    pub label: &'a str,
    pub source: Option<&'a Source>,
    /// Those whose wiring it checks.
    pub agents: &'a [AgentName],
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
        let install = match self.source {
            Some(Source::Release(_)) => include_str!("from_release.yml"),
            Some(Source::Git { .. }) => include_str!("from_git.yml"),
            Some(Source::Command(_)) | None => include_str!("by_command.yml"),
        };
        let wiring =
            |agent: &AgentName| format!("      - run: verify gen {} --check\n", agent.as_str());
        let template = [include_str!("head.yml"), jobs]
            .concat()
            .replace("%%setup%%\n", include_str!("setup.yml"))
            .replace("%%install%%\n", install)
            .replace("%%wirings%%\n", &self.agents.iter().map(wiring).collect::<String>())
            .replace("%%checks%%\n", include_str!("checks.yml"));
        // One pass, so that no value is taken for a slot.
        let parts = template.split("%%").enumerate();
        let body: String = parts
            .map(|(index, part)| if index % 2 == 0 { part.to_owned() } else { self.slot(part) })
            .collect();
        stamped(&body)
    }

    fn slot(&self, name: &str) -> String {
        match (name, self.source) {
            ("name", _) => scalar(&self.name()),
            ("folder", _) if self.project.is_root() => ".".into(),
            ("folder", _) => scalar(self.project.as_str()),
            ("label", _) => scalar(self.label),
            ("check", _) if self.matrix => "          CHECK: ${{ matrix.check }}\n".into(),
            ("selection", _) if self.matrix => r#" -- "$CHECK""#.into(),
            ("release", Some(Source::Release(url))) | ("url", Some(Source::Git { url, .. })) => {
                scalar(url)
            }
            ("revision", Some(Source::Git { revision, .. })) => scalar(revision),
            ("pin", Some(Source::Git { url, revision })) => {
                format!("{revision}-{:016x}", xxh3_64(url.as_bytes()))
            }
            ("command", Some(Source::Command(command))) => scalar(command),
            ("command", None) => scalar(ASK_FOR_SOURCE),
            _ => String::new(),
        }
    }
}

/// Whether the workflow `text` installs `verify` from somewhere.
pub fn has_source(text: &str) -> bool {
    !text.contains(ASK_FOR_SOURCE)
}

fn stamped(body: &str) -> String {
    format!("{STAMP}{:016x}\n{body}", xxh3_64(body.as_bytes()))
}

/// Whether `text` is as some version of the generator wrote it.
pub fn is_unedited(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    text.split_once('\n').is_some_and(|(_, body)| stamped(body) == text)
}
