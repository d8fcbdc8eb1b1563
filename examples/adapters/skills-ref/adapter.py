"""skills-ref, the open format's reference library.

It reads one skill's folder at a time and returns no body. It has no discovery,
so this adapter offers it each folder directly under a root.
"""

import sys
from importlib.metadata import version
from pathlib import Path

import skills_ref

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, each_folder, serve, skill


def load(params: Json) -> Json:
    found = each_folder(params["dirs"], skills_ref.read_properties)
    return {"skills": [skill(s.name, s.description, skills_ref.find_skill_md(folder), None, s) for folder, s in found]}


def validate(params: Json) -> Json:
    errors = skills_ref.validate(Path(params["dir"]))
    return {"valid": not errors, "errors": errors}


serve(
    "skills-ref",
    version("skills-ref"),
    ["loading", "validation"],
    {"skills/load": load, "skills/validate": validate},
)
