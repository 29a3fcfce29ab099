"""Print what Codex adds to its config.toml when a human approves every hook in a file."""

import hashlib
import json
import re
import sys
from pathlib import Path

file = Path(sys.argv[1]).resolve()
for event, groups in json.loads(file.read_text())["hooks"].items():
    name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
    hook = {"async": False, **groups[0]["hooks"][0]}
    text = json.dumps({"event_name": name, "hooks": [hook]}, sort_keys=True, separators=(",", ":"))
    print(f"[hooks.state.{json.dumps(f'{file}:{name}:0:0')}]")
    print(f'trusted_hash = "sha256:{hashlib.sha256(text.encode()).hexdigest()}"')
