use super::Ecosystem;
use crate::init::folder::Folder;
use crate::init::stack::{Choice, Off, Stack};

pub const GO: Ecosystem = Ecosystem {
    name: "go",
    is_in: |folder| folder.has("go.mod"),
    inspect,
    covers_nested: false,
    images: &["go", "golang"],
};

fn inspect(folder: &Folder) -> Stack {
    let is_ready = folder.runs("go version");
    let runs = |script| !is_ready || folder.runs(script);
    let golangci = [".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"];
    let checks = vec![
        Choice::new("go-test").only_if(Off::NoTests, || folder.holds("**/*_test.go")),
        Choice::new("go-vet"),
        Choice::new("gofmt")
            .only_if(Off::Unformatted, || runs(r#"listed=$(gofmt -l .) && test -z "$listed""#)),
        Choice::new("golangci-lint")
            .only_if(Off::Unused, || folder.has_any(&golangci))
            .only_if(Off::NotInstalled, || {
                !folder.is_contained && folder.runs("golangci-lint --version")
            }),
    ];
    Stack {
        install: (!is_ready).then(|| "install Go".to_owned()),
        ..Stack::new("go", &folder.path, checks)
    }
}
