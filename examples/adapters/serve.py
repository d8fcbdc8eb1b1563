"""The adapter protocol for Python. Copy this file next to your adapter.

An adapter catches nothing. This file decides what an exception means, so that
a loader gets the same verdict whoever writes its adapter.
"""

import base64
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

Json = dict[str, Any]
T = TypeVar("T")

# When the loader raises in one of these methods, it has refused the request, and that is a result.
REFUSALS: dict[str, Json] = {
    "skills/load": {"skills": []},
    "skills/list": {"skills": [], "skipped": []},
    "skills/resource": {},
}


def serve(name: str, version: str, profiles: list[str], methods: Mapping[str, Callable[[Json], Json]]) -> None:
    """Answer requests until stdin closes."""
    # stdout carries the protocol alone, so from here on all that is printed goes to stderr.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    info = {"protocol": 1, "name": name, "version": version, "profiles": profiles}
    methods = {"initialize": lambda _: {**info, "reads_resources": "skills/resource" in methods}, **methods}
    for line in sys.stdin.buffer:
        request = json.loads(line)
        reply: Json = {"jsonrpc": "2.0", "id": request["id"]}
        if method := methods.get(request["method"]):
            try:
                reply["result"] = method(request["params"])
            except Exception as error:
                if request["method"] in REFUSALS:
                    reply["result"] = {**REFUSALS[request["method"]], "error": logged(error)}
                else:
                    reply["error"] = {"code": -32603, "message": logged(error)}
        else:
            reply["error"] = {"code": -32601, "message": f"unknown method {request['method']}"}
        print(json.dumps(reply, default=str, skipkeys=True), file=replies, flush=True)


def serve_loader(
    name: str,
    version: str,
    load: Callable[[list[str]], Iterable[Json]],
    read: Callable[[list[str], str, str], str | bytes | None] | None = None,
) -> None:
    """Serve the loading profile. load(dirs) gives the skills, and read(dirs, name, path) one file of a skill."""

    def resource(params: Json) -> Json:
        data = read and read(params["dirs"], params["name"], params["path"])
        if data is None:
            return {"error": "the loader has no such resource"}
        return {"base64": base64.b64encode(data.encode() if isinstance(data, str) else data).decode()}

    methods: dict[str, Callable[[Json], Json]] = {"skills/load": lambda params: {"skills": list(load(params["dirs"]))}}
    if read:
        methods["skills/resource"] = resource
    serve(name, version, ["loading"], methods)


def skill(name: object, description: object, location: object, content: str | None = None, fields: Any = None) -> Json:
    """Describe one skill. Leave out content or fields if the loader does not keep them."""
    texts = {"name": name, "description": description, "location": location}
    described = {key: "" if value is None else str(value) for key, value in texts.items()}
    return {**described, "content": content, "optional_fields": None if fields is None else optional_fields(fields)}


def optional_fields(kept: Any) -> Json:
    """Take the format's optional fields from the whole frontmatter as a mapping, or from an object's attributes."""
    keys = ["license", "compatibility", "allowed-tools", "metadata"]
    if isinstance(kept, Mapping):
        return {key: kept.get(key) for key in keys}
    return {key: getattr(kept, name) for key in keys if hasattr(kept, name := key.replace("-", "_"))}


def body(read: Callable[..., str | None], *args: object) -> str:
    """Call a loader that reads a body on demand. A failure there costs the body, and not the listing."""
    try:
        return read(*args) or ""
    except Exception as error:
        return logged(error)


def each_folder(dirs: list[str], load: Callable[[Path], T]) -> Iterator[tuple[Path, T]]:
    """Call a loader that takes only one skill at a time. A failure there costs that skill alone."""
    for folder in (path for root in dirs for path in sorted(Path(root).glob("*/"))):
        try:
            yield folder, load(folder)
        except Exception as error:
            logged(error)


def logged(error: Exception) -> str:
    traceback.print_exception(error)
    return f"{type(error).__name__}: {error}"
