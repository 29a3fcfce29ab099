use super::Ecosystem;
use crate::init::folder::Folder;
use crate::init::preset;
use crate::init::stack::{Choice, Off, Stack};

pub const GO: Ecosystem = Ecosystem {
    name: "go",
    is_in: |folder| folder.has("go.mod"),
    // `./...` stops at a nested module.
    stands_alone: |_| true,
    inspect,
    images: &["go", "golang"],
};

const GOLANGCI_FILES: [&str; 4] =
    [".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"];

fn inspect(folder: &Folder) -> Stack {
    let is_ready = folder.runs("go version");
    let is_formatted = || {
        let gofmt = preset::command("go", "gofmt");
        !is_ready || folder.runs(&format!(r#"listed=$({gofmt}) && test -z "$listed""#))
    };
    let has_golangci = || !folder.is_contained && folder.runs("golangci-lint --version");
    let checks = vec![
        Choice::new("go-test").only_if(Off::NoTests, || folder.holds("**/*_test.go")),
        Choice::new("go-vet"),
        Choice::new("gofmt").only_if(Off::Unformatted, is_formatted),
        Choice::new("golangci-lint")
            .only_if(Off::Unused, || folder.has_any(&GOLANGCI_FILES))
            .only_if(Off::NotInstalled, has_golangci),
    ];
    Stack::new("go", &folder.path, checks)
        .unless_ready(is_ready, "install Go")
        .with_vendor_folder(folder.has("vendor/modules.txt"))
}
