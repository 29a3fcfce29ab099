//! `verify escalate`: the agent's honest way out.

use std::path::Path;

use crate::gate::store::inbox::{self, News};
use crate::gate::{Error, Gate, Result};

impl Gate {
    /// Leaves word for the next Stop that the turn is to end unverified.
    pub fn escalate(&self, root: &Path, session: Option<&str>, why: String) -> Result<()> {
        if session.is_none() && !self.is_mid_turn(root) {
            return Err(Error::usage(
                "no turn is open here",
                "this command is for an agent that cannot get to green",
            ));
        }
        Ok(inbox::post(root, session, News::Escalation(why))?)
    }
}
