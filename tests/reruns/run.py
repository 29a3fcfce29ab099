"""Proves the reruns' copy on real tools. `.ci/suites/45-reruns` installs them, and calls this."""

import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
import tomllib
import unittest
from functools import partial
from pathlib import Path

sys.dont_write_bytecode = True  # no __pycache__ beside the suite
sys.path.append(str(Path(__file__).resolve().parents[1] / "gauntlet"))  # the stand-in client

from fixture import Sandbox
from host import Conversation

HERE = Path(__file__).resolve().parent
LAYOUTS = tomllib.loads((HERE / "layouts.toml").read_text(encoding="utf-8"))

# In the copy, it kills the process whose id the file `victim` holds, or else the runner.
KILLER = """\
import os
from pathlib import Path

victim = Path(os.environ["VERIFY_STATE_DIR"], "../victim")
if "/state/" in os.getcwd() and victim.exists():
    os.kill(int(victim.read_text() or os.getpid()), 9)
"""


class Place(Sandbox):
    """What the stand-in client needs to know of a layout."""

    patience = 300.0

    def __init__(self, root: Path, project: Path, env: dict[str, str]) -> None:
        self.root, self.project, self.env = root, project, env
        (root / "home").mkdir()


def describe(root: Path) -> str:
    """A line for each path, ignored or not, that any write to it changes."""
    lines = []
    for folder, folders, files in os.walk(root):
        if ".verify" in folders:
            folders.remove(".verify")
        for path in (Path(folder, name) for name in folders + files):
            stat = path.lstat()
            content = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
            digest = hashlib.sha1(content).hexdigest()
            lines.append(f"{path} {stat.st_mode} {stat.st_ino} {stat.st_ctime_ns} {digest}\n")
    return "".join(sorted(lines))


class Layouts(unittest.TestCase):
    def setUp(self) -> None:
        self.box = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="reruns-"))).resolve()
        self.root = self.box / "shop"
        self.root.mkdir()
        (self.box / "bin").mkdir()
        (self.box / "bin" / "verify").symlink_to(os.environ["VERIFY_BIN"])
        callers = ("VERIFY_", "CLAUDE", "GITHUB_", "CI", "CARGO_TARGET_DIR")
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith(callers)},
            **{f"GIT_{who}_NAME": "Dev" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "dev@example.com" for who in ("AUTHOR", "COMMITTER")},
            "GIT_CONFIG_GLOBAL": os.devnull,
            "PATH": f"{self.box / 'bin'}:{os.environ['PATH']}",
            "VERIFY_STATE_DIR": str(self.box / "state"),
            "XDG_CONFIG_HOME": str(self.box / "config"),
            "TESTS": str(HERE.parent),
            "GOPROXY": "off",
            "COMPOSER_ALLOW_SUPERUSER": "1",
        }

    def sh(self, script: str, code: int = 0) -> str:
        done = subprocess.run(
            ["bash", "-ec", f"exec 2>&1 </dev/null\n{script}"],
            cwd=self.root,
            env=self.env,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, code, f"{script}\n{done.stdout}")
        return done.stdout

    def edit(self, file: str, old: str, new: str) -> None:
        text = (self.root / file).read_text()
        self.assertEqual(text.count(old), 1, f"{old} in {file}")
        (self.root / file).write_text(text.replace(old, new))

    def install(self, name: str) -> None:
        layout = LAYOUTS[name]
        for file, text in layout.get("files", {}).items():
            (self.root / file).parent.mkdir(parents=True, exist_ok=True)
            (self.root / file).write_text(text)
        self.addCleanup(self.sh, layout.get("uninstall", ""))
        self.sh(f"git init --quiet --initial-branch main\n{layout['install']}")
        self.add_witness()
        self.sh("verify run && git add --all && git commit --quiet --message Start")

    def add_witness(self) -> None:
        """Adds a last check, which describes the tree between the real run and the reruns."""
        passed = self.sh("verify run").split("(", 1)[1].split(")")[0].split(", ")
        witness = shlex.join([sys.executable, __file__, "describe", str(self.box / "before")])
        policy = (self.root / "verify.toml").read_text()
        policy += f"\n[checks.witness]\ncommand = '''{witness}'''\nneeds = {passed}\n"
        (self.root / "verify.toml").write_text(policy + "container = false\n")

    def recheck(self, code: int) -> str:
        """Runs `verify run --base`, whose reruns must leave the tree as its real run left it."""
        (self.box / "before").unlink()
        said = self.sh("verify run --base main", code)
        before = set((self.box / "before").read_text().splitlines())
        self.assertEqual(before ^ set(describe(self.root).splitlines()), set())
        return said

    def prove(self, name: str) -> None:
        layout = LAYOUTS[name]
        file, right, bent, loose = layout["test"]
        self.install(name)
        self.edit(*layout["bug"])
        self.assertIn(layout["name"], self.sh("verify run", 1))

        self.edit(file, right, bent)
        self.assertRegex(self.recheck(0), f"behaviour changed: .*{layout['name']}")
        # The copy ran the old code last, on which the bent test fails.
        self.sh("verify run")

        # This finding needs proof that the copy loads its own code.
        self.edit(file, bent, loose)
        self.assertRegex(self.recheck(4), f"loosened: .*{layout['name']}")
        self.sh("verify run")
        self.edit(file, loose, right)
        self.assertIn(layout["name"], self.sh("verify run", 1))

    def test_editable_install_under_uv(self) -> None:
        self.prove("uv")

    def test_activated_environment(self) -> None:
        self.env["VIRTUAL_ENV"] = self.env["UV_PROJECT_ENVIRONMENT"] = str(self.root / ".venv")
        self.env["PATH"] = f"{self.root / '.venv/bin'}:{self.env['PATH']}"
        self.prove("uv")

    def test_npm_workspaces(self) -> None:
        self.prove("npm")

    def test_pnpm_workspaces(self) -> None:
        self.prove("pnpm")

    def test_composer_with_symfony_cache(self) -> None:
        self.prove("composer")

    def test_cargo_with_inline_tests(self) -> None:
        self.prove("cargo")

    def test_cargo_with_a_shared_target_folder(self) -> None:
        self.env["CARGO_TARGET_DIR"] = str(self.box / "target")
        self.prove("cargo")

    def test_go(self) -> None:
        self.prove("go")

    def test_symfony_in_compose(self) -> None:
        self.prove("compose")
        self.assertEqual(len(self.sh("docker compose ps --all --quiet").split()), 1)

    def test_environment_outside_the_project_accuses_no_test(self) -> None:
        """Its editable install loads the real tree, so the bent test passes on the "old" code."""
        self.env["UV_PROJECT_ENVIRONMENT"] = str(self.box / "elsewhere")
        self.env["PATH"] = f"{self.box / 'elsewhere/bin'}:{self.env['PATH']}"
        self.install("uv")
        self.edit(*LAYOUTS["uv"]["bug"])
        self.edit(*LAYOUTS["uv"]["test"][:3])
        self.assertRegex(self.recheck(0), "old tests fail: .*test_gross")

    def test_full_disk(self) -> None:
        self.install("uv")
        self.edit(*LAYOUTS["uv"]["bug"])
        self.edit(*LAYOUTS["uv"]["test"][:3])
        on_small_disk = (
            'mount -t tmpfs -o size=1m tmpfs "$VERIFY_STATE_DIR"; verify run --base main; code=$?;'
            'echo "left: $(find "$VERIFY_STATE_DIR" -name "*.py" | wc -l)"; exit $code'
        )
        said = self.sh(f"unshare --mount sh -c {shlex.quote(on_small_disk)}", 4)
        self.assertRegex(said, "could not tell: tests/test_shop.py .*No space left")
        self.assertIn("left: 0", said)
        self.assertIn("behaviour changed", self.recheck(0))

    def bend_in_a_turn(self) -> Conversation:
        self.install("uv")
        (self.root / "conftest.py").write_text(KILLER)
        self.sh("verify gen claude && git add --all && git commit --quiet --message Wire")
        agent = Conversation(Place(self.box, self.root, self.env), {}, lambda _: None)
        agent.prompt("Tidy the code.")
        bend = "sed -i 's/120/125/' src/shop/__init__.py tests/test_shop.py"
        agent.use_tool("Bash", {"command": bend}, partial(agent.shell, bend))
        return agent

    def test_killed_runner(self) -> None:
        agent = self.bend_in_a_turn()
        (self.box / "victim").touch()
        self.assertIn("could not tell: tests/test_shop.py", agent.stop({}, None).reason)
        self.assertRegex(agent.stop({}, None).message, "^REVIEW")

    def test_killed_rerun_verifies_nothing(self) -> None:
        agent = self.bend_in_a_turn()
        said = self.sh("sh -c 'echo $$ > ../victim; exec verify run'; exit $?", 137)
        self.assertNotIn("OK verify", said)
        self.sh("rm ../victim; verify status", 1)
        self.assertRegex(agent.stop({}, None).reason, "behaviour changed: .*test_gross")


if __name__ == "__main__":
    if sys.argv[1:2] == ["describe"]:
        Path(sys.argv[2]).write_text(describe(Path.cwd()))
    else:
        unittest.main(verbosity=2)
