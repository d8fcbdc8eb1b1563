"""The AgentSkills plugin of Strands Agents for Python, in an agent that is never run."""

import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from strands import Agent, AgentSkills
from strands.models import Model

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve_loader, skill


class NoModel(Model):
    """Stands in for the default model, which is a client of Amazon Bedrock."""

    def get_config(self) -> Json:
        return {}

    def stream(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError("loading skills must not call a model")

    structured_output = update_config = stream


def load(dirs: list[str]) -> Iterator[Json]:
    plugin = AgentSkills(skills=list(dirs))
    for s in plugin.get_available_skills(Agent(model=NoModel(), plugins=[plugin])):
        yield skill(s.name, s.description, s.path and s.path / "SKILL.md", s.instructions, s)


serve_loader("strands-py", version("strands-agents"), load)
