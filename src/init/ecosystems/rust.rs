use super::{Ecosystem, from_the_path};
use crate::init::automation::Call;
use crate::init::folder::Folder;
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

/// The options with which the CI turns features on for `tool`. A run with all of them comes first.
fn features(folder: &Folder, tool: &str) -> Vec<String> {
    let is_whole = |call: &&Call| {
        call.portable_arguments().is_some()
            && call.options(&NARROWING).is_empty()
            && call.start[1] != "check"
    };
    let calls: Vec<_> = folder.ci_calls().filter(|call| call.is(tool)).filter(is_whole).collect();
    let mut options = ["--all-features", "--features"]
        .into_iter()
        .flat_map(|option| calls.iter().map(move |call| call.options(&[option])));
    options.find(|found| !found.is_empty()).unwrap_or_default()
}

fn tests(folder: &Folder) -> Choice {
    let features = features(folder, "cargo-test");
    let command = line(&preset::command("rust", "cargo-test"), &features);
    // The files in tests/ are then modules of a few targets, and no targets themselves.
    let lists_its_tests = folder.mentions(folder.find("**/Cargo.toml"), "^autotests *= *false");
    let select = if lists_its_tests {
        Selection::Impossible
    } else {
        Selection::Running(line(&preset::select("rust", "cargo-test").1, &features))
    };
    Choice { select: Some(select), ..Choice::new("cargo-test").running(command) }
}

/// A project that never ran clippy is not held to its warnings, only to its errors.
fn clippy(folder: &Folder) -> Choice {
    if let Some(arguments) = folder.ci_arguments("clippy") {
        // A workflow often denies warnings through RUSTFLAGS, which here would rebuild everything.
        let denies_by_variable = !arguments.iter().any(|word| word.contains("warnings"))
            && folder.automation().iter().any(|(file, call)| {
                call.is("clippy")
                    && folder.top().mentions([file.as_str()], "RUSTFLAGS.*-D ?warnings")
            });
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
    if is_used { strict } else { strict.running("cargo clippy --workspace --all-targets") }
}
