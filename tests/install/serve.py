#!/usr/bin/env python3
"""Usage: serve.py FOLDER. Serves a release's files on loopback, and its npm packages as a registry would.

Prints its address, and ends when its standard input does.
"""

import hashlib
import json
import sys
import tarfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

FOLDER = Path(sys.argv[1])


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        return str(FOLDER / path.rpartition("/")[2])

    def log_message(self, format: str, *args: Any) -> None:
        """Keeps the suite's output short."""


def describe(package: Path, address: str) -> None:
    """Writes what a registry answers for the package's name."""
    with tarfile.open(package) as archive:
        file = archive.extractfile("package/package.json")
        assert file
        manifest = json.load(file)
    name, version = manifest["name"], manifest["version"]
    manifest["dist"] = {
        "tarball": f"{address}/{package.name}",
        "shasum": hashlib.sha1(package.read_bytes()).hexdigest(),
    }
    answer = {
        "name": name,
        "dist-tags": {"latest": version},
        "versions": {version: manifest},
        "time": {version: "2020-01-01T00:00:00Z"},
    }
    (FOLDER / name).write_text(json.dumps(answer), encoding="utf-8")


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
url = f"http://127.0.0.1:{server.server_port}"
for tarball in FOLDER.glob("*.tgz"):
    describe(tarball, url)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(url, flush=True)
sys.stdin.read()
