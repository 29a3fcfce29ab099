#!/usr/bin/env python3
"""Times turns and commands on awkward trees, with their peak memory. See docs/speed.md."""

import shutil
from collections.abc import Callable
from pathlib import Path

from clients import CLIENTS, Conversation
from harness import (
    Job,
    Repository,
    absolute,
    append,
    fill,
    medians,
    parser_for,
    print_table,
    repository,
    require,
)

ROUNDS = 3
MOST_CHECKS = 1000  # the limit of a policy


class Scales:
    """Notes the peak memory of the processes that start through `wrapper`, by GNU time."""

    def __init__(self, repo: Repository) -> None:
        self.peaks = repo.scratch / "peaks"
        self.peaks.write_text("")
        self.wrapper = ["/usr/bin/time", "-aqf%M", "-o", str(self.peaks)]

    def peak_mb(self) -> float:
        return max(map(int, self.peaks.read_text().split())) / 1024


def plain(repo: Repository, scale: int) -> None:
    repo.fill(100_000 * scale)


def ignored(repo: Repository, scale: int) -> None:
    repo.fill(1000)
    (repo.root / ".gitignore").write_text("/vendor/\nnode_modules/\n")
    for folder in ("vendor", "node_modules"):
        fill(repo.root / folder, 100_000 * scale, size=20)


def many_tests(repo: Repository, scale: int) -> None:
    repo.unedited = fill(repo.root / "src", 1000)
    fill(repo.root / "tests", 20_000 * scale)
    fill(repo.root / "tests/fixtures", 10 * scale, size=40_000_000)


def many_checks(repo: Repository, scale: int) -> None:
    repo.fill(1000)
    numbers = range(1, min(200 * scale, MOST_CHECKS))
    repo.checks |= {f"check{n}": repo.checks["check1"] for n in numbers}


def copy_of(source: Path) -> Callable[[Repository, int], None]:
    def build(repo: Repository, _scale: int) -> None:
        shutil.copytree(source, repo.root, True, shutil.ignore_patterns(".git"), dirs_exist_ok=True)
        repo.fill(100)

    return build


def measure(repo: Repository) -> dict[str, float]:
    def command(line: str, expected: str) -> Job:
        return lambda: repo.time("verify", *line.split()).saying(expected)

    def shell_call() -> float:
        return agent.shell(lambda: append(repo.next_file()))

    def turn_with_reruns() -> float:
        repo.marks.write_text("")
        ms = agent.prompt() + agent.edit(repo.root / "tests/p0/m0/f0.py")
        ms += agent.stop().saying("OK verify")
        require(len(repo.marks.read_text()) > len(repo.checks), "nothing was rerun")
        return ms

    agent, scales = Conversation(repo), Scales(repo)
    agent.wrapper = scales.wrapper
    times = {"first turn, with no state": agent.green_turn(shell_call)}
    times["first turn with reruns, which makes the copy"] = turn_with_reruns()
    agent.wrapper = []
    jobs = {
        "`git status`": lambda: repo.time("git", "status").ms,
        "editing turn": lambda: agent.green_turn(lambda: agent.edit(repo.next_file())),
        "shell turn": lambda: agent.green_turn(shell_call),
        "turn with reruns": turn_with_reruns,
        "`verify run`": command("run", "OK verify"),
        "`verify status --format json`": command("status --format json", '"outcome": "green"'),
        "`verify report`": command("report", "check1"),
        "`verify log --why`": command("log --why src", "./generate"),
        "`verify lint-config`": command("lint-config", "check"),
        "`verify init --print`": command("init --print", "extends"),
    }
    for client in CLIENTS:
        jobs[f"`verify gen {client} --check`"] = command(f"gen {client} --check", "OK gen")
    times |= medians(jobs, ROUNDS)
    times["`verify doctor`"] = command("doctor", "OK")()

    # The other branch differs in a tenth of the source files.
    repo.sh("git commit -qam edit && git switch -qc other")
    repo.sh("git ls-files -z 'src/*.py' | sed -zn '1~10p' | xargs -0 sed -i '$a# other'")
    repo.sh("git commit -qam other && git switch -q main && sleep 1")
    switch = "git switch -q other"
    times["turn that switches branch"] = agent.green_turn(
        lambda: agent.shell(lambda: repo.sh(switch), switch)
    )
    base = repo.time(*scales.wrapper, "verify", "run", "--base", "main").saying("OK verify")
    return times | {"`verify run --base`": base, "peak memory, MB": scales.peak_mb()}


def measure_output(repo: Repository, scale: int) -> None:
    stamped = "2027-01-02T10:00:00Z INFO loading fixture 17 of the shop, src/cart.py:12"
    sources = {"one line": "tr '\\0' x < /dev/zero", "timestamped lines": f"yes '{stamped}'"}
    for name, source in sources.items():
        command = f"{source} | head -c {scale * 10**9}; exit 1"
        (repo.root / "verify.toml").write_text(f"[checks.loud]\ncommand = '''{command}'''\n")
        scales = Scales(repo)
        ms = repo.time(*scales.wrapper, "verify", "run", code=1).saying("loud")
        print(f"{scale} GB of output as {name}: {ms:,.0f} ms, {scales.peak_mb():.0f} MB")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--scale", type=int, default=1, help="multiplies every size")
    parser.add_argument("--checkout", type=absolute, help="also time a copy of this project")
    parser.add_argument("--only", help="a word in the name of the one input to time")
    options = parser.parse_args()
    scale = options.scale
    inputs: dict[str, Callable[[Repository, int], None]] = {
        f"{100_000 * scale:,} files": plain,
        f"{200_000 * scale:,} ignored": ignored,
        f"{20_000 * scale:,} tests, {400 * scale:,} MB of fixtures": many_tests,
        f"{min(200 * scale, MOST_CHECKS):,} checks": many_checks,
    }
    if options.checkout:
        inputs[options.checkout.name] = copy_of(options.checkout)

    columns = {}
    for name, build in inputs.items():
        if (options.only or "") in name:
            with repository(options.verify) as repo:
                # For `verify init` to find.
                (repo.root / "setup.cfg").write_text("[tool:pytest]\n")
                build(repo, scale)
                repo.commit(clients=tuple(CLIENTS))
                columns[name] = measure(repo)
    if columns:
        print_table(columns)
    if options.only in (None, "output"):
        with repository(options.verify) as repo:
            measure_output(repo, scale)


if __name__ == "__main__":
    main()
