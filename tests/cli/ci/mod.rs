//! Report formats for CI, the generated workflow and the recipes of `docs/ci.md`.

mod formats;
mod generate;
mod recipes;
