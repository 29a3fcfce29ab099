//! Keeps the records up to date with the tree, and books each change to the human or an agent.

pub mod blame;
pub mod booking;
pub mod calls;
pub mod commits;
pub mod imports;
pub mod links;
pub mod outputs;
pub mod own_files;
pub mod sentinels;
pub mod sync;
pub mod tool_call;
