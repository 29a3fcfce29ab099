//! What `verify lint-config` adds to loading: compiled regexes, and warnings.

mod checks;
mod commands;
mod files;
mod regexes;

use std::path::Path;

use miette::Severity;

use super::{Invalid, Merged, Problem};
use crate::policy::Policy;

pub struct Lint {
    pub policy: Result<Policy, Invalid>,
    /// The first of the things that load, but cannot work as meant.
    pub warnings: Vec<Problem>,
    pub warning_count: usize,
}

pub fn lint(root: &Path) -> Lint {
    let mut merged = Merged::on_disk(root);
    let mut warnings = checks::warnings(&merged.document);
    warnings.extend(checks::left_off(&merged.disabled));
    regexes::compile(&merged.document, &mut merged.mistakes, &mut warnings);
    warnings.extend(files::warnings(&merged.document, &merged.clone().into_policy(), root));
    // Built-in presets list what projects may have, not what this one has.
    warnings.retain(|warning| !merged.sources[warning.origin.source].is_built_in());
    let (warnings, warning_count) = Problem::list(warnings, Severity::Warning, &merged.sources);
    Lint { policy: merged.valid().map(Merged::into_policy), warnings, warning_count }
}
