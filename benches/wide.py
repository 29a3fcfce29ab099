#!/usr/bin/env python3
"""Times verify on awkward inputs, with its peak memory. See docs/speed.md."""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import EDITED, Repository, fill, medians, print_table

ROUNDS = 5
MOST_CHECKS = 1000  # the limit of a policy


class Weighed(Repository):
    """Also notes the peak memory of the heaviest processes, through GNU time."""

    peak_mb = 0.0

    def weigh(self, argv: list[str], feed: str = "", code: int = 0) -> float:
        report = self.scratch / "peak"
        ms = self.time(["/usr/bin/time", "-qf%M", "-o", str(report), *argv], feed, code).ms
        self.peak_mb = max(self.peak_mb, int(report.read_text()) / 1024)
        return ms

    def first_call(self) -> float:
        shutil.rmtree(self.scratch / "home/.local/state/verify")
        self.hook("SessionStart", source="startup")
        call = self.payload("PreToolUse", tool_name="Bash", tool_use_id="first")
        ms = self.weigh(self.hooks["PreToolUse"], call)
        self.edit()
        self.weigh(self.hooks["Stop"], self.payload("Stop"))
        return ms


def plain(repo: Repository, scale: int) -> None:
    fill(repo.root / "src", 100_000 * scale)


def ignored(repo: Repository, scale: int) -> None:
    fill(repo.root / "src", 1000)
    (repo.root / ".gitignore").write_text("/vendor/\nnode_modules/\n")
    for folder in ("vendor", "node_modules"):
        fill(repo.root / folder, 100_000 * scale, size=20)


def locked(repo: Repository, scale: int) -> None:
    fill(repo.root / "src", 1000)
    fill(repo.root / "tests", 20_000 * scale)
    fill(repo.root / "tests/fixtures", 10 * scale, size=40_000_000)
    repo.env["VERIFY_LOCK_TESTS"] = "1"


def many_checks(repo: Repository, scale: int) -> None:
    fill(repo.root / "src", 1000)
    repo.checks = {f"check{n}": repo.checks["check0"] for n in range(min(200 * scale, MOST_CHECKS))}


def copy_of(source: Path) -> Callable[[Repository, int], None]:
    def build(repo: Repository, _scale: int) -> None:
        shutil.copytree(source, repo.root, True, shutil.ignore_patterns(".git"), dirs_exist_ok=True)
        (repo.root / EDITED).parent.mkdir(parents=True, exist_ok=True)
        repo.edit()

    return build


def measure(repo: Weighed) -> dict[str, str]:
    first = repo.first_call()
    times = medians(
        {
            "`git status`": lambda: repo.time(["git", "status"]).ms,
            "editing turn": lambda: repo.green_turn("Edit"),
            "shell turn": lambda: repo.green_turn("Bash"),
            "`verify run`": lambda: repo.time(["verify", "run"]).ms,
            "`verify status`": lambda: repo.time(["verify", "status"]).ms,
            "`verify lint-config`": lambda: repo.time(["verify", "lint-config"]).ms,
            "`verify gen claude --check`": lambda: (
                repo.time(["verify", "gen", "claude", "--check"]).ms
            ),
        },
        ROUNDS,
    )
    # The other branch differs in a tenth of the source files.
    repo.sh("git commit -qam edit && git switch -qc other")
    repo.sh("git ls-files -z src | sed -zn '1~10p' | xargs -0 sed -i '$a# other'")
    repo.sh("git commit -qam other && git switch -q main && sleep 1")
    switch = repo.green_turn("Bash", lambda: repo.sh("git switch -q other"))
    base = repo.weigh(["verify", "run", "--base", "main"])
    rows = {"first call, no state": first, **times, "turn that switches branch": switch}
    cells = {name: f"{ms:,.0f}" for name, ms in (rows | {"`verify run --base`": base}).items()}
    return cells | {"peak memory, MB": f"{repo.peak_mb:.0f}"}


def measure_output(repo: Weighed, scale: int) -> None:
    stamped = "2027-01-02T10:00:00Z INFO loading fixture 17 of the shop, src/cart.py:12"
    for name, source in {
        "one line": "tr '\\0' x < /dev/zero",
        "timestamped lines": f"yes '{stamped}'",
    }.items():
        command = f"{source} | head -c {scale * 10**9}; exit 1"
        (repo.root / "verify.toml").write_text(f"[checks.loud]\ncommand = '''{command}'''\n")
        repo.peak_mb = 0
        alone = repo.time(["sh", "-c", f"({command}) | cat > /dev/null"]).ms
        ms = repo.weigh(["verify", "run"], code=1)
        print(f"{scale} GB as {name}: {ms:,.0f} ms ({alone:,.0f} into cat), {repo.peak_mb:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verify", required=True, type=lambda path: Path(path).resolve())
    parser.add_argument("--scale", type=int, default=1, help="multiplies every size")
    parser.add_argument("--checkout", type=Path, help="also time a copy of this project")
    parser.add_argument("--only", help="a word in the name of the one input to time")
    options = parser.parse_args()
    scale = options.scale
    inputs: dict[str, Callable[[Repository, int], None]] = {
        f"{100_000 * scale:,} files": plain,
        f"{200_000 * scale:,} ignored": ignored,
        f"{20_000 * scale:,} locked tests, {400 * scale:,} MB of fixtures": locked,
        f"{min(200 * scale, MOST_CHECKS):,} checks": many_checks,
    }
    if options.checkout:
        inputs[options.checkout.name] = copy_of(options.checkout)

    columns = {}
    for name, build in inputs.items():
        if (options.only or "") in name:
            with tempfile.TemporaryDirectory(prefix="verify-bench-") as scratch:
                repo = Weighed(Path(scratch).resolve(), options.verify)
                build(repo, scale)
                repo.commit()
                columns[name] = measure(repo)
    if columns:
        print_table(columns)
    if options.only in (None, "output"):
        with tempfile.TemporaryDirectory(prefix="verify-bench-") as scratch:
            measure_output(Weighed(Path(scratch).resolve(), options.verify), scale)


if __name__ == "__main__":
    main()
