//! System calls that the standard library lacks or that differ between systems.

mod client;
mod clock;
mod folder;
pub mod process;
mod replace;
mod variables;

pub use client::{client_process, is_alive};
pub use clock::Time;
pub use folder::{Node, OpenFolder, Stat};
pub use replace::swap_in;
pub use variables::REPOSITORY_VARIABLES;
