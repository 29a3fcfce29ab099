//! `--format github`: annotations for GitHub Actions, then the text report.

use super::line::{Detail, Fault, faults};
use super::text;
use crate::engine::plain_line;
use crate::policy::{Finding, RelPath, Report};

/// GitHub shows no more error annotations than this for one step.
const ANNOTATIONS: usize = 10;

/// `project` is the project's root as seen from the repository's.
pub fn render(report: &Report, project: &RelPath) -> String {
    let faults = faults(report);
    // Each fault is shown once before any is shown twice.
    let rounds = (0..ANNOTATIONS).flat_map(|index| faults.iter().map(move |fault| (fault, index)));
    let annotations = rounds.filter_map(|(fault, index)| annotation(fault, index, project));
    let for_reviewer = report.findings().skip(report.violations.len());
    let warnings = for_reviewer.take(ANNOTATIONS).map(|finding| warning(finding, project));
    let lines: Vec<_> =
        annotations.take(ANNOTATIONS).chain(warnings).chain([text::render(report)]).collect();
    // The runner obeys this older form of command anywhere in a line.
    lines.join("\n").replace("##[", "## [")
}

fn annotation(fault: &Fault, index: usize, project: &RelPath) -> Option<String> {
    let said = if index == 0 { fault.line(Detail::FULL) } else { fault.further_line(index)? };
    let (file, line) = match fault {
        Fault::Check(check) => {
            let failure = check.failures.get(index);
            (
                failure.and_then(|failure| failure.file.as_deref()),
                failure.and_then(|failure| failure.line),
            )
        }
        Fault::Rule(_, violations) => (violations[index].path.map(RelPath::as_str), None),
    };
    let file = file.filter(|file| !file.starts_with('/')).map(|file| project.join(file));
    let mut properties = Vec::new();
    if let Some(file) = file.filter(|file| !file.is_outside()) {
        properties.push(format!("file={}", property(&file.to_string())));
        properties.extend(line.map(|line| format!("line={line}")));
    }
    properties.push(format!("title={}", property(&fault.name())));
    let message = said.strip_prefix(&format!("ERROR {}: ", fault.name())).unwrap_or(&said);
    Some(format!("::error {}::{}", properties.join(","), data(message)))
}

/// A question, or a changed behaviour, on the file that the reviewer should read.
fn warning(finding: &Finding, project: &RelPath) -> String {
    let file =
        finding.path.as_ref().map(|path| project.join(path.as_str())).filter(|it| !it.is_outside());
    let file =
        file.map(|file| format!("file={},", property(&file.to_string()))).unwrap_or_default();
    let message = plain_line(&finding.to_string(), text::QUESTION_LIMIT);
    format!("::warning {file}title={}::{}", finding.rule(), data(&message))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
