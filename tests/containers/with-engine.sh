#!/usr/bin/env bash
# Runs a command against a private Docker engine, which it stops afterwards. Needs root.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../../.ci/tools.sh"
dir=$CI_TOOLS/docker

# Two runs take turns: one would stop the other's engine, and some tests name their Compose project.
mkdir -p "$dir"
exec 9>"$dir/turn"
flock 9

stop() {
  [ -f "$dir/pid" ] || return 0
  local pid
  pid=$(<"$dir/pid")
  kill "$pid"
  # The engine removes this file as its last act.
  for _ in $(seq 300); do
    [ -f "$dir/pid" ] || return 0
    sleep 0.1
  done
}

# A file left by an engine that was killed may name another process by now.
docker --host "unix://$dir/docker.sock" info >/dev/null 2>&1 || rm -f "$dir/pid"
trap stop EXIT
variables=$("$(dirname "$0")/start-engine.sh" "$dir" 9>&-)
eval "$variables"
# A run that was killed leaves its containers.
docker ps --all --quiet | xargs --no-run-if-empty docker rm --force --volumes >/dev/null
"$@" 9>&-
