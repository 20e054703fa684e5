"""A knowledge folder: the file that holds each kind of entry, and INDEX.md, its list of domains."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from workbench.model.entry import Kind
from workbench.model.errors import Problem, Refusal
from workbench.model.plan import Append, Edit, Replace
from workbench.stores.base import Files, Flaw
from workbench.stores.freeform.table import Table, cells, row, tables
from workbench.stores.freeform.writing import below, next_opener
from workbench.text.markdown import Page, marker, plain
from workbench.text.strings import capitalised, counted, slug

ARCHIVE = "archive.md"
_LONGEST_NAME = 100
_NO_PAGE = re.compile(r"[_.]|(?:index|readme|agents|claude|gemini)\.md$|.*template", re.I)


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
    title = f"# {capitalised(domain_of(path))} {name.removesuffix('.md').capitalize()}\n"
    return title + "".join(f"\n## {h.section}\n" for h in HOMES.values() if h.file == name)


# INDEX.md: a table, or a list of links.

INDEX_HEADER = (
    "# Knowledge Index\n\n"
    "Before a task, read the rules and hypotheses of each domain that it touches.\n\n"
    "## Domain Map\n\n"
    "| Domain | Path | Files | Status |\n"
    "|---|---|---|---|\n"
)
# A link to, or a path of, a domain's folder or one of its files.
_FOLDER = re.compile(
    r"(?:\]\(<?|`|\[\[)(?:\.?/)?(?:(?:docs/)?knowledge/)?(?!knowledge/`)([^\W_][^/()`<>\[\]:|]{0,200}+)/"
    r"(?:(?:knowledge|hypotheses|rules)(?:\.md)?)?[)`>\]|]"
)
_NAME_COLUMN = re.compile(r"domain|domein|topic|area|name|module|领域", re.I)
_PATH_COLUMN = re.compile(r"path|folder|director|location|link|路径", re.I)


def index_path(folder: str) -> str:
    return posixpath.join(posixpath.dirname(folder), "INDEX.md")


def listing(files: Files, folder: str) -> list[Edit]:
    """The edits that give a domain its row, if it has none."""
    path = index_path(folder)
    page = Page(files.read(path) or "", path)
    if slug(posixpath.basename(folder), 200) in _names(page):
        return []
    return [_new_row(page, folder)]


def _rows(page: Page) -> Iterator[int]:
    return (index for index in range(len(page.lines)) if not page.hidden(index))


def _names(page: Page) -> set[str]:
    """Every domain that the index points to or names at the start of a row."""
    names: set[str] = set()
    for line in (page.lines[index] for index in _rows(page)):
        names.update(map(unquote, _FOLDER.findall(line)))
        if "|" in line:
            names.add(plain(cells(line)[0]))
        elif marker(line) or line.startswith("##"):
            names.add(re.split(r":| [—–-] ", plain(line[len(marker(line)) :]))[0])
    return {slug(name, 200) for name in names}


def _new_row(page: Page, folder: str) -> Edit:
    name = posixpath.basename(folder)
    link = f"[{name}]({quote(name)}/)"
    for table in tables(page, 0, len(page.lines)):
        if any(_NAME_COLUMN.search(c) or _PATH_COLUMN.search(c) for c in table.columns):
            return below(page, table.end, _table_row(page, table, folder, link))
    links = [bullet for bullet in page.bullets() if _FOLDER.search(page.raw(*bullet[:2]))]
    if links:
        return below(page, links[-1].end, f"{next_opener(links[-1].marker)}{link}\n")
    if page.raw(0, len(page.lines)).strip():
        return Append(page.path, f"- {link}\n", gap=True)
    return Append(page.path, row([name, f"`{folder}/`", "3", "Active"]), INDEX_HEADER)


def _table_row(page: Page, table: Table, folder: str, link: str) -> str:
    name = posixpath.basename(folder)
    above = cells(page.lines[table.end - 1]) if table.rows else []
    written = []
    for position, column in enumerate(table.columns):
        sample = above[position] if position < len(above) else ""
        if found := _FOLDER.search(sample):
            file = re.search(r"\b(knowledge|hypotheses|rules)\.md", sample)
            linked = f"[{file[0]}]({quote(name)}/{file[0]})" if file and position else link
            written.append(f"`{folder}/`" if found[0].startswith("`") else linked)
        elif _PATH_COLUMN.search(column):
            written.append(f"`{folder}/`")
        elif position == 0 or _NAME_COLUMN.fullmatch(column):
            written.append(name)
        else:
            usual = {"files": str(len(LIVE_FILES)), "status": "Active"}
            written.append(usual.get(column.casefold(), ""))
    return row(written)


def loose_pages(files: Files, read: Collection[str]) -> Iterator[Problem]:
    """Pages beside an index, which no store has `read` because they are in no domain's folder."""
    for folder in ("knowledge", "docs/knowledge"):
        if not files.exists(f"{folder}/INDEX.md"):
            continue
        names = (name for name in files.names(folder) if not _NO_PAGE.match(name))
        paths = (f"{folder}/{name}" for name in names if name.endswith(".md"))
        if pages := [path for path in paths if path not in read]:
            cause = f"In no entry: {counted(len(pages), 'page')} in no domain's folder"
            remedy = (
                f'To read them, put lessons = ["{folder}/*.md"] '
                "under [stores] in .workbench/config.toml"
            )
            yield Problem(pages[0], 1, cause, remedy)


def audit_index(files: Files, folders: Sequence[str]) -> Iterator[Flaw]:
    """Domains with no row, and rows with no domain. `folders` share one parent."""
    path = index_path(folders[0])
    page = Page(files.read(path) or "", path)
    names = _names(page)
    for folder in folders:
        if slug(name := posixpath.basename(folder), 200) not in names:
            problem = Problem(path, 1, f"The domain '{name}' is not in the index", "Add a row")
            yield problem, [_new_row(page, folder)]
    for index in _rows(page):
        line = page.lines[index]
        found = _FOLDER.search(line) if line.lstrip()[:1] == "|" or marker(line) else None
        if found and not files.exists(posixpath.join(posixpath.dirname(path), unquote(found[1]))):
            if files.exists(unquote(found[1])):
                continue  # A folder of the repository, mentioned in passing.
            cause = f"The index lists '{unquote(found[1])}', which has no folder"
            problem = Problem(path, index + 1, cause, "Remove the row or bring the folder back")
            yield problem, [Replace(path, line, "", index + 1)]
