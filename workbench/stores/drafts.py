"""What the learnings stores ask of a text or a draft before they write it."""

from datetime import UTC, datetime

from workbench.model.categories import infer_category, is_category
from workbench.model.entry import Draft
from workbench.model.errors import Refusal
from workbench.model.text import one_line
from workbench.model.times import now, parse_time

CONFIDENCES = ("high", "medium", "low", "contested")
TITLE_LENGTH = 80


def written(text: str) -> str:
    """`text` as a file will hold it. There must be some."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    if not text:
        raise Refusal("The text is empty", "Write something, or archive the entry")
    return text


def first_line(text: str) -> str:
    """The first line that says something, without its heading marks."""
    text = text[:2000]
    if "\n" in text:
        text = next((line for line in text.split("\n") if line.strip("#`~-=§ \t")), text)
    if text[:1] == "#" and text.lstrip("#")[:1] == " ":
        text = text.lstrip("# ") or text
    # Only a space is both white and printable.
    return text.strip() if text.isprintable() and "  " not in text else one_line(text)


def headline(text: str, limit: int = TITLE_LENGTH) -> str:
    """A title for a text that is not Markdown, or whose marks are to be kept."""
    line = first_line(text)
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def category_of(draft: Draft) -> str:
    """The category asked for, else one inferred. Another store's word is never refused."""
    if draft.category and (draft.origin is None or is_category(draft.category)):
        return draft.category
    return infer_category(draft.text)


def confidence_of(draft: Draft) -> str | None:
    given = str(draft.confidence or "").strip().lower()
    if given and given not in CONFIDENCES and draft.origin is None:
        raise Refusal(f"Unknown confidence '{given}'", f"Use one of: {', '.join(CONFIDENCES)}")
    return given if given in CONFIDENCES else None


def created_of(draft: Draft) -> datetime:
    """Now, unless the draft is an entry that only changes its place."""
    moved = draft.origin if draft.origin and draft.origin.kind == draft.kind else None
    return ((moved and parse_time(moved.created)) or now()).astimezone(UTC)
