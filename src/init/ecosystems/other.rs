//! Projects in a language that has no preset.

use super::{Ecosystem, from_the_path};
use crate::automation::Folder;
use crate::automation::{self, JUSTFILES, MAKEFILES};
use crate::init::stack::{Choice, NO_LANGUAGE, Off, Stack};

pub const OTHER: Ecosystem = Ecosystem {
    name: "other",
    is_in: |folder| BUILD_FILES.iter().any(|(file, ..)| folder.has(file)),
    stands_alone: |_| false,
    inspect,
    start: from_the_path,
    images: &["elixir", "swift", "sbt", "dart"],
};

/// A build file, and the name and command of the check that runs its tests.
const BUILD_FILES: [(&str, &str, &str); 6] = [
    ("mix.exs", "mix-test", "mix test"),
    ("Package.swift", "swift-test", "swift test"),
    ("build.sbt", "sbt-test", "sbt --batch test"),
    ("build.zig", "zig-test", "zig build test --summary all"),
    ("stack.yaml", "stack-test", "stack test"),
    ("pubspec.yaml", "dart-test", "dart test"),
];
const TEST_FOLDERS: [&str; 5] = ["tests/**", "test/**", "Tests/**", "spec/**", "**/src/test/**"];

fn inspect(folder: &Folder) -> Stack {
    let found = BUILD_FILES.into_iter().find(|(file, ..)| folder.has(file));
    let (file, name, command) = found.expect("`is_in` found one");
    let is_flutter = folder.mentions([file], "sdk: *flutter");
    let mut stack = with_command(folder, name, if is_flutter { "flutter test" } else { command });
    stack.checks[0].off = stack.tests.is_empty().then_some(Off::NoTests);
    stack
}

/// The test task of Make or just, unless it only runs the tests of the `known` stacks.
pub fn by_task_runner(top: &Folder, known: &[Stack]) -> Option<Stack> {
    let tasks = [
        (&MAKEFILES, "^test *:", "make test"),
        (&MAKEFILES, "^check *:", "make check"),
        (&JUSTFILES, r"^test\b.*:", "just test"),
    ];
    let (names, _, command) =
        tasks.into_iter().find(|(names, rule, _)| top.mentions(top.first(*names), rule))?;
    let runs_known_tests = known.iter().any(Stack::has_tests)
        && automation::calls(top, command).iter().any(|call| call.tool.is_some());
    let settings = vec![format!("{{{}}}", names.join(","))];
    (!runs_known_tests).then(|| Stack { settings, ..with_command(top, "test", command) })
}

pub fn with_command(folder: &Folder, name: &'static str, command: &str) -> Stack {
    let tests = TEST_FOLDERS.into_iter().filter(|glob| folder.holds(glob)).map(String::from);
    let check = Choice::new(name).running(command);
    Stack { tests: tests.collect(), ..Stack::new(NO_LANGUAGE, &folder.path, vec![check]) }
}
