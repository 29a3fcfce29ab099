//! Reads a JUnit report, as test runners of every language write it.

use std::io::{self, BufRead, ErrorKind};

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::block::Block;
use super::extract::{Draft, Extractor};
use super::findings::Findings;
use super::formats::{ANY_FRAMES, PYTEST_FRAMES};
use super::window::clipped;
use super::{Reading, Site, with_real_files};
use crate::policy::{Failure, FailureKind};

/// The most bytes of one tag or run of text.
const PIECE_LIMIT: u64 = 16 << 20;
/// Many runners report every exception as a `<failure>`.
const EXCEPTION: &str = r"\A(?:[\w.\\$]*(?:Error|Exception)\b|panic)";
const ASSERTION: &str = r"\A(?:[\w.\\$]*(?:Assert|Expectation|Comparison)|Error: expect\()";

/// A `<testcase>` while it is being read.
#[derive(Default)]
struct Case {
    draft: Draft,
    is_skipped: bool,
    /// The tag of its first `<failure>` or `<error>`.
    fault: Option<FailureKind>,
    class: String,
    text: String,
    is_in_fault: bool,
}

/// Adds up any number of reports.
pub struct JunitReader<'a> {
    site: Site<'a>,
    extractor: Extractor<'a>,
    findings: Findings,
    ran: u64,
    skipped: u64,
    failed: u64,
}

impl<'a> JunitReader<'a> {
    pub fn new(site: Site<'a>) -> Self {
        let (extractor, findings) = (Extractor::new(site), Findings::default());
        Self { site, extractor, findings, ran: 0, skipped: 0, failed: 0 }
    }

    /// A report that is cut off or malformed is an error.
    pub fn add(&mut self, report: impl BufRead) -> io::Result<()> {
        let mut reader = Reader::from_reader(report.take(PIECE_LIMIT));
        reader.config_mut().expand_empty_elements = true;
        let mut buffer = Vec::new();
        let (mut depth, mut has_suite) = (0_usize, false);
        let mut case = Case::default();
        let seen_before = self.findings.seen;
        // The most failures that one suite claims, and those that a retry made good.
        let (mut claimed, mut retried) = (0, 0);
        loop {
            buffer.clear();
            reader.get_mut().set_limit(PIECE_LIMIT);
            let event = reader.read_event_into(&mut buffer);
            if reader.get_ref().limit() == 0 {
                return Err(malformed("one of its elements holds over 16 MB"));
            }
            match event.map_err(malformed)? {
                Event::Start(tag) => {
                    depth += 1;
                    if tag.local_name().as_ref().starts_with("testsuite") {
                        has_suite = true;
                        claimed = claimed.max(claimed_failures(&tag)?);
                    }
                    retried += u64::from(tag.local_name().as_ref().starts_with("flaky"));
                    case.open(&tag)?;
                }
                Event::End(tag) => {
                    depth = depth.saturating_sub(1);
                    case.is_in_fault = false;
                    let is_case = tag.local_name().as_ref() == "testcase";
                    if is_case || (case.fault.is_some() && case.draft.test.is_none()) {
                        let case = std::mem::take(&mut case);
                        self.skipped += u64::from(case.is_skipped);
                        self.ran += u64::from(is_case && !case.is_skipped);
                        if let Some(failure) = case.failure(&self.extractor) {
                            self.findings.push(failure);
                        }
                    }
                }
                Event::Text(text) => case.add_text(&text),
                Event::CData(text) => case.add_text(&text),
                Event::GeneralRef(entity) => match entity.resolve_char_ref().map_err(malformed)? {
                    Some(letter) => case.add_text(letter.encode_utf8(&mut [0; 4])),
                    None => case.add_text(resolve_predefined_entity(&entity).unwrap_or_default()),
                },
                Event::Eof if depth > 0 => return Err(malformed("it is cut off")),
                Event::Eof if !has_suite => return Err(malformed("it holds no <testsuite>")),
                Event::Eof => break,
                _ => {}
            }
        }
        let failed = claimed.saturating_sub(retried).max(self.findings.seen - seen_before);
        self.failed = self.failed.saturating_add(failed);
        Ok(())
    }

    pub fn finish(self) -> Reading {
        let reading = Reading {
            tests_run: Some(self.ran),
            tests_skipped: self.skipped,
            tests_failed: self.failed,
            ..self.findings.into_reading()
        };
        with_real_files(reading, self.site)
    }
}

fn claimed_failures(suite: &BytesStart) -> io::Result<u64> {
    let count = |name| -> io::Result<u64> {
        Ok(attribute(suite, name)?.and_then(|count| count.trim().parse().ok()).unwrap_or(0))
    };
    Ok(count("failures")?.saturating_add(count("errors")?))
}

fn attribute(tag: &BytesStart, name: &str) -> io::Result<Option<String>> {
    let Some(found) = tag.try_get_attribute(name).map_err(malformed)? else { return Ok(None) };
    let value = found.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?;
    Ok(Some(value.into_owned()).filter(|value| !value.is_empty()))
}

impl Case {
    fn open(&mut self, tag: &BytesStart) -> io::Result<()> {
        let attribute = |name| attribute(tag, name);
        match tag.local_name().as_ref() {
            "testcase" => {
                let test = attribute("name")?.unwrap_or_default();
                let class = attribute("classname")?;
                self.is_skipped =
                    matches!(attribute("status")?.as_deref(), Some("notrun" | "disabled"));
                self.draft = Draft {
                    test_file: attribute("file")?.or_else(|| class.clone()),
                    suite: class.filter(|class| !test.contains(class)),
                    test: Some(test),
                    file: attribute("file")?,
                    line: attribute("line")?.and_then(|line| line.parse().ok()),
                    ..Draft::default()
                };
            }
            "skipped" => self.is_skipped = attribute("type")?.as_deref() != Some("pytest.xfail"),
            name @ ("failure" | "error") if self.fault.is_none() => {
                self.fault =
                    Some(if name == "error" { FailureKind::Error } else { FailureKind::Assertion });
                self.draft.message = attribute("message")?;
                self.class = attribute("type")?.unwrap_or_default();
                self.is_in_fault = true;
            }
            "error" => self.fault = Some(FailureKind::Error),
            _ => {}
        }
        Ok(())
    }

    fn add_text(&mut self, text: &str) {
        if self.is_in_fault && (self.text.len() as u64) < PIECE_LIMIT {
            self.text.push_str(text);
        }
    }

    fn failure(mut self, extractor: &Extractor) -> Option<Failure> {
        let tagged = self.fault?;
        let mut block = Block::new(&[], &[]);
        self.text.lines().for_each(|line| block.push(clipped(line.as_bytes())));
        let text = block.take_text();
        if let Some((_, cause)) = self.text.split_once("\n  cause: ") {
            // Node wraps what the test threw.
            self.class = cause.lines().next().unwrap_or_default().to_owned();
        }
        let is_python = extractor.regexes.is_match(r#"\.py(?::\d+:|", line )"#, &text);
        self.draft.frames =
            extractor.frames(if is_python { PYTEST_FRAMES } else { ANY_FRAMES }, &text);

        // pytest's message for a file that does not load is only "collection failure".
        let raised = self.text.lines().rev().find_map(|line| line.strip_prefix("E  "));
        self.draft.more.extend(
            raised.filter(|_| tagged == FailureKind::Error).map(|line| line.trim().to_owned()),
        );
        // A message of one word, or a panic's head, says less than the element's text.
        self.draft.message.take_if(|message| {
            !self.text.trim().is_empty()
                && (!message.contains(' ') || message.contains(" panicked at "))
        });
        let name = self.draft.test.as_deref().unwrap_or_default();
        let message = self.draft.message.get_or_insert_with(|| opening(&self.text, name));
        let says = |source| {
            [&self.class, &*message]
                .iter()
                .any(|text| extractor.regexes.is_match(source, text.as_bytes()))
        };
        let kind = if says(EXCEPTION) && !says(ASSERTION) { FailureKind::Error } else { tagged };
        Some(extractor.finish(&self.draft, kind))
    }
}

/// The text up to its stack trace, without the line that repeats the test's name.
fn opening(text: &str, name: &str) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let said = lines.skip_while(|line| {
        line.contains(name) && (line.contains("::") || line.contains(" panicked at "))
    });
    let is_frame =
        |line: &str| ["at ", "/", "note: run with"].iter().any(|start| line.starts_with(start));
    said.take_while(|line| !is_frame(line)).take(8).collect::<Vec<_>>().join(" ")
}

fn malformed(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause)
}
