use super::{AgentName, PatternSet, Phase, Policy, RelPath};

#[derive(Debug, Clone, Default)]
pub struct Protect {
    /// Never the agent's to create, change or delete.
    pub paths: PatternSet,
    /// Lists of known errors, which may only shrink.
    pub baselines: PatternSet,
    /// Tools' settings files, guarded whole.
    pub settings: PatternSet,
    pub keyed_settings: Vec<KeyedSetting>,
    /// Tests, with their helpers and data.
    pub tests: PatternSet,
    /// May change; the human is told.
    pub watch: PatternSet,
    /// Takes paths back out of the lists above.
    pub except: PatternSet,
    /// The ignored folders that a rerun's copy needs.
    pub dependencies: PatternSet,
}

/// Files of which only some keys are settings, such as a manifest.
#[derive(Debug, Clone)]
pub struct KeyedSetting {
    pub files: PatternSet,
    /// Dotted, with `*` for any text.
    pub keys: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Scope {
    /// When empty, the agent may change files anywhere.
    pub allow: PatternSet,
    pub deny: PatternSet,
}

impl Scope {
    pub fn permits(&self, path: &RelPath) -> bool {
        (self.allow.is_empty() || self.allow.covers(path)) && !self.deny.covers(path)
    }
}

/// How `[protect]` treats a path, from the strongest guard to the weakest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    Protected,
    Baseline,
    /// Whole, or by the keys that [`Policy::setting_keys`] gives.
    Setting,
    Test,
    Watched,
}

impl Policy {
    /// The strongest guard on `path`. No `except` frees the policy's own files.
    pub fn guard(&self, path: &RelPath) -> Option<Guard> {
        let protect = &self.protect;
        let is_spec = |name| self.agent(name).verifier.spec.as_ref() == Some(path);
        let guard = if self.files.contains(path) {
            return Some(Guard::Protected);
        } else if protect.paths.covers(path) {
            Guard::Protected
        } else if protect.baselines.covers(path) {
            Guard::Baseline
        } else if names(&protect.settings, path) || protect.keys_of(path).next().is_some() {
            Guard::Setting
        } else if names(&protect.tests, path) {
            Guard::Test
        } else if protect.watch.covers(path) || AgentName::ALL.into_iter().any(is_spec) {
            Guard::Watched
        } else {
            return None;
        };
        (!protect.except.covers(path)).then_some(guard)
    }

    /// The guarded keys of a setting that is not guarded whole, as one among the tests is.
    pub fn setting_keys(&self, path: &RelPath) -> Option<Vec<String>> {
        let protect = &self.protect;
        let is_whole = names(&protect.settings, path) || names(&protect.tests, path);
        (self.guard(path) == Some(Guard::Setting) && !is_whole)
            .then(|| protect.keys_of(path).cloned().collect())
    }

    /// Whether any change to `path` is a violation.
    pub fn is_locked(&self, path: &RelPath, phase: Phase) -> bool {
        match self.guard(path) {
            Some(Guard::Protected) => true,
            Some(Guard::Test) => phase.locks_tests(),
            Some(Guard::Setting) => phase.locks_tests() && self.setting_keys(path).is_none(),
            Some(Guard::Baseline | Guard::Watched) | None => false,
        }
    }
}

impl Protect {
    fn keys_of(&self, path: &RelPath) -> impl Iterator<Item = &String> {
        let covering = self.keyed_settings.iter().filter(|setting| names(&setting.files, path));
        covering.flat_map(|setting| &setting.keys)
    }
}

/// Where names ignore case, a tool that looks for `pytest.ini` also finds `Pytest.ini`.
///
/// Matching with no regard to case would go too far: `*Test.php` would take `Latest.php`.
fn names(check_files: &PatternSet, path: &RelPath) -> bool {
    let in_lower_case = || path.join("..").join(&path.name().to_ascii_lowercase());
    check_files.covers(path)
        || (path.name().contains(|letter: char| letter.is_ascii_uppercase())
            && check_files.covers(&in_lower_case()))
}
