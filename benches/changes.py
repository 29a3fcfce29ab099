#!/usr/bin/env python3
"""Times turns that change thousands of test files, and the commands after them. See docs/speed.md."""

from collections.abc import Callable

from clients import Conversation
from harness import Repository, fill, parser_for, print_table, repository

TESTS_PER_FILE = 10
REVIEW = 4
# The check counts the tests, and says so as pytest does.
POLICY = """
[checks.tests]
command = 'echo "$(grep -rh "^def test" tests | wc -l) passed in 0.01s"'
kind = "test"

[protect]
tests = ["tests/**"]
"""


def write_tests(repo: Repository, count: int) -> None:
    for file in fill(repo.root / "tests/old", count):
        tests = (f"def test_{file.stem}_{n}():\n    assert {n}\n" for n in range(TESTS_PER_FILE))
        file.with_name(f"test_{file.name}").write_text("import old\n" + "".join(tests))
        file.unlink()


def measure(repo: Repository) -> dict[str, float]:
    def run(script: str) -> Callable[[], None]:
        return lambda: repo.sh(script)

    def command(line: str, expected: str, code: int = 0) -> None:
        times[f"`verify {line}`"] = repo.time("verify", *line.split(), code=code).saying(expected)

    each_test_file = "find tests -name '*.py' -print0 | xargs -0"
    times = {}
    agent = Conversation(repo)
    agent.prompt()
    # Nothing but the edit pairs a file with its old version.
    move = f"mv tests/old tests/new && {each_test_file} sed -i 's/import old/import new/'"
    times["move and edit them all: the call's hooks"] = agent.shell(run(move))
    times["move and edit them all: Stop"] = agent.stop().saying("OK verify")
    repo.sh("git add -A && git commit -qm move")

    def drop_tests() -> tuple[float, float]:
        agent.prompt()
        hooks = agent.shell(run(f"{each_test_file} sed -i 2,3d"))
        first = agent.blocked_stop().saying("fewer tests")
        agent.stop(was_blocked=True).saying("REVIEW")
        return hooks, first

    times["drop a test from each: the call's hooks"], times["drop a test from each: Stop"] = (
        drop_tests()
    )
    times["a turn that only talks, after it"] = agent.prompt() + agent.stop().saying("REVIEW")
    times["an edit's hooks, after it"] = agent.edit(repo.next_file())
    agent.stop().saying("REVIEW")
    command("status --format json", '"outcome": "review"', REVIEW)
    command("report", "-def test_f0_0", REVIEW)
    command("log --why tests", "./generate")
    command("accept", "this tree is verified")
    repo.sh("git commit -qam drop")
    drop_tests()
    command("restore", "restored tests/new")
    repo.sh("git diff --quiet")
    return times


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[1000, 4000, 16_000])
    options = parser.parse_args()

    columns = {}
    for count in options.files:
        with repository(options.verify) as repo:
            repo.unedited = fill(repo.root / "src", 100)
            write_tests(repo, count)
            repo.commit(POLICY)
            columns[f"{count:,} test files"] = measure(repo)
    print_table(columns)


if __name__ == "__main__":
    main()
