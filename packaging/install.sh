#!/bin/sh
# Installs verify from a release, after checking its checksum.
#
#   sh install.sh [FOLDER]    # by default ~/.local/bin
#
# VERIFY_RELEASE_URL names another address that holds the release's files.
set -eu

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

download() {
    curl --fail --silent --show-error --location --retry 3 --output "$1" --url "$release/$1" ||
        fail "cannot download $release/$1"
}

sha256() {
    if [ "$(uname -s)" = Darwin ]; then shasum -a 256 "$1"; else sha256sum "$1"; fi
}

# All in a function, so that a download that is cut short runs nothing.
main() {
    # packaging/pack.py fills this in.
    release=
    release=${VERIFY_RELEASE_URL:-$release}
    [ -n "$release" ] || fail "set VERIFY_RELEASE_URL to the address of a release's files"
    folder=${1:-$HOME/.local/bin}
    case $folder in /*) ;; *) folder=$PWD/$folder ;; esac

    case "$(uname -s) $(uname -m)" in
    "Linux x86_64") name=verify-x86_64-unknown-linux-musl ;;
    "Linux aarch64" | "Linux arm64") name=verify-aarch64-unknown-linux-musl ;;
    "Darwin x86_64") name=verify-x86_64-apple-darwin ;;
    "Darwin arm64") name=verify-aarch64-apple-darwin ;;
    *) fail "there is no build for $(uname -s) on $(uname -m); on Windows, use WSL" ;;
    esac

    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    cd "$work"
    download SHA256SUMS
    download "$name.tar.gz"
    sum=$(sha256 "$name.tar.gz")
    grep -qxF -e "$sum" SHA256SUMS || fail "$name.tar.gz does not match its checksum; nothing was installed"
    tar -xzf "$name.tar.gz"

    # A rename leaves a hook that is running with the old binary.
    mkdir -p "$folder"
    cp "$name/verify" "$folder/.verify.new"
    version=$("$folder/.verify.new" --version) || {
        rm -f "$folder/.verify.new"
        fail "the binary does not run on this machine; nothing was installed"
    }
    mv -f "$folder/.verify.new" "$folder/verify"
    echo "Installed $version in $folder"
    case :$PATH: in *:"$folder":*) ;; *) echo "Add that folder to your PATH." ;; esac
}

main "$@"
