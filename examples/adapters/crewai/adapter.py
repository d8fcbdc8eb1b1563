"""CrewAI's discover_skills, then activate_skill for the body."""

import os
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

os.environ.update(CREWAI_DISABLE_TELEMETRY="true", OTEL_SDK_DISABLED="true", DO_NOT_TRACK="1")

from crewai.skills.loader import activate_skill, discover_skills

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, body, serve_loader, skill


def load(dirs: list[str]) -> Iterator[Json]:
    for s in (s for root in dirs for s in discover_skills(Path(root))):
        content = body(lambda s: activate_skill(s).instructions, s)
        yield skill(s.name, s.description, s.path / "SKILL.md", content, s.frontmatter)


serve_loader("crewai", version("crewai"), load)
