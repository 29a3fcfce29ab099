use super::{Ecosystem, from_the_path};
use crate::automation::{Folder, regex};
use crate::init::preset;
use crate::init::stack::{Choice, Off, Selection, Stack, line};

pub const DOTNET: Ecosystem = Ecosystem {
    name: "dotnet",
    is_in,
    stands_alone: |_| false,
    inspect,
    start: from_the_path,
    images: &["dotnet"],
};

const SOLUTIONS: &str = "*.{sln,slnx}";
const PROJECTS: &str = "**/*.{cs,fs,vb}proj";

/// A solution may lie in `src/` and hold the tests beside it, so the root answers for all.
fn is_in(folder: &Folder) -> bool {
    folder.path.is_root() && folder.holds(PROJECTS)
}

fn inspect(folder: &Folder) -> Stack {
    let is_test = |file: &&str| {
        file.contains("Tests.")
            || folder.mentions(
                [*file],
                r#"(?i)(Include|Sdk)="(xunit|nunit|mstest|tunit|Microsoft\.NET\.Test)"#,
            )
    };
    let test_projects: Vec<_> = folder.find(PROJECTS).filter(is_test).collect();
    let targets =
        solution(folder, &test_projects).map_or_else(|| test_projects.clone(), |file| vec![file]);
    // The target is always named, or a second solution beside it would make the command fail.
    let named = |target: &str| Vec::from_iter(shlex::try_quote(target).map(String::from));
    // The newer platform takes no bare path, and each framework has a filter of its own there.
    let has_new_platform = folder.mentions(["global.json"], r"Microsoft\.Testing\.Platform");
    let calls: Vec<_> = folder.ci_calls().filter(|call| call.is("dotnet-test")).collect();
    let filter = calls.first().map(|call| call.options(&["--filter"])).unwrap_or_default();
    // A CI that tests one framework alone may be unable to run the others.
    let framework = calls.first().and_then(|call| {
        let given = regex(r" (?:-f|--framework)[ :=](net[\d.]+)\b");
        let name = given.captures(&call.line())?[1].to_owned();
        calls.iter().all(|call| call.line().contains(&name)).then(|| format!("--framework {name}"))
    });
    let run = |target: &&str| {
        let option = if target.ends_with("proj") { "--project" } else { "--solution" };
        let mut words = named(target);
        if has_new_platform {
            words.insert(0, option.to_owned());
        }
        line("dotnet test", &[words, Vec::from_iter(framework.clone()), filter.clone()].concat())
    };
    let command = targets.iter().map(run).collect::<Vec<_>>().join(" && ");
    let select = if has_new_platform || targets.len() > 1 || !filter.is_empty() {
        Selection::Impossible
    } else {
        Selection::Running(format!("{command} --filter {{names:|}}"))
    };
    let tests = Choice { select: Some(select), ..Choice::new("dotnet-test") };
    let tests = if targets.is_empty() { tests } else { tests.running(command) };
    let format = line(
        &preset::command("dotnet", "dotnet-format"),
        &targets.first().map(|it| named(it)).unwrap_or_default(),
    );
    let checks = vec![
        tests.only_if(Off::NoTests, || !test_projects.is_empty()),
        Choice::new("dotnet-format")
            .running(format)
            .only_if(Off::Unused, || folder.ci_runs("dotnet-format") && !test_projects.is_empty()),
    ];
    let is_ready = folder.is_contained || folder.has_program("dotnet");
    Stack::new("dotnet", &folder.path, checks).unless_ready(is_ready, "install the .NET SDK")
}

/// The solution that the CI tests; else one that lists tests, nearest to the root and shortest.
fn solution<'a>(folder: &Folder<'a>, test_projects: &[&str]) -> Option<&'a str> {
    let is_in_ci = |file: &str| folder.ci_calls().any(|call| call.line().contains(file));
    let lists_tests = |file: &str| {
        let text = folder.text(file);
        test_projects
            .iter()
            .any(|project| text.contains(project.rsplit('/').next().unwrap_or(project)))
    };
    let all = folder.find(&format!("{{.,*}}/{SOLUTIONS}"));
    all.min_by_key(|file| {
        (!is_in_ci(file), !lists_tests(file), file.matches('/').count(), file.len())
    })
}
