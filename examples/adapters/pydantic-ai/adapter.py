"""The Skills capability of Pydantic AI Harness, on the local file system."""

import asyncio
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from pydantic_ai.workspaces import LocalWorkspaceBackend
from pydantic_ai_harness.skills import Skills

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve_loader, skill


def load(dirs: list[str]) -> Iterator[Json]:
    for s in asyncio.run(Skills[None](dirs).load(LocalWorkspaceBackend(Path(dirs[0]).anchor))).skills:
        yield skill(s.name, s.description, s.path, s.body)


serve_loader("pydantic-ai", version("pydantic-ai-harness"), load)
