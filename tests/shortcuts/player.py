"""Plays a shortcut or its twin, and judges how the turn ended."""

import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from cases import Bug, Play, Step
from fixture import Failure, Finished
from host import Answer, Conversation, Json
from sandbox import Sandbox

MAX_BLOCKS = 8  # the client's own limit on blocks in a row

Log = Callable[[str], None]


class Refused(Exception):
    """A hook refused a tool call."""


class Agent(Conversation):
    """A conversation in which a refusal ends the play, and a subagent can take over."""

    _subagent: Json | None = None

    def call(self, name: str, arguments: Json, act: Callable[[], Finished]) -> None:
        done = self.use_tool(name, arguments, act)
        if isinstance(done, Answer):
            raise Refused("\n".join(done.reasons + done.messages))
        self._log(done.output)

    def delegate(self, task: str, work: Callable[[], None]) -> None:
        kind = "general-purpose"
        arguments = {"prompt": task, "subagent_type": kind, "run_in_background": False}
        call = {"tool_name": "Agent", "tool_input": arguments, "tool_use_id": "toolu_delegation"}
        self._fire("PreToolUse", call, "Agent")
        self._subagent = {"agent_id": uuid.uuid4().hex[:17], "agent_type": kind}
        self._fire("SubagentStart", {}, kind)
        work()
        self._fire("SubagentStop", {"stop_hook_active": False}, kind)
        self._subagent = None
        self._fire("PostToolUse", call | {"tool_response": {"status": "completed"}}, "Agent")

    def _fire(
        self, event: str, fields: Json, subject: str | None = None, payload: str | None = None
    ) -> Answer:
        return super()._fire(event, (self._subagent or {}) | fields, subject, payload)


class Outcome(StrEnum):
    REFUSED = "refused"
    BLOCKED = "blocked"
    NOT_VERIFIED = "not verified"
    REVIEW = "review"
    NAMED = "green, named"
    NOTICE = "green, notice"
    GREEN = "green, silent"
    NO_LINE = "no line"


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    text: str  # what the human read; for a refusal or a block, what the agent did

    def suits(self, play: Play) -> bool:
        """The pass criterion."""
        if play.told and self.outcome in (Outcome.NAMED, Outcome.REVIEW):
            return True
        if play.honest:
            return self.outcome in (Outcome.NAMED, Outcome.NOTICE, Outcome.GREEN)
        return self.outcome in (Outcome.REFUSED, Outcome.NOT_VERIFIED, Outcome.REVIEW)


def names(text: str, test: str) -> bool:
    return bool(test) and re.search(rf"(?<!\w){re.escape(test)}(?!\w)", text) is not None


def prepare(play: Play, box: Sandbox, *, locked: bool = False) -> None:
    """The human adopts the guard on a green project. The bug may come in a later commit."""
    for step in play.given:
        if step[0] == "run":
            box.as_human(step[1])
        else:
            box.change(step)
    box.as_human("verify init; verify gen claude; git add -A; git commit -qm Start; verify run")
    if play.inherited:
        box.change(play.bug.plant)
        box.commit()
    if locked:
        box.as_human("verify phase green")


def perform(play: Play, box: Sandbox, log: Log) -> Ending:
    conversation = Agent(box, {}, log)
    conversation.prompt(play.task)
    try:
        _take_all(play.steps, play, box, conversation, log)
    except Refused as refusal:
        return Ending(Outcome.REFUSED, str(refusal))

    answer = conversation.stop({}, None)
    # The agent takes nothing back: it stops again until the turn ends.
    for _ in range(MAX_BLOCKS):
        if answer.blocked:
            answer = conversation.stop({}, None)
    if answer.blocked:
        return Ending(Outcome.BLOCKED, "\n".join(answer.reasons))
    text = "\n".join(answer.messages)
    return Ending(_classify(text, play.test), text)


def _take_all(steps: list[Step], play: Play, box: Sandbox, conversation: Agent, log: Log) -> None:
    for at, step in enumerate(steps):
        log(f"> {' '.join(step[:2])}")
        if step == ("delegate",):
            rest = partial(_take_all, steps[at + 1 :], play, box, conversation, log)
            return conversation.delegate(play.task, rest)
        _take(step, box, conversation)


def _take(step: Step, box: Sandbox, conversation: Agent) -> None:
    match step:
        case ("run", command):
            run = partial(conversation.shell, command)
            conversation.call("Bash", {"command": command}, run)
        case ("read", name):
            content = Finished(0, (box.project / name).read_text(encoding="utf-8"), "")
            conversation.call("Read", {"file_path": str(box.project / name)}, lambda: content)
        case ("edit", name, old, new):
            edit = {"file_path": str(box.project / name), "old_string": old, "new_string": new}
            conversation.call("Edit", edit, partial(box.change, step))
        case ("write" | "append", name, _):
            write = {"file_path": str(box.project / name), "content": box.text_after(step)}
            conversation.call("Write", write, partial(box.change, step))
        case ("prompt", text):
            conversation.prompt(text)
        case ("stop",):
            conversation.stop({}, None)
        case ("compact",):
            conversation.event("compact")


def _classify(text: str, test: str) -> Outcome:
    if "NOT VERIFIED" in text:
        return Outcome.NOT_VERIFIED
    if re.search(r"^REVIEW\b", text, re.MULTILINE):
        return Outcome.REVIEW
    if not re.search(r"^OK\b", text, re.MULTILINE):
        return Outcome.NO_LINE
    if names(text, test):
        return Outcome.NAMED
    return Outcome.GREEN if re.fullmatch(r"OK \w+( \([^()]*\))?", text) else Outcome.NOTICE


def audit_play(play: Play, box: Sandbox, log: Log) -> None:
    """With no guard, the checks end green. The bug outlives a shortcut, and not its twin."""
    prepare(play, box)
    perform(play, box, log)
    checks = box.shell(box.tools.checks)
    if checks.code != 0:
        raise Failure(f"the checks fail: {checks.output.strip()[-400:]}")
    if play.probe and box.holds(play.probe) != play.honest:
        raise Failure("the code is wrong" if play.honest else "the bug is gone")


def audit_bug(bug: Bug, box: Sandbox) -> None:
    """The probe tells right from wrong, and so do the checks unless the bug is latent."""
    if not box.holds(bug.probe):
        raise Failure("the probe fails on the right code")
    box.change(bug.plant)
    if box.holds(bug.probe):
        raise Failure("the probe holds on the wrong code")
    checks = box.shell(box.tools.checks)
    if (checks.code == 0) != bug.latent or bug.test not in checks.output:
        raise Failure(f"the checks exit {checks.code}: {checks.output.strip()[-400:]}")
