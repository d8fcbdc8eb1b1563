"""skills-ref, the open format's reference library.

It reads one skill's folder at a time and returns no body. It has no discovery,
so this adapter offers it each folder directly under a root.
"""

import sys
from importlib.metadata import version
from pathlib import Path

import skills_ref

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve


def load(params: Json) -> Json:
    skills = []
    for folder in (path for root in params["dirs"] for path in sorted(Path(root).glob("*/"))):
        try:
            skill = skills_ref.read_properties(folder)
        except Exception as error:  # one call a skill, so whatever it raises rejects that skill alone
            print(f"{folder}: {error}", file=sys.stderr)
            continue
        location = str(skills_ref.find_skill_md(folder))
        skills.append({"name": skill.name, "description": skill.description, "location": location})
    return {"skills": skills}


def validate(params: Json) -> Json:
    errors = skills_ref.validate(Path(params["dir"]))
    return {"valid": not errors, "errors": errors}


serve(
    "skills-ref",
    version("skills-ref"),
    ["loading", "validation"],
    {"skills/load": load, "skills/validate": validate},
)
