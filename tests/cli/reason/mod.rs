//! What `verify` makes of a tool's output.

mod tool;
mod unittest;
