//! The Stop machine: whether a turn may end, and what its human is told.

use serde::{Deserialize, Serialize};

/// What a conversation has used up since its human last spoke.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempts {
    spent: u32,
    /// Blocks with no tool call between them. The client ends a turn after too many, in silence.
    in_a_row: u32,
    blocked_for_fault: bool,
    /// The tree on which the last block found only old failures.
    blocked_for_old_failures: Option<u128>,
    escalation: Option<String>,
    gave_up: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub attempts: u32,
    pub in_a_row: u32,
}

/// What is known before any check runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Situation {
    /// The turn changed something or was blocked before, or the checks must run regardless.
    pub needs_verdict: bool,
    /// A subagent, a workflow or a teammate is still at work.
    pub agents_running: bool,
}

/// What the checks and the guard found, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Found {
    Green,
    /// Only questions that the agent has been asked before.
    AskedQuestions,
    NewQuestion,
    /// The checks pass, but the guard cannot tell what the agent changed.
    LostState,
    /// The checks could not give an answer, and the code is not the cause.
    Fault,
    /// Only failures that the old tree has too.
    OldFailures,
    Red,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing changed.
    Quiet,
    /// Another agent is still at work. The turn stays open.
    NotYet,
    Verified,
    Review,
    Block {
        found: Found,
        attempt: u32,
    },
    NotVerified(Cause),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    BudgetSpent { attempts: u32 },
    NothingNewFails,
    Escalated(String),
    Fault,
    LostState,
}

impl Attempts {
    pub fn human_prompt(&mut self) {
        *self = Self::default();
    }

    pub fn tool_call(&mut self) {
        self.in_a_row = 0;
    }

    pub fn escalate(&mut self, why: String) {
        self.escalation = Some(why);
    }

    pub fn has_escalated(&self) -> bool {
        self.escalation.is_some()
    }

    /// Whether the checks' last verdict ended the turn with something for the human to decide.
    pub fn has_given_up(&self) -> bool {
        self.gave_up
    }

    pub fn may_block(&self, limits: Limits) -> bool {
        self.spent < limits.attempts && self.in_a_row < limits.in_a_row
    }

    /// The verdict, if it takes no check to reach it.
    pub fn before_checks(&self, situation: Situation) -> Option<Verdict> {
        match &self.escalation {
            None if !situation.needs_verdict => Some(Verdict::Quiet),
            _ if situation.agents_running => Some(Verdict::NotYet),
            Some(why) => Some(Verdict::NotVerified(Cause::Escalated(why.clone()))),
            None => None,
        }
    }

    /// `tree` stands for the files that were judged.
    pub fn after_checks(&mut self, found: Found, tree: u128, limits: Limits) -> Verdict {
        let may_block = self.may_block(limits);
        let block = Verdict::Block { found, attempt: self.spent + 1 };
        let verdict = match found {
            Found::Green => Verdict::Verified,
            Found::NewQuestion | Found::Red if may_block => block,
            Found::Fault if may_block && !self.blocked_for_fault => block,
            Found::OldFailures if may_block && self.blocked_for_old_failures != Some(tree) => block,
            Found::AskedQuestions | Found::NewQuestion => Verdict::Review,
            Found::LostState => Verdict::NotVerified(Cause::LostState),
            Found::Fault => Verdict::NotVerified(Cause::Fault),
            Found::OldFailures => Verdict::NotVerified(Cause::NothingNewFails),
            Found::Red => Verdict::NotVerified(Cause::BudgetSpent { attempts: self.spent }),
        };
        self.gave_up = matches!(verdict, Verdict::Review | Verdict::NotVerified(_));
        if verdict.blocks() {
            self.spent += 1;
            self.in_a_row += 1;
            self.blocked_for_fault |= found == Found::Fault;
            self.blocked_for_old_failures = (found == Found::OldFailures).then_some(tree);
        }
        verdict
    }
}

impl Verdict {
    pub fn blocks(&self) -> bool {
        matches!(self, Self::Block { .. })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[derive(Debug, Clone, Copy)]
    enum Event {
        HumanPrompt,
        ToolCall { changes: bool },
        Escalate,
        Stop { found: Found, agents_running: bool },
    }

    fn event() -> impl Strategy<Value = Event> {
        let all = [
            Found::Green,
            Found::AskedQuestions,
            Found::NewQuestion,
            Found::LostState,
            Found::Fault,
            Found::OldFailures,
            Found::Red,
            Found::Red,
        ];
        let stop = (prop::sample::select(all.to_vec()), prop::bool::weighted(0.15));
        prop_oneof![
            1 => Just(Event::HumanPrompt),
            6 => any::<bool>().prop_map(|changes| Event::ToolCall { changes }),
            1 => Just(Event::Escalate),
            16 => stop.prop_map(|(found, agents_running)| Event::Stop { found, agents_running }),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_promise_holds_in_any_order_of_events(
            events in prop::collection::vec(event(), 0..60),
            attempts in 0..12_u32,
            in_a_row in 1..9_u32,
        ) {
            let mut machine = Attempts::default();
            let (mut tree, mut old_block) = (0, None);
            let (mut unjudged, mut escalated) = (false, false);
            let (mut blocks, mut streak, mut fault_blocks) = (0, 0, 0);
            for event in events {
                match event {
                    Event::HumanPrompt => {
                        machine.human_prompt();
                        old_block = None;
                        (blocks, streak, fault_blocks, escalated) = (0, 0, 0, false);
                    }
                    Event::ToolCall { changes } => {
                        machine.tool_call();
                        unjudged |= changes;
                        tree += u128::from(changes);
                        streak = 0;
                    }
                    Event::Escalate => {
                        machine.escalate("why".into());
                        escalated = true;
                    }
                    Event::Stop { found, agents_running } => {
                        let early = machine.before_checks(Situation { needs_verdict: unjudged, agents_running });
                        let ran = early.is_none();
                        let verdict = early.unwrap_or_else(|| machine.after_checks(found, tree, Limits { attempts, in_a_row }));

                        prop_assert_eq!(verdict == Verdict::Verified, ran && found == Found::Green);
                        prop_assert!(!(escalated && ran));
                        prop_assert_eq!(verdict == Verdict::Quiet, !unjudged && !escalated);
                        if ran && [Found::Red, Found::NewQuestion].contains(&found) && blocks < attempts && streak < in_a_row {
                            prop_assert_eq!(&verdict, &Verdict::Block { found, attempt: blocks + 1 });
                        }
                        let is_question = [Found::AskedQuestions, Found::NewQuestion].contains(&found);
                        prop_assert_eq!(verdict == Verdict::Review, ran && is_question && !verdict.blocks());
                        if verdict.blocks() {
                            prop_assert_ne!(found, Found::AskedQuestions);
                            prop_assert!(found != Found::OldFailures || old_block != Some(tree));
                            old_block = (found == Found::OldFailures).then_some(tree);
                        }
                        blocks += u32::from(verdict.blocks());
                        streak += u32::from(verdict.blocks());
                        fault_blocks += u32::from(verdict.blocks() && found == Found::Fault);
                        prop_assert!(blocks <= attempts && streak <= in_a_row && fault_blocks <= 1);
                        unjudged &= verdict.blocks() || verdict == Verdict::NotYet;
                    }
                }
            }
        }
    }
}
