"""The AgentSkills plugin of Strands Agents for Python, in an agent that is never run."""

import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from strands import Agent, AgentSkills
from strands.models import Model

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve


class NoModel(Model):
    """Stands in for the default model, which is a client of Amazon Bedrock."""

    def get_config(self) -> Json:
        return {}

    def stream(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError("loading skills must not call a model")

    structured_output = update_config = stream


def load(params: Json) -> Json:
    plugin = AgentSkills(skills=params["dirs"])
    agent = Agent(model=NoModel(), plugins=[plugin])
    return {
        "skills": [
            {
                "name": skill.name,
                "description": skill.description,
                "location": str(skill.path / "SKILL.md") if skill.path else "",
                "content": skill.instructions,
            }
            for skill in plugin.get_available_skills(agent)
        ]
    }


serve("strands-py", version("strands-agents"), ["loading"], {"skills/load": load})
