"""The named parts of a proposal. A model writes them, as headings or as bold labels."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.stores.markdown import Label, Page, label, marker, plain, tidy

TEAM_SECTIONS = ("pattern", "frequency", "proposed rule", "route")

_COUNT = re.compile(
    r"(?<![\d.-])(\d{1,9}) ?(?:total )?(?:occurrences?|times|findings?|hits|[×x](?!\w))"
    r"|(?:occurrences?|count|total) ?[:=] ?(\d{1,9})",
    re.I,
)
_REPO_LIST = re.compile(
    r"\brepo(?:s|sitory|sitories)?\b ?(?:\(\d+\) ?)?[:(—–-] ?([^\n]{1,2000})", re.I
)
_REPO_BULLET = re.compile(r"^[-*+] ([\w./-]++)(?:[:,]| [(—–×x-])? ?[(×x]?\d", re.M)
_REPO_NAME = re.compile(r"\s*+([\w./-]*\w)(?:$| ?[:×=.]| x?\d| [—–])")
_RULES_FILE = re.compile(
    r"(?<![\w.-])rules/(?:\w[\w.-]{0,80}/){0,6}\w[\w.-]{0,120}\.md(?![\w/]|\.\w)"
)
_ROUTE = re.compile(r"(?<![.\w/])(?:(workspace|fleet|shared)|local|single.repo|this repo)\b", re.I)


class Frequency(NamedTuple):
    occurrences: int | None
    repos: tuple[str, ...]


class _Part(NamedTuple):
    name: str
    said: str
    start: int
    end: int


def sections(text: str) -> dict[str, str]:
    """The text of each part by its name in lower case, such as "proposed rule"."""
    return {name: part.said for name, part in _parts(Page(text)).items()}


def with_rule(text: str, rule: str) -> str:
    """`text` with another Proposed rule, which is laid out as the old one was."""
    page = Page(text)
    if (part := _parts(page).get("proposed rule")) is None:
        return f"{text.rstrip()}\n\n## Proposed rule\n\n{rule}\n"
    first = page.lines[part.start]
    if found := bold_label(page, part.start):
        lines = f"{found.prefix.rstrip()} {rule}".replace("\n", "\n" + " " * len(marker(first)))
    else:
        heading = re.sub(r":.*", "", first.rstrip())
        lines = f"{heading}\n\n{rule}"
    return f"{page.raw(0, part.start)}{lines}\n{page.raw(part.end, len(page.lines))}"


def _parts(page: Page) -> dict[str, _Part]:
    found: dict[str, _Part] = {}
    for heading in page.headings():
        if heading.level > 1:
            name, _, inline = plain(heading.text).partition(":")
            end = page.trimmed(heading.start, heading.end)
            said = tidy(f"{inline}\n{page.raw(heading.start + 1, end)}")
            key = name.partition("(")[0].lstrip("0123456789. ").strip().casefold()
            found.setdefault(key, _Part(name, said, heading.start, end))
    for part in _labelled(page, len(page.lines)):
        found.setdefault(part.name.casefold(), part)
    return found


def labelled(page: Page, end: int) -> list[tuple[str, str]]:
    """Each bold label above the line `end`, with all that it says."""
    return [(part.name, part.said) for part in _labelled(page, end)]


def _labelled(page: Page, end: int) -> Iterator[_Part]:
    index = 0
    while index < end:
        start, index = index, index + 1
        if (name := bold_label(page, start)) is None:
            continue
        if page.roles[start] == "bullet":
            bullet = next(page.bullets(start, end))
            index = bullet.end
            value = page.bullet_text(bullet)[len(name.prefix.rstrip()) - len(bullet.marker) :]
        else:
            while index < end and not _starts_part(page, index):
                index += 1
            value = f"{name.value}\n{page.raw(start + 1, page.trimmed(start, index))}"
        yield _Part(name.name, tidy(value), start, page.trimmed(start, index))


def bold_label(page: Page, index: int) -> Label | None:
    found = label(page.lines[index]) if page.roles[index] in ("text", "bullet") else None
    bold = found and ("**" in found.prefix or "__" in found.prefix or found.key in TEAM_SECTIONS)
    return found if bold else None


def _starts_part(page: Page, index: int) -> bool:
    role, found = page.roles[index], bold_label(page, index)
    return role == "heading" or bool(found and (role == "text" or found.key in TEAM_SECTIONS))


def frequency(parts: dict[str, str]) -> Frequency:
    said = re.sub(r"\*\*|`", "", parts.get("frequency", ""))
    count = _COUNT.search(f"occurrences: {parts.get('occurrences', '')}\n{said}")
    listed = parts.get("repos") or parts.get("repositories") or ""
    listed = listed.replace("`", "") or next(iter(_REPO_LIST.findall(said)), "")
    items = re.split(r"[,;]| and ", re.sub(r"\([^()]*+\)", "", listed).partition(")")[0])
    names = [name[1] for item in items if (name := _REPO_NAME.match(item.strip()[:200]))]
    names = [name for name in names if not name.isdigit()] or _REPO_BULLET.findall(said)
    names = [name for name in names if name.casefold() not in ("occurrences", "repos", "total")]
    return Frequency(int(count[1] or count[2]) if count else None, tuple(dict.fromkeys(names)))


def route(said: str) -> tuple[str | None, str | None]:
    """Where a Route sends a rule, `workspace` or `local`, and the rules file that it names."""
    where, file = _ROUTE.search(said), _RULES_FILE.search(said)
    return ("workspace" if where[1] else "local") if where else None, file[0] if file else None


def unquoted(text: str) -> str:
    """A proposed rule without the fence, the quote marks or the one bullet around it."""
    lines = text.split("\n")
    if len(lines) > 2 and lines[0][:3] in ("```", "~~~") and lines[-1].strip()[:3] == lines[0][:3]:
        return tidy("\n".join(lines[1:-1]))
    if all(line.startswith(">") for line in lines):
        return tidy("\n".join(line[1:].removeprefix(" ") for line in lines))
    indent = " " * len(marker(lines[0]))
    if indent and all(line.startswith(indent) or not line for line in lines[1:]):
        return "\n".join(line[len(indent) :] for line in lines)
    return text
