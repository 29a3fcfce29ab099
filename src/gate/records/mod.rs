//! What is stored of a worktree, and the handle that holds it under its lock.

pub mod archive;
pub mod call;
pub mod ending;
pub mod failures;
pub mod guard;
pub mod inbox;
pub mod ledger;
pub mod marker;
pub mod prune;
pub mod runs;
pub mod worktree;
