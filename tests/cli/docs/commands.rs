//! Every `verify …` in a page or a help text is a command line that the binary takes.

use clap::error::ErrorKind;
use regex::Regex;

use super::page::{Page, Part, commands};
use crate::project::Project;

/// What the parser objects to in the calls of `verify` in this shell text.
fn objections(script: &str) -> Vec<String> {
    // A call starts a line or follows an operator, a prompt or a YAML key, and runs to the next operator.
    let call = Regex::new(
        r#"(?m)(?:^|[;|&(]|\$ |- |entry: |exec |=\S+ ) *(verify(?: +(?:"[^"]*"|'[^']*'|[^\s"'|;&<>()#\\]+))+)"#,
    );
    let calls: Vec<_> = call.unwrap().captures_iter(script).map(|it| it[1].to_owned()).collect();
    let objection = |call: String| {
        let words = shlex::split(&call).unwrap();
        let is_left_out = |word: &String| word.starts_with('[') || word == "…";
        let words = words.into_iter().filter(|word| !is_left_out(word));
        let error = verify_first::cli::grammar().try_get_matches_from(words).err()?;
        // Prose names a command without its arguments, or with a placeholder in capitals.
        let ends_on_placeholder =
            call.rsplit(' ').next().is_some_and(|word| word.chars().all(char::is_uppercase));
        let is_fine = ends_on_placeholder && call.starts_with("verify help")
            || matches!(
                error.kind(),
                ErrorKind::DisplayHelp
                    | ErrorKind::DisplayVersion
                    | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
                    | ErrorKind::MissingRequiredArgument
            )
            || error.to_string().contains("a value is required");
        (!is_fine).then(|| format!("{call}: {error}"))
    };
    calls.into_iter().filter_map(objection).collect()
}

#[test]
fn a_wrong_command_is_noticed_wherever_it_stands() {
    for script in [
        "verify rnu",
        "$ verify run --fats  # quick",
        "A=1 verify phase blue",
        "claude --allowedTools \"$(verify gen claude --print alow | paste -)\"",
        "    - verify run --format xml > verify.xml",
        "true; verify gen claude --check --remove",
    ] {
        assert_eq!(objections(script).len(), 1, "{script}");
    }
}

#[test]
fn every_command_in_a_page_parses() {
    let mut faults = Vec::new();
    for page in Page::all() {
        let scripts = page.parts().flat_map(|part| match part {
            Part::Prose(text) => text.split('`').skip(1).step_by(2).collect(),
            Part::Code { language: "sh" | "yaml", body } => vec![body],
            Part::Code { .. } => Vec::new(),
        });
        let found = objections(&scripts.collect::<Vec<_>>().join("\n"));
        faults.extend(found.iter().map(|fault| format!("{}: {fault}", page.path.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_help_has_examples_that_parse() {
    for (name, command) in commands() {
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(examples.starts_with("Example") && examples.contains(&name), "{name}: {examples}");
        // Without a comment sign, what follows a wide gap describes the example.
        let lines = examples.lines().filter_map(|line| line.trim().split("  ").next());
        assert_eq!(objections(&lines.collect::<Vec<_>>().join("\n")), [""; 0], "{name}");
    }
}

#[test]
fn the_policy_in_the_readme_loads() {
    let project = Project::empty();
    let page = Page::read("README.md");
    let mut policies = page.parts().filter_map(|part| match part {
        Part::Code { language: "toml", body } => Some(body),
        _ => None,
    });
    project.write("verify.toml", policies.next().unwrap()).verify(&["lint-config"]).exits(0);
}
