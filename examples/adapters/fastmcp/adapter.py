"""FastMCP's SkillsDirectoryProvider, the one in fastmcp.skills. It serves files by URI, and keeps no path."""

import asyncio
import sys
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import cast

from fastmcp.skills import Skill
from fastmcp.skills.provider import SkillsDirectoryProvider

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve_loader, skill


def find(dirs: list[str]) -> Mapping[str, Skill]:
    return cast(Mapping[str, Skill], asyncio.run(SkillsDirectoryProvider(dirs).load_skills()))


def load(dirs: list[str]) -> Iterator[Json]:
    for s in find(dirs).values():
        yield skill(s.name, s.description, None, s.files["SKILL.md"].decode(), s.frontmatter.root)


serve_loader("fastmcp", version("fastmcp"), load, lambda dirs, name, path: find(dirs)[name].files.get(path))
