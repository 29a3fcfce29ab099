#!/usr/bin/env python3
"""Packs a built binary for teams that have no Rust. It publishes nothing.

pack.py platform BINARY TARGET FOLDER    the wheel and the npm package of one target
pack.py release URL FOLDER               the main npm package, install.sh and SHA256SUMS
"""

import base64
import hashlib
import io
import json
import re
import shlex
import stat
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
PACKAGE = tomllib.loads((HERE.parent / "Cargo.toml").read_text(encoding="utf-8"))["package"]
README = (HERE.parent / "README.md").read_bytes()
NAME: str = PACKAGE["name"]
VERSION: str = PACKAGE["version"]
# The owner's keys of Cargo.toml, which npm calls by the same names.
OWNERS_KEYS = {key: PACKAGE[key] for key in ("license", "repository") if key in PACKAGE}


class Platform(NamedTuple):
    os: str
    cpu: str
    wheel_tags: list[str]

    @property
    def npm_name(self) -> str:
        return f"{NAME}-{self.os}-{self.cpu}"


def static_linux(cpu: str, machine: str) -> Platform:
    """A static binary runs with any C library."""
    return Platform("linux", cpu, [f"manylinux_2_17_{machine}", f"musllinux_1_1_{machine}"])


PLATFORMS = {
    "x86_64-unknown-linux-musl": static_linux("x64", "x86_64"),
    "aarch64-unknown-linux-musl": static_linux("arm64", "aarch64"),
    "x86_64-apple-darwin": Platform("darwin", "x64", ["macosx_10_12_x86_64"]),
    "aarch64-apple-darwin": Platform("darwin", "arm64", ["macosx_11_0_arm64"]),
}


class File(NamedTuple):
    path: str
    content: bytes
    mode: int = 0o644


def write_wheel(binary: bytes, platform: Platform, folder: Path) -> None:
    """The binary is the wheel's script, so no Python starts with it."""
    # Cargo's `1.0.0-rc.1` is Python's `1.0.0rc1`.
    version = re.sub(r"-(a|b|rc)[a-z]*\.?", r"\1", VERSION)
    stem = f"{NAME.replace('-', '_')}-{version}"
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {version}",
        f"Summary: {PACKAGE['description']}",
    ]
    labels = {"license": "License-Expression:", "repository": "Project-URL: Source,"}
    metadata += [f"{labels[key]} {value}" for key, value in OWNERS_KEYS.items()]
    metadata += ["Description-Content-Type: text/markdown", ""]
    wheel = ["Wheel-Version: 1.0", f"Generator: {NAME}", "Root-Is-Purelib: false"]
    wheel += [f"Tag: py3-none-{tag}" for tag in platform.wheel_tags]
    files = [
        File(f"{stem}.data/scripts/verify", binary, 0o755),
        File(f"{stem}.dist-info/METADATA", lines(metadata) + README),
        File(f"{stem}.dist-info/WHEEL", lines(wheel)),
    ]
    record = f"{stem}.dist-info/RECORD"
    files.append(File(record, lines([*map(record_line, files), f"{record},,"])))
    with zipfile.ZipFile(
        folder / f"{stem}-py3-none-{'.'.join(platform.wheel_tags)}.whl", "w"
    ) as archive:
        for file in files:
            entry = zipfile.ZipInfo(file.path)
            entry.external_attr = (stat.S_IFREG | file.mode) << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)


def record_line(file: File) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(file.content).digest()).rstrip(b"=")
    return f"{file.path},sha256={digest.decode()},{len(file.content)}"


def lines(texts: list[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def write_npm(name: str, keys: dict[str, object], program: bytes, folder: Path) -> None:
    manifest = {
        "name": name,
        "version": VERSION,
        "description": PACKAGE["description"],
        **OWNERS_KEYS,
        **keys,
    }
    files = [
        File("package.json", json.dumps(manifest, indent=2).encode()),
        File("README.md", README),
        File("bin/verify", program, 0o755),
    ]
    with tarfile.open(folder / f"{name}-{VERSION}.tgz", "w:gz") as archive:
        for file in files:
            entry = tarfile.TarInfo(f"package/{file.path}")
            entry.size, entry.mode = len(file.content), file.mode
            archive.addfile(entry, io.BytesIO(file.content))


def pack_platform(binary: bytes, platform: Platform, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_wheel(binary, platform, folder)
    # Yarn cannot start a binary that it has left in a zip file.
    keys: dict[str, object] = {"os": [platform.os], "cpu": [platform.cpu], "preferUnplugged": True}
    write_npm(platform.npm_name, keys, binary, folder)


def pack_release(url: str, folder: Path) -> None:
    keys: dict[str, object] = {
        "bin": {"verify": "bin/verify"},
        "optionalDependencies": {platform.npm_name: VERSION for platform in PLATFORMS.values()},
    }
    write_npm(NAME, keys, (HERE / "launcher.js").read_bytes(), folder)
    script = (
        (HERE / "install.sh")
        .read_text(encoding="utf-8")
        .replace("release=\n", f"release={shlex.quote(url)}\n")
    )
    (folder / "install.sh").write_text(script, encoding="utf-8")
    files = sorted(path for path in folder.iterdir() if path.name != "SHA256SUMS")
    sums = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}" for path in files]
    (folder / "SHA256SUMS").write_bytes(lines(sums))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["platform", binary, target, folder] if target in PLATFORMS:
            pack_platform(Path(binary).read_bytes(), PLATFORMS[target], Path(folder))
        case ["release", url, folder]:
            pack_release(url, Path(folder))
        case _:
            sys.exit(f"{__doc__}\nTargets: {', '.join(PLATFORMS)}")
