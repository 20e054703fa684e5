"""An entry as an agent is given it, in a context or an instructions file."""

from workbench.model.entry import Entry
from workbench.model.safety import hazards, mask_secrets
from workbench.model.text import visible

# Every status but archived, superseded and promoted.
STANDING = ("active", "ready", "snoozed", "stale")


def statement(entry: Entry) -> str:
    """What the entry says, with its title where that adds something."""
    text = entry.text.strip()
    if not (text and entry.has_own_title):
        return text or entry.title
    return entry.title + ("" if entry.title[-1] in ".!?:。！？" else ":") + "\n" + text


def harmless(text: str) -> str:
    """`text` with secrets masked and invisible characters written out."""
    return visible(mask_secrets(text))


def flagged(entry: Entry) -> list[str]:
    """Warnings for the person about what `harmless` changes in an entry."""
    return [f"{entry.ref}: {hazard}" for hazard in hazards(statement(entry))]


def bullet(text: str) -> str:
    """Its later lines are indented, so that none can pass for a heading or a marker of ours."""
    first, *rest = text.split("\n")
    return "\n".join([f"- {first}", *(f"  {line}".rstrip() for line in rest)])
