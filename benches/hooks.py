#!/usr/bin/env python3
"""Times the hooks of a tool call, for each client, beside `git status`. See docs/speed.md."""

from pathlib import Path

from clients import CLIENTS, Conversation
from harness import Repository, append, medians, parser_for, print_table, repository

GIT = "`git status`"


def calls_of(repo: Repository, client: str, rounds: int) -> dict[str, float]:
    """One long turn, in which each call changes another file."""
    agent = Conversation(repo, client)
    changed: list[Path] = []

    def next_file() -> Path:
        changed.append(repo.next_file())
        return changed[-1]

    agent.prompt()
    jobs = {
        GIT: lambda: repo.time("git", "status", "--porcelain").ms,
        "shell": lambda: agent.shell(lambda: append(next_file())),
        "edit": lambda: agent.edit(next_file()),
        "read": lambda: agent.shell(lambda: None, "grep -r value src"),
    }
    times = medians(jobs, rounds)
    # Only a change that is known to be the agent's waits for approval.
    waiting = repo.time("verify", "accept", "--dry-run", "src")
    for file in changed:
        waiting.saying(str(file.relative_to(repo.root)))
    repo.running_checks(lambda: agent.stop().saying("OK verify"))
    repo.sh("git commit -qam turn && sleep 1 && git status")
    return {
        f"{client}: {GIT}": times[GIT],
        f"{client}: a shell call": times["shell"],
        f"{client}: a shell call / two {GIT}": times["shell"] / times[GIT] / 2,
        f"{client}: a shell call that only reads": times["read"],
        f"{client}: an edit": times["edit"],
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()

    columns: dict[str, dict[str, float]] = {}
    for count in options.files:
        with repository(options.verify) as repo:
            repo.fill(count)
            repo.commit(clients=tuple(CLIENTS))
            column = columns[f"{count:,} files"] = {}
            for client in CLIENTS:
                column |= calls_of(repo, client, options.rounds)
    print_table(columns)


if __name__ == "__main__":
    main()
