//! Tells a test file that was moved, split or merged from one that was deleted.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::policy::{Changes, ContentId, Contents, Entry, Guard, Policy, RelPath, Version};

pub(super) struct Moves<'a> {
    policy: &'a Policy,
    changes: &'a Changes,
    contents: Contents<'a>,
    arrived: OnceCell<HashSet<ContentId>>,
    gained_lines: OnceCell<HashSet<Vec<u8>>>,
}

impl<'a> Moves<'a> {
    pub fn new(policy: &'a Policy, changes: &'a Changes, contents: Contents<'a>) -> Self {
        Self { policy, changes, contents, arrived: OnceCell::new(), gained_lines: OnceCell::new() }
    }

    /// Whether other test files gained at least half of what `path` held.
    pub fn lives_on(&self, path: &RelPath, old: Entry) -> bool {
        let arrived = || self.written_tests().filter_map(|(_, _, now)| Some(now?.id)).collect();
        if old.id == ContentId::EMPTY || self.arrived.get_or_init(arrived).contains(&old.id) {
            return true;
        }
        let gained = self.gained_lines.get_or_init(|| {
            let gained_by =
                |(path, before, now)| &self.lines(path, now) - &self.lines(path, before);
            self.written_tests().flat_map(gained_by).collect()
        });
        let lines = self.lines(path, Some(old));
        let size = |lines: &mut dyn Iterator<Item = &Vec<u8>>| lines.map(Vec::len).sum::<usize>();
        !lines.is_empty() && 2 * size(&mut lines.intersection(gained)) >= size(&mut lines.iter())
    }

    fn written_tests(&self) -> impl Iterator<Item = (&'a RelPath, Version, Version)> {
        let written = self.changes.iter().filter(|(path, change)| {
            change.current.is_some() && self.policy.guard(path) == Some(Guard::Test)
        });
        written.map(|(path, change)| (path, change.baseline(), change.current))
    }

    fn lines(&self, path: &RelPath, version: Version) -> HashSet<Vec<u8>> {
        let bytes = version.and_then(|entry| (self.contents)(path, entry)).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        lines.filter(|line| !line.is_empty()).map(<[u8]>::to_vec).collect()
    }
}
