use crate::project::Project;

const FILE: &str = ".github/workflows/verify.yml";

fn project() -> Project {
    Project::new("[checks.a]\ncommand = 'true'\n")
}

#[test]
fn an_unedited_workflow_is_kept_up_to_date() {
    let project = project();
    project.verify(&["gen", "github"]).exits(0).says("created   .github/workflows/verify.yml");
    project.verify(&["gen", "github"]).exits(0).says("unchanged");
    project.write(FILE, project.read(FILE).replace('\n', "\r\n"));
    project.verify(&["gen", "github", "--matrix"]).exits(0).says("updated");
    assert_eq!(
        project.read(FILE),
        project.verify(&["gen", "github", "--matrix", "--print"]).stdout
    );
}

#[test]
fn an_edited_workflow_is_replaced_only_by_force() {
    let project = project();
    project.verify(&["gen", "github"]).exits(0);
    for mine in [project.read(FILE) + "      - run: mine\n", "name: mine\n".into()] {
        project.write(FILE, &mine);
        project.verify(&["gen", "github"]).exits(2).says("mine").says("--force");
        assert_eq!(project.read(FILE), mine);
    }
    project.verify(&["gen", "github", "--force", "--install", "true"]).exits(0);
    assert!(!project.read(FILE).contains("mine"));
}

#[test]
fn a_project_below_the_repositorys_root_gets_a_workflow_of_its_own() {
    let project = project();
    project
        .sh("git init -q ..; verify gen github")
        .exits(0)
        .says("require the job `verify-project`");
    let workflow = project.read("../.github/workflows/verify-project.yml");
    assert!(workflow.contains("working-directory: project\n"), "{workflow}");
}

#[test]
fn an_empty_git_folder_or_file_above_the_project_is_no_repository() {
    for leftover in ["mkdir ../.git", "touch ../.git"] {
        let project = project();
        project.sh(&format!("{leftover}; verify gen github")).exits(0);
        assert!(project.root.join(FILE).exists() && !project.outside.join(".github").exists());
    }
}

#[test]
fn the_users_text_stays_text() {
    let project = project();
    let done = project.verify(&[
        "gen",
        "github",
        "--print",
        "--label",
        "ok: \"%%name%%\"",
        "--install",
        "a\nb",
    ]);
    done.says(r#"ACCEPT_LABEL: "ok: \"%%name%%\"""#).says(r#"run: "a\nb""#);
    project.verify(&["gen", "github", "--label", "${{ secrets.KEY }}"]).exits(2);
    assert!(!project.root.join(".github").exists());
}

#[test]
fn the_matrix_covers_a_full_run_and_runs_no_set_up_alone() {
    let project = Project::new(
        "[checks]
        build = { command = 'true' }
        unit = { command = 'true', needs = ['build'] }
        quick = { command = 'true', needs = ['lint'], modes = ['fast'] }
        lint = { command = 'true' }",
    );
    assert_eq!(project.verify(&["gen", "github", "--list-checks"]).stdout, "[\"unit\",\"lint\"]\n");
}

#[test]
fn the_workflow_pins_this_version_and_reads_no_variable() {
    let tag = concat!("v", env!("CARGO_PKG_VERSION"));
    for (flags, expected) in [
        (
            "--release https://a.example/v.git/",
            format!("\"https://a.example/v/releases/download/{tag}\""),
        ),
        ("--git https://a.example/v", format!("REVISION: \"{tag}\"")),
        ("--git ssh://git@a.example/v --commit 1234567", "key: verify-1234567-".into()),
    ] {
        let done = project().sh(&format!("verify gen github --print {flags}"));
        done.exits(0).says(&expected).never_says("vars.");
    }
}

#[test]
fn a_source_that_moves_or_holds_a_secret_is_refused() {
    for (flags, cause) in [
        ("--git https://a.example/v --commit main", "a branch would move"),
        ("--git https://token@a.example/v", "would be committed"),
        ("--release 'https://a.example/${{x}}'", "without spaces"),
        ("--release owner/verify", "give a URL"),
        ("--release https://a.example/v --commit 1234567", "cannot be used"),
        ("--release https://a.example/v --install true", "cannot be used"),
    ] {
        project().sh(&format!("verify gen github {flags}")).exits(2).says(cause);
    }
}

#[test]
fn without_a_source_it_asks_for_one_and_keeps_a_working_file() {
    let project = project();
    project.verify(&["gen", "github"]).exits(0).says("1. say where the workflow gets verify");
    assert!(project.read(FILE).contains("--install'; exit 1"));
    project.verify(&["gen", "github", "--install", "mine"]).exits(0).never_says("say where");
    project.verify(&["gen", "github", "--force"]).exits(2).says("--release URL");
    assert!(project.read(FILE).contains("run: mine"));
}
