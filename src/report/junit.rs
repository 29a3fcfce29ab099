//! `--format junit`: a suite for each check and each broken rule, a case for each failure.

use std::mem::take;
use std::{io, slice};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::line::{Detail, Fault, faults};
use super::text::notes;
use crate::engine::{REASON_LIMIT, plain_line};
use crate::policy::{CheckResult, Failure, Finding, Report, Status};
use crate::reason;

struct Suite {
    name: String,
    duration_ms: u64,
    cases: Vec<Case>,
}

#[derive(Default)]
struct Case {
    name: String,
    file: Option<String>,
    line: Option<u32>,
    /// The element that says why it did not pass.
    verdict: Option<&'static str>,
    message: String,
    text: String,
}

pub fn render(report: &Report) -> io::Result<String> {
    let checks = report.checks.iter().map(|check| Suite {
        name: check.name.clone(),
        duration_ms: check.duration_ms,
        cases: cases(report, check),
    });
    let mut suites: Vec<_> = checks.chain(faults(report).iter().filter_map(broken_rule)).collect();
    if !report.questions.is_empty() {
        let cases = report.questions.iter().map(question).collect();
        suites.push(Suite { name: "review".to_owned(), duration_ms: 0, cases });
    }

    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let totals = totals("verify", &suites);
    xml.create_element("testsuites").with_attributes(borrowed(&totals)).write_inner_content(
        |xml| {
            // The format has no place for a whole run's output, so the first suite carries it.
            let mut notes = notes(report);
            suites.iter().try_for_each(|suite| write_suite(xml, suite, &take(&mut notes)))
        },
    )?;
    String::from_utf8(xml.into_inner()).map_err(io::Error::other)
}

fn cases(report: &Report, check: &CheckResult) -> Vec<Case> {
    let verdict = match check.status {
        Status::Failed if !report.is_rightly_red(check) => Some("failure"),
        Status::Error => Some("error"),
        Status::Skipped => Some("skipped"),
        Status::Passed | Status::Failed => None,
    };
    let message = check.reason.clone().unwrap_or_default();
    let text = match check.status {
        Status::Skipped => String::new(),
        _ => Fault::Check(check).line(Detail::FULL),
    };
    let whole = Case { name: check.name.clone(), verdict, message, text, ..Case::default() };
    if verdict != Some("failure") || check.failures.is_empty() {
        return vec![whole];
    }
    let mut cases: Vec<Case> = Vec::new();
    for (number, failure) in (1..).zip(&check.failures) {
        let mut case = failed_case(failure, &check.name);
        // Readers keep one case of each name.
        if cases.iter().any(|other| other.name == case.name) {
            case.name = format!("{} ({number})", case.name);
        }
        cases.push(case);
    }
    // The first case carries the check's whole `ERROR` line, with its hint and its log.
    (cases[0].message, cases[0].text) = (whole.message, whole.text);
    cases
}

fn failed_case(failure: &Failure, check: &str) -> Case {
    let name = match (&failure.test, &failure.file, failure.line) {
        (Some(test), ..) => test.clone(),
        (None, Some(file), Some(line)) => format!("{file}:{line}"),
        (None, Some(file), None) => file.clone(),
        (None, None, _) => check.to_owned(),
    };
    Case {
        name,
        file: failure.file.clone(),
        line: failure.line,
        verdict: Some("failure"),
        message: reason::line(failure, REASON_LIMIT),
        text: failure.message.clone(),
    }
}

fn broken_rule(fault: &Fault) -> Option<Suite> {
    let Fault::Rule(_, violations) = fault else { return None };
    let cases = violations.iter().map(|violation| {
        let file = violation.path.map(ToString::to_string);
        let name = file.clone().unwrap_or_else(|| fault.name());
        Case {
            name,
            file,
            verdict: Some("failure"),
            message: violation.message.clone(),
            ..Case::default()
        }
    });
    Some(Suite { name: fault.name(), duration_ms: 0, cases: cases.collect() })
}

/// JUnit has no element for a question, so it is written as a failure, which readers show.
fn question(question: &Finding) -> Case {
    let file = question.path.as_ref().map(ToString::to_string);
    let name = question
        .test()
        .map(str::to_owned)
        .or(file.clone())
        .unwrap_or_else(|| question.rule().to_string());
    Case { name, file, verdict: Some("failure"), message: question.to_string(), ..Case::default() }
}

fn write_suite(xml: &mut Writer<Vec<u8>>, suite: &Suite, notes: &[String]) -> io::Result<()> {
    let totals = totals(&suite.name, slice::from_ref(suite));
    xml.create_element("testsuite").with_attributes(borrowed(&totals)).write_inner_content(
        |xml| {
            suite.cases.iter().try_for_each(|case| write_case(xml, &suite.name, case))?;
            if !notes.is_empty() {
                let lines: Vec<_> = notes.iter().map(|note| legal(note)).collect();
                xml.create_element("system-out")
                    .write_text_content(BytesText::new(&lines.join("\n")))?;
            }
            Ok(())
        },
    )?;
    Ok(())
}

fn write_case(xml: &mut Writer<Vec<u8>>, suite: &str, case: &Case) -> io::Result<()> {
    let mut attributes = vec![("name", legal(&case.name)), ("classname", legal(suite))];
    attributes.extend(case.file.as_ref().map(|file| ("file", legal(file))));
    attributes.extend(case.line.map(|line| ("line", line.to_string())));
    let element = xml.create_element("testcase").with_attributes(borrowed(&attributes));
    let Some(verdict) = case.verdict else { return element.write_empty().map(drop) };
    element.write_inner_content(|xml| {
        let why =
            xml.create_element(verdict).with_attribute(("message", legal(&case.message).as_str()));
        why.write_text_content(BytesText::new(&legal(&case.text))).map(drop)
    })?;
    Ok(())
}

fn totals(name: &str, suites: &[Suite]) -> Vec<(&'static str, String)> {
    let cases = suites.iter().flat_map(|suite| &suite.cases);
    let count =
        |verdict| cases.clone().filter(|case| case.verdict == Some(verdict)).count().to_string();
    let ms: u64 = suites.iter().map(|suite| suite.duration_ms).sum();
    vec![
        ("name", legal(name)),
        ("tests", cases.clone().count().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
        ("time", format!("{}.{:03}", ms / 1000, ms % 1000)),
    ]
}

fn borrowed<'a>(attributes: &'a [(&'a str, String)]) -> impl Iterator<Item = (&'a str, &'a str)> {
    attributes.iter().map(|(name, value)| (*name, value.as_str()))
}

/// XML 1.0 cannot hold control characters or these two, even escaped.
fn legal(text: &str) -> String {
    plain_line(text, usize::MAX).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
