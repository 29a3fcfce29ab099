#!/usr/bin/env bash
# Starts a private Docker engine with Compose, and images made from Debian's packages.
#
#   eval "$(start-engine.sh DIR)"    # as root; sets DOCKER_HOST and DOCKER_CONFIG
#   kill "$(cat DIR/pid)"            # stops it
#
# The images are local/busybox and local/php. Nothing is pulled. The engine has no network and
# leaves the host's alone: give each service `network_mode: none`.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../../.ci/tools.sh"
dir=$(realpath -m "${1:?usage: start-engine.sh DIR}")
mkdir -p "$dir/config/cli-plugins"
export DOCKER_HOST=unix://$dir/docker.sock DOCKER_CONFIG=$dir/config

install() {
  debian docker.io busybox-static debootstrap
  # From Debian 13 on, the client is a package of its own.
  command -v docker >/dev/null || debian docker-cli
  # Debian's Compose is version 1; `docker compose` needs version 2 or later.
  pinned compose with_conda docker-compose=5.5.1
  ln -sf "$(find "$CI_TOOLS/compose" -name docker-compose -type f -size +1M -print -quit)" "$dir/config/cli-plugins/"
}

start() {
  echo '{}' >"$dir/daemon.json"
  setsid -f dockerd --config-file "$dir/daemon.json" --data-root "$dir/data" --exec-root "$dir/run" \
    --pidfile "$dir/pid" -H "$DOCKER_HOST" --bridge=none --iptables=false --ip-forward=false \
    --ip-masq=false </dev/null >"$dir/dockerd.log" 2>&1
  for _ in $(seq 120); do
    docker info >/dev/null 2>&1 && return
    sleep 0.5
  done
  echo "the engine did not start:"
  tail "$dir/dockerd.log"
  exit 1
}

fill_busybox() {
  mkdir -p "$1/bin"
  mkdir -m 1777 "$1/tmp"
  cp /bin/busybox "$1/bin/"
  for name in $(/bin/busybox --list); do
    [ "$name" = busybox ] || ln -s busybox "$1/bin/$name"
  done
}

fill_php() {
  debootstrap --variant=minbase bookworm "$1" >/dev/null
  local PATH=/usr/sbin:/usr/bin:/sbin:/bin
  chroot "$1" apt-get install -y -qq --no-install-recommends "${SYMFONY_PACKAGES[@]}" >/dev/null
  chroot "$1" apt-get clean
}

import() {
  docker image inspect "local/$1" >/dev/null 2>&1 && return
  local files=$dir/rootfs-$1
  rm -rf --one-file-system "$files"
  "fill_$1" "$files"
  tar -C "$files" -c . | docker import - "local/$1"
  rm -rf --one-file-system "$files"
}

{
  install
  docker info >/dev/null 2>&1 || start
  import busybox
  import php
} >&2
printf 'export DOCKER_HOST=%q DOCKER_CONFIG=%q\n' "$DOCKER_HOST" "$DOCKER_CONFIG"
