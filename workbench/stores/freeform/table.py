"""Pipe tables, and their rows as entries: each cell with its column's name."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.model.entry import Fields
from workbench.stores.freeform.labels import CREATED, FILING
from workbench.text.dates import today
from workbench.text.markdown import Page, is_placeholder, plain, tidy, title_of

_DIVIDER = re.compile(r"[\s|:]*+-[\s|:-]*+")
_CELL = re.compile(r"((?:\\.|[^|])*+)\|")


class Table(NamedTuple):
    # The header's line. The divider follows it, and then the rows.
    start: int
    end: int
    columns: tuple[str, ...]

    @property
    def rows(self) -> range:
        return range(self.start + 2, self.end)


def is_table(page: Page, index: int) -> bool:
    """Whether this line is a table's header."""
    below = page.lines[index + 1] if index + 1 < len(page.lines) else ""
    has_pipes = "|" in page.lines[index] and "|" in below
    return has_pipes and page.roles[index] == "text" and bool(_DIVIDER.fullmatch(below))


def tables(page: Page, start: int, end: int) -> Iterator[Table]:
    while start < end:
        stop = start + 1
        if is_table(page, start):
            while stop < end and ("|" in page.lines[stop] or page.roles[stop] == "conflict"):
                stop += 1
            yield Table(start, stop, tuple(plain(name[:200]) for name in cells(page.lines[start])))
        start = stop


def leading_table(page: Page) -> Table | None:
    return next(tables(page, 0, len(page.lines))) if is_table(page, 0) else None


def cells(line: str) -> list[str]:
    """A row's cells as written."""
    line = line.strip().removeprefix("|")
    found = [cell.strip() for cell in _CELL.findall(line + " |")]
    return found[:-1] if len(found) > 1 and not found[-1] else found


def row(written: Iterable[str]) -> str:
    return f"| {' | '.join(written)} |\n"


def as_cell(text: str) -> str:
    return re.sub(r"[\\|]|<(?=br|!--)", r"\\\g<0>", tidy(text)).replace("\n", "<br>")


def cell_text(cell: str) -> str:
    return re.sub(r"\\([\\|<])|<br ?/?>", lambda found: found[1] or "\n", cell)


_TEXT_COLUMNS = [
    re.compile(names, re.I)
    for names in (
        "lesson|learn|takeaway|insight|教训",
        "rule|prevent|instead|规则",
        "fix|solution|correct",
        "note|descri|text|summary|what|mistake|pattern|problem",
    )
]
_NEUTRAL = re.compile(r"descri\w+|text|content|说明|描述|内容", re.I)
_MISHAP = re.compile("mistake|problem|wrong", re.I)
_SUBJECT_LENGTH = 40
_NUMBER_COLUMNS = ("#", "id", "no", "no.")


class Row(NamedTuple):
    line: int
    text: str
    fields: Fields
    # The name of the text's column, where the cell is no lesson without it: "Mistake".
    column: str = ""
    # What release 0.1.0 took for its text, if that was only a count.
    count_cell: str = ""
    # Each cell that says something with its column's name, if there are several.
    cells: Fields = ()

    @property
    def whole(self) -> str:
        """All that the row says. No one cell will do: a heading may be about any of them."""
        return "\n".join(f"{name}: {value}" for name, value in self.cells) or self.text

    def title(self, table: Table, *, is_governed: bool) -> str:
        """Its lesson. Under a heading, which may be about the slip, the first cell comes first."""
        values = [value for _, value in self.cells]
        if not values or self.column or not holds_lessons(table):
            return title_of(" — ".join(values) or self.text)
        name = table.columns[text_column(table)]
        if not is_governed:
            return title_of(self.text)
        subject = "" if self.cells[0][0] == name else f"{title_of(values[0], _SUBJECT_LENGTH)} — "
        return title_of(f"{subject}{name}: {self.text}")


def _worded_columns(table: Table) -> list[tuple[int, str]]:
    return [
        (position, name)
        for position, name in enumerate(table.columns)
        if name.casefold() not in (*FILING, *_NUMBER_COLUMNS) and "date" not in name.lower().split()
    ]


def text_column(table: Table) -> int:
    columns = _worded_columns(table)
    named = (at for pattern in _TEXT_COLUMNS for at, name in columns if pattern.search(name))
    return next(named, columns[-1][0] if columns else len(table.columns) - 1)


def holds_lessons(table: Table) -> bool:
    """Whether its text's column is named for one, so that a cell can stand alone."""
    return any(names.search(table.columns[text_column(table)]) for names in _TEXT_COLUMNS[:3])


def is_log(table: Table) -> bool:
    """Whether each row is an entry. Any other table says one thing, which takes all its cells."""
    is_numbered = len(_worded_columns(table)) < len(table.columns)
    return holds_lessons(table) or is_numbered or any(map(_MISHAP.search, table.columns))


def rows_of(page: Page, table: Table) -> Iterator[Row]:
    column = text_column(table)
    is_lesson = holds_lessons(table)
    for index in (index for index in table.rows if not page.hidden(index)):
        written = cells(page.lines[index])
        values = [tidy(cell_text(cell)) for cell in written]
        at = _filled(written, column)
        if at is not None and not is_placeholder(written[at]) and "YYYY-MM-DD" not in values[:at]:
            named = enumerate(zip(table.columns, values, strict=False))
            fields = tuple(pair for i, pair in named if i != at and pair[1])
            name = table.columns[at] if at < len(table.columns) else ""
            stands_alone = (is_lesson and at == column) or _NEUTRAL.fullmatch(name)
            count = values[column] if at != column and column < len(values) else ""
            said = tuple((table.columns[i], values[i]) for i in _telling(table, values))
            said = said if len(said) > 1 else ()
            yield Row(index, values[at], fields, "" if stands_alone else name, count, said)


def _telling(table: Table, values: list[str]) -> list[int]:
    """The places of a row's cells that are not a date, a number, a tag or a blank."""
    worded = (at for at, name in _worded_columns(table) if name and at < len(values))
    return [at for at in worded if values[at].strip("-—–") and not values[at].isdigit()]


def _filled(written: list[str], column: int) -> int | None:
    """The text's column or, where that is empty or only a count, the longest cell with a word."""
    if column < len(written) and written[column]:
        is_count = written[column].isdigit() and any(len(cell.split()) > 2 for cell in written)
        if not is_count:
            return column
    worded = (at for at, cell in enumerate(written) if re.search(r"[^\W\d]", cell))
    return max(worded, key=lambda at: len(written[at]), default=None)


def with_text(table: Table, line: str, text: str) -> str:
    """Each part of `text` that opens with a column's name goes to that column, and a part that was
    deleted leaves its cell empty. Any other text replaces the lesson's cell."""
    written = cells(line)
    values = [tidy(cell_text(cell)) for cell in written]
    names = {name: at for at, name in _worded_columns(table) if name and at < len(written)}
    opener = rf"(?m)^({'|'.join(map(re.escape, names))}):(?: |$)"
    before, *parts = re.split(opener, text) if len(_telling(table, values)) > 1 else [text]
    said = dict(zip(parts[::2], parts[1::2], strict=True))
    if before or 2 * len(said) < len(parts):
        written[_filled(written, text_column(table)) or 0] = as_cell(text)
        return row(written)
    given = dict.fromkeys(_telling(table, values), "") | {names[n]: v for n, v in said.items()}
    for at, value in given.items():
        written[at] = written[at] if tidy(value) == values[at] else as_cell(value)
    return row(written)


def new_row(page: Page, table: Table, text: str) -> str:
    last = cells(page.lines[table.end - 1]) if table.rows else []
    written = []
    for position, name in enumerate(column.casefold() for column in table.columns):
        if position == text_column(table):
            written.append(as_cell(text))
        elif name in _NUMBER_COLUMNS:
            above = last[position] if position < len(last) else "0"
            written.append(re.sub(r"\d{1,9}$", lambda n: f"{int(n[0]) + 1:0{len(n[0])}}", above))
        else:
            written.append(today() if name in CREATED else "")
    return row(written)
