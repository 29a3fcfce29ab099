//! The coding agents that `verify` can hold.

pub mod claude;
