//! Keeps the manual true: its sessions run, its commands parse, its links resolve.

mod commands;
mod links;
mod page;
mod reference;
mod sessions;
mod terminal;
