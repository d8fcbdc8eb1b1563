"""Google's Agent Development Kit: list_skills_in_dir, then load_skill_from_dir for each.

This is the forgiving way in: load_skills_from_dir gives up at the first bad skill.
"""

import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from google.adk.skills import list_skills_in_dir, load_skill_from_dir

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, each_folder, serve_loader, skill


def load(dirs: list[str]) -> Iterator[Json]:
    listed = {Path(root, name) for root in dirs for name in list_skills_in_dir(root)}
    for folder, s in each_folder(dirs, load_skill_from_dir):
        if folder in listed:
            yield skill(s.name, s.description, folder / "SKILL.md", s.instructions, s.frontmatter)


def read(dirs: list[str], name: str, path: str) -> str | bytes | None:
    resources = load_skill_from_dir(Path(dirs[0], name)).resources
    kind, file = path.split("/", 1)
    data: str | bytes | None = resources.get_asset(file) if kind == "assets" else resources.get_reference(file)
    return data


serve_loader("google-adk", version("google-adk"), load, read)
