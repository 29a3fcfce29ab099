use super::{Ecosystem, from_the_path};
use crate::automation::Folder;
use crate::init::preset;
use crate::init::stack::{Choice, Off, Stack};

pub const GO: Ecosystem = Ecosystem {
    name: "go",
    is_in: |folder| folder.has("go.mod") && has_packages(folder),
    // `./...` stops at a nested module.
    stands_alone: |_| true,
    inspect,
    start: from_the_path,
    images: &["go", "golang"],
};

const GOLANGCI_FILES: [&str; 4] =
    [".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"];

/// The files of a module, which end where another module begins.
fn own_files<'a>(folder: &Folder<'a>, glob: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let modules = folder.find("*/**/go.mod").map(|file| file.trim_end_matches("go.mod"));
    let modules: Vec<_> = modules.collect();
    folder.find(glob).filter(move |file| !modules.iter().any(|module| file.starts_with(module)))
}

fn has_packages(folder: &Folder) -> bool {
    own_files(folder, "**/*.go").next().is_some()
}

fn inspect(folder: &Folder) -> Stack {
    let is_ready = folder.runs("go version");
    let is_formatted = || {
        let gofmt = preset::command("go", "gofmt");
        !is_ready || folder.runs(&format!(r#"listed=$({gofmt}) && test -z "$listed""#))
    };
    let has_tests = || own_files(folder, "**/*_test.go").next().is_some();
    let checks = vec![
        Choice::new("go-test").only_if(Off::NoTests, has_tests),
        Choice::new("go-vet"),
        Choice::new("gofmt").only_if(Off::Unformatted, is_formatted),
        Choice::new("golangci-lint")
            .if_used(folder, folder.has_any(&GOLANGCI_FILES))
            .only_if(Off::NotInstalled, || folder.has_program("golangci-lint")),
    ];
    Stack::new("go", &folder.path, checks)
        .unless_ready(is_ready, "install Go")
        .with_vendor_folder(folder.has("vendor/modules.txt"))
}
