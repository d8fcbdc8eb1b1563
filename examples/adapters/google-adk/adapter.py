"""Google's Agent Development Kit: list_skills_in_dir, then load_skill_from_dir for each.

This is the forgiving way in: load_skills_from_dir gives up at the first bad skill.
Both take one root, and leave it to their caller to settle a clash between roots.
"""

import sys
from importlib.metadata import version
from pathlib import Path

from google.adk.skills import list_skills_in_dir, load_skill_from_dir

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve


def load(params: Json) -> Json:
    skills = []
    for folder in (Path(root, name) for root in params["dirs"] for name in list_skills_in_dir(root)):
        try:
            skill = load_skill_from_dir(folder)
        except (OSError, ValueError) as error:  # one call a skill, so this rejects that skill alone
            print(f"{folder}: {error}", file=sys.stderr)
            continue
        skills.append(
            {
                "name": skill.name,
                "description": skill.description,
                "location": str(folder / "SKILL.md"),
                "content": skill.instructions,
            }
        )
    return {"skills": skills}


serve("google-adk", version("google-adk"), ["loading"], {"skills/load": load})
