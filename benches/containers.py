#!/usr/bin/env python3
"""Times container checks under `verify run` against `docker compose exec` calls in a row.

Run it as root, against a private engine:

    tests/containers/with-engine.sh benches/containers.py --verify target/release/verify
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COPY_APP = Path(__file__).resolve().parent.parent / "tests/containers/copy-symfony.sh"
TARGET = 0.5

# The checks of the `symfony` preset, without PHPStan, which Debian does not package.
PIPELINE = [
    "vendor/bin/phpunit --colors=never --fail-on-warning --fail-on-risky",
    "php bin/console lint:container --no-ansi",
    "php bin/console lint:yaml config --parse-tags --no-ansi",
    "php bin/console lint:twig templates --no-ansi",
    "php bin/console doctrine:schema:validate --skip-sync --no-ansi",
]
NO_OPS = ["true"] * 6


def run(argv: list[str], project: Path) -> str:
    done = subprocess.run(
        argv, cwd=project, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{' '.join(argv)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def time_verify(verify: str, project: Path, checks: int) -> float:
    start = time.perf_counter()
    output = run([verify, "run", "--no-cache", "--format", "json"], project)
    elapsed = time.perf_counter() - start
    if [check["status"] for check in json.loads(output)["checks"]] != ["passed"] * checks:
        sys.exit(f"verify did not run {checks} checks:\n{output}")
    return elapsed


def time_sequence(commands: list[str], project: Path) -> float:
    start = time.perf_counter()
    for command in commands:
        run(["docker", "compose", "exec", "-T", "php", *command.split()], project)
    return time.perf_counter() - start


def compare(label: str, commands: list[str], verify: str, project: Path, rounds: int) -> None:
    """The two take turns, after one round that warms the caches."""
    pairs = [
        (time_verify(verify, project, len(commands)), time_sequence(commands, project))
        for _ in range(rounds + 1)
    ]
    ours, theirs = (statistics.median(times) for times in zip(*pairs[1:], strict=True))
    cells = [label, f"{ours * 1000:.0f}", f"{theirs * 1000:.0f}", f"{ours / theirs:.2f}", TARGET]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verify", type=Path, required=True, help="the binary to time")
    parser.add_argument("--rounds", type=int, default=15)
    args = parser.parse_args()
    if "DOCKER_HOST" not in os.environ:
        parser.error("run it through tests/containers/with-engine.sh")
    verify = str(args.verify.resolve())

    with tempfile.TemporaryDirectory(prefix="verify-bench-") as scratch:
        project = Path(scratch, Path(scratch).name)
        project.mkdir()
        os.environ["VERIFY_STATE_DIR"] = str(Path(scratch, "state"))
        run([str(COPY_APP), "."], project)
        run(["docker", "compose", "up", "-d"], project)
        try:
            print("| work | verify (median ms) | one after another | ratio | target |")
            print("| --- | --- | --- | --- | --- |")
            compare("the Symfony pipeline", PIPELINE, verify, project, args.rounds)
            (project / "verify.toml").write_text(
                "".join(
                    f'[checks.c{index}]\ncommand = "{command}"\ncontainer = "php"\n'
                    for index, command in enumerate(NO_OPS)
                )
            )
            compare("six checks that do nothing", NO_OPS, verify, project, args.rounds)
        finally:
            run(["docker", "compose", "down", "--timeout", "0"], project)


if __name__ == "__main__":
    main()
