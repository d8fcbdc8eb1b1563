"""Haystack's FileSystemSkillStore. It keeps a skill's path to itself."""

import base64
import os
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"

from haystack.dataclasses import ImageContent
from haystack.skill_stores.file_system import FileSystemSkillStore

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, body, serve_loader, skill


def load(dirs: list[str]) -> Iterator[Json]:
    for store in map(FileSystemSkillStore, dirs):
        for name, s in store.list_skills().items():
            yield skill(s.name, s.description, None, body(lambda store, name: store.load_skill(name)[0], store, name))


def read(dirs: list[str], name: str, path: str) -> str | bytes:
    data = FileSystemSkillStore(dirs[0]).read_skill_file(name, path)
    if isinstance(data, str):
        return data
    return base64.b64decode(data.base64_image if isinstance(data, ImageContent) else data.base64_data)


serve_loader("haystack", version("haystack-ai"), load, read)
