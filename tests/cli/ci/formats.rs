use verify_first::policy::RelPath;
use verify_first::reason::{JunitReader, Site};

use crate::project::{Done, Project};

const POLICY: &str = r#"
[checks.fine]
command = "true"
[checks.lint]
command = "cat output; exit 1"
[checks.later]
command = "true"
needs = ["lint"]
[checks.absent]
command = "echo 'db is down'; exit 1"
could_not_run_if = "is down"
"#;
const FINDINGS: &str = "src/a,b.c:3: error: 100% <wrong> | \"so\"\nsrc/a,b.c:9: error: again\n";

fn project(output: impl AsRef<[u8]>) -> Project {
    let project = Project::new(POLICY);
    project.write("output", output).write("src/a,b.c", "");
    project
}

fn github(project: &Project) -> Done {
    project.sh("GITHUB_STEP_SUMMARY=../summary verify run --format github")
}

#[test]
fn junit_has_a_suite_for_each_check_and_a_case_for_each_failure() {
    let done = project(FINDINGS).verify(&["run", "--format", "junit"]);
    insta::with_settings!({filters => [(r#"time="[\d.]+""#, "time")]}, {
        insta::assert_snapshot!(done, @r#"
        exit 1
        <?xml version="1.0" encoding="UTF-8"?>
        <testsuites name="verify" tests="5" failures="2" errors="1" skipped="1" time>
          <testsuite name="fine" tests="1" failures="0" errors="0" skipped="0" time>
            <testcase name="fine" classname="fine"/>
            <system-out>skipped, as a needed check did not pass: later</system-out>
          </testsuite>
          <testsuite name="lint" tests="2" failures="2" errors="0" skipped="0" time>
            <testcase name="src/a,b.c:3" classname="lint" file="src/a,b.c" line="3">
              <failure message="src/a,b.c:3 error: 100% &lt;wrong&gt; | &quot;so&quot;">ERROR lint: src/a,b.c:3 error: 100% &lt;wrong&gt; | &quot;so&quot; (+1 more) (detail: .verify/logs/lint.log)</failure>
            </testcase>
            <testcase name="src/a,b.c:9" classname="lint" file="src/a,b.c" line="9">
              <failure message="src/a,b.c:9 error: again">error: again</failure>
            </testcase>
          </testsuite>
          <testsuite name="later" tests="1" failures="0" errors="0" skipped="1" time>
            <testcase name="later" classname="later">
              <skipped message="needs lint, which did not pass"></skipped>
            </testcase>
          </testsuite>
          <testsuite name="absent" tests="1" failures="0" errors="1" skipped="0" time>
            <testcase name="absent" classname="absent">
              <error message="could not run: db is down">ERROR absent: could not run: db is down (detail: .verify/logs/absent.log)</error>
            </testcase>
          </testsuite>
        </testsuites>
        "#);
    });
}

#[test]
fn junit_is_valid_whatever_the_tool_printed() {
    let project = project(b"error: </failure> ]]> &x; \0 \x08 \x1b[31m \xff \xef\xbf\xbe end\n");
    let report = project.verify(&["run", "--format", "junit", "lint"]).stdout;
    assert!(!report.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{fffe}'));
    let site = Site { root: &project.root, dir: &RelPath::root(), container_root: None };
    let mut reader = JunitReader::new(site);
    reader.add(report.as_bytes()).unwrap();
    let failures = reader.finish().failures;
    assert_eq!(failures[0].message, "error: </failure> ]]> &x; \u{fffd} \u{fffd} end");
}

#[test]
fn github_annotates_from_the_repositorys_root_and_adds_to_the_summary() {
    let project = project(FINDINGS);
    project.sh("git init -q ..; echo earlier > ../summary").exits(0);
    let done = github(&project);
    insta::assert_snapshot!(format!("{done}\n{}", project.read("../summary")), @r#"
    exit 1
    ::error file=project/src/a%2Cb.c,line=3,title=lint::src/a,b.c:3 error: 100%25 <wrong> | "so" (+1 more) (detail: .verify/logs/lint.log)
    ::error title=absent::could not run: db is down (detail: .verify/logs/absent.log)
    ::error file=project/src/a%2Cb.c,line=9,title=lint::src/a,b.c:9 error: again
    ERROR lint: src/a,b.c:3 error: 100% <wrong> | "so" (+1 more) (detail: .verify/logs/lint.log)
    ERROR absent: could not run: db is down (detail: .verify/logs/absent.log)
    NOTE skipped, as a needed check did not pass: later
    FAILED verify (lint, absent)

    earlier
    ### FAILED verify (lint, absent)

    | Check | Result | Reason |
    | --- | --- | --- |
    | fine | passed |  |
    | lint | **failed** | src/a,b.c\:3 error\: 100% \<wrong\> \| "so" |
    | later | skipped | needs lint, which did not pass |
    | absent | **could not run** | could not run\: db is down |

    #### Notes

    - skipped, as a needed check did not pass\: later
    "#);
}

#[test]
fn a_tool_cannot_issue_a_workflow_command() {
    let done = github(&project("error: %0A::stop-commands::x ##[add-mask]y\n\t::warning::z\n"));
    done.exits(1).never_says("##[").says("::error title=lint::error: %250A::stop-commands");
    let commands = done.stdout.lines().filter(|line| line.trim_start().starts_with("::"));
    assert_eq!(commands.count(), 2);
}

#[test]
fn one_noisy_check_leaves_annotations_for_the_others() {
    let many: Vec<_> = (1..50).map(|line| format!("src/a,b.c:{line}: error: no\n")).collect();
    let done = github(&project(many.concat()));
    assert_eq!(done.says("::error title=absent::").stdout.matches("::error ").count(), 10);
}

#[test]
fn a_summary_that_cannot_be_written_leaves_the_verdict() {
    let done = project("").sh("GITHUB_STEP_SUMMARY=no/such/file verify run --format github fine");
    done.exits(0).says("OK partial (fine)").says("no step summary").never_says("::error");
}
