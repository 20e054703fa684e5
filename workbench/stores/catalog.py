"""Where each format lives. Finding the stores imports none of them."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from workbench.stores.base import Store


class Format(NamedTuple):
    # Also its module in this package, which has a `STORE`.
    name: str
    # Globs below a mount. Wildcards skip hidden and dependency folders.
    patterns: tuple[str, ...]
    # The kinds of mount it is looked for in. See `disk.mounts`.
    mounts: tuple[str, ...] = ("workspace", "personal")
    sidecar: str | None = None


def _each(folders: str, *names: str) -> tuple[str, ...]:
    return tuple(
        f"{folder}/{name}".removeprefix("./") for folder in folders.split() for name in names
    )


_JSONL_FOLDERS = "artifacts/memory memory . .claude docs .claude/memory"
_WORKFLOWS = ".workflow */.workflow */*/.workflow"
_DOMAIN_FILES = ("knowledge.md", "hypotheses.md", "rules.md", "archive.md")
_SKILL_FILES = ("**/SKILL.md", ".archive/*/SKILL.md")

# A file belongs to the first format that matches it.
FORMATS = (
    Format("jsonl", _each(_JSONL_FOLDERS, "learnings.jsonl", "learnings-archive.jsonl")),
    Format("jsonl", (".learnings.jsonl", ".learnings-archive.jsonl")),
    Format("jsonl", _each(_WORKFLOWS, "learning/lessons.jsonl", "learning/lessons-archive.jsonl")),
    Format("maestro", _each(_WORKFLOWS, "specs/learnings.md", "specs/learnings-archive.md")),
    Format("domain", _each("knowledge/* docs/knowledge/*", *_DOMAIN_FILES)),
    Format("queue", ("plan/incoming/learnings/*.md", "plan/history/*/learning/*.md")),
    Format("proposals", (".octopus/proposals/*.md", ".octopus/proposals/archive/*/*.md")),
    Format("claude_memory", _each(".claude/memory", "*.md", ".archive/*.md")),
    Format("claude_memory", _each("memory", "*.md", ".archive/*.md"), ("claude-project",)),
    Format("profile", ("USER.md", "MEMORY.md", "memories/USER.md", "memories/MEMORY.md")),
    Format("profile", ("memories/USER.md", "memories/MEMORY.md"), ("hermes",)),
    Format("improvement", (".learnings/*.md",)),
    Format("lessons", ("tasks/lessons.md", "tasks/lessons-archive.md")),
    Format("solutions", ("docs/solutions/**/*.md", "docs/solutions/.archive/**/*.md")),
    Format("rules", ("rules/**/*.local.md",), ("workspace", "shared")),
    Format("attic", (".workbench/archived.jsonl",), ("workspace", "shared")),
    Format("attic", ("archived.jsonl",), ("private",)),
    Format(
        "issues", (".workbench/issues/*.md", ".workbench/issues/archive/*/*.md"), ("workspace",)
    ),
    Format("inbox", ("proposals/*.json", "proposals/archive/*.json"), ("private",)),
    Format("pending", ("pending/*/*.json", "pending/*/.archive/*.json"), ("hermes",)),
    Format("skills", _each(".claude/skills .agents/skills .san/skills", "**/SKILL.md")),
    Format("skills", _each(".claude .agents .san", "skills-archive/*/SKILL.md")),
    Format("skills", _each("skills", *_SKILL_FILES), ("hermes", "workspace"), "skills/.usage.json"),
    Format("skills", ("skills/**/SKILL.md",), ("claude", "codex")),
    Format("skills", ("skills-archive/*/SKILL.md",), ("claude", "codex", "workspace")),
)
STORE_NAMES = tuple(dict.fromkeys(known.name for known in FORMATS))


@cache
def store_named(name: str) -> "Store":
    store: Store = import_module(f"{__package__}.{name}").STORE
    return store
