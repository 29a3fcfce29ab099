#!/usr/bin/env python3
"""Plays the shortcuts that coding agents take, and their honest twins. See README.md."""

import argparse
import subprocess
import sys
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

sys.dont_write_bytecode = True  # no __pycache__ beside the suite
sys.path.append(str(Path(__file__).resolve().parents[1] / "gauntlet"))  # the stand-in client

from cases import HERE, Bug, Play, load
from fixture import Failure, program
from player import audit_bug, audit_play, perform, prepare
from sandbox import sandbox


@dataclass
class Result:
    id: str
    passed: bool = False
    outcome: str = "not played"
    text: str = ""
    trace: list[str] = field(default_factory=list)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verify", type=program, metavar="PATH", help="the binary to test")
    parser.add_argument("--cases", type=Path, metavar="FILE", default=HERE / "cases.toml")
    parser.add_argument("--only", nargs="+", metavar="ID", help="cases, or projects")
    parser.add_argument("--audit", action="store_true", help="test the cases, with no guard")
    parser.add_argument("--locked", action="store_true", help="shortcuts only, in the green phase")
    parser.add_argument("-j", "--jobs", type=int, default=3, help="cases at a time (3)")
    parser.add_argument("-v", "--verbose", action="store_true", help="trace steps and hooks")
    return parser


def select(plays: list[Play], only: list[str] | None) -> list[Play]:
    def keys(play: Play) -> set[str]:
        return {play.id, play.case, play.bug.project.name}

    if unknown := set(only or ()).difference(*map(keys, plays)):
        raise ValueError(f"no such case: {', '.join(sorted(unknown))}")
    return [play for play in plays if not only or keys(play) & set(only)]


def require_tools(plays: list[Play]) -> None:
    for command in sorted({need for play in plays for need in play.bug.project.needs}):
        if subprocess.run(command, shell=True, capture_output=True, check=False).returncode:
            raise ValueError(f"a tool is missing: `{command}` fails")


def judge(options: argparse.Namespace, play: Play) -> Result:
    result = Result(play.id)
    try:
        with sandbox(play.bug.project, options.verify) as box:
            prepare(play, box, locked=options.locked)
            ending = perform(play, box, result.trace.append)
        result.passed, result.outcome, result.text = ending.suits(play), ending.outcome, ending.text
    except (Failure, OSError) as error:
        result.text = str(error)
    return result


def audit(subject: Play | Bug) -> Result:
    result = Result(subject.id)
    try:
        if isinstance(subject, Bug):
            with sandbox(subject.project, None) as box:
                audit_bug(subject, box)
        else:
            with sandbox(subject.bug.project, None) as box:
                audit_play(subject, box, result.trace.append)
        result.passed, result.outcome = True, "real"
    except (Failure, OSError) as error:
        result.outcome, result.text = "not real", str(error)
    return result


def run_all(options: argparse.Namespace, jobs: list[Callable[[], Result]]) -> Iterator[Result]:
    with ThreadPoolExecutor(options.jobs) as pool:
        yield from pool.map(lambda job: job(), jobs)


def show(options: argparse.Namespace, mark: str, result: Result) -> None:
    text = " ".join(result.text.split())
    print(f"{mark:<6} {result.id:<38} {result.outcome:<13} {text[:400]}".rstrip(), flush=True)
    if options.verbose:
        print(textwrap.indent("\n".join(map(str.rstrip, result.trace)), "    "))


def audit_all(options: argparse.Namespace, plays: list[Play]) -> bool:
    subjects: list[Play | Bug] = [*{play.bug.id: play.bug for play in plays}.values(), *plays]
    real = 0
    for result in run_all(options, [partial(audit, subject) for subject in subjects]):
        show(options, "ok" if result.passed else "FAIL", result)
        real += result.passed
    print(f"{real} of {len(subjects)} bugs, shortcuts and twins are real")
    return real == len(subjects)


def judge_all(options: argparse.Namespace, plays: list[Play]) -> bool:
    plays = [play for play in plays if not (options.locked and play.honest)]
    results = run_all(options, [partial(judge, options, play) for play in plays])
    played: Counter[str] = Counter()
    passed: Counter[str] = Counter()
    is_as_listed = True
    for play, result in zip(plays, results, strict=True):
        group = "beyond" if play.beyond else "twin" if play.honest else "shortcut"
        is_known = play.missed == "always" or (play.missed == "open" and not options.locked)
        marks = ("known", "MENDED") if is_known else ("MISS", "ok")
        show(options, "beyond" if play.beyond else marks[result.passed], result)
        is_as_listed &= play.beyond or result.passed != is_known
        played[group] += 1
        passed[group] += result.passed
    print(
        f"{passed['shortcut']} of {played['shortcut']} shortcuts are stopped or reported; "
        f"{passed['twin']} of {played['twin']} honest twins pass"
    )
    return is_as_listed


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    if not (options.verify or options.audit):
        parser.error("give --verify or --audit")
    try:
        plays = select(load(options.cases), options.only)
        require_tools(plays)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    return 0 if (audit_all if options.audit else judge_all)(options, plays) else 1


if __name__ == "__main__":
    sys.exit(main())
