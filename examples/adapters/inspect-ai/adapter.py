"""Inspect's read_skills. It has no discovery, so it is given each folder under a root that holds a SKILL.md."""

import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from inspect_ai.tool import read_skills

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve_loader, skill


def load(dirs: list[str]) -> Iterator[Json]:
    files = [file for root in dirs for file in sorted(Path(root).glob("*/SKILL.md")) if file.is_file()]
    for file, s in zip(files, read_skills([file.parent for file in files]), strict=True):
        yield skill(s.name, s.description, file, s.instructions, s)


serve_loader("inspect-ai", version("inspect-ai"), load)
