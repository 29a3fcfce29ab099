"""hk, set up to hold an agent to the same checks."""

import json
import subprocess
from pathlib import Path

from clients import Conversation
from harness import Repository, append, require


class Hk:
    def __init__(self, program: Path, repo: Repository) -> None:
        self.program, self.repo = program, repo
        version = subprocess.check_output([program, "--version"], text=True).split()[1]
        package = f"package://github.com/jdx/hk/releases/download/v{version}/hk@{version}"
        # The Stop hook runs only steps that declare their effect. A glob lets it skip a clean tree.
        steps = "".join(
            f'["{name}"] {{ glob = "**/*.py"; check = new CommandSpec {{ '
            f'command = {json.dumps(line)}; effect = "read" }} }}\n'
            for name, line in repo.checks.items()
        )
        (repo.root / "hk.pkl").write_text(
            f'amends "{package}#/Config.pkl"\nhooks {{ ["check"] {{ steps {{\n{steps}}} }} }}\n'
        )

    def stop(self) -> float:
        """Its only hook, which a client starts through a shell as it does ours."""
        line = f"{self.program} agent stop-hook --timeout 600"
        done = self.repo.time("/bin/sh", "-c", line, feed='{"stop_hook_active": false}')
        require(not done.output, f"hk answered {done.output!r}")
        return done.ms

    def conversation(self) -> float:
        """The agent's own run, a stop, and the stop after a question. A change must be waiting."""
        own_run = f"{self.program} check 2>&1 | tail"
        return self.repo.running_checks(
            lambda: self.repo.time("/bin/sh", "-c", own_run).ms + self.stop() + self.stop(), 3
        )


def conversation(agent: Conversation, file: Path, text: str = "value = 1\n") -> float:
    """The same under verify, with the edit and all hooks."""
    return agent.repo.running_checks(
        lambda: (
            agent.prompt()
            + agent.edit(file, lambda file: append(file, text))
            + agent.own_run()
            + agent.stop().saying("OK verify")
            + agent.talking_turn()
        )
    )
