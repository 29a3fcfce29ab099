//! Paths as the project knows them, and the line that shows them.

use verify_first::policy::{Failure, FailureKind, RelPath};
use verify_first::reason;

use super::tool::{Tool, first_line};

#[test]
fn a_relative_path_starts_at_the_checks_folder_or_above_it() {
    let mut tool = Tool::new(&["front/src/a.ts", "src/a.ts", "src/b.ts"]);
    tool.check.dir = RelPath::new("front");
    for (printed, shown) in
        [("src/a.ts", "front/src/a.ts"), ("./src/b.ts", "src/b.ts"), ("../src/a.ts", "src/a.ts")]
    {
        assert_eq!(
            first_line(&tool.fails(format!("{printed}(3,1): error TS1: no\n"))),
            format!("{shown}:3 error TS1: no")
        );
    }
}

#[test]
fn only_the_root_itself_is_taken_off_a_path() {
    let reading = Tool::new(&[]).fails("error: /app/a.txt is not /srv/app/a.txt or /apple/a.txt\n");
    assert_eq!(first_line(&reading), "error: a.txt is not /srv/app/a.txt or /apple/a.txt");
}

#[test]
fn a_file_url_is_decoded_and_dependencies_are_passed_over() {
    let tool = Tool::new(&["src/mon été.js", "node_modules/x/i.js"]);
    let output = "TypeError: no\n    at f (/app/node_modules/x/i.js:1:1)\n    at g (file:///app/src/mon%20%C3%A9t%C3%A9.js:4:2)\n";
    assert_eq!(first_line(&tool.fails(output)), "src/mon été.js:4 TypeError: no");
}

#[test]
fn go_tells_files_of_one_name_apart_by_their_package() {
    let tool = Tool::new(&["api/main_test.go", "cart/main_test.go"]);
    let reading = tool.fails("--- FAIL: TestA (0.00s)\n    main_test.go:5: no\nFAIL\nFAIL\texample.com/shop/cart\t0.1s\n");
    assert_eq!(first_line(&reading), "TestA cart/main_test.go:5 no");
}

#[test]
fn the_message_is_cut_before_the_name_and_the_name_before_the_place() {
    let failure = |test: String| Failure {
        test: Some(test),
        file: Some("src/a.rs".into()),
        line: Some(7),
        message: "é".repeat(500),
        kind: FailureKind::Error,
        test_file: None,
    };
    assert_eq!(reason::line(&failure("totals".into()), 22), "totals src/a.rs:7 ééé…");
    let line = reason::line(&failure(format!("first{}last", "x".repeat(400))), 300);
    assert_eq!(line.chars().count(), 300);
    assert!(line.starts_with("first") && line.contains("last src/a.rs:7 ééé"), "{line}");
}
