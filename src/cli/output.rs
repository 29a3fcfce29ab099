//! What several commands print in the same way.

use std::fmt::Display;
use std::io::Write;

use miette::{GraphicalReportHandler, GraphicalTheme};
use similar::TextDiff;

/// Prints a line on standard output. A closed pipe must not change the exit code.
pub fn say(line: impl Display) {
    let _ = writeln!(anstream::stdout(), "{line}");
}

pub fn say_next_steps(steps: impl IntoIterator<Item = impl Display>) {
    say("\nNext:");
    for (number, step) in (1..).zip(steps) {
        say(format!("  {number}. {step}"));
    }
}

/// Says what became of a generated file. `None` is no file.
pub fn say_file_change(path: &str, before: Option<&str>, after: Option<&str>) {
    let verb = match (before, after) {
        _ if before == after => "unchanged",
        (None, _) => "created",
        (_, None) => "removed",
        _ => "updated",
    };
    say(format!("{verb:9} {path}"));
}

pub fn say_difference(before: &str, after: &str) {
    let diff = TextDiff::from_lines(before, after);
    say(diff.unified_diff().context_radius(1).to_string().trim_end());
}

/// Lines are never wrapped, so that a path or a command in them can be copied or searched for.
pub fn print_diagnostic(diagnostic: &dyn miette::Diagnostic) {
    let mut text = String::new();
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode());
    let _ = handler.with_wrap_lines(false).with_links(false).render_report(&mut text, diagnostic);
    let _ = anstream::stderr().write_all(text.as_bytes());
}
