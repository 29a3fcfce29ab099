#!/usr/bin/env python3
"""Times turns on a copy of a real project, whose pytest is in `.venv`. See docs/speed.md."""

import argparse
import json
import shutil
from pathlib import Path

from clients import Conversation
from harness import Repository, absolute, append, parser_for, print_table, repository, require
from hk import Hk, conversation

POLICY = 'extends = ["python"]\n[checks.pytest]\nbefore = "{mark}"\n'
# The preset's command, for hk.
PYTEST = "PYTHONDONTWRITEBYTECODE=1 .venv/bin/python -m pytest"


class Turns:
    """Plays each kind of turn once. Times are in seconds."""

    def __init__(self, repo: Repository, options: argparse.Namespace) -> None:
        self.repo, self.agent = repo, Conversation(repo)
        self.source: Path = repo.root / options.source
        self.tests: Path = repo.root / options.tests
        self.module = options.source.removesuffix(".py").replace("/", ".")

    def last_suite(self) -> float:
        status = json.loads(self.repo.time("verify", "status", "--format", "json").output)
        return float(status["checks"][0]["duration_ms"]) / 1000

    def with_test(self, name: str) -> tuple[float, float, int]:
        """Add a function and its test. Gives the suite's time, the rest of Stop's, and the reruns."""
        code = f"\n\ndef {name}():\n    return 1\n"
        test = (
            f"\n\ndef test_{name}():\n    from {self.module} import {name}\n    assert {name}()\n"
        )
        self.repo.marks.write_text("")
        self.agent.prompt()
        self.agent.edit(self.source, lambda file: append(file, code))
        self.agent.edit(self.tests, lambda file: append(file, test))
        stop = self.agent.stop().saying("1 test fails without the change") / 1000
        folders = self.repo.marks.read_text().splitlines()
        require(folders.count(str(self.repo.root)) == 1, f"the suite ran in {folders}")
        suite = self.last_suite()
        return suite, stop - suite, len(folders) - 1

    def red_stops(self, right: str, wrong: str) -> tuple[float, float]:
        """Plant a bug and stop, then make an edit that does not mend it and stop again."""
        text = self.source.read_text()
        require(text.count(right) == 1, f"{self.source.name} must hold {right!r} once")
        self.agent.prompt()
        self.agent.edit(self.source, lambda file: file.write_text(text.replace(right, wrong)))
        first = self.agent.blocked_stop().saying("ERROR pytest")
        self.agent.edit(self.source)
        self.repo.marks.write_text("")
        second = self.agent.blocked_stop(was_blocked=True).saying("ERROR pytest")
        require(bool(self.repo.marks.read_text()), "the second Stop ran nothing")
        return first / 1000, second / 1000


def measure(turns: Turns, hk: Hk | None, bug: list[str]) -> dict[str, float]:
    _, with_copy, _ = turns.with_test("first_addition")
    suite, reruns, count = turns.with_test("second_addition")
    times = {
        "the suite": suite,
        "the first reruns, which make the copy": with_copy,
        "reruns for one test file": reruns,
        "runs of that file": count,
        "reruns / the suite": reruns / suite,
    }
    # It fails unless the suite runs just once, so nothing is rerun.
    ours = conversation(turns.agent, turns.source) / 1000
    times["a short conversation"] = ours
    times["its time beyond one suite"] = ours - turns.last_suite()
    if hk:
        theirs = hk.conversation() / 1000
        times |= {"the same under hk": theirs, "short conversation / hk's": ours / theirs}
    first, second = turns.red_stops(*bug)
    return times | {"first red Stop": first, "second": second, "second / first": second / first}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("project", type=absolute)
    parser.add_argument("--source", required=True, help="a module, from the project's root")
    parser.add_argument("--tests", required=True, help="the file of its tests")
    parser.add_argument("--bug", required=True, nargs=2, metavar=("RIGHT", "WRONG"))
    parser.add_argument("--hk", type=absolute, help="also time the conversation under hk")
    options = parser.parse_args()

    with repository(options.verify) as repo:
        left_out = shutil.ignore_patterns(".git", ".verify")
        shutil.copytree(options.project, repo.root, True, left_out, dirs_exist_ok=True)
        mark = f"pwd >> {repo.marks}"
        repo.checks = {"pytest": f"{mark}; {PYTEST}"}
        hk = Hk(options.hk, repo) if options.hk else None
        repo.commit(POLICY.format(mark=mark))
        print_table({options.project.name: measure(Turns(repo, options), hk, options.bug)})


if __name__ == "__main__":
    main()
