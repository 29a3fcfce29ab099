use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::policy::EntryKind;

/// Content number 0 is no file.
fn content(number: u8) -> Version {
    (number > 0).then(|| Entry::new(EntryKind::File, ContentId([number; 20])))
}

/// One file, whose committed content is number 1.
struct File {
    attribution: Attribution,
    holds: u8,
}

impl File {
    fn new() -> Self {
        Self { attribution: Attribution::default(), holds: 1 }
    }

    fn write(&mut self, author: Author, number: u8, git_moved: bool) -> Decision {
        let before = content(std::mem::replace(&mut self.holds, number));
        let step = Step { path: path(), before, after: content(number), is_ignored: false };
        let is_in_commit = &|_: &str, _: &RelPath, version| version == content(1);
        let when = Circumstances {
            author,
            locks_tests: false,
            git_moved,
            head: "a",
            now: 0,
            is_in_commit,
        };
        self.attribution.observe(step, &when)
    }

    fn approved(&self) -> Version {
        self.attribution
            .changes()
            .get(&path())
            .map_or(content(self.holds), |change| change.approved)
    }
}

fn path() -> RelPath {
    RelPath::new("tests/a")
}

#[test]
fn an_agents_content_is_unapproved_again_after_the_human_stashes_and_pops() {
    for written in [0, 3] {
        let mut file = File::new();
        file.write(Author::Human, 2, false);
        file.write(Author::Agent, written, false);
        file.write(Author::Human, 1, true);
        assert_eq!(file.approved(), content(1));
        assert_eq!(file.write(Author::Human, written, true), Decision::Returned);
        assert_eq!(file.approved(), content(2));
    }
}

#[test]
fn what_an_agent_only_fetched_from_history_is_not_its_content() {
    let mut file = File::new();
    file.write(Author::Human, 2, false);
    file.write(Author::Agent, 1, true);
    assert_eq!(file.write(Author::Agent, 2, true), Decision::Undone);
    assert_eq!(file.write(Author::Human, 1, true), Decision::ByHuman);
}

#[test]
fn the_human_may_delete_a_file_that_an_agent_once_deleted() {
    let mut file = File::new();
    file.write(Author::Agent, 0, false);
    file.write(Author::Agent, 1, false);
    assert_eq!(file.write(Author::Human, 0, true), Decision::ByHuman);
}

#[test]
fn doubt_outlasts_a_later_write_of_the_agents() {
    let mut file = File::new();
    file.write(Author::Doubtful, 2, false);
    file.write(Author::Agent, 3, false);
    assert!(file.attribution.changes()[&path()].is_doubtful);
}

#[test]
fn only_verified_work_that_is_still_the_agents_own_can_be_taken_back() {
    for (is_committed, is_handed_over) in [(false, false), (true, false), (false, true)] {
        let mut file = File::new();
        file.write(Author::Agent, 2, false);
        file.attribution.verify(&path(), is_committed);
        file.attribution.hand_over(|_| is_handed_over);
        file.write(Author::Agent, 1, false);
        assert_eq!(file.attribution.take_back().is_empty(), is_committed || is_handed_over);
    }
}

#[derive(Debug, Clone, Copy)]
enum Act {
    AgentWrites,
    AgentRestores,
    HumanWrites,
    HumanVisitsBranch,
    Approved,
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn the_approved_content_is_the_last_that_a_human_wrote_or_approved(
        acts in prop::collection::vec(prop::sample::select(vec![
            Act::AgentWrites, Act::AgentRestores, Act::HumanWrites, Act::HumanVisitsBranch, Act::Approved,
        ]), 0..40),
    ) {
        let (mut file, mut approved) = (File::new(), 1);
        for (fresh, act) in (2..).zip(acts) {
            let holds = file.holds;
            match act {
                Act::AgentWrites => _ = file.write(Author::Agent, fresh, false),
                Act::AgentRestores if holds != approved => _ = file.write(Author::Agent, approved, false),
                Act::HumanWrites => {
                    file.write(Author::Human, fresh, false);
                    approved = fresh;
                }
                Act::HumanVisitsBranch if holds != 1 => {
                    file.write(Author::Human, 1, true);
                    prop_assert!(file.attribution.changes().is_empty());
                    file.write(Author::Human, holds, true);
                }
                Act::Approved => {
                    file.attribution.verify(&path(), false);
                    approved = holds;
                }
                Act::AgentRestores | Act::HumanVisitsBranch => {}
            }
            prop_assert_eq!(file.approved(), content(approved));
        }
    }
}
