"""One tagged entry: a tag, perhaps a heading, the text, and perhaps closing lines of metadata."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from workbench.model.entry import Entry
from workbench.model.text import one_line
from workbench.model.times import iso
from workbench.stores import drafts
from workbench.stores.maestro import tags
from workbench.stores.markdown import label, tags_of, tidy, title_of, unescape

_HEADING = re.compile(r"\s*+#{1,6}[^\S\n]++([^\n]*+)")
_LEAD = re.compile(r"\*\*([^*\n]{1,160})\*\*[:：]")
_ORIGIN = re.compile(r"(INS-\w++) ?·([^·]*+)(?:·(.*))?")
_METADATA = {"phase", "lens", "confidence", "tags", "evidence", "routed to", "milestone"}
_PHASE = re.compile(r"\**([0-9]{1,6})\b")
# Attributes that have a field of their own in an Entry.
_READ = {
    *("category", "keywords", "date", "id", "title", "source", "confidence", "status"),
    *("supersedes", "superseded-by"),
}
# The entries of a file repeat their dates, keywords and closing lines.
_remembered = lru_cache(maxsize=1024)
_date, _words = _remembered(iso), _remembered(tags_of)


class Layout(NamedTuple):
    """Where the parts of an entry stand in its raw text."""

    attributes: dict[str, str]
    heading: slice | None
    text: slice
    # Closing lines by label, each with its value.
    metadata: dict[str, str]


def layout_of(raw: str) -> Layout | None:
    """None when the opening tag never ends."""
    end = max(raw.rfind(tags.CLOSING), raw.rfind("</knowhow-entry>"))
    opening = tags.OPENING.match(raw, 0, end)
    if opening is None:
        return None
    attributes, start = tags.attributes(opening[1]), opening.end()
    if "&lt;" in raw and (inner := tags.INNER_OPENING.search(raw, start, end)):
        attributes, start = attributes | tags.attributes(inner[1]), inner.end()
        if closing := tags.INNER_CLOSING.search(raw, start, end):
            end = closing.start()
    if heading := _HEADING.match(raw, start, end):
        start = heading.end()
    lines = raw[start:end].rstrip().split("\n")
    metadata: dict[str, str] = {}
    while len(lines) > 1 and (found := _metadata(lines[-1])):
        metadata = found | metadata
        lines.pop()
    body = "\n".join(lines).rstrip()
    text = slice(start + len(body) - len(body.lstrip()), start + len(body))
    return Layout(attributes, slice(*heading.span(1)) if heading else None, text, metadata)


@_remembered
def _metadata(line: str) -> dict[str, str]:
    if (found := label(line)) and (key := found.key) in _METADATA:
        return {key: tags.show_tags(found.value)}
    if origin := _ORIGIN.fullmatch(line.strip()):
        route = re.split("[:：]", origin[3] or "", maxsplit=1)[-1]
        return {"id": origin[1], "origin": origin[2].strip(), "routed to": route.strip()}
    return {}


def read_tagged(raw: str, layout: Layout, path: str, line: int) -> Entry | None:
    """None for a tag with nothing in it."""
    said, metadata = layout.attributes.get, dict(layout.metadata)
    body = raw[layout.text]
    text = tags.show_tags(unescape(tidy(body) if "\n" in body else body))
    title = _own_title(raw, layout)
    if not (text := text or said("description") or title):
        return None
    if not title:
        lead = _LEAD.match(text)
        title = lead[1] if lead and lead[1].casefold() != "title" else title_of(_unlabelled(text))
    category = said("category", "").lower()
    keywords = _words(said("keywords", "").lower())
    if "tags" in metadata:
        # The keywords of an insight repeat its category and its tags.
        listed = _words(metadata.pop("tags") + ",")
        known = {category, *(tag.lower() for tag in listed)}
        keywords = listed + tuple(word for word in keywords if word not in known)
    phase = _PHASE.match(metadata.get("phase", ""))
    if not phase and metadata.get("phase", "").lower().startswith("none"):
        del metadata["phase"]
    route = metadata.pop("routed to", "").removesuffix("(—)").strip()
    body_id, lens, confidence = (metadata.pop(key, "") for key in ("id", "lens", "confidence"))
    successor = said("superseded-by") or None
    retired = said("status", "").lower() == "deprecated"
    return Entry(
        "learning",
        one_line(title, 2 * drafts.TITLE_LENGTH),
        text,
        "maestro",
        path,
        line,
        raw,
        id=said("id") or body_id or said("sid") or None,
        status="archived" if retired else "superseded" if successor else "active",
        category=category or None,
        tags=keywords,
        created=_date(said("date")),
        source=said("source") or None,
        phase=int(phase[1]) if phase else None,
        lens=lens.lower() or None,
        confidence=(said("confidence") or confidence).lower() or None,
        fields=(
            *((key.capitalize(), value) for key, value in metadata.items() if value),
            *(item for item in layout.attributes.items() if item[0] not in _READ),
        ),
        supersedes=tags_of(links) if (links := said("supersedes")) else (),
        superseded_by=successor,
        promoted_to=route if route and not route.lower().startswith("none") else None,
    )


def _own_title(raw: str, layout: Layout) -> str:
    heading = tags.show_tags(raw[layout.heading].strip()) if layout.heading else ""
    return layout.attributes.get("title") or heading


def _unlabelled(text: str) -> str:
    lead = _LEAD.match(text)
    return text[lead.end() :].strip() or text if lead else text


def opening_of(text: str) -> str:
    """The title that Maestro gives a capture: its first 80 characters."""
    return drafts.first_line(text)[: drafts.TITLE_LENGTH].rstrip()


def with_text(entry: Entry, body: str, text: str) -> str:
    """The entry's lines with `body` as its text. A title that only repeated the text follows it."""
    raw, layout = entry.raw, layout_of(entry.raw)
    assert layout is not None, "only entries that parsed are edited"
    gap = "" if raw[layout.text] else "\n\n"
    raw = raw[: layout.text.start] + gap + body + raw[layout.text.stop :]
    if drafts.first_line(entry.text).startswith(entry.title.rstrip(".…")):
        if layout.heading:
            title = tags.hide_tags(opening_of(text))
            raw = raw[: layout.heading.start] + title + raw[layout.heading.stop :]
        if "title" in layout.attributes:
            raw = tags.with_attributes(raw, {"title": opening_of(text)})
    return raw


def with_tags(entry: Entry, words: Sequence[str]) -> str:
    raw, layout = entry.raw, layout_of(entry.raw)
    assert layout is not None, "only entries that parsed are edited"
    if "tags" in layout.metadata:
        lines = raw[layout.text.stop :].split("\n")
        for index, found in enumerate(map(label, lines)):
            if found and found.key == "tags":
                lines[index] = found.line(tags.hide_tags(", ".join(words))).rstrip("\n")
        raw, words = raw[: layout.text.stop] + "\n".join(lines), [entry.category or "", *words]
    return tags.with_attributes(raw, {"keywords": ",".join(filter(None, words))})
