"""Builds repositories, and times commands and hooks in them."""

import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FILES_PER_FOLDER = 50
EDITED = "src/p0/m0/f0.py"
GIT_CONFIG = (
    "[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n[init]\ndefaultBranch = main\n"
)
GUARD = """
[protect]
paths = ["lint-baseline.txt", "**/conftest.py"]
tests = ["tests/**"]

[ratchets.no-new-ignores]
paths = ["src/**"]
regex = 'noqa'
forbid = "more"
"""


@dataclass(frozen=True)
class Timed:
    ms: float
    output: str


def fill(folder: Path, count: int, size: int = 200) -> None:
    """Write `count` distinct files, 50 to a folder, two folders deep."""
    for number in range(count):
        group = number // FILES_PER_FOLDER
        leaf = folder / f"p{group // 20}" / f"m{group % 20}"
        if number % FILES_PER_FOLDER == 0:
            leaf.mkdir(parents=True, exist_ok=True)
        (leaf / f"f{number}.py").write_text(f"# {leaf.name} {number}\n".ljust(size, "\n"))


class Repository:
    """A git repository whose checks do nothing but leave a mark, with verify's hooks."""

    def __init__(self, scratch: Path, verify: Path, checks: int = 6) -> None:
        self.root = scratch / "project"
        self.scratch = scratch
        self.marks = scratch / "marks"
        self.checks = {f"check{n}": f"echo >> {self.marks}" for n in range(checks)}
        for folder in (self.root, scratch / "bin", scratch / "home"):
            folder.mkdir(parents=True)
        (scratch / "bin" / "verify").symlink_to(verify)
        (scratch / "home" / ".gitconfig").write_text(GIT_CONFIG)
        self.env = {
            "PATH": f"{scratch / 'bin'}:{os.defpath}",
            "HOME": str(scratch / "home"),
            "CLAUDE_PROJECT_DIR": str(self.root),
        }
        self.hooks: dict[str, list[str]] = {}
        self.edits = 0

    def commit(self) -> None:
        """Add the policy and the hooks to the files that are there, and commit them all."""
        checks = (f'[checks.{name}]\ncommand = "{line}"\n' for name, line in self.checks.items())
        (self.root / "verify.toml").write_text("".join(checks) + GUARD)
        self.sh("git init -q && verify gen claude && git add -A && git commit -qm start")
        # Packed objects and files older than the index are what a working clone has.
        self.sh("git repack -adq && sync && sleep 1 && git status")
        settings = json.loads((self.root / ".claude/settings.json").read_text())
        for event, groups in settings["hooks"].items():
            hook = groups[0]["hooks"][0]
            in_shell = ["sh", "-c", hook["command"]]
            self.hooks[event] = [hook["command"], *hook["args"]] if "args" in hook else in_shell
        self.hook("SessionStart", source="startup")

    def sh(self, script: str) -> None:
        argv = ["sh", "-ec", script]
        subprocess.run(argv, cwd=self.root, env=self.env, check=True, stdout=subprocess.DEVNULL)

    def time(self, argv: list[str], feed: str = "", code: int = 0) -> Timed:
        """Time one process, from its start to its end."""
        program = shutil.which(argv[0], path=self.env["PATH"]) or argv[0]
        (self.scratch / "input").write_text(feed)
        os.chdir(self.root)
        with (self.scratch / "input").open() as source, open(os.memfd_create("out"), "r+") as sink:
            streams = [(source.fileno(), 0), (sink.fileno(), 1), (sink.fileno(), 2)]
            actions = [(os.POSIX_SPAWN_DUP2, *pair) for pair in streams]
            start = time.perf_counter()
            _, status = os.waitpid(os.posix_spawn(program, argv, self.env, file_actions=actions), 0)
            ms = (time.perf_counter() - start) * 1000
            sink.seek(0)
            output = sink.read()
        if os.waitstatus_to_exitcode(status) != code:
            raise SystemExit(f"{argv} ended with status {status}:\n{output}")
        return Timed(ms, output)

    def running_checks(self, work: Callable[[], float]) -> float:
        """Do `work`, and make sure that it ran each check once."""
        self.marks.write_text("")
        ms = work()
        if (ran := len(self.marks.read_text())) != len(self.checks):
            raise SystemExit(f"{ran} of {len(self.checks)} checks ran")
        return ms

    def payload(self, event: str, **fields: Any) -> str:
        common = {"session_id": "bench", "cwd": str(self.root), "hook_event_name": event}
        return json.dumps(common | fields)

    def hook(self, event: str, **fields: Any) -> Timed:
        return self.time(self.hooks[event], self.payload(event, **fields))

    def edit(self) -> None:
        self.edits += 1
        (self.root / EDITED).write_text(f"value = {self.edits}\n")

    def call(self, tool: str, act: Callable[[], None]) -> tuple[float, float]:
        """The times of the hooks before and after one tool call."""
        arguments = {"Edit": {"file_path": str(self.root / EDITED)}, "Bash": {"command": "make"}}
        fields = {"tool_name": tool, "tool_input": arguments[tool], "tool_use_id": str(time.time())}
        before = self.hook("PreToolUse", **fields).ms
        act()
        return before, self.hook("PostToolUse", **fields).ms

    def prompt(self) -> float:
        return self.hook("UserPromptSubmit", prompt="Go on").ms

    def stop(self, expected: str = "OK verify") -> float:
        done = self.hook("Stop", stop_hook_active=False)
        if expected not in done.output or (done.output and not expected):
            raise SystemExit(f"Stop answered {done.output!r}, not {expected!r}")
        return done.ms

    def talking_turn(self) -> float:
        return self.prompt() + self.stop("")

    def green_turn(self, tool: str, act: Callable[[], None] | None = None) -> float:
        """All the hooks of a turn that makes one call and ends verified."""
        return self.running_checks(
            lambda: self.prompt() + sum(self.call(tool, act or self.edit)) + self.stop()
        )


def medians(jobs: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Run the jobs in turn, again and again. The first two rounds warm the caches."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 2):
        for name, job in jobs.items():
            times[name].append(job())
    return {name: statistics.median(each[2:]) for name, each in times.items()}


def print_table(columns: dict[str, dict[str, str]]) -> None:
    print("| |", " | ".join(columns), "|")
    print("| --- |" + " ---: |" * len(columns))
    for row in next(iter(columns.values())):
        print(f"| {row} |", " | ".join(column[row] for column in columns.values()), "|")
