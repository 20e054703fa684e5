"""The coding agents. Each is one `Client` in one module, which is imported when it is asked for."""

import os
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.clients.record import Client, Export

# Modules of this package, in the order in which they are offered and tried. Beside each is what the
# agent loads from a repository besides AGENTS.md: its skills folder, and globs of its instruction
# files. Every search looks for these, and must import no record for them.
CLIENTS: dict[str, tuple[str, ...]] = {
    "claude": (
        *(".claude/skills", "**/CLAUDE.md", "**/CLAUDE.local.md"),
        *("**/.claude/AGENTS.md", "**/.claude/CLAUDE.md", "**/.claude/rules/**/*.md"),
    ),
    "codex": ("**/AGENTS.override.md",),
    "hermes": (),
    "gemini": (".gemini/skills", "**/GEMINI.md"),
    "copilot": (
        ".github/skills",
        *(".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md"),
    ),
    "opencode": (".opencode/skills",),
    "cursor": (
        *(".cursor/skills", ".cursorrules"),
        *("**/.cursor/rules/**/*.mdc", "**/.cursor/rules/**/*.md"),
    ),
}
# The same for Windsurf, Kiro and Cline, which have no record.
_OF_OTHERS = (
    *(".windsurfrules", "**/.windsurf/rules/**/*.md", ".kiro/steering/**/*.md"),
    *(".clinerules", ".clinerules/**/*.md", "memory-bank/.clinerules"),
)
_SKILLS = {name: path for name, own in CLIENTS.items() for path in own if path.endswith("/skills")}
INSTRUCTION_FILES = (
    "**/AGENTS.md",
    *(glob for own in CLIENTS.values() for glob in own if glob not in _SKILLS.values()),
    *_OF_OTHERS,
)
# The names of those that agents look for in any folder.
MANUALS = tuple(glob[3:] for glob in INSTRUCTION_FILES if glob.rpartition("/")[0] == "**")
# A folder of rules -> how the name of a new file in it ends, by its first glob.
RULES_FOLDERS = dict(
    glob.removeprefix("**/").split("/**/*") for glob in INSTRUCTION_FILES[::-1] if "/**/*" in glob
)
# All of a repository's skills folders, by the name that `skill create --in` gives each.
# Without --in, a new skill goes to the first that exists.
SKILL_FOLDERS = {"claude": ".claude/skills", "agents": ".agents/skills", "san": ".san/skills"}
SKILL_FOLDERS |= _SKILLS
# The user's skills in here are loaded by every agent whose `Skills` are `shared`.
SHARED_HOME = "~/.agents"
# A key in a hook's input -> the agent that sends it, and that runs Claude Code's hooks as well.
BORROWERS = {"cursor_version": "cursor"}
# `sender_of` knows these by their input, so their hooks are installed without --agent. That keeps
# the commands of earlier releases, and Codex's trust in them.
SELF_EVIDENT = ("claude", "codex")


def sender_of(event: Mapping[str, object]) -> str | None:
    """The agent that sent this to a hook without --agent."""
    if borrower := next(filter(None, map(BORROWERS.get, event)), None):
        return borrower
    transcript = os.path.basename(str(event.get("transcript_path") or ""))
    if transcript.startswith("rollout-") or (not transcript and "turn_id" in event):
        return "codex"
    return "claude" if transcript == f"{event.get('session_id')}.jsonl" else None


def client_named(name: str) -> "Client":
    client: Client = import_module(f"{__name__}.{name}").CLIENT
    return client


def clients() -> Iterator["Client"]:
    return map(client_named, CLIENTS)


def find_client(name: str) -> "Client | None":
    """For a name that may be no agent's, such as that of a mount."""
    return client_named(name) if name in CLIENTS else None


def connected(homes: Mapping[str, str]) -> list[tuple["Client", str]]:
    """Each agent of `Connections.agents` with its home, less any that a later release added."""
    return [(client_named(name), home) for name, home in homes.items() if name in CLIENTS]


def connectable() -> tuple[str, ...]:
    return tuple(client.name for client in clients() if client.home)


def with_hooks() -> tuple[str, ...]:
    return tuple(client.name for client in clients() if client.hooks)


def with_mcp() -> tuple[str, ...]:
    return tuple(client.name for client in clients() if client.mcp)


def with_model() -> tuple[str, ...]:
    return tuple(client.name for client in clients() if client.model_command)


def with_transcripts() -> tuple[str, ...]:
    return tuple(client.name for client in clients() if client.transcripts)


def export_forms() -> dict[str, "Export"]:
    return {client.export.form: client.export for client in clients() if client.export}
