use super::{Ecosystem, from_the_path};
use crate::automation::{Folder, regex};
use crate::init::preset;
use crate::init::stack::{Choice, Off, Selection, Stack, line};

pub const JVM: Ecosystem = Ecosystem {
    name: "jvm",
    is_in: |folder| folder.has("pom.xml") || folder.has_any(&GRADLE_FILES),
    // The outer build runs its modules, and a module has no wrapper of its own.
    stands_alone: |folder| folder.has_any(&["gradlew", "mvnw"]),
    inspect,
    start: from_the_path,
    images: &["java", "jdk", "openjdk", "temurin", "corretto", "maven", "gradle"],
};

const GRADLE_FILES: [&str; 4] =
    ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];
/// The goals and tasks that are linters.
const LINTERS: &str = r"^((apache-rat|[a-z]+):(check|cpd-check|checkstyle|validate)|(spotless|ktlint|ktfmt|api)\w*Check|checkFormat|(detekt|checkstyle|pmd|spotbugs)\w*|lint(Debug|Kotlin)?)$";

fn inspect(folder: &Folder) -> Stack {
    let prefers_gradle = folder.ci_runs("gradle") && !folder.ci_runs("maven");
    let is_maven = folder.has("pom.xml") && !(prefers_gradle && folder.has_any(&GRADLE_FILES));
    let (preset, wrapper, program) =
        if is_maven { ("maven", "mvnw", "mvn") } else { ("gradle", "gradlew", "gradle") };
    let start = if folder.has(wrapper) { format!("./{wrapper}") } else { program.to_owned() };
    let goals = ci_goals(folder, preset);
    let check = if is_maven { maven(&start, &goals) } else { gradle(folder, &start, &goals) };
    let has_tests = || folder.holds("**/*[tT]est*/**/*.{java,kt,groovy,scala}");
    let is_ready = folder.is_contained || folder.has(wrapper) || folder.has_program(program);
    Stack::new(preset, &folder.path, vec![check.only_if(Off::NoTests, has_tests)])
        .unless_ready(is_ready, &format!("install `{program}`"))
}

/// The goals of the CI's builds, but of none that skips the tests to save time.
fn ci_goals(folder: &Folder, tool: &str) -> Vec<String> {
    let skips = regex(r"-DskipTests|-Dmaven\.test\.skip|-x (test|check)\b");
    let linter = regex(LINTERS);
    let mut goals = Vec::new();
    for call in folder.ci_calls().filter(|call| call.is(tool)) {
        let counts = |goal: &&String| !skips.is_match(&call.line()) || linter.is_match(goal);
        let mut own = call.groups();
        if own.iter().all(|word| word.starts_with('-')) {
            let pom = folder.text("pom.xml");
            let default = regex("<defaultGoal>([^<]*)").captures(&pom).map(|it| it[1].to_owned());
            own.extend(default.unwrap_or_default().split_whitespace().map(String::from));
        }
        for goal in own.iter().filter(counts) {
            if !goals.contains(goal) {
                goals.push(goal.clone());
            }
        }
    }
    goals
}

fn maven(start: &str, goals: &[String]) -> Choice {
    let has_any = |names: &[&str]| goals.iter().any(|goal| names.contains(&goal.as_str()));
    // `install` would write to the repository that all projects share.
    let phase = if has_any(&["verify", "install", "deploy"]) { "verify" } else { "test" };
    with_goals("maven", "maven-test", start, phase, goals)
}

fn gradle(folder: &Folder, start: &str, goals: &[String]) -> Choice {
    let uses = |plugin| {
        folder.mentions(folder.find("**/{*.gradle,*.gradle.kts,libs.versions.toml}"), plugin)
    };
    let task = if uses(r#"kotlin[.(]"?multiplatform"#) {
        "jvmTest"
    } else if uses(r"com\.android\.(application|library)") {
        "testDebugUnitTest"
    } else {
        let runs_all = goals.iter().any(|goal| goal == "check" || goal == "build");
        return with_goals(
            "gradle",
            "gradle-test",
            start,
            if runs_all { "check" } else { "test" },
            goals,
        );
    };
    let tasks = format!("clean{}{} {task}", task[..1].to_uppercase(), &task[1..]);
    let mut check = with_goals("gradle", "gradle-test", start, "test", goals);
    for command in check.command.iter_mut().chain(&mut check.fast_command) {
        *command = command.replace("cleanTest test", &tasks);
    }
    Choice { select: Some(Selection::Impossible), ..check }
}

/// The preset's check, with `goal` in place of `test` and the CI's linters after it.
fn with_goals(
    preset: &str,
    name: &'static str,
    start: &str,
    goal: &str,
    goals: &[String],
) -> Choice {
    let started = |command: String| {
        format!("{start} {}", command.split_once(' ').map_or("", |(_, rest)| rest))
    };
    let tests = started(preset::command(preset, name));
    let linter = regex(LINTERS);
    let linters: Vec<_> = goals.iter().filter(|goal| linter.is_match(goal)).cloned().collect();
    let command = line(&format!("{}{goal}", tests.trim_end_matches("test")), &linters);
    let fast_command = (command != tests).then_some(tests);
    Choice { fast_command, ..Choice::new(name).running(command) }
        .selecting(started(preset::select(preset, name).1))
}
