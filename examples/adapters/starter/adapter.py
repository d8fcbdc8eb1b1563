"""A whole adapter for the loading profile. Put a call of your own loader in load()."""

import json
import sys
from pathlib import Path


def load(folder: str) -> list[dict[str, str]]:
    """A toy loader, naive on purpose: it takes frontmatter for lines of "key: value"."""
    skills = []
    for path in sorted(Path(folder).glob("*/SKILL.md")):
        _, head, body = path.read_text(encoding="utf-8").split("---", 2)
        fields = dict(line.split(": ", 1) for line in head.splitlines() if ": " in line)
        name, description = fields["name"], fields["description"]
        skills.append({"name": name, "description": description, "location": str(path), "content": body})
    return skills


replies, sys.stdout = sys.stdout, sys.stderr  # what the loader prints must not reach the kit
for line in sys.stdin.buffer:
    request = json.loads(line)
    result: dict[str, object]
    if request["method"] == "initialize":
        result = {"protocol": 1, "name": "starter", "version": "1.0", "profiles": ["loading"]}
    else:  # skills/load
        try:
            result = {"skills": [skill for folder in request["params"]["dirs"] for skill in load(folder)]}
        except Exception as error:  # whatever the loader raises, it has refused the whole listing; catch nowhere else
            result = {"skills": [], "error": f"{type(error).__name__}: {error}"}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), file=replies, flush=True)
