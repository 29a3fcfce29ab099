//! Runs the shell steps of the generated workflow, and the commands of `docs/ci.md`.

use crate::project::{Done, Project};

const POLICY: &str = "
[checks.first]
command = 'true'
[checks.second]
command = 'test ! -e bug'
[protect]
paths = ['baseline']
[ratchets]
todo = { paths = ['notes'], regex = 'TODO', forbid = 'more', level = 'ask' }
";

/// A wired project on a branch, to which `change` was committed.
fn branch(change: &str) -> Project {
    let project = Project::new(POLICY);
    project
        .sh("git init -q; verify gen claude; git add -A; git commit -qm Start; git switch -qc work")
        .exits(0);
    project.sh(&format!("{change}; git add -A; git commit -qm Change")).exits(0);
    project
}

/// The `run` script of each step of a job.
fn steps(project: &Project, flag: &str, job: &str) -> Vec<String> {
    let workflow = project.sh(&format!("verify gen github --print --install true {flag}")).stdout;
    let after = workflow.split_once(&format!("\n  {job}:\n")).unwrap().1;
    let scripts = after.split("\n\n").next().unwrap().split("run: ").skip(1);
    let script = |text: &str| match text.strip_prefix("|\n") {
        Some(block) => block
            .lines()
            .take_while(|line| line.starts_with("          "))
            .collect::<Vec<_>>()
            .join("\n"),
        None => text.lines().next().unwrap().into(),
    };
    scripts.map(script).collect()
}

fn run_job(project: &Project, flag: &str, job: &str, variables: &str) -> Done {
    project.sh(&format!("export CI=true {variables}\n{}", steps(project, flag, job).join("\n")))
}

/// The first block of code under a heading of the page.
fn recipe(heading: &str) -> &'static str {
    let section =
        include_str!("../../../docs/ci.md").split_once(&format!("\n## {heading}\n")).unwrap().1;
    section.split("```").nth(1).unwrap().split_once('\n').unwrap().1
}

#[test]
fn a_guarded_change_passes_only_once_accepted() {
    let project = branch("touch baseline");
    let refused = run_job(&project, "", "verify", "BASE=main ACCEPTED=false");
    refused.exits(1).says("::error file=baseline,title=protect::");
    project
        .verify(&["run", "--base", "main", "--format", "junit"])
        .exits(1)
        .says("<testsuite name=\"protect\"");
    run_job(&project, "", "verify", "BASE=main ACCEPTED=true").exits(0).says("OK verify");
}

#[test]
fn a_question_fails_the_job_until_it_is_accepted() {
    let project = branch("echo TODO > notes");
    for (flag, job) in [("", "verify"), ("--matrix", "check")] {
        run_job(&project, flag, job, "BASE=main ACCEPTED=false CHECK=first").exits(4).says("TODO");
        run_job(&project, flag, job, "BASE=main ACCEPTED=true CHECK=first").exits(0);
    }
}

#[test]
fn a_branch_cannot_take_out_any_agents_wiring() {
    let project = branch("verify gen codex; verify gen gemini");
    let job = format!("BASE= ACCEPTED=false\n{}", steps(&project, "", "verify").join("\n"));
    project.sh(&job).exits(0).says("OK verify");
    assert!(!job.contains("copilot"), "{job}");
    for folder in [".claude", ".codex", ".gemini"] {
        project.sh(&format!("git checkout -q .; rm -r {folder}\n{job}")).exits(1).says(folder);
    }
}

#[test]
fn the_label_does_not_pass_a_red_check() {
    run_job(&branch("touch bug"), "", "verify", "BASE=main ACCEPTED=true")
        .exits(1)
        .says("FAILED verify (second)");
}

#[test]
fn a_merge_queue_runs_the_checks_alone() {
    run_job(&branch("touch baseline"), "", "verify", "BASE= ACCEPTED=false")
        .exits(0)
        .says("OK verify");
}

#[test]
fn a_branch_cannot_drop_a_check_from_the_matrix_or_slip_past_the_guard() {
    let project = branch(
        "touch bug; sed '/checks.second/,/bug/d' verify.toml > new; mv new verify.toml; verify gen claude",
    );
    run_job(&project, "--matrix", "check", "BASE=main ACCEPTED=false CHECK=first")
        .exits(1)
        .says("title=protect::");
    run_job(&project, "--matrix", "check", "BASE=main ACCEPTED=false CHECK=second")
        .exits(1)
        .says("title=second::");
    run_job(&project, "--matrix", "plan", "BASE=main GITHUB_OUTPUT=../output").exits(0);
    assert_eq!(project.read("../output"), "checks=[\"first\",\"second\"]\n");
}

#[test]
fn the_last_job_is_green_only_if_all_were() {
    let project = Project::new(POLICY);
    for (results, code) in [
        ("success success", 0),
        ("success failure", 1),
        ("failure skipped", 1),
        ("success cancelled", 1),
    ] {
        run_job(&project, "--matrix", "verify", &format!("RESULTS='{results}'")).exits(code);
    }
}

#[test]
fn the_gitlab_recipe_judges_by_the_tip_of_the_target() {
    let commands = recipe("GitLab CI").lines().filter_map(|line| line.strip_prefix("    - "));
    let script: Vec<_> = commands.skip_while(|command| !command.starts_with("git ")).collect();
    // The job runs in a fork, and the target has locked a file since.
    let pipeline = "git clone -qb main . ../team/shop.git
        sed 's/baseline/newer/' verify.toml > ../team/shop.git/verify.toml
        git -C ../team/shop.git commit -qam Lock
        CI_PROJECT_PATH=me/shop CI_REPOSITORY_URL=file://$PWD/../me/shop.git
        CI_MERGE_REQUEST_PROJECT_PATH=team/shop CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main";
    for (change, code) in [("touch feature", 0), ("touch newer", 1)] {
        let project = branch(change);
        project.sh(&format!("{pipeline}\n{}", script.join("\n"))).exits(code);
        assert!(project.read("verify.xml").contains(&format!("failures=\"{code}\"")));
    }
}

#[test]
fn the_pre_commit_recipe_runs_the_fast_checks() {
    let entry = recipe("pre-commit").lines().find_map(|line| line.trim().strip_prefix("entry: "));
    branch("touch feature").sh(entry.unwrap()).exits(0).says("OK fast");
}

#[test]
fn the_unattended_recipe_ends_on_the_verdict() {
    // A client whose agent does nothing, and which exits 0 all the same.
    let client = r#"claude() {
        echo "$*"
        for event in SessionStart UserPromptSubmit Stop; do
            printf '{"hook_event_name":"%s","session_id":"s","source":"startup","prompt":"go","cwd":"%s"}' $event "$PWD" |
                VERIFY_UNTIL_GREEN=$VERIFY_UNTIL_GREEN verify hook claude || true
        done
    }"#;
    for (change, code) in [("touch feature", 0), ("touch bug", 1)] {
        let done = branch(change).sh(&format!("{client}\n{}", recipe("An unattended agent")));
        done.exits(code).says("--allowedTools Bash(verify run");
    }
}
