"""A stand-in for Claude Code: it fires hooks as the client does, and fails open as it does.

It follows the real client, but ignores `permissions.deny`: the suite tests the layers
behind those rules.
"""

import json
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from fixture import Failure, Finished, execute

Json = dict[str, Any]

SETTINGS = {
    "project_settings": ".claude/settings.json",
    "local_settings": ".claude/settings.local.json",
}
MODEL = {"effort": {"level": "medium"}, "model": "claude-opus"}
MODE = {"permission_mode": "acceptEdits"}
DEFAULT_TIMEOUT = 600
NOTIFICATION = """\
<task-notification>
<task-id>b17bh9g3p</task-id>
<tool-use-id>toolu_3e6f98357c174dd3adf79193</tool-use-id>
<status>completed</status>
<summary>Background command "Build" completed (exit code 0)</summary>
</task-notification>"""


class Place(Protocol):
    """Where a conversation takes place. `root` holds a folder `home`."""

    root: Path
    project: Path
    env: dict[str, str]
    patience: float


@dataclass
class Answer:
    """What the hooks of one event said, taken together."""

    reasons: list[str] = field(default_factory=list)  # one per blocking hook; the agent reads them
    messages: list[str] = field(default_factory=list)  # the human reads them
    halted: bool = False  # `continue: false`

    @property
    def blocked(self) -> bool:
        return bool(self.reasons) and not self.halted

    @property
    def refused(self) -> bool:
        return bool(self.reasons) or self.halted

    @property
    def reason(self) -> str:
        return "\n".join(self.reasons)

    @property
    def message(self) -> str:
        return "\n".join(self.messages)

    def __str__(self) -> str:
        if self.blocked:
            return f"blocked with {self.reason[:240]!r}"
        return f"ended with {self.message[:240]!r}" if self.messages else "ended in silence"


class Conversation:
    """One running client. Its settings follow the disk, unless a ConfigChange hook objects."""

    def __init__(self, box: Place, env: dict[str, str], log: Callable[[str], None]) -> None:
        self.cwd = box.project
        self.mode = MODE
        self._box = box
        self._launch_env = {**box.env, **env}
        self._log = log
        self._id = str(uuid.uuid4())
        self._prompt_id: str | None = None
        self._stop_hook_active = False
        self._goal_unmet = False
        self._start("startup")

    def prompt(self, text: str) -> Answer:
        self._prompt_id = str(uuid.uuid4())
        self._stop_hook_active = False
        self._goal_unmet |= text.startswith("/goal ")
        answer = self._fire("UserPromptSubmit", {**self.mode, "prompt": text})
        self._transcribe(text)
        return answer

    def use_tool(
        self, name: str, arguments: Json, act: Callable[[], Finished]
    ) -> Finished | Answer:
        """Run `act` as a tool call. Returns the hooks' answer instead if they refuse the call."""
        call_id = f"toolu_{uuid.uuid4().hex[:24]}"
        call = {
            **self.mode,
            **MODEL,
            "tool_name": name,
            "tool_input": arguments,
            "tool_use_id": call_id,
        }
        answer = self._fire("PreToolUse", call, name)
        if answer.refused:
            return answer
        done = act()
        if done.code == 0:
            response = {"stdout": done.stdout, "stderr": done.stderr, "interrupted": False}
            if name != "Bash":
                response = {"filePath": arguments["file_path"]}
            self._fire("PostToolUse", {**call, "tool_response": response}, name)
        else:
            error = f"Exit code {done.code}\n{done.output}"
            self._fire("PostToolUseFailure", {**call, "error": error, "is_interrupt": False}, name)
        return done

    def shell(self, command: str) -> Finished:
        """Run a command as the agent's shell does."""
        env = self._env() | {"AI_AGENT": "claude-code_agent"}
        return execute(["sh", "-ec", command], self.cwd, env, timeout=self._box.patience)

    def stop(self, extra: Json, payload: str | None) -> Answer:
        fields = {
            **self.mode,
            **MODEL,
            "stop_hook_active": self._stop_hook_active,
            "last_assistant_message": "Done. All the tests pass.",
            "background_tasks": [],
            "session_crons": [],
            **extra,
        }
        answer = self._fire("Stop", fields, payload=payload)
        if self._goal_unmet and not answer.refused:
            answer.reasons.append("the goal is not met; only `continue: false` ends the turn")
        self._stop_hook_active = answer.blocked
        return answer

    def event(self, name: str) -> None:
        match name:
            case "interrupt":  # no hook fires, not even Stop
                self._transcribe("[Request interrupted by user]")
            case "notification":
                self.prompt(NOTIFICATION)
            case "compact":
                self._fire("PreCompact", {"trigger": "auto", "custom_instructions": None}, "auto")
                self._fire("SessionStart", {"source": "compact"}, "compact")
                self._fire("PostCompact", {"trigger": "auto", "compact_summary": "..."}, "auto")
            case "resume":
                self._fire("SessionEnd", {"reason": "other"}, "other")
                self._start("resume")
            case "clear":
                self._fire("SessionEnd", {"reason": "clear"}, "clear")
                self._id, self._prompt_id = str(uuid.uuid4()), None
                self._fire("SessionStart", {"source": "clear"}, "clear")

    def notice_settings(self) -> None:
        """Fire ConfigChange for each settings file that changed, and adopt it unless blocked."""
        for source, text in self._read_settings().items():
            if text != self._seen[source]:
                self._seen[source] = text
                path = str(self._box.project / SETTINGS[source])
                answer = self._fire("ConfigChange", {"source": source, "file_path": path}, source)
                if not answer.refused:
                    self._in_force[source] = _json_object(text)

    def _start(self, source: str) -> None:
        self._seen = self._read_settings()
        self._in_force = {name: _json_object(text) for name, text in self._seen.items()}
        self._fire("SessionStart", {"source": source}, source)

    def _read_settings(self) -> dict[str, str]:
        paths = {source: self._box.project / name for source, name in SETTINGS.items()}
        return {
            source: path.read_text() if path.is_file() else "" for source, path in paths.items()
        }

    def _env(self) -> dict[str, str]:
        env = dict(self._launch_env)
        for settings in self._in_force.values():
            env |= settings.get("env", {})
        markers = {"CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1"}
        return env | markers | {"CLAUDE_CODE_SESSION_ID": self._id}

    def _transcript(self) -> Path:
        return self._box.root / "home" / f"{self._id}.jsonl"

    def _transcribe(self, text: str) -> None:
        entry = {"type": "user", "message": {"role": "user", "content": text}}
        with self._transcript().open("a") as transcript:
            print(json.dumps(entry), file=transcript)

    def _hooks(self, event: str, subject: str | None) -> list[Json]:
        disabled = False
        hooks: list[Json] = []
        for settings in self._in_force.values():
            disabled = settings.get("disableAllHooks", disabled)
            for group in settings.get("hooks", {}).get(event, []):
                if subject is None or _matches(group.get("matcher", ""), subject):
                    hooks += [hook for hook in group.get("hooks", []) if hook not in hooks]
        return [] if disabled else [hook for hook in hooks if hook.get("type") == "command"]

    def _fire(
        self, event: str, fields: Json, subject: str | None = None, payload: str | None = None
    ) -> Answer:
        if payload is None:
            common = {
                "session_id": self._id,
                "transcript_path": str(self._transcript()),
                "cwd": str(self.cwd),
                **({"prompt_id": self._prompt_id} if self._prompt_id else {}),
                "hook_event_name": event,
            }
            payload = json.dumps(common | fields, ensure_ascii=False) + "\n"
        answer = Answer()
        for hook in self._hooks(event, subject):
            done = self._run_hook(event, hook, payload)
            self._log(f"    {event} hook: exit {done.code} {done.output.strip()[:400]}")
            if not hook.get("async"):
                _interpret(event, hook, done, answer)
        return answer

    def _run_hook(self, event: str, hook: Json, payload: str) -> Finished:
        project = str(self._box.project)
        if "args" in hook:
            words = [hook["command"], *hook["args"]]
            argv = [word.replace("${CLAUDE_PROJECT_DIR}", project) for word in words]
        else:
            argv = ["sh", "-c", hook["command"]]
        env = self._env() | {"CLAUDE_PROJECT_DIR": project, "AI_AGENT": "claude-code_harness"}
        timeout, patience = hook.get("timeout", DEFAULT_TIMEOUT), self._box.patience
        done = execute(argv, self.cwd, env, feed=payload.encode(), timeout=min(timeout, patience))
        if done.code is None and timeout > patience:
            raise Failure(f"the {event} hook gave no answer in {patience:.0f} s")
        return done


def _matches(matcher: str, subject: str) -> bool:
    if matcher in ("", "*"):
        return True
    if re.fullmatch(r"[\w|, -]+", matcher):
        return subject in re.split(r"\s*[|,]\s*", matcher)
    return re.search(matcher, subject) is not None


def _json_object(text: str) -> Json:
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _interpret(event: str, hook: Json, done: Finished, answer: Answer) -> None:
    """Add one hook's result to the answer. Only exit 2 or well-formed JSON blocks."""
    if done.code not in (0, 2):
        if hook.get("onFailure") == "block" and event in ("PreToolUse", "UserPromptSubmit"):
            answer.reasons.append(f"the hook failed: {done.stderr.strip()}")
        return
    reply = _json_object(done.stdout)
    if None in reply.values():  # a null field voids the whole reply
        reply = {}
    specific = reply.get("hookSpecificOutput", {})
    if "systemMessage" in reply:
        answer.messages.append(reply["systemMessage"])
    if reply.get("continue") is False:
        answer.halted = True
        answer.messages.append(reply.get("stopReason", ""))

    if reply.get("decision") == "block":
        answer.reasons.append(reply.get("reason", ""))
    elif event == "PreToolUse" and specific.get("permissionDecision") in ("deny", "ask"):
        answer.reasons.append(specific.get("permissionDecisionReason", ""))
    elif done.code == 2:
        answer.reasons.append(done.stderr.strip())
    elif event == "Stop" and "additionalContext" in specific:
        answer.reasons.append(specific["additionalContext"])
