//! Turns the line of JSON that Laravel's PAO and Pint print under an agent back into plain text.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde::Deserialize;
use serde_json::{Deserializer, Value};

const START: &[u8] = br#"{"tool":""#;

#[derive(Deserialize)]
#[serde(tag = "tool", rename_all = "lowercase")]
enum Report {
    #[serde(alias = "pest", alias = "paratest")]
    Phpunit(Tests),
    Phpstan(Analysis),
    Pint(Style),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tests {
    result: String,
    /// Absent if the run was cut short.
    #[serde(rename = "tests")]
    total: Option<u64>,
    skipped: u64,
    incomplete: u64,
    failed: u64,
    errors: u64,
    failures: Vec<Entry>,
    error_details: Vec<Entry>,
    warning_details: Vec<Entry>,
    raw: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Analysis {
    /// The entries of each file.
    error_details: serde_json::Map<String, Value>,
    general_errors: Vec<String>,
    raw: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Style {
    files: Vec<Entry>,
    errors: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    test: Option<String>,
    #[serde(alias = "path")]
    file: String,
    line: Option<u32>,
    message: String,
    fixers: Vec<String>,
}

/// `text` with each report replaced by what the tool prints for a person.
pub fn as_text(text: &[u8]) -> Cow<'_, [u8]> {
    let (mut plain, mut copied) = (Vec::new(), 0);
    for start in memchr::memmem::find_iter(text, START) {
        // A report follows a line's end or another report. Elsewhere it is quoted.
        if start < copied || (start > copied && text[start - 1] != b'\n') {
            continue;
        }
        let mut reports = Deserializer::from_slice(&text[start..]).into_iter::<Report>();
        if let Some(Ok(report)) = reports.next() {
            plain.extend_from_slice(&text[copied..start]);
            plain.extend(report.to_string().bytes());
            copied = start + reports.byte_offset();
        }
    }
    if copied == 0 { text.into() } else { [&plain, &text[copied..]].concat().into() }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Phpunit(tests) => tests.write(f),
            Self::Phpstan(Analysis { error_details, general_errors, raw }) => {
                for (file, entries) in error_details {
                    for entry in Vec::<Entry>::deserialize(entries).unwrap_or_default() {
                        writeln!(f, "{file}:{}:{}", entry.line.unwrap_or(0), entry.message)?;
                    }
                }
                general_errors.iter().try_for_each(|error| writeln!(f, "?:?:{error}"))?;
                writeln!(f, "{}", raw.join("\n"))
            }
            Self::Pint(Style { files, errors }) => errors.iter().chain(files).try_for_each(|it| {
                writeln!(f, "  ⨯ {} {}{}", it.file, it.message, it.fixers.join(", "))
            }),
        }
    }
}

impl Tests {
    fn write(&self, out: &mut impl Write) -> fmt::Result {
        let Self { failed, errors, skipped, incomplete, .. } = self;
        let Some(total) = self.total else { return writeln!(out, "{}", self.raw.join("\n")) };
        let lists = [
            ("errors", &self.error_details),
            ("failures", &self.failures),
            ("warnings", &self.warning_details),
        ];
        for (kind, entries) in lists.into_iter().filter(|(_, entries)| !entries.is_empty()) {
            writeln!(out, "There were {} {kind}:\n", entries.len())?;
            for (number, Entry { test, file, line, message, .. }) in (1..).zip(entries) {
                let place = format!("{file}:{}", line.unwrap_or(0));
                writeln!(
                    out,
                    "{number}) {}\n{message}\n\n{place}\n",
                    test.as_ref().unwrap_or(&place)
                )?;
            }
        }
        // PAO does not list a hook that threw, or a test file that did not load.
        let unlisted = self.result == "failed" && total > 0 && *failed == 0;
        let errors = (*errors).max(unlisted.into());
        writeln!(
            out,
            "Tests: {total}, Assertions: 0, Errors: {errors}, Failures: {failed}, \
             Skipped: {skipped}, Incomplete: {incomplete}."
        )
    }
}
