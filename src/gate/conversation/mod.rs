//! What each hook does to the projects of one conversation, up to the verdict at Stop.

pub mod activity;
pub mod case;
pub mod examine;
pub mod mail;
pub mod places;
pub mod review;
pub mod settings;
pub mod stop;
pub mod tasks;
pub mod visit;
