"""Starts the generated hooks as each client does, and times them. It adds no time of its own."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Repository, Timed, append, require

EVENTS = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")


@dataclass(frozen=True)
class Client:
    settings: str
    # Those for a prompt, the start and the end of a call, and a stop.
    events: tuple[str, str, str, str]
    shell_tool: str
    edit_tool: str
    edit_input: Callable[[Path], dict[str, str]]
    names_calls: bool
    variables: Callable[[Path, str], dict[str, str]]
    # The exit code of a Stop hook that lets the turn end with a message.
    telling_code: int = 0


CLIENTS = {
    "claude": Client(
        settings=".claude/settings.json",
        events=EVENTS,
        shell_tool="Bash",
        edit_tool="Edit",
        edit_input=lambda file: {"file_path": str(file)},
        names_calls=True,
        variables=lambda root, session: {
            "CLAUDECODE": "1",
            "CLAUDE_PROJECT_DIR": str(root),
            "CLAUDE_CODE_SESSION_ID": session,
        },
    ),
    "codex": Client(
        settings=".codex/hooks.json",
        events=EVENTS,
        shell_tool="Bash",
        edit_tool="apply_patch",
        edit_input=lambda file: {
            "command": f"*** Begin Patch\n*** Update File: {file}\n@@\n+value = 1\n*** End Patch\n"
        },
        names_calls=True,
        variables=lambda _root, _session: {},
    ),
    "gemini": Client(
        settings=".gemini/settings.json",
        events=("BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"),
        shell_tool="run_shell_command",
        edit_tool="replace",
        edit_input=lambda file: {"file_path": str(file)},
        names_calls=False,
        variables=lambda root, _session: {"GEMINI_PROJECT_DIR": str(root)},
    ),
    "copilot": Client(
        settings=".github/hooks/verify.json",
        events=EVENTS,
        shell_tool="Bash",
        edit_tool="Edit",
        edit_input=lambda file: {"path": str(file)},
        names_calls=False,
        variables=lambda root, _session: {"COPILOT_CLI": "1", "COPILOT_PROJECT_DIR": str(root)},
        telling_code=2,
    ),
}


class Conversation:
    """Each method gives the milliseconds that the agent waits."""

    def __init__(self, repo: Repository, client: str = "claude") -> None:
        self.repo = repo
        self.client = CLIENTS[client]
        self.session = str(uuid.uuid4())
        self.env = self.client.variables(repo.root, self.session)
        hooks = json.loads((repo.root / self.client.settings).read_text())["hooks"]
        self.lines = {event: groups[0]["hooks"][0]["command"] for event, groups in hooks.items()}
        # A program to start each hook through, such as one that weighs it.
        self.wrapper: list[str] = []
        self.hook("SessionStart", source="startup")

    def payload(self, event: str, **fields: Any) -> str:
        common = {"session_id": self.session, "cwd": str(self.repo.root), "hook_event_name": event}
        return json.dumps(common | fields)

    def hook(self, event: str, code: int = 0, **fields: Any) -> Timed:
        argv = [*self.wrapper, "/bin/sh", "-c", self.lines[event]]
        return self.repo.time(*argv, feed=self.payload(event, **fields), code=code, env=self.env)

    def silent_hook(self, event: str, **fields: Any) -> float:
        done = self.hook(event, **fields)
        require(not done.output.strip(), f"{event} answered {done.output!r}")
        return done.ms

    def call(self, tool: str, arguments: dict[str, str], act: Callable[[], object]) -> float:
        """Both hooks of a call, without `act`."""
        fields: dict[str, Any] = {"tool_name": tool, "tool_input": arguments}
        if self.client.names_calls:
            fields["tool_use_id"] = str(uuid.uuid4())
        _, begins, ends, _ = self.client.events
        before = self.silent_hook(begins, **fields)
        act()
        return before + self.silent_hook(ends, **fields)

    def edit(self, file: Path, act: Callable[[Path], object] = append) -> float:
        return self.call(self.client.edit_tool, self.client.edit_input(file), lambda: act(file))

    def shell(self, act: Callable[[], object], command: str = "./generate") -> float:
        return self.call(self.client.shell_tool, {"command": command}, act)

    def own_run(self) -> float:
        """The agent's `verify run | tail`, with its hooks."""
        command, runs = "verify run | tail", []
        hooks = self.shell(
            lambda: runs.append(self.repo.time("/bin/sh", "-c", command, env=self.env)), command
        )
        return hooks + runs[0].saying("OK verify")

    def prompt(self) -> float:
        return self.silent_hook(self.client.events[0], prompt="Go on")

    def stop(self, was_blocked: bool = False) -> Timed:
        code = self.client.telling_code
        return self.hook(self.client.events[3], code, stop_hook_active=was_blocked)

    def blocked_stop(self, was_blocked: bool = False) -> Timed:
        """In Claude Code."""
        return self.hook("Stop", 2, stop_hook_active=was_blocked)

    def talking_turn(self) -> float:
        return self.prompt() + self.silent_hook(self.client.events[3], stop_hook_active=False)

    def green_turn(self, work: Callable[[], float]) -> float:
        """A turn that ends verified, and runs the checks once."""
        return self.repo.running_checks(
            lambda: self.prompt() + work() + self.stop().saying("OK verify")
        )
