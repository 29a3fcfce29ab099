//! Faults that show only in a compiled regex.

use crate::config::document::Document;
use crate::config::problem::Finding;
use crate::config::source::Sourced;
use crate::config::suggest;
use crate::policy::LazyRegex;

const GROUPS: [&str; 4] = ["test", "file", "line", "message"];

pub fn compile(document: &Document, mistakes: &mut Vec<Finding>, warnings: &mut Vec<Finding>) {
    let checks = || document.checks.0.iter().map(|check| &check.table);
    let of_checks = checks().flat_map(|c| [&c.failure_regex, &c.fail_if, &c.could_not_run_if]);
    let of_ratchets = document.ratchets.0.iter().map(|ratchet| &ratchet.table.regex);
    for Sourced { value, origin } in of_checks.chain(of_ratchets).flatten() {
        match value.get() {
            Err(_) => {
                let message =
                    format!("the regex compiles to more than {} MiB", LazyRegex::SIZE_LIMIT >> 20);
                let fix = r"use smaller counts in `{…}`, or `[a-z0-9_]` in place of `\w`";
                mistakes.push(Finding::new(*origin, message, fix));
            }
            Ok(regex) if regex.is_match(b"") && regex.is_match(b"\x01") => {
                let fix = "look for a stray `|`, or a `*` that should be `+`";
                warnings.push(Finding::new(*origin, "the regex matches any text at all", fix));
            }
            Ok(_) if value.as_str().contains('\u{8}') => {
                let message = r#"in "double quotes", `\b` is a backspace and not a word boundary"#;
                warnings.push(Finding::new(*origin, message, "use 'single quotes'"));
            }
            Ok(_) => {}
        }
    }
    for Sourced { value, origin } in checks().filter_map(|check| check.failure_regex.as_ref()) {
        let names = value.get().into_iter().flat_map(|regex| regex.capture_names().flatten());
        warnings.extend(names.filter(|name| !GROUPS.contains(name)).map(|name| {
            let message = format!("the group `{name}` is not used in the reason");
            Finding::new(*origin, message, suggest::advise(name, &GROUPS))
        }));
    }
}
