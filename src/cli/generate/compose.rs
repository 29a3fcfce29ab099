use crate::cli::{Context, Error, Exit, Result};

#[derive(Debug, clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: &Context) -> Result<Exit> {
        Err(Error::usage("this command is not built yet", "see `verify --help`"))
    }
}
