"""The files of a domain folder, and what each kind is called in them."""

import posixpath
import re
from typing import NamedTuple

from workbench.model.entry import Kind
from workbench.model.errors import Refusal

ARCHIVE = "archive.md"
_LONGEST_NAME = 100


class Home(NamedTuple):
    file: str
    section: str
    word: str
    # The template's prefix for ids, then others in use.
    prefixes: tuple[str, ...]


HOMES: dict[Kind, Home] = {
    "fact": Home("knowledge.md", "Confirmed Facts", "Fact", ("FACT", "F", "K")),
    "antipattern": Home("knowledge.md", "Anti-Patterns", "Anti-pattern", ("ANTI", "AP", "A")),
    "hypothesis": Home("hypotheses.md", "Under Investigation", "Hypothesis", ("HYP", "H")),
    "rule": Home("rules.md", "Auto-Applied Rules", "Rule", ("RULE", "R")),
}
_BY_PREFIX = {prefix: kind for kind, home in HOMES.items() for prefix in home.prefixes}
_PREFIX_END = re.compile(r"[-\d]")
LIVE_FILES = tuple(dict.fromkeys(home.file for home in HOMES.values()))


def file_for(kind: Kind) -> str:
    if kind not in HOMES:
        raise Refusal(f"A domain holds no {kind} entries", f"Use one of: {', '.join(HOMES)}")
    return HOMES[kind].file


def kind_of_id(entry_id: str | None) -> Kind | None:
    return _BY_PREFIX.get(_PREFIX_END.split(entry_id or "", 1)[0].upper())


def domain_of(path: str) -> str:
    return posixpath.basename(posixpath.dirname(path))


def beside(path: str, name: str) -> str:
    return posixpath.join(posixpath.dirname(path), name)


def check_domain(path: str) -> None:
    """Refuse a path whose domain is not one plain, visible folder name."""
    name = posixpath.dirname(path).removeprefix("docs/").partition("/")[2]
    plain = re.fullmatch(r"[^\W_](?:[\w .+&-]*[\w+])?", name) and len(name) <= _LONGEST_NAME
    if not plain or not path.startswith(("knowledge/", "docs/knowledge/")):
        remedy = "Start with a letter or digit, and use only those, spaces, '-', '_' and '.'"
        raise Refusal(f"'{name}' can't be a domain's name", remedy)


def blank_file(path: str) -> str:
    name = posixpath.basename(path)
    domain = domain_of(path)
    title = f"# {domain[:1].upper()}{domain[1:]} {name.removesuffix('.md').capitalize()}\n"
    return title + "".join(f"\n## {h.section}\n" for h in HOMES.values() if h.file == name)
