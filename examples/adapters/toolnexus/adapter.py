"""The Python port of toolnexus: load_skills, list_skills and the skill tool."""

import asyncio
import sys
from importlib.metadata import version
from pathlib import Path

import toolnexus

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve


def describe(skill: toolnexus.SkillInfo) -> Json:
    return {
        "name": skill.name,
        "description": skill.description or "",
        "location": skill.location,
        "content": skill.content,
        "origin": skill.origin,
    }


def data_skills(params: Json) -> list[toolnexus.SkillDef]:
    return [toolnexus.SkillDef(**skill) for skill in params.get("skills", [])]


def source(params: Json) -> toolnexus.SkillSource:
    return toolnexus.load_skills(
        params["dirs"],
        skills=data_skills(params),
        filter=params.get("filter"),
        sample_limit=params.get("sample_limit", 0),
    )


def load(params: Json) -> Json:
    return {"skills": [describe(skill) for skill in source(params).skills.values()]}


def inventory(params: Json) -> Json:
    # list_skills has no parameter for a filter, so there is none to pass on.
    found = toolnexus.list_skills(params["dirs"], skills=data_skills(params))
    return {
        "skills": [describe(skill) for skill in found.skills],
        "skipped": [{"location": skip.location, "reason": skip.reason} for skip in found.skipped],
    }


def catalogue(params: Json) -> Json:
    loaded = source(params)
    return {"skills": [describe(skill) for skill in loaded.skills.values()], "prompt": loaded.prompt()}


def activate(params: Json) -> Json:
    async def call() -> toolnexus.ToolResult:
        return await source(params).tool.execute({"name": params["name"]})

    result = asyncio.run(call())
    return {"output": result.output, "is_error": result.is_error}


serve(
    "toolnexus",
    version("toolnexus"),
    ["loading", "inventory", "activation"],
    {"skills/load": load, "skills/list": inventory, "skills/catalogue": catalogue, "skills/activate": activate},
)
