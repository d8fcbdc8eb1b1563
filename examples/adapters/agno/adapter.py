"""Agno's Skills, with a LocalSkills loader for each root."""

import os
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

os.environ["AGNO_TELEMETRY"] = "false"

from agno.skills import LocalSkills, Skills

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve_loader, skill


def load(dirs: list[str]) -> Iterator[Json]:
    for s in Skills([LocalSkills(root) for root in dirs]).get_all_skills():
        yield skill(s.name, s.description, Path(s.source_path, "SKILL.md"), s.instructions, s)


serve_loader("agno", version("agno"), load)
