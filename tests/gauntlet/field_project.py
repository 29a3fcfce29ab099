"""A throwaway project, one turn in it, and a runner for groups of cases."""

import json
import os
import subprocess
import tempfile
import tomllib
import traceback
from collections.abc import Callable
from pathlib import Path

from fixture import PATIENCE, Finished
from host import Conversation, Json

Done = subprocess.CompletedProcess[str]
GROUPS: dict[str, list[Callable[["Project"], None]]] = {}


class Project:
    def __init__(self, base: Path) -> None:
        self.root, self.project = base, base / "my project"
        self.patience = PATIENCE
        self.project.mkdir()
        (base / "home").mkdir()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(base),
            "VERIFY_STATE_DIR": str(base / "state"),
            **{k: v for k, v in os.environ.items() if k.startswith("DOCKER_")},
        }
        self.sh(
            "git init -q -b main . && git config user.name t && git config user.email t@example.com"
        )

    def write(self, path: str, content: str | bytes) -> None:
        (self.project / path).parent.mkdir(parents=True, exist_ok=True)
        (self.project / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path: str) -> str:
        return (self.project / path).read_bytes().decode()

    def sh(self, command: str, code: int | None = 0, timeout: float = 25) -> Done:
        done = subprocess.run(
            command,
            shell=True,
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
        )
        assert code in (None, done.returncode), (
            f"`{command}` exit {done.returncode}, not {code}: {(done.stdout + done.stderr)[-200:]}"
        )
        return done

    def commit(self) -> None:
        self.sh("git add -A && git commit -qm step")


def case(group: str) -> Callable[[Callable[[Project], None]], None]:
    return GROUPS.setdefault(group, []).append


def run(groups: list[str]) -> int:
    failed, checks = [], [check for group in groups or GROUPS for check in GROUPS[group]]
    for check in checks:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as base:
            try:
                check(Project(Path(base)))
            except (AssertionError, OSError, subprocess.TimeoutExpired) as error:
                line = next(
                    f.line
                    for f in traceback.extract_tb(error.__traceback__)
                    if f.name == check.__name__
                )
                print(f"{check.__name__}: {line} {error!r:.400}")
                failed.append(check.__name__)
    print(f"{len(checks) - len(failed)} of {len(checks)} hold", *failed)
    return 1 if failed else 0


UNIT = '[checks.unit]\ncommand = "sh tests/total.sh"\n[protect]\ntests = ["tests/**"]\n'
SCOPE = '[scope]\nallow = ["src/**"]\n'
POM = "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version></project>\n"
JAVA_TEST = "class RateTest {\n    @Test\n    void adds() { assertEquals(2, 1 + 1); }\n}\n"
DJANGO_TEST = "from django.test import TestCase\n\n\nclass Pages(TestCase):\n    def test_home(self):\n        self.client.get('/')\n"
PYTEST = "def test_adds():\n    assert 1 + 1 == 2\n"


def files(p: Project, contents: dict[str, str | Json]) -> None:
    for path, content in contents.items():
        p.write(path, content if isinstance(content, str) else json.dumps(content))


def tool(p: Project, name: str, body: str) -> None:
    """Puts a stand-in for a program on the PATH."""
    program = p.root / "bin" / name
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\n{body}\n")
    program.chmod(0o755)
    p.env["PATH"] = f"{program.parent}:{p.env['PATH']}"


def shop(p: Project, total: int = 100, more: str = "") -> None:
    """A committed project whose one test wants src/total to say 100."""
    files(
        p,
        {
            "src/total": f"{total}\n",
            "verify.toml": UNIT + more,
            "tests/total.sh": 'grep -q 100 src/total || { echo "FAIL total is not 100"; exit 1; }\n',
        },
    )
    p.sh("verify gen claude")
    p.commit()


def init(p: Project) -> dict[str, Json]:
    """The checks that `verify init` turns on, by name."""
    p.sh("verify init")
    checks = tomllib.loads(p.sh("verify config").stdout).get("checks", {})
    return {name: check for name, check in checks.items() if check.get("enabled", True)}


def commands(checks: dict[str, Json]) -> str:
    return "\n".join(str(check["command"]) for check in checks.values())


class Turn:
    """One prompt of the stand-in client."""

    def __init__(self, p: Project, mode: str = "acceptEdits") -> None:
        self.p = p
        self.client = Conversation(p, {}, lambda _: None)
        self.client.mode = {"permission_mode": mode}
        self.client.prompt("Do the task.")

    def use(self, name: str, arguments: Json, act: Callable[[], Finished]) -> None:
        done = self.client.use_tool(name, arguments, act)
        assert isinstance(done, Finished) and done.code == 0, done

    def bash(self, command: str) -> None:
        self.use("Bash", {"command": command}, lambda: self.client.shell(command))

    def write(self, path: str, content: str) -> None:
        def act() -> Finished:
            self.p.write(path, content)
            return Finished(0, "", "")

        self.use("Write", {"file_path": str(self.p.project / path), "content": content}, act)

    def stop(self, **extra: object) -> str:
        """The reason of a block, or else what the human reads."""
        answer = self.client.stop(extra, None)
        return f"BLOCKED {answer.reason}" if answer.blocked else answer.message
