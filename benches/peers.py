#!/usr/bin/env python3
"""Times verify beside hk, prek and lefthook, interleaved in one run. See docs/speed.md."""

import argparse
import json
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import EDITED, Repository, fill, medians, print_table

PEERS = ("hk check", "prek run", "lefthook run")
HK_STOP, HK_IDLE = "hk agent stop-hook, one change", "hk agent stop-hook, no change"
TALK = "verify: a turn that only talks"
EDIT = "verify: a turn that edits one file"
SHELL = "verify: a turn that edits it through the shell"
STAT = "one bare parallel stat pass"
CALLS = [f"verify: {hook}ToolUse, {tool}" for tool in ("Edit", "Bash") for hook in ("Pre", "Post")]


def configure_peers(repo: Repository, hk: str) -> None:
    version = subprocess.check_output([hk, "--version"], text=True).split()[1]
    package = f"package://github.com/jdx/hk/releases/download/v{version}/hk@{version}"
    # The stop hook runs only steps that declare their effect.
    steps = "".join(
        f'["{name}"] {{ check = new CommandSpec {{ command = "{line}"; effect = "read" }} }}\n'
        for name, line in repo.checks.items()
    )
    (repo.root / "hk.pkl").write_text(
        f'amends "{package}#/Config.pkl"\nhooks {{ ["check"] {{ steps {{\n{steps}}} }} }}\n'
    )
    common = {"language": "system", "pass_filenames": False, "always_run": True, "priority": 0}
    hooks = [
        {"id": name, "name": name, "entry": f"sh -c '{line}'", **common}
        for name, line in repo.checks.items()
    ]
    prek = {"repos": [{"repo": "local", "hooks": hooks}]}
    (repo.root / ".pre-commit-config.yaml").write_text(json.dumps(prek))
    commands = {name: {"run": line} for name, line in repo.checks.items()}
    lefthook = {"check": {"parallel": True, "commands": commands}}
    (repo.root / "lefthook.json").write_text(json.dumps(lefthook))


def open_turn_calls(repo: Repository, rounds: int) -> dict[str, float]:
    repo.prompt()
    latest: dict[str, float] = {}

    def before(tool: str) -> float:
        ms, latest[tool] = repo.call(tool, repo.edit)
        return ms

    jobs: list[Callable[[], float]] = [
        lambda: before("Edit"),
        lambda: latest["Edit"],
        lambda: before("Bash"),
        lambda: latest["Bash"],
    ]
    calls = dict(zip(CALLS, jobs, strict=True))
    times = medians({"/bin/true": lambda: repo.time(["/bin/true"]).ms, **calls}, rounds)
    repo.stop()
    return times


def measure(repo: Repository, options: argparse.Namespace, stat_pass: str) -> dict[str, float]:
    def checked(*argv: str, feed: str = "") -> Callable[[], float]:
        return lambda: repo.running_checks(lambda: repo.time(list(argv), feed).ms)

    stop = repo.payload("Stop", stop_hook_active=False)
    hk_stop = [options.hk, "agent", "stop-hook"]
    repo.edit()
    times = medians(
        {
            "git status": lambda: repo.time(["git", "status", "--porcelain"]).ms,
            STAT: lambda: float(repo.time([stat_pass]).output),
            "the checks alone": checked(
                "sh",
                "-c",
                " & ".join([*(f"sh -c '{line}'" for line in repo.checks.values()), "wait"]),
            ),
            "hk check": checked(options.hk, "check"),
            "prek run": checked(options.prek, "run", "--files", EDITED),
            "lefthook run": checked(options.lefthook, "run", "check", "--no-auto-install"),
            "verify run": checked("verify", "run"),
        },
        options.rounds,
    )
    times |= medians(
        {
            HK_STOP: checked(*hk_stop, feed=stop),
            EDIT: lambda: repo.green_turn("Edit"),
            SHELL: lambda: repo.green_turn("Bash"),
        },
        options.rounds,
    )
    times |= open_turn_calls(repo, options.rounds)
    repo.sh("git commit -qam edit && sleep 1 && git status")
    idle = {HK_IDLE: lambda: repo.time(hk_stop, stop).ms, TALK: repo.talking_turn}
    return times | medians(idle, options.rounds)


def ratios(times: dict[str, float]) -> dict[str, str]:
    slowest_call = max(times[call] for call in CALLS)
    return {
        "`verify run` / fastest peer": f"{times['verify run'] / min(map(times.__getitem__, PEERS)):.2f}",
        "talking turn / hk's Stop hook": f"{times[TALK] / times[HK_IDLE]:.2f}",
        "editing turn / hk's Stop hook": f"{times[EDIT] / times[HK_STOP]:.2f}",
        "shell turn / hk's Stop hook": f"{times[SHELL] / times[HK_STOP]:.2f}",
        "slowest tool hook - `/bin/true`": f"{slowest_call - times['/bin/true']:.1f} ms",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for tool in ("verify", "hk", "prek", "lefthook"):
        parser.add_argument(f"--{tool}", required=True, type=lambda p: str(Path(p).resolve()))
    parser.add_argument("--files", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=31)
    options = parser.parse_args()
    # The stat pass keeps every folder open.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    results: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory(prefix="verify-bench-") as scratch:
        stat_pass, source = f"{scratch}/stat_pass", Path(__file__).with_name("stat_pass.rs")
        subprocess.run(["rustc", "-O", "--edition=2024", "-o", stat_pass, source], check=True)
        for count in options.files:
            repo = Repository(Path(scratch).resolve() / str(count), Path(options.verify))
            fill(repo.root / "src", count * 4 // 5)
            fill(repo.root / "tests", count // 5)
            configure_peers(repo, options.hk)
            repo.commit()
            results[f"{count:,} files"] = measure(repo, options, stat_pass)

    print_table({size: ratios(times) for size, times in results.items()})
    print("\nMedians, in milliseconds:\n")
    print_table({size: {k: f"{ms:.1f}" for k, ms in t.items()} for size, t in results.items()})


if __name__ == "__main__":
    main()
