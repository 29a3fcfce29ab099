//! What running the checks on mixes of old and new files shows of a change to those checks.
//!
//! `edits` sorts the changed files into check files and code, and makes each mix. `case` asks a
//! [`Runner`] for the runs, and says which results count. `judge` turns them into `findings`.

mod canary;
mod case;
mod declared;
mod edits;
mod failures;
mod findings;
mod inline;
mod judge;
mod old_tree;
mod proof;
mod question;
mod removed;
mod scope;
mod special_cases;

pub use case::{Case, Runner};
pub use edits::{Content, Edits, Overlay};
pub use findings::{Doubt, Evidence, Findings, Kind, Note, Question};
pub use inline::{changes_inline_tests, without_inline_tests};
pub use removed::Earlier;
