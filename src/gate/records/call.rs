//! When an agent could write, and what it was seen to leave.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::platform::Time;
use crate::policy::{RelPath, Version};

/// No client lets a foreground call run this long; the one that made it must have died.
const LONGEST_CALL: Duration = Duration::from_secs(20 * 60);
const LONGEST_RUN: Duration = Duration::from_secs(2 * 60 * 60);
const LONGEST_TASK: Duration = Duration::from_secs(24 * 60 * 60);

/// A span of time in which an agent could write.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    pub session: String,
    pub start: Time,
    pub end: Option<Time>,
    pub target: Target,
    pub actor: Actor,
    pub locks_tests: bool,
    /// It goes on after the tool has answered.
    pub in_background: bool,
    /// One bit for each sentinel that had changed by its end.
    pub touched: Option<u128>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Anywhere,
    File(RelPath),
}

/// What a file held between two scans. It splits the file's change among those who made it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Glimpse {
    pub path: RelPath,
    pub version: Version,
    pub changed: Time,
    /// How many of the ledger's calls had begun by then.
    pub calls: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Actor {
    Agent,
    Subagent,
    Verifier,
    Checks,
}

impl Call {
    pub fn new(session: &str, actor: Actor, locks_tests: bool) -> Self {
        Self {
            id: String::new(),
            session: session.to_owned(),
            start: Time::floor(),
            end: None,
            target: Target::Anywhere,
            actor,
            locks_tests,
            in_background: false,
            touched: None,
        }
    }

    pub fn is_over(&self, now: Time) -> bool {
        self.end.is_some_and(|end| end <= now)
    }

    pub fn reaches_anywhere(&self) -> bool {
        self.target == Target::Anywhere
    }

    pub fn is_delegated(&self) -> bool {
        matches!(self.actor, Actor::Subagent | Actor::Verifier)
    }

    /// Whether it stands for tasks that the client listed, and that no hook saw begin.
    pub fn is_unseen_task(&self) -> bool {
        self.in_background && self.id.is_empty()
    }

    pub fn stands_for_subagents(&self) -> bool {
        self.is_unseen_task() && self.is_delegated()
    }

    /// Whether no hook saw it end, so that it may well have covered a change of the human's.
    pub fn is_open_ended(&self) -> bool {
        self.reaches_anywhere() && self.touched.is_none() && self.actor != Actor::Checks
    }

    /// When it must have ended, if its client died.
    pub fn latest_end(&self) -> Time {
        self.start.plus(match self.actor {
            _ if self.in_background => LONGEST_TASK,
            Actor::Checks => LONGEST_RUN,
            _ => LONGEST_CALL,
        })
    }
}
