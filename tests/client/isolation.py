"""What both replays share: their common flags, and the namespaces that a real client runs in."""

from __future__ import annotations

import argparse
import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

INSIDE = "--inside-namespace"
ISOLATE = ("--user", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc")
# Root would ignore file modes, and Claude Code refuses it bypassPermissions.
DROP_ROOT = ("--user", "--map-user=1000", "--map-group=1000")
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1

Replay = Callable[[argparse.Namespace, Path], int]


def refuse(reason: str) -> NoReturn:
    print(f"replay: {reason}", file=sys.stderr)
    sys.exit(2)


def new_parser(description: str | None) -> argparse.ArgumentParser:
    def path(value: str) -> Path:
        return Path(value).resolve()

    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--project", type=path, required=True, help="folder the client starts in")
    add("--client", type=path, required=True, help="its executable")
    add("--script", type=path, required=True, help="what the model answers")
    add("--prompt", required=True, help="what the human types")
    add("--env", action="append", default=[], metavar="K=V", help="set for the client")
    add("--session", type=path, help="keep the session here; a later run resumes it")
    add("--trace", type=path, help="write all model requests and client output here")
    add("--timeout", type=float, default=120, help="seconds (default: 120)")
    add("flags", nargs="*", help="after --, passed to the client")
    return parser


def main(parser: argparse.ArgumentParser, replay: Replay) -> int:
    """Call `replay` with the arguments and a state folder, inside fresh namespaces."""
    argv = sys.argv[1:]
    if argv[:1] != [INSIDE]:
        parse(parser, argv)
        return isolate(argv)
    # As pid 1, this process takes every other with it when it ends.
    if os.getpid() != 1 or [name for _, name in socket.if_nameindex()] != ["lo"]:
        refuse("not in a new pid namespace with loopback only; refusing to run the client")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    args = parse(parser, argv[2:])
    return replay(args, args.session or Path(argv[1]))


def parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    args = parser.parse_args(argv)
    if not args.project.is_dir():
        parser.error(f"--project {args.project} is not a folder")
    if not (args.client.is_file() and os.access(args.client, os.X_OK)):
        parser.error(f"--client {args.client} is not executable")
    for pair in args.env:
        name, equals, _ = pair.partition("=")
        if not (name and equals):
            parser.error(f"--env {pair}: expected K=V")
    return args


def isolate(argv: list[str]) -> int:
    """Run this program again inside the namespaces, with a cleared environment."""
    env = {"PATH": os.environ.get("PATH", os.defpath)}
    unshare = ["unshare", *ISOLATE]
    try:
        subprocess.run(
            [*unshare, "unshare", *DROP_ROOT, "true"], env=env, check=True, capture_output=True
        )
    except subprocess.CalledProcessError as error:
        refuse(f"cannot isolate the client: {error.stderr.decode().strip()}")
    except OSError as error:
        refuse(f"cannot isolate the client: {error}")
    # Not in /tmp, which sandboxes leave writable: a real home is not.
    with tempfile.TemporaryDirectory(prefix="agent-replay-", dir="/var/tmp") as state:
        inner = [sys.executable, "-s", os.path.realpath(sys.argv[0]), INSIDE, state, *argv]
        return subprocess.run(unshare + inner, env=env, check=False).returncode


def client_env(state: Path, own: dict[str, str], extra: list[str]) -> dict[str, str]:
    """`own` is what ties the client to the scripted model; `extra` may not override it."""
    fixed = {"HOME": str(state / "home"), **own}
    chosen = dict(pair.split("=", 1) for pair in extra)
    if clash := sorted(chosen.keys() & fixed.keys()):
        refuse(f"--env cannot set {', '.join(clash)}")
    return {
        "PATH": os.environ["PATH"],
        "SHELL": shutil.which("bash") or "/bin/sh",
        "LANG": "C.UTF-8",
        "TMPDIR": str(state / "tmp"),
        **chosen,
        **fixed,
    }


def run(
    command: list[str], env: dict[str, str], args: argparse.Namespace, feed: bytes | None
) -> tuple[int | None, str, str]:
    """The client's exit code, or None after the timeout, and its two streams.

    With no `feed`, it runs on the caller's terminal.
    """
    # Files, not pipes: a process left behind by a hook must not hold up the report.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            exit_code: int | None = subprocess.run(
                ["unshare", *DROP_ROOT, *command],
                cwd=args.project,
                env={"TERM": "xterm-256color", **env} if feed is None else env,
                input=feed,
                stdout=None if feed is None else out,
                stderr=None if feed is None else err,
                timeout=args.timeout,
                check=False,
            ).returncode
        except subprocess.TimeoutExpired:
            exit_code = None
        out.seek(0)
        err.seek(0)
        return exit_code, out.read().decode(errors="replace"), err.read().decode(errors="replace")
