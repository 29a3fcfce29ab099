#!/usr/bin/env python3
"""Times verify beside hk, prek and lefthook, with checks that do nothing. See docs/speed.md."""

import argparse
import json

from clients import Conversation
from harness import Job, Repository, absolute, medians, parser_for, print_table, repository
from hk import Hk, conversation

PEERS = ("`hk check`", "`prek run`", "`lefthook run`")
RUN = "`verify run`"
TALK, HK_TALK = "verify: a turn that only talks", "hk: a turn that only talks"
SHORT, HK_SHORT = "verify: a short conversation", "hk: a short conversation"


def configure_prek_and_lefthook(repo: Repository) -> None:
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


def measure(repo: Repository, hk: Hk, options: argparse.Namespace) -> dict[str, float]:
    def checked(*argv: object) -> Job:
        return lambda: repo.running_checks(lambda: repo.time(*map(str, argv)).ms)

    agent, edited = Conversation(repo), repo.next_file()
    agent.green_turn(lambda: agent.edit(edited))
    in_parallel = " & ".join([*(f"sh -c '{line}'" for line in repo.checks.values()), "wait"])
    runs = {
        "the checks alone": checked("sh", "-c", in_parallel),
        PEERS[0]: checked(options.hk, "check"),
        PEERS[1]: checked(options.prek, "run", "--files", edited.relative_to(repo.root)),
        PEERS[2]: checked(options.lefthook, "run", "check", "--no-auto-install"),
        RUN: checked("verify", "run"),
    }
    times = medians(runs, options.rounds)
    conversations = {
        HK_SHORT: hk.conversation,
        SHORT: lambda: conversation(agent, repo.next_file()),
    }
    times |= medians(conversations, options.rounds)
    # With nothing uncommitted, hk runs no check either.
    repo.sh("git commit -qam edit && sleep 1 && git status")
    talks = {
        HK_TALK: lambda: repo.running_checks(hk.stop, 0),
        TALK: lambda: repo.running_checks(agent.talking_turn, 0),
    }
    times |= medians(talks, options.rounds)
    return times | {
        f"{RUN} / fastest peer": times[RUN] / min(times[peer] for peer in PEERS),
        "short conversation / hk's": times[SHORT] / times[HK_SHORT],
        "talking turn / hk's": times[TALK] / times[HK_TALK],
    }


def main() -> None:
    parser = parser_for(__doc__)
    for tool in ("hk", "prek", "lefthook"):
        parser.add_argument(f"--{tool}", required=True, type=absolute)
    parser.add_argument("--files", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()

    columns = {}
    for count in options.files:
        with repository(options.verify) as repo:
            repo.fill(count)
            hk = Hk(options.hk, repo)
            configure_prek_and_lefthook(repo)
            repo.commit()
            columns[f"{count:,} files"] = measure(repo, hk, options)
    print_table(columns)


if __name__ == "__main__":
    main()
