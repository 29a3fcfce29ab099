//! Runs one command: its process group, its time limit and its log.

mod halt;
mod invocation;
mod leftovers;
mod log;
mod process;
mod signals;
mod watchdog;

pub use halt::Halt;
pub use invocation::{Invocation, argv};
pub use leftovers::Leftovers;
pub use log::Log;
pub use process::{Ending, Finished, Process};
pub use signals::catching_signals;
pub use watchdog::ending_script;
