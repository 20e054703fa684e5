"""What needs attention, the flow towards rules, and growth. Each line leads to its rows."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult

from workbench.actions.status import Status, status
from workbench.model.entry import KINDS, Kind
from workbench.model.filters import Filter
from workbench.text.dates import age, today
from workbench.text.strings import counted
from workbench.tui.blocks import joined, line
from workbench.tui.detail import is_at_risk
from workbench.tui.dialogs.base import Dialog, Shortcut
from workbench.tui.shell import Shell
from workbench.tui.tabs import FILL, Column
from workbench.tui.ui import Ui
from workbench.tui.widgets.rows import RowList

_WEEKS = 8
_LONGEST_BAR = 18
_MOST_TESTED = 2000


class _Level(NamedTuple):
    label: str
    kinds: tuple[Kind, ...]
    style: str
    pane: str
    tab: str


_LEVELS = (
    _Level("Proposals", ("proposal",), "accent", "Proposals", "Open"),
    _Level("↳ Learnings", ("learning",), "secondary", "Learnings", "Active"),
    _Level("  ↳ Hypotheses", ("hypothesis",), "warn", "Hypotheses", "Testing"),
    _Level("    ↳ Rules", ("rule",), "good", "Hypotheses", "Rules"),
    _Level("Facts", ("fact", "antipattern"), "primary", "Hypotheses", "Facts"),
)
# A week's bar is split by kind, in the colours of the flow above it.
_KIND_STYLES: dict[str, str] = {kind: level.style for level in _LEVELS for kind in level.kinds}
_BY_LEVEL = dict.fromkeys([*(kind for level in _LEVELS for kind in level.kinds), *KINDS])


class _Line(NamedTuple):
    label: Text
    figure: int | None = None
    note: Text = Text()
    # Headings and gaps lead nowhere, and the cursor passes over them.
    go: Callable[[], object] | None = None


class _Lines(RowList[_Line]):
    def move_to(self, at: int) -> None:
        stops = [place for place, row in enumerate(self.rows) if row.go] or [0]
        if at >= self.cursor:
            super().move_to(next((stop for stop in stops if stop >= at), stops[-1]))
        else:
            super().move_to(next((stop for stop in stops[::-1] if stop <= at), stops[0]))

    def clicked(self, at: int, event: events.Click) -> None:
        if self.rows[at].go:
            self.move_to(at)
            self.post_message(self.Chosen())


def overview(ui: Ui) -> None:
    read = partial(_lines, ui)
    ui.fetch(read, lambda lines: ui.open(Overview(ui, lines, read)))


class Overview(Dialog):
    def __init__(self, shell: Shell, lines: list[_Line], read: Callable[[], list[_Line]]) -> None:
        super().__init__(shell, "Overview", "large" if shell.folded else "small")
        self._read = read
        columns: list[Column[_Line]] = [
            Column("", 18, lambda row: row.label),
            Column("", 6, lambda row: "" if row.figure is None else str(row.figure), right=True),
            Column("", FILL, lambda row: row.note),
        ]
        self._list = _Lines(columns)
        self._list.show(lines)

    def body(self) -> ComposeResult:
        yield self._list

    def shortcuts(self) -> Sequence[Shortcut]:
        return [
            Shortcut("enter", "go to its rows", self.on_row_list_chosen),
            Shortcut("↑↓", "move"),
        ]

    def files_changed(self) -> None:
        def show(lines: list[_Line]) -> None:
            self._list.show(lines, self._list.cursor)

        self.shell.work.latest("overview", self._read, show)

    def on_row_list_chosen(self) -> None:
        if (row := self._list.row) and row.go:
            self.close()
            row.go()


def _lines(ui: Ui) -> list[_Line]:
    now, gap = status(ui.ws), _Line(Text())
    calm = _Line(Text("✓ Nothing", "good"), None, Text("all is decided and readable", "muted"))
    return [
        _Line(Text("Needs attention", "heading")),
        *([each for each in _attention(ui, now) if each.figure] or [calm]),
        gap,
        _Line(Text("Flow towards rules", "heading")),
        *_flow(ui, now),
        gap,
        _Line(Text("Growth by week", "heading")),
        *_growth(ui),
    ]


def _attention(ui: Ui, now: Status) -> Iterator[_Line]:
    ws = ui.ws

    def item(label: str, count: int, note: str, style: str, go: Callable[[], object]) -> _Line:
        return _Line(Text(label), count, line(note, style), go)

    oldest = f"the oldest for {age(now.oldest)}" if now.oldest else ""
    yield item("Proposals waiting", now.waiting, oldest, "warn", _to(ui, "Proposals", "Open"))
    ready = _to(ui, "Hypotheses", "Testing", "is:ready")
    yield item("Ready to be rules", now.ready, "with all their confirmations", "good", ready)
    testing = ws.index.search("", ws.own(Filter(kinds=("hypothesis",))))[:_MOST_TESTED]
    if risky := [entry for entry in testing if is_at_risk(ws.settings, entry)]:
        note = "one failure from the archive"
        yield item("Hypotheses at risk", len(risky), note, "bad", partial(ui.home.reveal, risky[0]))
    doubted = len(ws.index.search("is:doubted", ws.own(Filter())))
    note = "failed, and not confirmed since"
    yield item("Doubted", doubted, note, "warn", partial(_search, ui, "is:doubted"))
    if now.prune_recommended:
        note = f"a prune is recommended above {ws.settings.prune_above:,}"
        yield item("Learnings", now.counts["learning"], note, "warn", partial(ui.run, "prune"))
    note = "skipped, and kept as they are"
    yield item("Problems in files", now.problems, note, "bad", partial(ui.run, "doctor"))
    stale = now.stale_exports
    yield item("Outdated exports", len(stale), ", ".join(stale), "warn", partial(ui.run, "export"))


def _flow(ui: Ui, now: Status) -> Iterator[_Line]:
    counts = now.counts | {"proposal": now.waiting}
    promoted = ui.ws.index.counts("kind", "is:promoted", ui.ws.own(Filter())).get("learning", 0)
    mistakes = counts["antipattern"]
    notes = {
        "learning": f"{promoted:,} promoted" if promoted else "",
        "hypothesis": f"{now.ready:,} ready" if now.ready else "",
        "fact": counted(mistakes, "anti-pattern") if mistakes else "",
    }
    totals = {level: sum(counts[kind] for kind in level.kinds) for level in _LEVELS}
    for level, total in totals.items():
        bar = _bar({level.kinds[0]: total}, max(totals.values()))
        chart = joined([bar, Text(notes.get(level.kinds[0], ""), "muted")], "  ")
        yield _Line(Text(level.label), total, chart, _to(ui, level.pane, level.tab))


def _growth(ui: Ui) -> Iterator[_Line]:
    """The weeks up to the last that has an entry, so that a quiet workspace still has a chart."""
    weeks: dict[date, dict[str, int]] = {}
    for kind in _BY_LEVEL:
        for day, count in ui.ws.index.counts(
            "week", where=ui.ws.own(Filter(kinds=(kind,)))
        ).items():
            if day <= today():
                weeks.setdefault(date.fromisoformat(day), {})[kind] = count
    if not weeks:
        yield _Line(Text("No dated entries", "muted"))
        return
    recent = (max(weeks) - timedelta(weeks=back) for back in range(_WEEKS))
    shown = {monday: weeks.get(monday, {}) for monday in recent if monday >= min(weeks)}
    most = max(sum(kinds.values()) for kinds in shown.values())
    for monday, kinds in shown.items():
        label, query = f"Week of {monday}", f"after:{monday} before:{monday + timedelta(weeks=1)}"
        if kinds:
            chart = joined([_bar(kinds, most), Text(_chiefly(kinds), "muted")], "  ")
            yield _Line(Text(label), sum(kinds.values()), chart, partial(_search, ui, query))
        else:
            yield _Line(Text(label, "muted"), 0)


def _bar(counts: dict[str, int], most: int) -> Text:
    """A stretch for each kind that has entries, however few."""
    return Text.assemble(
        *(
            ("▆" * max(round(_LONGEST_BAR * count / most), 1), _KIND_STYLES.get(kind, "muted"))
            for kind, count in counts.items()
            if count
        )
    )


def _chiefly(counts: dict[str, int]) -> str:
    kind = max(counts, key=counts.__getitem__)
    others = sum(counts.values()) - counts[kind]
    return counted(counts[kind], kind) + (f", {counted(others, 'other')}" if others else "")


def _to(ui: Ui, pane: str, tab: str, query: str = "") -> Callable[[], None]:
    return partial(ui.show, pane, tab, query=query)


def _search(ui: Ui, query: str) -> None:
    ui.show("Learnings", "Active")
    ui.home.set_query(query)
