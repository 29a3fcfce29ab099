//! The Stop machine: whether a turn may end, and what its human is told.

use serde::{Deserialize, Serialize};

/// What a conversation has used up since its human last spoke.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempts {
    spent: u32,
    /// Blocks with no tool call between them. The client ends a turn after too many, in silence.
    in_a_row: u32,
    blocked_for_fault: bool,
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
    pub subagent_running: bool,
}

/// What the checks and the guard found, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    Green,
    /// Nothing that the agent can do would make this green.
    NeedsHuman,
    /// The checks could not give an answer, and the code is not the cause.
    Fault,
    Red,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing changed.
    Quiet,
    /// A subagent is still at work. The turn stays open.
    NotYet,
    Verified,
    Block {
        attempt: u32,
    },
    BlockForFault,
    NotVerified(Cause),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    BudgetSpent { attempts: u32 },
    Escalated(String),
    Fault,
    NeedsHuman,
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

    /// Whether the checks' last verdict ended the turn unverified.
    pub fn has_given_up(&self) -> bool {
        self.gave_up
    }

    /// The verdict, if it takes no check to reach it.
    pub fn before_checks(&self, situation: Situation) -> Option<Verdict> {
        match &self.escalation {
            None if !situation.needs_verdict => Some(Verdict::Quiet),
            _ if situation.subagent_running => Some(Verdict::NotYet),
            Some(why) => Some(Verdict::NotVerified(Cause::Escalated(why.clone()))),
            None => None,
        }
    }

    pub fn after_checks(&mut self, finding: Finding, limits: Limits) -> Verdict {
        let may_block = self.spent < limits.attempts && self.in_a_row < limits.in_a_row;
        let verdict = match finding {
            Finding::Green => Verdict::Verified,
            Finding::NeedsHuman => Verdict::NotVerified(Cause::NeedsHuman),
            Finding::Fault if may_block && !self.blocked_for_fault => Verdict::BlockForFault,
            Finding::Fault => Verdict::NotVerified(Cause::Fault),
            Finding::Red if may_block => Verdict::Block { attempt: self.spent + 1 },
            Finding::Red => Verdict::NotVerified(Cause::BudgetSpent { attempts: self.spent }),
        };
        self.gave_up = matches!(verdict, Verdict::NotVerified(_));
        if verdict.blocks() {
            self.spent += 1;
            self.in_a_row += 1;
            self.blocked_for_fault |= verdict == Verdict::BlockForFault;
        }
        verdict
    }
}

impl Verdict {
    pub fn blocks(&self) -> bool {
        matches!(self, Self::Block { .. } | Self::BlockForFault)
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
        Stop { finding: Finding, subagent_running: bool },
    }

    fn event() -> impl Strategy<Value = Event> {
        let findings =
            [Finding::Green, Finding::NeedsHuman, Finding::Fault, Finding::Red, Finding::Red];
        let stop = (prop::sample::select(findings.to_vec()), prop::bool::weighted(0.15));
        prop_oneof![
            1 => Just(Event::HumanPrompt),
            6 => any::<bool>().prop_map(|changes| Event::ToolCall { changes }),
            1 => Just(Event::Escalate),
            16 => stop.prop_map(|(finding, subagent_running)| Event::Stop { finding, subagent_running }),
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
            let (mut unjudged, mut escalated) = (false, false);
            let (mut blocks, mut streak, mut fault_blocks) = (0, 0, 0);
            for event in events {
                match event {
                    Event::HumanPrompt => {
                        machine.human_prompt();
                        (blocks, streak, fault_blocks, escalated) = (0, 0, 0, false);
                    }
                    Event::ToolCall { changes } => {
                        machine.tool_call();
                        unjudged |= changes;
                        streak = 0;
                    }
                    Event::Escalate => {
                        machine.escalate("why".into());
                        escalated = true;
                    }
                    Event::Stop { finding, subagent_running } => {
                        let early = machine.before_checks(Situation { needs_verdict: unjudged, subagent_running });
                        let ran = early.is_none();
                        let verdict = early.unwrap_or_else(|| machine.after_checks(finding, Limits { attempts, in_a_row }));

                        prop_assert_eq!(verdict == Verdict::Verified, ran && finding == Finding::Green);
                        prop_assert!(!(escalated && ran));
                        prop_assert_eq!(verdict == Verdict::Quiet, !unjudged && !escalated);
                        if ran && finding == Finding::Red && blocks < attempts && streak < in_a_row {
                            prop_assert_eq!(&verdict, &Verdict::Block { attempt: blocks + 1 });
                        }
                        blocks += u32::from(verdict.blocks());
                        streak += u32::from(verdict.blocks());
                        fault_blocks += u32::from(verdict == Verdict::BlockForFault);
                        prop_assert!(blocks <= attempts && streak <= in_a_row && fault_blocks <= 1);
                        unjudged &= verdict.blocks() || verdict == Verdict::NotYet;
                    }
                }
            }
        }
    }
}
