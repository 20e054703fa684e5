"""Actions, and what their handlers are given: the shell, the main screen and ways to change."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

from workbench.model.entry import Entry
from workbench.model.errors import Exposing, Refusal, Unapproved
from workbench.model.plan import Plan
from workbench.registry import load
from workbench.tui.batch import Cancelled
from workbench.tui.changes import Changes, Verb, planner
from workbench.tui.home import Home
from workbench.tui.keys import Binding
from workbench.tui.shell import Shell
from workbench.tui.tabs import EntryTab, Pane
from workbench.tui.widgets.viewport import PaintedApp
from workbench.workspace import Workspace

Handler = Callable[["Ui"], object]


@dataclass(frozen=True)
class Action(Binding):
    # A function, or "module:function" below `workbench`, imported when first needed.
    run: str | Handler = ""
    # The id of the action that it is listed after, if not the one before it.
    after: str = ""


class Feature(NamedTuple):
    """What a feature adds to the app. It is imported before the first frame, so it is light."""

    # Rows of the action table. Footer, help, palette and key reference follow from them.
    actions: Sequence[Action] = ()
    panes: Sequence[Pane] = ()
    # By a pane's name and an action's id: what runs there in place of that action's own handler.
    overrides: Mapping[tuple[str, str], str | Handler] = {}
    # Run in the watcher's thread after each look at the files, the first included.
    tick: Handler | None = None
    # More folders whose changes cause a tick.
    folders: Callable[[Workspace], Iterable[str]] | None = None
    # Run once an agent has been connected.
    on_connect: Handler | None = None
    # Stylesheets: a name in styles/, or the path of one in the feature's own folder.
    styles: Sequence[str | Path] = ()


def live(entry: Entry) -> str | None:
    """The `on` of an action for any entry that is not archived."""
    return "It is archived: restore it first" if entry.archived else None


def handler(run: str | Handler) -> Handler:
    return cast(Handler, load("workbench", run)) if isinstance(run, str) else run


def at_once(verb: str, becomes: str | None = None) -> Handler:
    """The handler of a verb that asks nothing. `verb` names a function of (workspace, entries)."""

    def plan(ws: Workspace, entries: list[Entry]) -> Plan:
        # Imported in the writer's thread, so that the first key is as quick as the second.
        return cast(Verb, load("workbench", verb))(ws, entries)

    return lambda ui: ui.change_selection(plan, becomes)


class Ui(Shell):
    """Only handlers take it. A dialog takes the `Shell`, or `Changes` if it writes."""

    def __init__(
        self, app: PaintedApp, ws: Workspace, actions: Sequence[Action], features: Sequence[Feature]
    ) -> None:
        super().__init__(app, ws, actions)
        self.features, self.handlers = features, {action.id: action.run for action in actions}
        self._overrides = {at: run for f in features for at, run in f.overrides.items()}
        self._under_way = 0

    def start(self, panes: Sequence[Pane]) -> Home:
        self._loop = asyncio.get_running_loop()
        self.home = Home(self, panes, self.run, self.objection)
        self.lists, self.show = self.home.lists, self.home.show_pane
        self.changes = Changes(self, self.lists)
        return self.home

    @property
    def entries(self) -> list[Entry]:
        """The marked entries, else the one under the cursor."""
        return [row for row in self.home.pane.selected() if isinstance(row, Entry)]

    def objection(self, action: Binding, rows: Sequence[Any] | None = None) -> str | None:
        """Why `action` can't be used now, if it can't."""
        view = self.home.pane
        if action.writes and self.ws.read_only:
            return "The workbench is read-only. Start it without --read-only to change files"
        if action.panes and view.pane.name not in action.panes:
            return f"That works in {' and '.join(action.panes)}"
        if action.on is None or (view.pane.name, action.id) in self._overrides:
            return None
        rows = view.selected() if rows is None else rows
        if not rows or not isinstance(rows[0], Entry):
            return f"There is no entry here to {action.label}"
        reasons = [action.on(row) for row in rows]
        return reasons[0] if all(reasons) else None

    def run(self, name: str) -> None:
        with self.work.reporting():
            if objection := self.objection(self.keymap.actions[name]):
                self.say(objection, "warn")
            else:
                own = self._overrides.get((self.home.pane.pane.name, name))
                handler(own or self.handlers[name])(self)

    def reload(self) -> "asyncio.Future[None]":
        """Search again, and draw the lists, the detail and the bars."""
        return self.lists.reload()

    def reload_at_once(self) -> None:
        """The same, with the focused pane drawn ahead of the next frame."""

        async def steps() -> None:
            await self.reload()
            self.home.paint_now(self.home.pane)

        self.work.start(steps())

    def reveal_first(self, plan: Plan) -> None:
        """Go to the first entry that a plan has made."""
        ref, reveal = plan.refs[0], self.home.reveal
        self.fetch(lambda: self.ws.index.get(ref), lambda entry: reveal(entry) if entry else None)

    def change_selection(self, verb: Verb, becomes: str | None = None) -> None:
        """Act at once on the selected entries. `becomes` is the status that they will have."""
        view, entries = self.home.pane, self.entries
        goes = becomes and isinstance(view.tab, EntryTab) and not view.tab.holds(becomes)
        leaving = {entry.ref for entry in entries} if goes else set()
        tab, marks = view.tab, {entry.ref: entry for entry in entries if view.marked}
        view.unmark()
        view.send_off(leaving)
        # Before the writer starts, with which the drawing would have to share the interpreter.
        self.home.paint_now(view, self.home.detail)

        def arrived(_: object) -> None:
            view.stop_hiding(leaving)
            self.home.follow_cursor()

        def refused() -> None:
            if view.tab is tab:
                view.marks = marks | view.marks

        plan = planner(self.ws, verb, entries)
        self.change(plan, size=len(entries), refused=refused).add_done_callback(arrived)

    def change(
        self,
        plan: Callable[[], Plan],
        then: Callable[[Plan], object] | None = None,
        *,
        size: int = 1,
        refused: Callable[[], None] = lambda: None,
    ) -> "asyncio.Task[None]":
        """Queue a change to `size` entries that needs no preview."""
        changes, is_said = self.changes, False

        def say(done: Plan) -> None:
            nonlocal is_said
            if not is_said:
                is_said = True
                changes.say(done)

        def say_if_on_screen(done: Plan) -> None:
            # With others under way, the news must keep its order.
            if self._under_way == 1 and self.home.pane.hides(done.refs):
                say(done)
                self.home.paint_now(self.status)

        self._under_way += 1
        # A batch keeps the status line for its progress until the index has it too.
        written = changes.perform(
            self.ws.guarded(plan), size, say_if_on_screen if size == 1 else None
        )

        async def steps() -> None:
            try:
                done = await written
            except (Unapproved, Exposing):
                from workbench.tui.dialogs.preview import Preview

                self.open(Preview(changes, "Approve", lambda _: plan(), then=then))
            except Refusal as refusal:
                refused()
                self.reload()
                if isinstance(refusal, Cancelled):
                    self.say(str(refusal), "warn")
                    return
                changes.refused.append(str(refusal))
                raise
            else:
                say_if_on_screen(done)
                await self.reload()
                say(done)
                if then:
                    then(done)
            finally:
                self._under_way -= 1
                if not self._under_way:
                    changes.refused.clear()

        return self.work.start(steps())
