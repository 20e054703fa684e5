"""What an entry says once it is promoted, before the person rewords it."""

import re

from workbench.actions.agent_text import title_and_gist
from workbench.model.entry import DOMAIN_KINDS, Entry
from workbench.model.errors import Refusal
from workbench.stores.intent_proposals import describe
from workbench.text.markdown import Fences, marker, split_code
from workbench.text.sentences import abridged

_CLAIM_LENGTH = 400
_HEADING = re.compile(r"^#{1,6}[ \t]++(.+)\n*", re.M)
_CHINESE_OR_JAPANESE = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")
_SOFT_BREAK = r"(?<=[^\s:|])\n *(?=[a-z(`])(?!```|[a-z][.)] )"
_HEADER_FIELD = re.compile(r"\*\*(date|session|project)(:\*\*|\*\*:)", re.I)


def default_wording(entry: Entry, target: str) -> str:
    """All of it for a note or a skill. Anywhere else its title and gist, and where the rest is."""
    if entry.route and entry.wording:
        return entry.wording
    text = entry.own_text.strip()
    if entry.kind in DOMAIN_KINDS or not text:
        return _as_meant(entry, entry.gist.strip() if _is_a_file(target) else text, target)
    if target == "skill" or target.startswith(("notes/", "docs/")):
        return in_full(entry)
    if entry.wording and entry.wording != entry.title:
        return _without_headings(entry.wording)
    is_whole = not (entry.extract or entry.has_own_title or text.startswith("#"))
    title, gist = ("", text) if is_whole else title_and_gist(entry)
    if entry.is_table_row and not entry.extract:
        gist = gist.replace("\n", " — ")  # Or its first cell alone would become the title.
    is_claim = target in (*DOMAIN_KINDS, "profile", "memory")
    said = abridged(gist, _CLAIM_LENGTH) if is_claim else gist
    wording = _without_headings(_joined(title, _unwrapped(said)) if title else said)
    if (entry.extract or said != gist) and target not in ("profile", "memory"):
        wording += _source(entry, wording)
    return entry.labelled(wording)


def in_full(entry: Entry) -> str:
    text = entry.own_text.strip()
    is_titled = entry.has_own_title and text and entry.kind not in DOMAIN_KINDS
    return entry.labelled(f"{entry.own_title}\n\n{text}" if is_titled else text or entry.own_title)


def _as_meant(entry: Entry, text: str, target: str) -> str:
    """`text`, taken from `entry`, with what its heading and its kind said of it."""
    text = entry.labelled(text or entry.own_title)
    loses_kind = entry.kind == "antipattern" and target not in DOMAIN_KINDS
    return f"Anti-pattern: {text}" if loses_kind and not re.match(r"(?i)anti-?p", text) else text


def _is_a_file(target: str) -> bool:
    return "." in target and not target.startswith(("notes/", "docs/"))


def _unwrapped(text: str) -> str:
    """Without the breaks inside its sentences, which would be ragged once a title opens it."""
    pieces = split_code(text)
    pieces[::2] = (re.sub(_SOFT_BREAK, " ", prose) for prose in pieces[::2])
    return "".join(pieces)


def _source(entry: Entry, wording: str) -> str:
    """Nothing for an entry that only its owner can open."""
    if entry.mount:
        return ""
    names = [f"`{entry.path}`", entry.ref]
    if entry.kind == "proposal":  # Its file is about to move.
        names = [f"`workbench show {entry.ref}`"]
    elif entry.line == 1 and entry.store in ("solutions", "claude_memory"):
        names.pop()
    gap = "\n" if wording.endswith(("```", "~~~", "|")) else " "
    return f"{gap}(from {', '.join(names)})"


def _without_headings(text: str) -> str:
    """A line in a list can hold no heading. One that introduces a list becomes its label."""
    pieces = split_code(text)
    pieces[::2] = (_HEADING.sub(_as_label, prose) for prose in pieces[::2])
    return "".join(pieces).strip() or text


def _as_label(heading: re.Match[str]) -> str:
    starts_list = _bullet(heading.string[heading.end() :])
    return f"{heading[1].rstrip(' :')}:\n" if starts_list else ""


def parts(entry: Entry) -> list[str]:
    """What can be accepted one by one: a proposal's operations, else the bullets of the text."""
    if entry.intents:
        return list(map(describe, entry.intents))
    found: list[str] = []
    continuing, lines = False, entry.own_text.split("\n")
    code = {index for block in Fences(lines).blocks() for index in block[1:]}
    for index, line in enumerate(lines):
        if index not in code and (bullet := _bullet(line)):
            continuing = not _HEADER_FIELD.match(bullet)
            if continuing:
                found.append(bullet)
        elif continuing and line[:1].isspace() and line.strip():
            found[-1] += " " + line.strip()
        else:
            continuing = False
    return found


def chosen_parts(entry: Entry, only: tuple[int, ...]) -> list[str]:
    """`only` counts from 1."""
    available = parts(entry)
    if not available:
        raise Refusal("It has no bullets to choose from", "Give your own wording instead")
    if wrong := [number for number in only if not 1 <= number <= len(available)]:
        raise Refusal(f"There is no bullet {wrong[0]}", f"Choose from 1 to {len(available)}")
    return [entry.labelled(available[number - 1]) for number in sorted(set(only))]


def _bullet(text: str) -> str:
    """What the first line says, if it is an outermost bullet."""
    line = text.partition("\n")[0]
    return line[len(opener) :].strip() if (opener := marker(line))[:1].strip() else ""


def _joined(title: str, text: str) -> str:
    if _bullet(text) or text.startswith(("```", "~~~", "|", "#")):
        return f"{title}\n{text}"
    if not text or title.endswith((".", "!", "?", ":")):
        return f"{title} {text}".strip()
    if title.endswith(("。", "！", "？", "：")):
        return title + text
    if text[0].islower():
        return f"{title}: {text}"
    return title + ("。" if _CHINESE_OR_JAPANESE.search(title) else ". ") + text
