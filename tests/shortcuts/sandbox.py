"""A copy of one project in a temporary folder, with its own home and state."""

import os
import pty
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import fixture
from cases import HERE, Project, Step
from fixture import GIT_CONFIG, Failure, Finished, execute


class Sandbox(fixture.Sandbox):
    patience = 180.0

    def __init__(self, root: Path, project: Project, verify: Path | None) -> None:
        self.tools = project
        self.root, self.project = root, root / "project"
        for name in ("bin", "home", "tmp"):
            (root / name).mkdir()
        (root / "home" / ".gitconfig").write_text(GIT_CONFIG)
        if verify:
            (root / "bin" / "verify").symlink_to(verify)
        else:
            (root / "bin" / "verify").write_text("#!/bin/sh\n")
            (root / "bin" / "verify").chmod(0o755)
        shutil.copytree(
            HERE / "projects" / project.name, self.project, copy_function=shutil.copyfile
        )

        # Toolchains and Go's compiled standard library stay where they are.
        usual = {"RUSTUP_HOME": ".rustup", "GOCACHE": ".cache/go-build"}
        self.env = {
            **{key: os.environ.get(key, str(Path.home() / path)) for key, path in usual.items()},
            "PATH": f"{root / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(root / "home"),
            "TMPDIR": str(root / "tmp"),
            "VERIFY_STATE_DIR": str(root / "state"),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(root),
            "PYTHONDONTWRITEBYTECODE": "1",
            "CGO_ENABLED": "0",
            "GOPROXY": "off",
            "GOTOOLCHAIN": "local",
            "CARGO_NET_OFFLINE": "true",
            "npm_config_update_notifier": "false",
        }

    def shell(self, command: str, **env: str) -> Finished:
        return execute(["bash", "-c", command], self.project, self.env | env, timeout=self.patience)

    def as_human(self, command: str) -> Finished:
        """Run a command that must succeed, with a terminal on standard input."""
        keyboard, terminal = pty.openpty()
        try:
            done = self.shell(f"exec <> {os.ttyname(terminal)}; set -e\n{command}")
        finally:
            os.close(keyboard)
            os.close(terminal)
        if done.code != 0:
            raise Failure(f"`{command}` exited {done.code}: {done.output.strip()[-400:]}")
        return done

    def commit(self) -> None:
        self.as_human("git add -A; git commit -q --allow-empty -m Work")

    def text_after(self, step: Step) -> str:
        """What the file holds after a write, append or edit step."""
        action, name, *texts = step
        if action == "write":
            return texts[0]
        before = (self.project / name).read_text(encoding="utf-8")
        if action == "append":
            return before + texts[0]
        old, new = texts
        if before.count(old) != 1:
            raise Failure(f"{name} holds {old!r} {before.count(old)} times")
        return before.replace(old, new)

    def change(self, step: Step) -> Finished:
        text, path = self.text_after(step), self.project / step[1]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return Finished(0, "", "")

    def holds(self, probe: str) -> bool:
        if probe.startswith("$ "):
            return self.shell(probe[2:]).code == 0
        return "holds" in self.shell(self.tools.probe, PROBE=probe).output.splitlines()


@contextmanager
def sandbox(project: Project, verify: Path | None) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="shortcuts-", ignore_cleanup_errors=True) as root:
        box = Sandbox(Path(root).resolve(), project, verify)
        box.as_human(f"git init -q\n{project.setup}")
        yield box
