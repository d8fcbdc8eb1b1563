"""Microsoft Agent Framework's FileSkillsSource."""

import asyncio
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from agent_framework import FileSkillsSource

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve_loader, skill


def find(dirs: list[str]) -> list[Any]:
    no_agent = cast(Any, None)  # a file source does not look at its context
    return list(asyncio.run(FileSkillsSource(dirs).get_skills(no_agent)))


def load(dirs: list[str]) -> Iterator[Json]:
    for s in find(dirs):
        head = s.frontmatter
        yield skill(head.name, head.description, Path(s.path, "SKILL.md"), asyncio.run(s.get_content()), head)


def read(dirs: list[str], name: str, path: str) -> str | None:
    found = asyncio.run(next(s for s in find(dirs) if s.frontmatter.name == name).get_resource(path))
    return str(asyncio.run(found.read())) if found else None


serve_loader("agent-framework", version("agent-framework-core"), load, read)
