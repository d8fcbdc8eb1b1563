"""AgentScope's LocalSkillLoader, told that the root holds skills and is not one itself."""

import asyncio
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from agentscope.skill import LocalSkillLoader

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve_loader, skill


def load(dirs: list[str]) -> Iterator[Json]:
    for root in dirs:
        for s in asyncio.run(LocalSkillLoader(root, scan_subdir=True).list_skills()):
            yield skill(s.name, s.description, Path(s.dir, "SKILL.md"), s.markdown)


serve_loader("agentscope", version("agentscope"), load)
