//! System calls that the standard library lacks or that differ between systems.

pub mod process;
