"""Where each format lives. Finding the stores imports none of them."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from workbench.model.source import Format, in_each
from workbench.registry import Point, features

if TYPE_CHECKING:
    from workbench.stores.base import Store

_STORE: "Point[Store]" = Point("store")
_JSONL_FOLDERS = "artifacts/memory memory . .claude docs .claude/memory"
# The last two are its subagents', a folder each.
_CLAUDE_MEMORY = ".claude/memory .claude/agent-memory/* .claude/agent-memory-local/*"
_WORKFLOWS = ".workflow */.workflow */*/.workflow"
_DOMAIN_FILES = ("knowledge.md", "hypotheses.md", "rules.md", "archive.md")
_LOGS = ("LESSONS", "LEARNINGS", "lessons", "learnings", "lessons-learned", "LESSONS_LEARNED")
LESSON_FILES = (
    "tasks/lessons.md",
    *in_each(". docs", *(f"{name}.md" for name in _LOGS)),
    *in_each(".jules .Jules", "*.md"),
)
_MEMORY_FILES = (".serena/memories/**/*.md", "memory-bank/*.md")
MEMORY_ARCHIVE = ".workbench/archive/"


# A file belongs to the first format that matches it. Each agent's record adds its own folders.
FORMATS = (
    Format(
        "jsonl",
        in_each(_JSONL_FOLDERS, "learnings.jsonl", "learnings-archive.jsonl"),
        capture="artifacts/memory/learnings.jsonl",
    ),
    Format("jsonl", (".learnings.jsonl", ".learnings-archive.jsonl")),
    Format(
        "jsonl", in_each(_WORKFLOWS, "learning/lessons.jsonl", "learning/lessons-archive.jsonl")
    ),
    Format(
        "maestro",
        in_each(_WORKFLOWS, "specs/learnings.md", "specs/learnings-archive.md"),
        capture=".workflow/specs/learnings.md",
    ),
    Format("domain", in_each("knowledge/* docs/knowledge/*", *_DOMAIN_FILES)),
    Format(
        "queue",
        ("plan/incoming/learnings/*.md", "plan/history/*/learning/*.md"),
        capture="plan/incoming/learnings",
    ),
    Format("proposals", (".octopus/proposals/*.md", ".octopus/proposals/archive/*/*.md")),
    Format("claude_memory", in_each(_CLAUDE_MEMORY, "**/*.md", "**/.archive/*.md")),
    Format("profile", ("USER.md", "MEMORY.md", "memories/USER.md", "memories/MEMORY.md")),
    Format("improvement", (".learnings/**/*.md",)),
    Format("lessons", (*LESSON_FILES, *(f"{glob[:-3]}-archive.md" for glob in LESSON_FILES))),
    Format("memory_files", (*_MEMORY_FILES, *(MEMORY_ARCHIVE + glob for glob in _MEMORY_FILES))),
    Format("solutions", ("docs/solutions/**/*.md", "docs/solutions/.archive/**/*.md")),
    Format("rules", ("rules/**/*.local.md",), ("workspace", "shared")),
    Format("attic", (".workbench/archived.jsonl",), ("workspace", "shared")),
    Format("attic", ("archived.jsonl",), ("private",)),
    Format("inbox", ("proposals/*.json", "proposals/archive/*.json"), ("private",)),
    # Only where an agent's record puts it.
    Format("pending", ()),
    *(known for feature in features().values() for known in feature.formats),
)
STORE_NAMES = tuple(dict.fromkeys(known.name for known in FORMATS))
CAPTURE_PATHS = {known.name: known.capture for known in FORMATS if known.capture}


@cache
def store_named(name: str) -> "Store":
    """The `STORE` of the module of that name in this package, unless a feature has the store."""
    store: Store = _STORE.first(name) or import_module(f"{__package__}.{name}").STORE
    return store
