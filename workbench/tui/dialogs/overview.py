"""What needs attention, the flow towards rules, and growth. Each line leads to its rows."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult

from workbench.actions.status import Status, status
from workbench.model.filters import Filter
from workbench.model.text import counted
from workbench.model.times import age, today
from workbench.tui.blocks import line, meter
from workbench.tui.detail import is_at_risk
from workbench.tui.dialogs.base import Dialog, Shortcut
from workbench.tui.tabs import FILL, Column
from workbench.tui.ui import Ui
from workbench.tui.widgets.rows import RowList

_WEEKS = 8
_BAR = 24


class _Line(NamedTuple):
    label: Text
    figure: int | None = None
    note: Text = Text()
    # Headings and gaps lead nowhere, and the cursor passes over them.
    go: Callable[[], object] | None = None


class _Lines(RowList[_Line]):
    def move_to(self, at: int) -> None:
        ahead = 1 if at >= self.cursor else -1
        stops = [place for place, row in enumerate(self.rows) if row.go] or [0]
        super().move_to(min(stops, key=lambda place: ((place - at) * ahead < 0, abs(place - at))))

    def clicked(self, at: int, event: events.Click) -> None:
        if self.rows[at].go:
            self.move_to(at)
            self.post_message(self.Chosen())


def overview(ui: Ui) -> None:
    ui.fetch(lambda: _lines(ui), lambda lines: ui.open(Overview(ui, lines)))


class Overview(Dialog):
    def __init__(self, ui: Ui, lines: list[_Line]) -> None:
        super().__init__(ui, "Overview", "large" if ui.home.folded else "small")
        columns: list[Column[_Line]] = [
            Column("", 22, lambda row: row.label),
            Column("", 7, lambda row: Text("" if row.figure is None else f"{row.figure:,}"), True),
            Column("", FILL, lambda row: row.note),
        ]
        self._list = _Lines(columns)
        self._list.show(lines)

    def body(self) -> ComposeResult:
        yield self._list

    def shortcuts(self) -> Sequence[Shortcut]:
        return [Shortcut("enter", "go to its rows", self.on_row_list_chosen)]

    def files_changed(self) -> None:
        shown = self._list
        self.ui.work.latest(
            "overview", lambda: _lines(self.ui), lambda x: shown.show(x, shown.cursor)
        )

    def on_row_list_chosen(self) -> None:
        if (row := self._list.row) and row.go:
            self.close()
            row.go()


def _lines(ui: Ui) -> list[_Line]:
    now, gap = status(ui.ws), _Line(Text())
    calm = _Line(
        Text("Nothing", "muted"), note=Text("all is decided, and every file was read", "muted")
    )
    return [
        _Line(Text("Needs attention", "heading")),
        *([each for each in _attention(ui, now) if each.figure] or [calm]),
        gap,
        _Line(Text("Flow towards rules", "heading")),
        *_flow(ui, now),
        gap,
        _Line(Text("New entries by week", "heading")),
        *_growth(ui),
    ]


def _attention(ui: Ui, now: Status) -> Iterator[_Line]:
    ws = ui.ws

    def item(label: str, count: int, note: str, style: str, go: Callable[[], object]) -> _Line:
        return _Line(Text(label), count, line(note, style), go)

    oldest = f"the oldest for {age(now.oldest)}" if now.oldest else ""
    yield item("Proposals waiting", now.waiting, oldest, "warn", _to(ui, "Proposals", "Open"))
    ready = _to(ui, "Hypotheses", "Testing", "is:ready")
    yield item("Ready to be rules", now.ready, "they have their confirmations", "good", ready)
    testing = ws.index.search("", ws.own(Filter(kinds=("hypothesis",))))[:2000]
    if risky := [entry for entry in testing if is_at_risk(ws.settings, entry)]:
        note = "one more failure archives it"
        yield item("Hypotheses at risk", len(risky), note, "bad", partial(ui.reveal, risky[0]))
    doubted = len(ws.index.search("is:doubted", ws.own(Filter())))
    yield item(
        "Doubted", doubted, "not confirmed since", "warn", partial(_search, ui, "is:doubted")
    )
    excess = now.counts["learning"] * now.prune_recommended
    note = f"a prune is recommended above {ws.settings.prune_above:,}"
    yield item("Learnings", excess, note, "warn", partial(ui.run, "prune"))
    note = "skipped, and kept as they are"
    yield item("Problems in files", now.problems, note, "bad", partial(ui.run, "doctor"))
    stale = now.stale_exports
    yield item("Outdated exports", len(stale), ", ".join(stale), "warn", partial(ui.run, "export"))


def _flow(ui: Ui, now: Status) -> Iterator[_Line]:
    ws, counts = ui.ws, now.counts
    promoted = ws.index.counts("kind", "is:promoted", ws.own(Filter())).get("learning", 0)
    facts = counts["fact"] + counts["antipattern"]
    stages = [
        ("Proposals", now.waiting, "accent", "", ("Proposals", "Open")),
        (
            "↳ Learnings",
            counts["learning"],
            "secondary",
            f"{promoted:,} promoted",
            ("Learnings", "Active"),
        ),
        (
            "  ↳ Hypotheses",
            counts["hypothesis"],
            "warn",
            f"{now.ready:,} ready",
            ("Hypotheses", "Testing"),
        ),
        ("    ↳ Rules", counts["rule"], "good", "", ("Hypotheses", "Rules")),
        (
            "Facts",
            facts,
            "primary",
            counted(counts["antipattern"], "anti-pattern"),
            ("Hypotheses", "Facts"),
        ),
    ]
    most = max(stage[1] for stage in stages)
    for label, count, style, note, place in stages:
        chart = Text.assemble(
            meter(count, most, style, _BAR), (f"  {note}" * (note[:1] != "0"), "muted")
        )
        yield _Line(Text(label), count, chart, _to(ui, *place))


def _growth(ui: Ui) -> Iterator[_Line]:
    """The weeks up to the last that has an entry, so that a quiet workspace still has a chart."""
    by_week = ui.ws.index.counts("week", where=ui.ws.own(Filter()))
    if not (past := [monday for monday in by_week if monday <= today()]):
        yield _Line(Text("No dated entries yet", "muted"))
        return
    mondays = [date.fromisoformat(max(past)) - timedelta(weeks=back) for back in range(_WEEKS)]
    most = max(by_week.get(str(monday), 0) for monday in mondays)
    for monday in mondays:
        count, query = by_week.get(str(monday), 0), f"after:{monday} before:{monday + timedelta(7)}"
        go = partial(_search, ui, query) if count else None
        yield _Line(Text(f"Week of {monday}"), count, meter(count, most, "primary", _BAR), go)


def _to(ui: Ui, pane: str, tab: str, query: str = "") -> Callable[[], None]:
    return partial(ui.show, pane, tab, query=query)


def _search(ui: Ui, query: str) -> None:
    ui.show("Learnings", "Active")
    ui.home.set_query(query)
