"""The OpenHands SDK's load_skills_from_dir. It keeps skills of its own older formats apart, and so does this."""

import os
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", OPENHANDS_SUPPRESS_BANNER="1", DO_NOT_TRACK="1")

from openhands.sdk.skills import load_skills_from_dir

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve_loader, skill


def load(dirs: list[str]) -> Iterator[Json]:
    for root in dirs:
        _, _, agent_skills = load_skills_from_dir(root)
        for s in agent_skills.values():
            yield skill(s.name, s.description, s.source, s.content, s)


serve_loader("openhands", version("openhands-sdk"), load)
