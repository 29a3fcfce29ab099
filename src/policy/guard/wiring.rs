//! The files through which agents are held to the policy. They protect themselves.

use crate::policy::{Phase, Policy, RelPath};

/// Says what a change to a settings file weakens, if anything.
pub type Weakening = fn(&RelPath, Option<&[u8]>, Option<&[u8]>, &Policy, Phase) -> Option<String>;

/// One client's files.
#[derive(Debug, Clone, Copy)]
pub struct Wiring {
    /// Judged by meaning, since the client writes to them too. The first holds the hooks.
    pub settings: &'static [&'static str],
    /// Judged by their bytes.
    pub files: &'static [&'static str],
    pub weakening: Weakening,
    /// Whether these bytes of the first settings file hold the hooks.
    pub is_installed: fn(&[u8]) -> bool,
}

/// The wiring of several clients.
#[derive(Debug, Clone, Default)]
pub struct Wirings(pub Vec<Wiring>);

impl Wirings {
    /// Those that a project has installed. `read` gives the approved bytes of a file.
    #[must_use]
    pub fn installed(&self, read: impl Fn(&RelPath) -> Option<Vec<u8>>) -> Self {
        let is_installed = |wiring: &&Wiring| {
            let hooks = wiring.settings.first().and_then(|path| read(&RelPath::new(path)));
            hooks.is_some_and(|bytes| (wiring.is_installed)(&bytes))
        };
        Self(self.0.iter().filter(is_installed).copied().collect())
    }

    pub fn paths(&self) -> impl Iterator<Item = RelPath> {
        let of = |wiring: &Wiring| wiring.settings.iter().chain(wiring.files);
        self.0.iter().flat_map(of).map(|path| RelPath::new(path))
    }

    pub fn is_settings(&self, path: &RelPath) -> bool {
        self.0.iter().any(|wiring| wiring.settings.contains(&path.as_str()))
    }

    pub fn is_file(&self, path: &RelPath) -> bool {
        self.0.iter().any(|wiring| wiring.files.contains(&path.as_str()))
    }

    pub fn includes(&self, path: &RelPath) -> bool {
        self.is_settings(path) || self.is_file(path)
    }

    /// The judges of one settings file, which several clients may read.
    pub(super) fn judges_of(&self, path: &RelPath) -> impl Iterator<Item = Weakening> {
        let readers = self.0.iter().filter(|wiring| wiring.settings.contains(&path.as_str()));
        readers.map(|wiring| wiring.weakening)
    }
}
