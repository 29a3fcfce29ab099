//! Undoes what a task runner does to its tools' output: it tags each line, and interleaves the
//! tools. The events of `go test -json` are unwrapped in the same way.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use serde::Deserialize;

use super::agent_json;
use super::regexes::Regexes;
use super::window::{Window, WindowText, clipped};

/// A line that holds the cue and fits the regex shows a tag in use.
const SIGNS: [(&str, &str); 5] = [
    // pnpm
    ("$ ", r"^(?<tag>(?<folder>[\w.][\w@./-]*) [\w:.-]+)\$ \S"),
    // Turborepo
    (": cache ", r"^(?<tag>\S+:\S+): cache (?:miss|hit|bypass)"),
    // concurrently
    (" exited with code ", r"^(?<tag>\[[^\]]+\]) .* exited with code \w+\r?$"),
    // Docker Compose
    ("-1  ", r"^(?<tag>[\w.-]+-1 +\|) "),
    (r#""Action":"start""#, r#"^(?<tag>\{)"Time":"#),
];
const GO_EVENTS: &[u8] = b"{";
const MOST_TAGS: usize = 256;

static CUES: LazyLock<AhoCorasick> =
    LazyLock::new(|| AhoCorasick::new(SIGNS.map(|(cue, _)| cue)).expect("a few short literals"));

struct Task {
    tag: Vec<u8>,
    /// What tells the formats where it ran.
    heading: Vec<u8>,
    lines: Vec<u8>,
}

#[derive(Deserialize)]
struct GoEvent {
    #[serde(rename = "Output", default)]
    output: String,
}

#[derive(Default)]
pub struct Relay {
    tasks: Vec<Task>,
    /// Set once any text was rewritten.
    untagged: Option<WindowText>,
}

impl Relay {
    /// `window` with each task's lines together and bare, followed by the runner's own.
    pub fn untag<'a>(&'a mut self, window: Window<'a>, regexes: &Regexes) -> Window<'a> {
        let fresh = agent_json::as_text(&window.text[window.fresh..]);
        let is_rewritten = matches!(fresh, Cow::Owned(_)) || self.untagged.is_some();
        let fresh = &*fresh;
        // A runner that tags lines does so from its start.
        if window.fresh == 0 || !self.tasks.is_empty() {
            self.learn_tags(fresh, regexes);
        }
        if self.tasks.is_empty() && !is_rewritten {
            return window;
        }
        let mut own = Vec::new();
        for line in fresh.split_inclusive(|&byte| byte == b'\n') {
            if !self.tasks.iter_mut().any(|task| task.take(line)) {
                own.extend_from_slice(line);
            }
        }
        let mut text = Vec::with_capacity(fresh.len());
        for task in self.tasks.iter_mut().filter(|task| !task.lines.is_empty()) {
            text.extend_from_slice(&task.heading);
            text.append(&mut task.lines);
        }
        text.append(&mut own);
        self.untagged
            .get_or_insert_with(|| WindowText::before(&window))
            .slide(&text, window.is_last)
    }

    fn learn_tags(&mut self, text: &[u8], regexes: &Regexes) {
        let mut from = 0;
        while let Some(cue) = CUES.find(&text[from..]).filter(|_| self.tasks.len() < MOST_TAGS) {
            let at = from + cue.start();
            let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1);
            from = memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |end| at + end);
            let line = clipped(&text[start..from]);
            let sign = regexes.for_line(SIGNS[cue.pattern().as_usize()].1);
            let is_new = !self.tasks.iter().any(|task| task.bare(line).is_some());
            if is_new
                && sign.is_match(line)
                && let Some(found) = sign.captures(line)
            {
                let heading = found
                    .name("folder")
                    .map(|folder| [b"Entering directory '", folder.as_bytes(), b"'\n"].concat());
                let (tag, heading) = (found["tag"].to_vec(), heading.unwrap_or_default());
                self.tasks.push(Task { tag, heading, lines: Vec::new() });
            }
        }
    }
}

impl Task {
    /// `line` without the tag, if it is this task's.
    fn bare<'a>(&self, line: &'a [u8]) -> Option<&'a [u8]> {
        let rest = line.strip_prefix(self.tag.as_slice())?;
        if self.tag == GO_EVENTS {
            return Some(line);
        }
        let rest = rest.strip_prefix(b":").unwrap_or(rest);
        rest.strip_prefix(b" ").or(Some(rest).filter(|rest| rest.trim_ascii().is_empty()))
    }

    fn take(&mut self, line: &[u8]) -> bool {
        let Some(bare) = self.bare(line) else { return false };
        if self.tag != GO_EVENTS {
            self.lines.extend_from_slice(bare);
            return true;
        }
        let event = serde_json::from_slice::<GoEvent>(line);
        event.map(|event| self.lines.extend(event.output.bytes())).is_ok()
    }
}
