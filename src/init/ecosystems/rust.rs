use super::{Ecosystem, from_the_path};
use crate::automation::Call;
use crate::automation::Folder;
use crate::init::preset;
use crate::init::stack::{Choice, Off, Selection, Stack, line};

pub const RUST: Ecosystem = Ecosystem {
    name: "rust",
    is_in: |folder| folder.has("Cargo.toml"),
    stands_alone,
    inspect,
    start: from_the_path,
    images: &["rust", "cargo"],
};

const CARGO_SETTINGS: [&str; 2] = [".cargo/config.toml", ".cargo/config"];
const NARROWING: [&str; 5] =
    ["-p", "--package", "--target", "--manifest-path", "--no-default-features"];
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
        tests(folder).only_if(Off::NoTests, has_tests),
        clippy(folder).only_if(Off::NotInstalled, || runs("cargo clippy --version")),
        Choice::new("rustfmt")
            .only_if(Off::NotInstalled, || runs("cargo fmt --version"))
            .only_if(Off::Unformatted, || runs(&preset::command("rust", "rustfmt"))),
    ];
    Stack::new("rust", &folder.path, checks)
        .unless_ready(is_ready, "install Rust")
        .with_vendor_folder(is_vendored)
}

/// The CI's runs of `tool` on the whole project, with this machine's toolchain.
fn whole_runs<'a>(folder: &Folder<'a>, tool: &str) -> Vec<&'a Call> {
    let is_whole = |call: &&Call| call.is_portable && call.options(&NARROWING).is_empty();
    folder
        .ci_calls()
        .filter(|call| call.is(tool) && call.start[1] != "check")
        .filter(is_whole)
        .collect()
}

fn tests(folder: &Folder) -> Choice {
    let calls = whole_runs(folder, "cargo-test");
    let first = |option| calls.iter().find_map(|call| call.options(&[option]).pop());
    let features = first("--all-features").or_else(|| first("--features"));
    let threads = first("--test-threads").map(|option| format!("-- {option}"));
    let options: Vec<_> = features.into_iter().chain(threads).collect();
    let command = line(&preset::command("rust", "cargo-test"), &options);
    // The files in tests/ are then modules of a few targets, and no targets themselves.
    let lists_its_tests = folder.mentions(folder.find("**/Cargo.toml"), "^autotests *= *false");
    let select = if lists_its_tests {
        Selection::Impossible
    } else {
        Selection::Running(line(&preset::select("rust", "cargo-test").1, &options))
    };
    Choice { select: Some(select), ..Choice::new("cargo-test").running(command) }
}

/// A project that never ran clippy is not held to its warnings, only to its errors. Its
/// benchmarks may need a nightly compiler.
fn clippy(folder: &Folder) -> Choice {
    if let Some(call) = whole_runs(folder, "clippy").first() {
        let arguments = call.known_arguments();
        // A workflow often denies warnings through RUSTFLAGS, which here would rebuild everything.
        let denies_by_variable =
            call.variable("RUSTFLAGS").is_some_and(|it| it.contains("warnings"))
                && !arguments.iter().any(|word| word.contains("warnings"));
        let mut command = line("cargo clippy", &arguments);
        if denies_by_variable {
            command += if command.contains(" -- ") { " -D warnings" } else { " -- -D warnings" };
        }
        return Choice::new("clippy").running(command);
    }
    let is_used = folder.has_any(&["clippy.toml", ".clippy.toml"])
        || folder.mentions(["Cargo.toml"], "clippy")
        || folder.ci_runs("clippy");
    let strict = Choice::new("clippy");
    if is_used { strict } else { strict.running("cargo clippy --workspace") }
}
