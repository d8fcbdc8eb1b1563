"""The adapter protocol for Python. Copy this file next to your adapter."""

import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from typing import Any

Json = dict[str, Any]


def serve(name: str, version: str, profiles: list[str], methods: Mapping[str, Callable[[Json], Json]]) -> None:
    """Answer requests until stdin closes. What a method raises becomes a JSON-RPC error."""
    # stdout carries the protocol alone, so from here on all that is printed goes to stderr.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    info = {"protocol": 1, "name": name, "version": version, "profiles": profiles}
    methods = {"initialize": lambda _: info, **methods}
    for line in sys.stdin.buffer:
        request = json.loads(line)
        reply: Json = {"jsonrpc": "2.0", "id": request["id"]}
        if method := methods.get(request["method"]):
            try:
                reply["result"] = method(request["params"])
            except Exception as error:
                traceback.print_exc()
                reply["error"] = {"code": -32603, "message": f"{type(error).__name__}: {error}"}
        else:
            reply["error"] = {"code": -32601, "message": f"unknown method {request['method']}"}
        print(json.dumps(reply), file=replies, flush=True)
