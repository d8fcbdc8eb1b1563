"""AG2's LocalRuntime, which its skills toolkit reads from."""

import asyncio
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from ag2.tools.skills.runtime import LocalRuntime

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, body, serve_loader, skill

no_context = cast(Any, None)  # a local runtime does not look at the conversation


def load(dirs: list[str]) -> Iterator[Json]:
    runtime = LocalRuntime(dirs[0], extra_paths=dirs[1:])
    for s in runtime.skills:
        content = body(lambda name: asyncio.run(runtime.read(name, no_context)), s.name)
        yield skill(s.name, s.metadata.description, s.location, content, s.metadata)


def read(dirs: list[str], name: str, path: str) -> str:
    return str(asyncio.run(LocalRuntime(dirs[0]).read_resource(name, path, no_context)))


serve_loader("ag2", version("ag2"), load, read)
