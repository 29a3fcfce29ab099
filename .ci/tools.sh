# shellcheck shell=bash
# Installers for .ci/run and the suites. Each does nothing if its tools are already there.

export CI_TOOLS=${CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/verify-ci}
PIP_PINS=$(realpath "$(dirname "${BASH_SOURCE[0]}")/constraints.txt")
# npm takes no dependency that is newer. Move it forward along with a pin.
NPM_CUTOFF=2027-01-02

# What examples/symfony needs, in the place of `composer install`.
# shellcheck disable=SC2034 # Read by the scripts that source this file.
SYMFONY_PACKAGES=(
    php-cli php-xml php-mbstring php-sqlite3 phpunit php-doctrine-orm
    php-symfony-framework-bundle php-symfony-twig-bundle php-symfony-console php-symfony-yaml
    php-symfony-browser-kit php-symfony-css-selector
)

# debian PACKAGE...
debian() {
    local states apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    if states=$(dpkg-query --show --showformat '${db:Status-Status}' "$@" 2>/dev/null) &&
        [ -z "${states//installed/}" ]; then
        return
    fi
    [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
    mkdir -p "$CI_TOOLS"
    # apt does not wait for the lock on its lists.
    flock "$CI_TOOLS/apt.lock" "${apt[@]}" update
    flock "$CI_TOOLS/apt.lock" "${apt[@]}" install --yes --no-install-recommends "$@"
}

# pinned FOLDER INSTALLER PACKAGE... fills a fresh folder in $CI_TOOLS, unless it holds these versions.
pinned() {
    local folder=$CI_TOOLS/$1 installer=$2
    shift 2
    mkdir -p "$(dirname "$folder")"
    {
        flock 8
        [[ -f $folder/.pinned && $(<"$folder/.pinned") == "$*" ]] && return
        rm -rf "$folder"
        "$installer" "$folder" "$@"
        echo "$*" >"$folder/.pinned"
    } 8>"$folder.lock"
}

with_pip() {
    # Debian's Python comes without it.
    python3 -c 'import ensurepip' 2>/dev/null || debian python3-venv
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check --constraint "$PIP_PINS" "${@:2}"
}

with_npm() {
    npm install --prefix "$1" --no-audit --no-fund --loglevel error --before "$NPM_CUTOFF" "${@:2}"
}

with_conda() {
    flock "$CI_TOOLS/conda.lock" micromamba create --quiet --yes --prefix "$1" --channel conda-forge "${@:2}"
}

rust_linters() {
    { cargo fmt --version && cargo clippy --version; } >/dev/null || rustup component add rustfmt clippy
}

# Puts actionlint on the PATH. Without shellcheck, it would pass over shell steps in silence.
use_actionlint() {
    debian shellcheck
    pinned actionlint with_conda actionlint=1.7.12
    PATH=$CI_TOOLS/actionlint/bin:$PATH
}

# isolate FOLDER keeps the caller's settings from verify and git, and puts their state in FOLDER.
isolate() {
    unset "${!VERIFY_@}" "${!CLAUDE@}" "${!GIT_@}" "${!GITHUB_@}" CI CARGO_TARGET_DIR
    export VERIFY_STATE_DIR=$1/state XDG_CONFIG_HOME=$1/config CLAUDE_CONFIG_DIR=$1/claude
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
}
