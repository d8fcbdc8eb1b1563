"""The OpenAI Agents SDK's LocalDirLazySkillSource. It reads no bodies: the model opens SKILL.md itself."""

import os
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

os.environ["OPENAI_AGENTS_DISABLE_TRACING"] = "1"

from agents.sandbox import SandboxPathGrant
from agents.sandbox.capabilities import LocalDirLazySkillSource
from agents.sandbox.entries import LocalDir

sys.path.append(str(Path(__file__).parents[1]))
from serve import Json, serve_loader, skill


def load(dirs: list[str]) -> Iterator[Json]:
    for root in dirs:
        source = LocalDirLazySkillSource(source=LocalDir(src=Path(root)))
        grant = SandboxPathGrant(path=root, read_only=True)  # a folder outside the working one needs it
        for s in source.list_skill_metadata(skills_path=root, source_grants=(grant,)):
            yield skill(s.name, s.description, s.path / "SKILL.md")


serve_loader("openai-agents", version("openai-agents"), load)
