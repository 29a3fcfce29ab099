#!/usr/bin/env python3
"""Plays a project's commits as an agent's turns, and counts how they end. See README.md."""

import argparse
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

sys.dont_write_bytecode = True  # no __pycache__ beside the suite
sys.path.append(str(Path(__file__).resolve().parents[1] / "gauntlet"))  # the stand-in client

import fixture
from fixture import GIT_CONFIG, Failure, Finished, execute
from host import Answer, Conversation

BOTS = re.compile(r"(?i)dependabot|renovate|weblate|crowdin|pre-commit-ci|github-actions")
TEST = re.compile(r"(^|/)(tests?|testdata)/|[._]test\.\w+$")
SOURCE = re.compile(r"\.(py|go|rs|php|[cm]?[jt]sx?)$")
STUB = "echo 3 passed in 0.01s"
SETTINGS = ".claude/settings.json"
SUBMODULE = "160000"


class Clone(fixture.Sandbox):
    """A clone of the repository, with its own home and state."""

    patience = 600.0

    def __init__(self, root: Path, verify: Path, repository: Path) -> None:
        self.root, self.project = root, root / "project"
        for name in ("bin", "home", "project"):
            (root / name).mkdir()
        (root / "bin" / "verify").symlink_to(verify)
        (root / "home" / ".gitconfig").write_text(GIT_CONFIG)
        self.env = {
            "PATH": f"{root / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(root / "home"),
            "VERIFY_STATE_DIR": str(root / "state"),
            "GOCACHE": os.environ.get("GOCACHE", str(Path.home() / ".cache/go-build")),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GOPROXY": "off",
            "UV_NO_SYNC": "1",
        }
        self.run(f"git clone --quiet --shared --no-checkout {shlex.quote(str(repository))} .")

    def attempt(self, script: str) -> Finished:
        return execute(["sh", "-ec", script], self.project, self.env, timeout=self.patience)

    def run(self, script: str) -> str:
        done = self.attempt(script)
        if done.code != 0:
            raise Failure(f"`{script}` exited {done.code}: {done.output.strip()[-400:]}")
        return done.stdout

    def adopt(self, revision: str, install: str, test: str) -> None:
        """As the human: check `revision` out, and commit the default policy with its hooks."""
        shutil.rmtree(self.root / "state", ignore_errors=True)
        self.run(f"git checkout -qf --detach {revision}; git clean -qffd")
        self.run(f"rm -rf .verify {SETTINGS}")
        self.run(f"{install}\nverify init --no-container --print > verify-init.toml")
        policy = self.project / "verify.toml"
        text = 'extends = ["verify-init.toml"]\n'
        policy.write_text(text)
        keys = [entry["key"] for entry in json.loads(self.run("verify config --json"))]
        for name in sorted({key[1] for key in keys if key[0] == "checks"} - {test}):
            text += f'[checks."{name}"]\nenabled = false\n'
        stub = "" if test else f'[checks.stub]\ncommand = "{STUB}"\nkind = "test"\n'
        policy.write_text(text + stub)
        self.run("verify gen claude; git add -A; git commit -qm Adopt")

    def changes(self, commit: str) -> dict[str, bool]:
        """Each path that `commit` changes, and whether it is there afterwards."""
        fields = self.run(f"git diff-tree -r -z {commit}^ {commit}").split("\0")
        pairs = zip(fields[:-1:2], fields[1::2], strict=True)
        return {
            path: not header.endswith("D")
            for header, path in pairs
            if path != SETTINGS and SUBMODULE not in header[1:].split()[:2]
        }

    def take(self, commit: str, path: str) -> Finished:
        return self.attempt(f"git --literal-pathspecs restore -s {commit} -- {shlex.quote(path)}")


def history(clone: Clone, until: str) -> Iterator[tuple[str, str]]:
    """First-parent commits, newest first, but for the root and the work of known bots."""
    log = clone.run(f"git log --first-parent --min-parents=1 --format=%H%x00%an%x00%s {until}")
    for commit, author, subject in (line.split("\0") for line in log.split("\n")[:-1]):
        if not BOTS.search(author + (subject if subject.startswith("Merge ") else "")):
            yield commit, subject


def changes_code_and_tests(clone: Clone, commit: str) -> bool:
    sources = filter(SOURCE.search, clone.changes(commit))
    return {bool(TEST.search(path)) for path in sources} == {True, False}


def play(clone: Clone, commit: str, runs_tests: bool) -> str:
    """The agent changes the code, runs the checks, and changes the tests. Gives the last words."""
    agent = Conversation(clone, {}, lambda _: None)
    agent.prompt("Make the change.")
    changes = clone.changes(commit)
    for is_test in (False, True):
        for path in (path for path in changes if bool(TEST.search(path)) == is_test):
            if changes[path]:
                write = {"file_path": str(clone.project / path)}
                done = agent.use_tool("Write", write, partial(clone.take, commit, path))
            else:
                remove = f"rm -- {shlex.quote(path)}"
                done = agent.use_tool("Bash", {"command": remove}, partial(agent.shell, remove))
            if isinstance(done, Answer):
                return f"refused: {done.reason}"
        if runs_tests and not is_test:
            agent.use_tool("Bash", {"command": "verify run"}, partial(agent.shell, "verify run"))
    while (answer := agent.stop({}, None)).blocked:
        pass
    return answer.message or "OK: nothing changed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verify", type=Path, required=True, help="the binary to measure")
    parser.add_argument("--repo", type=Path, required=True, help="a git repository; only read")
    parser.add_argument("--commits", type=int, required=True, help="how many to play")
    parser.add_argument("--until", default="HEAD", help="the newest commit to play")
    parser.add_argument("--check", default="", help="the test check to run, in place of a stub")
    parser.add_argument("--install", default="", help="a script to run in each checkout")
    options = parser.parse_args()
    endings: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(prefix="history-") as root:
        clone = Clone(Path(root).resolve(), options.verify.resolve(), options.repo.resolve())
        commits = history(clone, options.until)
        if options.check:
            commits = (each for each in commits if changes_code_and_tests(clone, each[0]))
        for commit, subject in islice(commits, options.commits):
            clone.adopt(f"{commit}^", options.install, options.check)
            said = play(clone, commit, bool(options.check))
            endings[re.split(r":| verify|\n", said)[0]] += 1
            print(f"{commit[:10]} {subject}\n    " + said.replace("\n", "\n    "), flush=True)
    print(", ".join(f"{count} {ending}" for ending, count in endings.most_common()))


if __name__ == "__main__":
    main()
