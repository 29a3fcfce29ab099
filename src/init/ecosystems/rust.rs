use super::Ecosystem;
use crate::init::folder::Folder;
use crate::init::preset;
use crate::init::stack::{Choice, Off, Stack};

pub const RUST: Ecosystem = Ecosystem {
    name: "rust",
    is_in: |folder| folder.has("Cargo.toml"),
    stands_alone,
    inspect,
    images: &["rust", "cargo"],
};

const CARGO_SETTINGS: [&str; 2] = [".cargo/config.toml", ".cargo/config"];
const TEST_OR_DOCTEST: &str = r"^\s*(#\[[\w:]*test\b|//[/!] ```)";

/// `--workspace` reaches the members of a workspace, and a member has no lock file of its own.
fn stands_alone(folder: &Folder) -> bool {
    let is_workspace = |folder: &Folder| folder.mentions(["Cargo.toml"], r"^\[workspace[.\]]");
    is_workspace(folder)
        || folder.has("Cargo.lock")
        || !folder.upward().any(|(above, _)| is_workspace(&above))
}

fn inspect(folder: &Folder) -> Stack {
    let is_ready = folder.runs("cargo --version");
    let runs = |script: &str| !is_ready || folder.runs(script);
    let has_tests = || folder.mentions(folder.find("**/*.rs"), TEST_OR_DOCTEST);
    let is_vendored = folder.mentions(CARGO_SETTINGS, r#"^directory *= *"vendor""#);
    let checks = vec![
        Choice::new("cargo-test").only_if(Off::NoTests, has_tests),
        clippy(folder).only_if(Off::NotInstalled, || runs("cargo clippy --version")),
        Choice::new("rustfmt")
            .only_if(Off::NotInstalled, || runs("cargo fmt --version"))
            .only_if(Off::Unformatted, || runs(&preset::command("rust", "rustfmt"))),
    ];
    Stack::new("rust", &folder.path, checks)
        .unless_ready(is_ready, "install Rust")
        .with_vendor_folder(is_vendored)
}

/// A project that never ran clippy is not held to its warnings, only to its errors.
fn clippy(folder: &Folder) -> Choice {
    let is_used = folder.has_any(&["clippy.toml", ".clippy.toml"])
        || folder.mentions(["Cargo.toml"], "clippy")
        || folder.automates("clippy");
    let strict = Choice::new("clippy");
    if is_used { strict } else { strict.running("cargo clippy --workspace --all-targets") }
}
