//! Tells a test file that was moved, split or merged from one that was deleted.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::test_source::Source;
use crate::policy::{Change, Changes, ContentId, Contents, Entry, Guard, Policy, RelPath, Version};

/// Endings among which one runner takes any.
const KINDRED_ENDINGS: [&[&str]; 2] =
    [&["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"], &["yml", "yaml"]];
/// Any two tests may share these words, so they show no kinship.
const COMMONPLACE: &str = "test tests testing it t def fn func function public void async await \
    self this const let var new if for in return import from use class case unittest assert expect \
    to be eq equal equals same true false nil err error errorf fatal fatalf got want";

pub(super) struct Moves<'a> {
    policy: &'a Policy,
    changes: &'a Changes,
    contents: Contents<'a>,
    written: OnceCell<Vec<Written<'a>>>,
    /// The titles of the tests in all deleted files.
    departed: OnceCell<HashSet<String>>,
}

/// A test file that may have taken in another.
struct Written<'a> {
    path: &'a RelPath,
    change: &'a Change,
    gain: OnceCell<Substance>,
}

/// What a file holds, or has gained.
struct Substance {
    tests: Vec<Test>,
    lines: HashSet<String>,
    words: HashSet<String>,
}

struct Test {
    title: String,
    words: HashSet<String>,
}

impl<'a> Moves<'a> {
    pub fn new(policy: &'a Policy, changes: &'a Changes, contents: Contents<'a>) -> Self {
        Self { policy, changes, contents, written: OnceCell::new(), departed: OnceCell::new() }
    }

    /// Whether test files of its kind gained at least half of what `path` held.
    pub fn lives_on(&self, path: &RelPath, old: Entry) -> bool {
        let written = self.written.get_or_init(|| self.written_tests().collect());
        let held = OnceCell::new();
        let held = || held.get_or_init(|| self.substance(path, Some(old)));
        // Runners pick their files by name.
        let may_inherit = |heir: &&Written| {
            ending(heir.path) == ending(path)
                && (is_named_as_test(heir.path)
                    || !is_named_as_test(path)
                    || held().tests.is_empty())
        };
        let is_copy = |heir: &&Written| heir.change.current.is_some_and(|now| now.id == old.id);
        if old.id == ContentId::EMPTY || written.iter().filter(is_copy).any(|it| may_inherit(&it)) {
            return true;
        }
        let gains: Vec<_> = written.iter().filter(may_inherit).map(|it| self.gain(it)).collect();
        let held = held();
        if !held.tests.is_empty() {
            let gained = gains.iter().flat_map(|gain| &gain.tests).collect();
            let departed = self.departed.get_or_init(|| self.departed_titles().collect());
            return 2 * survivors(&held.tests, gained, departed) >= held.tests.len();
        }
        let is_gained = |line: &&String| gains.iter().any(|gain| gain.lines.contains(*line));
        let kept: usize = held.lines.iter().filter(is_gained).map(String::len).sum();
        (kept > 0 && 2 * kept >= held.lines.iter().map(String::len).sum())
            || gains.iter().any(|gain| percent_kept(&held.words, &gain.words) >= 66)
    }

    fn written_tests(&self) -> impl Iterator<Item = Written<'a>> {
        let written = self.changes.iter().filter(|(path, change)| {
            change.current.is_some() && self.policy.guard(path) == Some(Guard::Test)
        });
        written.map(|(path, change)| Written { path, change, gain: OnceCell::new() })
    }

    fn departed_titles(&self) -> impl Iterator<Item = String> {
        let deleted = self.changes.iter().filter(|(path, change)| {
            change.current.is_none() && self.policy.guard(path) == Some(Guard::Test)
        });
        let tests =
            deleted.flat_map(|(path, change)| self.substance(path, change.baseline()).tests);
        tests.map(|test| test.title)
    }

    fn gain<'w>(&self, file: &'w Written) -> &'w Substance {
        file.gain.get_or_init(|| {
            let before = self.substance(file.path, file.change.baseline());
            let Substance { mut tests, lines, words } =
                self.substance(file.path, file.change.current);
            for old in &before.tests {
                tests.iter().position(|test| test.title == old.title).map(|at| tests.remove(at));
            }
            Substance { tests, lines: &lines - &before.lines, words: &words - &before.words }
        })
    }

    fn substance(&self, path: &RelPath, version: Version) -> Substance {
        let bytes = version.and_then(|entry| (self.contents)(path, entry)).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let source = Source::new(&text);
        let tests = source.each_test().map(|(title, texts)| Test { title, words: words(texts) });
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        Substance {
            tests: tests.collect(),
            words: words(lines.clone()),
            lines: lines.map(str::to_owned).collect(),
        }
    }
}

/// How many of `tests` have a successor of their own: by title, or else by half of their words.
///
/// A test with a `departed` title came from where it had that title, and succeeds no other.
fn survivors(tests: &[Test], mut gained: Vec<&Test>, departed: &HashSet<String>) -> usize {
    let mut take = |is_successor: &dyn Fn(&Test) -> bool| {
        gained.iter().position(|new| is_successor(new)).map(|at| gained.swap_remove(at)).is_some()
    };
    let mut lost: Vec<_> = tests.iter().collect();
    lost.retain(|old| !take(&|new| new.title == old.title));
    lost.retain(|old| {
        !take(&|new| !departed.contains(&new.title) && percent_kept(&old.words, &new.words) >= 50)
    });
    tests.len() - lost.len()
}

fn percent_kept(old: &HashSet<String>, new: &HashSet<String>) -> usize {
    100 * old.intersection(new).count() / old.len().max(1)
}

/// The telling words and numbers in `texts`. `taxRate` and `TAX_RATE` give the same two.
fn words<'a>(texts: impl Iterator<Item = &'a str>) -> HashSet<String> {
    let names = texts.flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric()));
    let parts = names.flat_map(|name| {
        name.as_bytes().chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase()))
    });
    let mut words: HashSet<_> =
        parts.map(|part| String::from_utf8_lossy(part).to_lowercase()).collect();
    for word in COMMONPLACE.split(' ') {
        words.remove(word);
    }
    words
}

fn ending(path: &RelPath) -> &str {
    let ending = path.name().rsplit_once('.').map_or("", |(_, ending)| ending);
    KINDRED_ENDINGS.iter().find(|kin| kin.contains(&ending)).map_or(ending, |kin| kin[0])
}

fn is_named_as_test(path: &RelPath) -> bool {
    let name = path.name().to_lowercase();
    name.contains("test") || name.contains("spec")
}
