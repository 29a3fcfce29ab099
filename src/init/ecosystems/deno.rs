use super::{Ecosystem, from_the_path};
use crate::automation;
use crate::automation::Folder;
use crate::init::stack::{Choice, Off, Stack, line};

pub const DENO: Ecosystem = Ecosystem {
    name: "deno",
    is_in,
    stands_alone: |_| false,
    inspect,
    start: from_the_path,
    images: &["deno", "denoland"],
};

/// Deno needs no settings. Beside a `package.json`, they may serve only to publish the package.
fn is_in(folder: &Folder) -> bool {
    let (has_settings, is_package) =
        (folder.has_any(&["deno.json", "deno.jsonc"]), folder.has("package.json"));
    let is_in_ci = folder.ci_calls().any(|call| call.is("deno-test"));
    if is_package { has_settings && is_in_ci } else { has_settings || is_in_ci }
}

fn inspect(folder: &Folder) -> Stack {
    let is_ready = folder.runs("deno --version");
    let has_tests = || folder.holds("**/{*[._],}test.{*[jt]s,[jt]sx}");
    let has_ci = folder.ci_calls().next().is_some();
    let linter = |name, start: &str| {
        Choice::new(name)
            .running(
                folder
                    .ci_arguments(name)
                    .map_or(start.to_owned(), |own| line(start.trim_end_matches(" --check"), &own)),
            )
            .only_if(Off::Unused, || !has_ci || folder.ci_runs(name))
    };
    let checks = vec![
        tests(folder).only_if(Off::NoTests, has_tests),
        linter("deno-lint", "deno lint"),
        linter("deno-fmt", "deno fmt --check")
            .only_if(Off::Unformatted, || !is_ready || has_ci || folder.runs("deno fmt --check")),
    ];
    Stack::new("deno", &folder.path, checks).unless_ready(is_ready, "install Deno")
}

/// Tests need the permissions that the project's task, or else its CI, gives them.
fn tests(folder: &Folder) -> Choice {
    let of_task = automation::calls(folder, "deno task test");
    let mut calls = of_task.iter().chain(folder.ci_calls());
    let Some(call) = calls.find(|call| call.is("deno-test")) else {
        return Choice::new("deno-test");
    };
    let is_kept = |word: &String| {
        !word.contains('$')
            && !["--watch", "--coverage", "--junit"].iter().any(|it| word.starts_with(it))
    };
    let mut arguments = call.groups();
    arguments.retain(is_kept);
    let command = line("deno test", &arguments);
    let targets = call.targets(folder);
    arguments.retain(|word| !targets.contains(word));
    Choice::new("deno-test").running(command).selecting(line("deno test", &arguments) + " {files}")
}
