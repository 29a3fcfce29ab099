#!/usr/bin/env bash
# Takes an installed `verify` through a new user's first steps, in a Python project, with no Rust on the PATH.
#
#   main-job.sh FOLDER            the binary in FOLDER, which goes on the PATH
#   main-job.sh FOLDER INSTALL    the one that the shell line INSTALL puts in the project's own FOLDER
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../../.ci/tools.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
isolate "$work"

IFS=: read -ra folders <<<"$PATH"
kept=
for folder in "${folders[@]}"; do
    [[ -e $folder/cargo || -e $folder/rustc || -e $folder/verify ]] || kept+=:$folder
done
PATH=${kept#:}

mkdir -p "$work/my cart/tests"
cd "$work/my cart"
git init -q
printf '%s\n' __pycache__ .venv node_modules >.gitignore
printf '[project]\nname = "cart"\nversion = "1"\n' >pyproject.toml
printf 'def ships_free(total):\n    return total >= 50\n' >cart.py
touch tests/__init__.py
cat >tests/test_cart.py <<'PYTHON'
import unittest

from cart import ships_free


class Shipping(unittest.TestCase):
    def test_free_from_fifty(self):
        self.assertTrue(ships_free(50))
PYTHON

if [ $# = 1 ]; then PATH=$1:$PATH; else bash -ec "$2"; fi
verify=$1/verify

# expect STATUS TEXT ARGUMENT...
expect() {
    local status=0 output
    output=$("$verify" "${@:3}" 2>&1) || status=$?
    if [ "$status" != "$1" ] || [[ $output != *"$2"* ]]; then
        printf 'verify %s: expected exit %s and "%s", got exit %s:\n%s\n' \
            "${*:3}" "$1" "$2" "$status" "$output"
        exit 1
    fi
    echo "ok: verify ${*:3}"
}

expect 0 verify.toml init
expect 0 'OK verify' run
expect 0 .claude/settings.json gen claude
git add --all
git -c user.name=CI -c user.email=ci@example.com commit -qm Start
expect 0 'a red turn blocked' doctor

# With no PATH to find Node or Python on, only a hook that starts the native binary can answer.
if [ $# = 2 ]; then
    hook=$(python3 -c 'import json; print(json.load(open(".claude/settings.json"))["hooks"]["SessionStart"][0]["hooks"][0]["command"])')
    event='{"hook_event_name": "SessionStart", "session_id": "s", "source": "startup", "cwd": "'$PWD'"}'
    mkdir "$work/bin"
    ln -s "$(command -v git)" "$work/bin/"
    CLAUDE_PROJECT_DIR=$PWD PATH=$work/bin /bin/sh -c "$hook" <<<"$event" | grep -q additionalContext
    echo "ok: the hook starts the project's native binary"
fi

printf 'def ships_free(total):\n    return total > 50\n' >cart.py
expect 1 'tests/test_cart.py:8' run
