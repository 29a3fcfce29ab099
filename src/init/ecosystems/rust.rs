use super::Ecosystem;
use crate::init::folder::Folder;
use crate::init::stack::{Choice, Off, Stack};

pub const RUST: Ecosystem = Ecosystem {
    name: "rust",
    is_in: |folder| folder.has("Cargo.toml"),
    inspect,
    covers_nested: true,
    images: &["rust", "cargo"],
};

fn inspect(folder: &Folder) -> Stack {
    let is_ready = folder.runs("cargo --version");
    let runs = |script| !is_ready || folder.runs(script);
    let has_tests = || folder.mentions(folder.find("**/*.rs"), r"^\s*(#\[[\w:]*test\b|//[/!] ```)");
    // A project that never ran clippy is not held to its warnings, only to its errors.
    let heeds_clippy = folder.has_any(&["clippy.toml", ".clippy.toml"])
        || folder.mentions(["Cargo.toml"], "clippy")
        || folder.automates("clippy");
    let checks = vec![
        Choice::new("cargo-test").only_if(Off::NoTests, has_tests),
        Choice::new("clippy")
            .running((!heeds_clippy).then(|| "cargo clippy --workspace --all-targets".to_owned()))
            .only_if(Off::NotInstalled, || runs("cargo clippy --version")),
        Choice::new("rustfmt")
            .only_if(Off::NotInstalled, || runs("cargo fmt --version"))
            .only_if(Off::Unformatted, || runs("cargo fmt --all --check")),
    ];
    Stack {
        install: (!is_ready).then(|| "install Rust".to_owned()),
        ..Stack::new("rust", &folder.path, checks)
    }
}
