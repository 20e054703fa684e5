"""An entry as an agent is given it, in a context or an instructions file."""

import re

from workbench.model.entry import Entry, Status, letters
from workbench.text.context_marks import CONTEXT_OPEN
from workbench.text.safety import hazards, mask_secrets
from workbench.text.sentences import first_sentence
from workbench.text.strings import visible

# Every status but archived, superseded and promoted.
STANDING: tuple[Status, ...] = ("active", "ready", "snoozed", "stale")
_OUR_TAG = rf"(?i)<(?=\s*/?\s*{CONTEXT_OPEN[1:-1]})"


def statement(entry: Entry) -> str:
    """What the entry says, with its title where that adds something."""
    text = entry.own_text.strip()
    if not (text and entry.has_own_title):
        return entry.text.strip() or entry.title
    return entry.labelled(titled(entry.own_title, text))


def titled(title: str, text: str) -> str:
    if not (title and text):
        return title or text
    return title + ("" if title[-1] in ".!?:。！？：" else ":") + "\n" + text


def title_and_gist(entry: Entry) -> tuple[str, str]:
    """Both without the label. The title is whole, or "" where the gist says it too."""
    title, text = entry.own_title, entry.own_text.strip()
    gist = entry.extract or text
    if entry.is_table_row:
        # Only the cells that the gist leaves out are worth saying before it.
        cells = (cell for cell in title.split(" — ") if letters(cell) not in letters(gist))
        return " — ".join(cells) if entry.extract else "", gist
    if not entry.has_own_title:
        # The text opens with it: as a heading of its own, or as the start of a sentence.
        line = text.partition("\n")[0]
        is_heading = letters(line) == letters(title) and not title.endswith("…")
        if not (is_heading or entry.extract):
            return "", gist
        title = title if is_heading else first_sentence(text)
        if is_heading and gist.startswith(line) and gist != line:
            return line.lstrip("# "), gist.removeprefix(line).strip("\n")
    elif title.endswith("…") and entry.description.startswith(title[:-1]):
        title = entry.description
    pieces = re.split(r" → | \(", title) if entry.store == "jsonl" else [title]
    return "" if all(letters(piece) in letters(gist) for piece in pieces) else title, gist


def harmless(text: str) -> str:
    """`text` with secrets masked and invisible characters written out."""
    return visible(mask_secrets(text))


def inert(text: str) -> str:
    """`text`, harmless, and unable to end or fake the tags that hooks put around a context."""
    text = harmless(text)
    return re.sub(_OUR_TAG, "&lt;", text) if "<" in text else text


def flagged(entry: Entry) -> list[str]:
    """Warnings for the person about what `harmless` changes in an entry."""
    given = entry.title if entry.kind == "proposal" else statement(entry)
    return [f"{entry.ref}: {hazard}" for hazard in hazards(given)]


def bullet(text: str) -> str:
    """Its later lines are indented, so that none can pass for a heading or a marker of ours."""
    first, *rest = text.split("\n")
    return "\n".join([f"- {first}", *(f"  {line}".rstrip() for line in rest)])
