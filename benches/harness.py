"""Builds repositories, and times commands in them."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

FILES_PER_FOLDER = 50
CHECKS = ("pytest", "check1", "check2", "check3", "check4", "check5")
GIT_CONFIG = (
    "[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n[init]\ndefaultBranch = main\n"
)
# A real preset's globs and ratchets, since each hook loads them.
PRESET = 'extends = ["python"]\n'

Job = Callable[[], float]


@dataclass(frozen=True)
class Timed:
    ms: float
    output: str

    def saying(self, expected: str) -> float:
        """The time, if the output shows that the work was done."""
        require(expected in self.output, f"no {expected!r} in {self.output[-2000:]!r}")
        return self.ms


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise SystemExit(complaint)


def absolute(path: str) -> Path:
    return Path(path).resolve()


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--verify", required=True, type=absolute, help="the binary to time")
    return parser


def fill(folder: Path, count: int, size: int = 200) -> list[Path]:
    """Write `count` distinct files, 50 to a folder, two folders deep."""
    files = []
    for number in range(count):
        group = number // FILES_PER_FOLDER
        leaf = folder / f"p{group // 20}" / f"m{group % 20}"
        if number % FILES_PER_FOLDER == 0:
            leaf.mkdir(parents=True, exist_ok=True)
        files.append(leaf / f"f{number}.py")
        files[-1].write_text(f"# {folder.name} {number}\n".ljust(size, "\n"))
    return files


class Repository:
    """A git repository with a home folder of its own. Its checks only leave a mark."""

    def __init__(self, scratch: Path, verify: Path) -> None:
        self.root = scratch / "project"
        self.scratch = scratch
        self.marks = scratch / "marks"
        self.checks = dict.fromkeys(CHECKS, f"echo >> {self.marks}")
        for folder in (self.root, scratch / "bin", scratch / "home"):
            folder.mkdir()
        (scratch / "bin" / "verify").symlink_to(verify)
        (scratch / "home" / ".gitconfig").write_text(GIT_CONFIG)
        self.env = {"PATH": f"{scratch}/bin:{os.environ['PATH']}", "HOME": str(scratch / "home")}
        self.unedited: list[Path] = []

    def fill(self, count: int) -> None:
        """Four files of code to each of tests."""
        self.unedited = fill(self.root / "src", count * 4 // 5)
        fill(self.root / "tests", count // 5)

    def commit(self, policy: str = "", clients: tuple[str, ...] = ("claude",)) -> None:
        """Add the policy and the hooks to the files that are there, and commit them all."""
        checks = (f'[checks.{name}]\ncommand = "{line}"\n' for name, line in self.checks.items())
        (self.root / "verify.toml").write_text(policy or PRESET + "".join(checks))
        self.sh("git init -q" + "".join(f" && verify gen {client}" for client in clients))
        # Packed objects and files older than the index are what a working clone has.
        self.sh("git add -A && git commit -qm start && git repack -adq && sync")
        self.sh("sleep 1 && git status")

    def next_file(self) -> Path:
        """A file of code that nothing has touched yet, so that no edit finds a copy of it."""
        return self.unedited.pop()

    def sh(self, script: str) -> None:
        argv = ["sh", "-ec", script]
        subprocess.run(argv, cwd=self.root, env=self.env, check=True, stdout=subprocess.DEVNULL)

    def time(
        self, *argv: str, feed: str = "", code: int = 0, env: Mapping[str, str] | None = None
    ) -> Timed:
        """Time one process, from its start to its end."""
        program = shutil.which(argv[0], path=self.env["PATH"]) or argv[0]
        env = {**self.env, **(env or {})}
        (self.scratch / "input").write_text(feed)
        os.chdir(self.root)
        with (self.scratch / "input").open() as source, open(os.memfd_create("out"), "r+") as sink:
            streams = [(source.fileno(), 0), (sink.fileno(), 1), (sink.fileno(), 2)]
            actions = [(os.POSIX_SPAWN_DUP2, *pair) for pair in streams]
            start = time.perf_counter()
            _, status = os.waitpid(os.posix_spawn(program, argv, env, file_actions=actions), 0)
            ms = (time.perf_counter() - start) * 1000
            sink.seek(0)
            output = sink.read()
        ended = os.waitstatus_to_exitcode(status)
        require(ended == code, f"{argv} ended with {ended}:\n{output[-2000:]}")
        return Timed(ms, output)

    def running_checks(self, work: Job, times: int = 1) -> float:
        """Do `work`, and make sure that it ran each check so many times."""
        self.marks.write_text("")
        ms = work()
        ran, due = len(self.marks.read_text().splitlines()), len(self.checks) * times
        require(ran == due, f"{ran} checks ran, not {due}")
        return ms


@contextmanager
def repository(verify: Path) -> Iterator[Repository]:
    with tempfile.TemporaryDirectory(prefix="verify-bench-") as scratch:
        yield Repository(absolute(scratch), verify)


def append(file: Path, text: str = "value = 1\n") -> None:
    with file.open("a") as opened:
        opened.write(text)


def medians(jobs: Mapping[str, Job], rounds: int) -> dict[str, float]:
    """Run the jobs in turn, again and again. A first round warms the caches."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            times[name].append(job())
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def print_table(columns: Mapping[str, Mapping[str, float]]) -> None:
    def cell(value: float) -> str:
        return f"{value:,.{2 if value < 1 else 1 if value < 100 else 0}f}"

    print("| |", " | ".join(columns), "|")
    print("| --- |" + " ---: |" * len(columns))
    for row in next(iter(columns.values())):
        print(f"| {row} |", " | ".join(cell(column[row]) for column in columns.values()), "|")
    print(flush=True)
