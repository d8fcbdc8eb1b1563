"""The Agent Skills SDK's SkillRegistry, on its LocalFileSystemSkillProvider. It keeps a skill's path to itself."""

import asyncio
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from agentskills_core import SkillRegistry
from agentskills_fs import LocalFileSystemSkillProvider

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve_loader, skill


def register(dirs: list[str]) -> SkillRegistry:
    registry = SkillRegistry()
    for root in dirs:
        asyncio.run(registry.register_all(LocalFileSystemSkillProvider(Path(root))))
    return registry


def load(dirs: list[str]) -> Iterator[Json]:
    for s in register(dirs).list_skills():
        head = asyncio.run(s.get_metadata())
        yield skill(head["name"], head["description"], None, asyncio.run(s.get_body()), head)


def read(dirs: list[str], name: str, path: str) -> bytes:
    return bytes(asyncio.run(register(dirs).get_skill(name).read_file(path)))


serve_loader("agentskills-fs", version("agentskills-fs"), load, read)
