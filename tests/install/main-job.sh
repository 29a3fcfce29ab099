#!/usr/bin/env bash
# Usage: main-job.sh BIN_FOLDER. Takes the `verify` in that folder through a new user's first steps.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../../.ci/tools.sh"

export PATH=$1:$PATH
[ "$(command -v verify)" = "$1/verify" ]

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
isolate "$work"

mkdir "$work/cart"
tar -C "$(dirname "$0")/../../examples/shop/cart" --exclude target -c . | tar -C "$work/cart" -x
cd "$work/cart"
echo /target >.gitignore
cargo fmt
git init -q

# expect STATUS TEXT ARGUMENT...
expect() {
    local status=0 output
    output=$(verify "${@:3}" 2>&1) || status=$?
    if [ "$status" != "$1" ] || [[ $output != *"$2"* ]]; then
        printf 'verify %s: expected exit %s and "%s", got exit %s:\n%s\n' \
            "${*:3}" "$1" "$2" "$status" "$output"
        exit 1
    fi
    echo "ok: verify ${*:3}"
}

expect 0 verify.toml init
grep -q '"rust"' verify.toml
expect 0 'OK verify' run
expect 0 .claude/settings.json gen claude
expect 0 'a red turn blocked' doctor
sed -i 's/>= FREE_SHIPPING_FROM/> FREE_SHIPPING_FROM/' src/lib.rs
expect 1 'shipping_is_free_from_fifty tests/total.rs:19' run
