//! One line on a terminal's standard error that tells what is running. It goes when the run ends.

use std::collections::HashSet;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::engine::Event;
use crate::policy::Status;

const TEMPLATE: &str = "{spinner} {pos}/{len} {elapsed} {wide_msg}";

#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
    running: Vec<String>,
    waiting: Vec<String>,
    failed: Vec<String>,
    /// A set-up step ends twice if it is reused first, and needed after all.
    ended: HashSet<String>,
}

impl Progress {
    /// Shows nothing unless standard error is a terminal.
    pub fn new(checks: usize) -> Self {
        let bar = ProgressBar::new(checks as u64).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.set_style(ProgressStyle::with_template(TEMPLATE).expect("the template is valid"));
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self {
            bar,
            running: Vec::new(),
            waiting: Vec::new(),
            failed: Vec::new(),
            ended: HashSet::new(),
        }
    }

    pub fn show(&mut self, event: Event) {
        if self.bar.is_hidden() {
            return;
        }
        match event {
            Event::Waiting(name) => self.waiting.push(name.to_owned()),
            Event::Started(name) => {
                self.waiting.retain(|other| other != name);
                self.running.retain(|other| other != name);
                self.running.push(name.to_owned());
            }
            Event::Finished(result) => {
                self.running.retain(|other| *other != result.name);
                if matches!(result.status, Status::Failed | Status::Error) {
                    self.failed.push(result.name.clone());
                }
                self.ended.insert(result.name.clone());
                self.bar.set_position(self.ended.len() as u64);
            }
        }
        let groups = [
            ("failed", &self.failed),
            ("running", &self.running),
            ("waiting for another run", &self.waiting),
        ];
        let groups = groups.into_iter().filter(|(_, names)| !names.is_empty());
        let groups: Vec<_> =
            groups.map(|(what, names)| format!("{what}: {}", names.join(", "))).collect();
        self.bar.set_message(groups.join("; "));
    }
}
