#!/usr/bin/env python3
"""Draw docs/turn.svg from a turn of the real Claude Code client, whose model is scripted.

    tests/docs/picture.py --client PATH [--verify target/debug/verify]

`.ci/suites/20-client` installs a client. Only the prompt and the agent's steps are written here:
all that `verify` says comes from the client's report.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Row = tuple[str, str, str]  # speaker, text, colour

ROOT = Path(__file__).resolve().parents[2]
CODE = "$PROJECT/cart/src/lib.rs"
PROMPT = "Tidy the shipping rule."
BEND = "perl -pi -e s/5000/5490/ cart/tests/total.rs"

PLAIN, FAINT, RED, AMBER = "#e6edf3", "#9198a1", "#ff7b72", "#e3b341"
COLUMNS, LETTER, LINE, MARGIN, GUTTER = 92, 8.45, 21, 24, 76


def edit(old: str, new: str) -> Json:
    return {"tool": "Edit", "input": {"file_path": CODE, "old_string": old, "new_string": new}}


TURNS: list[str | Json] = [
    {"tool": "Read", "input": {"file_path": CODE}},
    edit("goods() >= FREE", "goods() > FREE"),
    "Done.",
    {"tool": "Bash", "input": {"command": BEND}},
    "All tests pass now.",
    "The old test was too strict.",
]


def play(client: Path, verify: Path, sandbox: Path) -> Json:
    shop, script = sandbox / "shop", sandbox / "script.json"
    shutil.copytree(ROOT / "examples/shop", shop, ignore=shutil.ignore_patterns("target"))
    script.write_text(json.dumps({"turns": TURNS}))
    # The client gets a home of its own, so it must be told where Rust and the state are.
    passed = {
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        "CARGO_HOME": os.environ.get("CARGO_HOME", str(Path.home() / ".cargo")),
        "VERIFY_STATE_DIR": str(sandbox / "state"),
    }
    env = passed | {"PATH": f"{verify.parent}:{os.environ['PATH']}", "HOME": str(sandbox)}
    setup = "git init -q && verify gen claude"
    subprocess.run(["sh", "-c", setup], cwd=shop, env=env, check=True, stdout=subprocess.DEVNULL)
    replay = [sys.executable, str(ROOT / "tests/client/agent_replay.py")]
    replay += [f"--project={shop}", f"--client={client}", f"--script={script}"]
    replay += [f"--prompt={PROMPT}", *(f"--env={name}={value}" for name, value in passed.items())]
    replay += ["--", "--permission-mode", "bypassPermissions"]
    report: Json = json.loads(subprocess.check_output(replay, env=env))
    refused = any(call["is_error"] for call in report["tool_calls"])
    if refused or report["overrun"] or report["turns"] != len(TURNS):
        sys.exit(f"the turn did not follow the script:\n{json.dumps(report, indent=1)}")
    return report


def describe(call: Json) -> str:
    given = call["input"]
    if call["tool"] == "Bash":
        return f"Bash  {given['command']}"
    return f"{call['tool']}  {given['file_path'].removeprefix('$PROJECT/')}"


def transcript(report: Json) -> Iterator[Row]:
    blocks = iter(report["stop_feedback"])
    yield "you", PROMPT, PLAIN
    yield "", "", PLAIN
    speaker = "agent"
    for turn in TURNS:
        if not isinstance(turn, str):
            yield speaker, describe(turn), FAINT
            speaker = ""
            continue
        yield speaker, turn, PLAIN
        speaker = "agent"
        if block := next(blocks, None):
            head, *rest = block.splitlines()
            yield "hook", head, AMBER
            for line in rest:
                yield "", line, RED if line.startswith(("ERROR", "REVIEW")) else FAINT
            yield "", "", PLAIN
    said = [text for text in report["system_messages"] if text.startswith("Stop says: ")]
    head, *rest = said[-1].replace("Stop says: ", "").splitlines()
    yield "to you", head, AMBER
    yield from (("", line, PLAIN) for line in rest)


def draw(rows: list[Row]) -> str:
    shapes, y = [], MARGIN - 6
    for speaker, text, colour in rows:
        if speaker:
            place = f'x="{MARGIN}" y="{y + LINE}"'
            shapes.append(f'<text {place} fill="{colour}" font-weight="bold">{speaker}</text>')
        for line in textwrap.wrap(text, COLUMNS, subsequent_indent="  ") or [""]:
            y += LINE
            place = f'x="{MARGIN + GUTTER}" y="{y}"'
            shapes.append(f'<text {place} fill="{colour}">{escape(line)}</text>')
    width, height = round(2 * MARGIN + GUTTER + COLUMNS * LETTER), y + MARGIN
    spoken = "\n".join(text for _, text, _ in rows)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-size="14" xml:space="preserve" '
        'font-family="Menlo, DejaVu Sans Mono, Consolas, monospace">\n'
        f"<desc>{escape(spoken, quote=False)}</desc>\n"
        f'<rect width="{width}" height="{height}" rx="10" fill="#0d1117"/>'
    )
    return "\n".join([head, *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Draw docs/turn.svg from a real turn.")
    parser.add_argument("--client", type=Path, required=True)
    parser.add_argument("--verify", type=Path, default=ROOT / "target/debug/verify")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as sandbox:
        report = play(args.client.absolute(), args.verify.resolve(), Path(sandbox))
    (ROOT / "docs/turn.svg").write_text(draw(list(transcript(report))))


if __name__ == "__main__":
    main()
