//! Checks whose keys do not do what they seem to.

use super::commands;
use crate::config::document::{CheckTable, Document, Entry};
use crate::config::problem::Finding;
use crate::config::suggest;

/// Shorter names are too often one letter apart on purpose.
const SHORTEST_MISSPELT_LOCK: usize = 5;

pub fn warnings(document: &Document) -> Vec<Finding> {
    let checks: Vec<_> = document.checks.0.iter().map(|check| &check.table).collect();
    let mut warnings = misspelt_locks(&checks);
    for check in checks {
        warnings.extend(commands::warnings(check));
        if let Some(command) = check.fast_command.as_ref().filter(|_| !check.modes().fast) {
            let message = "`fast_command` never runs, as the check is not in the fast run";
            warnings.push(Finding::new(command.origin, message, "add \"fast\" to `modes`"));
        }
        for tests in check.quarantine.iter().filter(|it| it.value.trim_matches('*').is_empty()) {
            let message = "every test is in quarantine, so none can fail the check";
            warnings.push(Finding::new(tests.origin, message, "name the tests that may fail"));
        }
    }
    warnings
}

/// Keys that `verify.toml` sets on a check that a preset leaves off.
pub fn left_off(disabled: &Document) -> Vec<Finding> {
    let warning = |check: &Entry<CheckTable>| {
        let turned_off_at = check.table.enabled.as_ref()?.origin;
        let amended_at = check.amended_at?;
        let message = format!("`{}` does not run: its preset leaves it off", check.name);
        (amended_at.is_in_policy_file() && !turned_off_at.is_in_policy_file())
            .then(|| Finding::new(amended_at, message, "add enabled = true"))
    };
    disabled.checks.0.iter().filter_map(warning).collect()
}

fn misspelt_locks(checks: &[&CheckTable]) -> Vec<Finding> {
    let locks: Vec<_> = checks.iter().filter_map(|check| check.lock.as_ref()).collect();
    let names: Vec<_> = locks.iter().map(|lock| lock.value.0.as_str()).collect();
    let mut warnings = Vec::new();
    for (index, &name) in names.iter().enumerate() {
        let is_alone = names.iter().filter(|&&other| other == name).count() == 1;
        // `db1` and `db2` differ on purpose.
        let is_numbered = name.contains(|letter: char| letter.is_ascii_digit());
        if is_alone
            && !is_numbered
            && name.len() >= SHORTEST_MISSPELT_LOCK
            && let Some(meant) = suggest::closest(name, names[..index].iter().copied())
        {
            let message = format!("no other check has the lock `{name}`");
            let fix = format!("did you mean `{meant}`?");
            warnings.push(Finding::new(locks[index].origin, message, fix));
        }
    }
    warnings
}
