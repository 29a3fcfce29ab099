#!/bin/sh
# Copies examples/symfony into DIR, changed to run on local/php and with no registry.
set -eu
here=$(dirname "$0")
dir=${1:?usage: copy-symfony.sh DIR}

cp -R "$here/../../examples/symfony/." "$dir"
# In the place of `composer install`: loaders for the libraries in Debian's packages.
cp -R "$here/debian-vendor" "$dir/vendor"
# Debian has no PHPStan.
printf '\n[checks.phpstan]\nenabled = false\n' >>"$dir/verify.toml"
cat >"$dir/compose.override.yaml" <<'YAML'
services:
  php:
    image: local/php
    build: !reset null
    ports: !reset []
    network_mode: none
YAML
