"""Start or join a review, and its screen: the verb keys cast votes, and all see one item."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult

from workbench.disk.journal import Record
from workbench.features.review import session
from workbench.features.review.events import VERDICTS, Item, Review, Verdict
from workbench.features.review.session import current_review, entry_of, outcome, told
from workbench.model.entry import Entry
from workbench.model.errors import Refusal, RiskyStep
from workbench.model.plan import Plan
from workbench.text.strings import counted, split_tags
from workbench.tui.blocks import Block, Labelled, joined, line, meter, notice, plain
from workbench.tui.changes import Changes, planner
from workbench.tui.dialogs.base import Dialog, Reader, Shortcut, copy
from workbench.tui.dialogs.fields import Choice, Line, Values
from workbench.tui.dialogs.lists import Option, Picker
from workbench.tui.dialogs.preview import Preview
from workbench.tui.full_detail import whole
from workbench.tui.keys import Press
from workbench.tui.markdown import StoredMarkdown
from workbench.tui.ui import Ui
from workbench.tui.verbs.history import StepWarning
from workbench.tui.verbs.promote import open_promotion
from workbench.tui.widgets.bars import Bar, Hint, hint_line
from workbench.tui.widgets.viewport import Page
from workbench.workspace import Workspace

_VERDICT_STYLES = {"promote": "good", "confirm": "good", "keep": "secondary", "archive": "warn"}


class View(NamedTuple):
    review: Review
    item: Item
    # None when it has gone from the files.
    entry: Entry | None
    # What was done to it, such as "Promoted".
    done: str | None
    detail: list[Block]
    # How each item of the agenda stands.
    standings: list[str]
    # How many still need a vote from whoever is at the keyboard.
    left: int

    @property
    def offer(self) -> str | None:
        """The agreed action that has yet to be carried out."""
        verdict = self.review.agreement(self.item)
        return verdict if self.entry and not self.done and verdict != "keep" else None


def look(ws: Workspace) -> View | None:
    """In a worker. None once the review has ended."""
    if (review := current_review(ws)) is None:
        return None
    item = review.item
    entry, done = entry_of(ws, item), outcome(ws, review, item)
    gone = [line(item.topic.title, "strong"), notice("It is no longer in the files.")]
    detail = list(whole(ws, entry)) if entry else gone
    standings = [
        told(made[-1]).lower() if (made := outcome(ws, review, i)) else review.standing(i)
        for i in review.items
    ]
    left = len(session.left_for(ws, review, ws.who))
    return View(review, item, entry, told(done[-1]) if done else None, detail, standings, left)


def progress(view: View) -> Text:
    review = view.review
    voted = sum(not review.yet_to_vote(item) for item in review.items)
    place = Text(f"{review.position + 1} of {len(review.items)}", "heading")
    bar = Text.assemble(
        meter(voted, len(review.items), "good", 16), (f" {voted} voted on", "muted")
    )
    if review.shared:
        agreed = sum(bool(review.agreement(item)) for item in review.items)
        disputed = sum(map(review.is_disputed, review.items))
        counts = [(agreed, "agreed", "good"), (disputed, "disputed", "warn")]
        counts.append((view.left, "for you", "key"))
        bar = joined(Text(f"{n} {what}", style if n else "muted") for n, what, style in counts)
    return joined([place, bar, line(view.item.topic.why, "secondary")], "   ")


def votes(view: View, seat: str) -> Iterator[Block]:
    rows = []
    for name in view.review.reviewers:
        vote, here = view.item.votes.get(name), name == seat
        label = line(name, "key" if here else "", 18)
        said = Text("yet to vote" + ", at this keyboard" * here, "muted")
        if vote:
            verdict = Text(vote.verdict.upper(), _VERDICT_STYLES.get(vote.verdict, "bad"))
            said = joined([verdict, vote.note], "  ")
        rows.append((Text.assemble(("▶ " if here else "  ", "key"), label), said))
    yield Labelled(rows)
    if view.item.lapsed:
        yield notice(f"{view.item.lapse}.")
    yield _standing(view)
    if view.review.shared and not view.left:
        yield plain(f"Your votes are in {view.review.path}. Commit and push it.", "muted")


def _standing(view: View) -> Block:
    review, item = view.review, view.item
    if view.done:
        return notice(view.done, "good")
    if verdict := review.agreement(item):
        then = "shows the change" if verdict == "promote" else "does it"
        return notice(f"Agreed to {verdict}" + (f". Enter {then}." if view.offer else ""), "good")
    if review.is_disputed(item):
        return notice("You disagree. That goes in the minutes, and nothing changes.")
    return notice(f"Waiting for {' and '.join(review.yet_to_vote(item))}", "muted")


# Runs in a worker, and may give something to say.
Job = Callable[[], Block | None]
# Queues a plan that needs no preview, and calls back once it is done.
Change = Callable[[Callable[[], Plan], Callable[[Plan], object]], Awaitable[None]]


class ReviewScreen(Dialog):
    closing_label = "leave"

    def __init__(self, changes: Changes, change: Change) -> None:
        super().__init__(changes.shell, "Pair review")
        self._changes, self._change = changes, change
        self.view: View | None = None
        self._progress = Bar(lambda _: progress(self.view) if self.view else Text())
        self._votes, self._detail = Page(), Page()
        self._votes.can_focus = False
        # The item whose promotion this terminal has opened.
        self._promoting: str | None = None
        self._seated = self.shell.ws.who
        # The answer to the last key. It stays until the next, whatever the files do meanwhile.
        self._said: list[Block] = []

    def body(self) -> ComposeResult:
        yield self._progress
        yield self._votes.add_class("fitted")
        yield self._detail.add_class("below")
        yield Bar(self._ballot, id="ballot")

    def on_mount(self) -> None:
        self._after(lambda: None)

    def close(self) -> None:
        """The keyboard goes back to whoever sat down at it."""
        self.shell.ws.who = self._seated
        super().close()

    def press(self, press: Press) -> bool:
        self._said = []
        return super().press(press)

    def files_changed(self) -> None:
        self.shell.work.start(self._catch_up())

    def on_screen_resume(self) -> None:
        ref, self._promoting = self._promoting, None
        if ref:
            self._move_past(ref)
        else:
            self.files_changed()

    def shortcuts(self) -> Sequence[Shortcut]:
        if (view := self.view) is None:
            return ()
        ws, agenda = self.shell.ws, Shortcut("tab", "agenda", partial(self._agenda, view))
        return [
            self._onward(view),
            agenda if view.review.shared else Shortcut("swap", "swap", self._swap),
            Shortcut("edit", "note", self._note),
            Shortcut("export", "finish", self._finish),
            Shortcut("down", "skip", partial(self._step, 1)),
            Shortcut("up", "back", partial(self._step, -1)),
            Shortcut(
                "undo", "undo", partial(self._take_back, lambda: ws.take_back("undo", ws.who))
            ),
            *([] if view.review.shared else [agenda]),
            Shortcut("copy_text", "copy summary", self._copy_summary),
            Shortcut("redo", "", partial(self._take_back, lambda: ws.take_back("redo", ws.who))),
            *(Shortcut(verdict, "", partial(self._vote, verdict)) for verdict in VERDICTS),
        ]

    def _onward(self, view: View) -> Shortcut:
        """What enter does. It skips nothing, since both reviewers may press it for one item."""
        review = view.review
        if view.offer:
            return Shortcut("enter", view.offer, partial(self._carry_out, view))
        # In a shared review the others vote later, and nobody waits for them.
        awaited = [
            n for n in review.yet_to_vote(view.item) if not review.shared or n == self.shell.ws.who
        ]
        if view.entry and not view.done and awaited:
            first = "Vote first" if review.shared else "Everyone votes first"
            said = notice(self.shell.keymap.spell(first + ". {down} skips it."))
            return Shortcut("enter", "", partial(self._show, view, said))
        if review.shared and review.position + 1 == len(review.items):
            return Shortcut("enter", "agenda", partial(self._agenda, view))
        if review.position + 1 == len(review.items):
            return Shortcut("enter", "finish", self._finish)
        return Shortcut("enter", "next", partial(self._step, 1))

    def _ballot(self, width: int) -> Text:
        hints = [
            Hint(self.shell.keymap.key(v, False), v, v, at) for at, v in enumerate(VERDICTS, 1)
        ]
        return Text.assemble(("Vote  ", "heading"), hint_line(hints, width - 6))

    def _vote(self, verdict: Verdict) -> None:
        ws, view = self.shell.ws, self.view
        if view and (entry := view.entry):
            earlier = view.item.votes.get(who := ws.who)
            note = earlier.note if earlier and earlier.verdict == verdict else ""
            self._record(lambda: session.vote(ws, entry, verdict, who, note))

    def _note(self) -> None:
        shell, view = self.shell, self.view
        vote = view.item.votes.get(shell.ws.who) if view else None
        if not (view and vote and (entry := view.entry)):
            self._show(view, notice("Vote first. The note goes with your vote."))
            return

        def plan(values: Values) -> Plan:
            return session.vote(shell.ws, entry, vote.verdict, vote.who, values["note"])

        heading, note = f"Why {vote.who} votes to {vote.verdict}", Line("note", "Note", vote.note)
        shell.open(
            Preview(self._changes, heading, plan, [note], verb="save", diff=False, then=self._hush)
        )

    def _swap(self) -> None:
        if view := self.view:
            names = view.review.reviewers
            self.shell.ws.who = names[(names.index(self.shell.ws.who) + 1) % len(names)]
            self._show(view)

    def _step(self, by: int) -> None:
        if self.view and 0 <= (to := self.view.review.position + by) < len(self.view.review.items):
            self._record(lambda: session.go_to(self.shell.ws, to))

    def _agenda(self, view: View) -> None:
        def go(to: int) -> None:
            self._record(lambda: session.go_to(self.shell.ws, to))

        rows = enumerate(zip(view.review.items, view.standings, strict=True))
        options = [Option(said, partial(go, at), item.topic.title) for at, (item, said) in rows]
        self.shell.open(Picker(self.shell, "The agenda", options, cursor=view.review.position))

    def _copy_summary(self) -> None:
        shell = self.shell
        shell.fetch(
            lambda: session.minutes(shell.ws, session.open_review(shell.ws)),
            lambda text: copy(shell, text, "the summary"),
        )

    def _carry_out(self, view: View) -> None:
        """As outside a review, only a promotion has a preview."""
        shell, ref, entries = self.shell, view.item.topic.ref, [view.entry] if view.entry else []
        if view.offer == "promote":
            self._promoting = ref
            open_promotion(
                self._changes, entries, (), lambda ws, now, how: session.carry_out(ws, now[0], how)
            )
        else:
            plan = planner(shell.ws, lambda ws, now: session.carry_out(ws, now[0]), entries)
            shell.keyboard.hold(self._change(plan, lambda _: self._move_past(ref)))

    def _move_past(self, ref: str) -> None:
        self._record(lambda: session.move_past(self.shell.ws, ref))

    def _take_back(self, step: Callable[[], Record]) -> None:
        def job() -> Block:
            record = step()
            said = "Undid" if record.action == "undo" else "Redid"
            return notice(f"{said}: {record.summary}", "good")

        self._after(job)

    def _finish(self) -> None:
        shell, verb = self.shell, "write the minutes"
        shell.open(
            Preview(
                self._changes,
                "End the review",
                lambda _: session.end(shell.ws),
                verb=verb,
                then=self._hush,
            )
        )

    def _hush(self, _: Plan) -> None:
        """The screen shows the result, and a message would cover its keys."""
        self.shell.say("")

    def _record(self, plan: Callable[[], Plan]) -> None:
        def job() -> None:
            self.shell.ws.perform(plan)

        self._after(job)

    def _after(self, job: Job) -> None:
        """Later keys wait, so that each vote lands on the item that was on screen."""
        self.shell.keyboard.hold(self.shell.work.start(self._catch_up(job)))

    async def _catch_up(self, job: Job = lambda: None) -> None:
        def looked() -> tuple[View | None, Block | None]:
            try:
                said = job()
            except RiskyStep:
                raise
            except Refusal as refusal:
                said = notice(str(refusal), "bad")
            return look(self.shell.ws), said

        try:
            view, said = await self.shell.work.write(looked)
        except RiskyStep as risky:
            self.shell.open(StepWarning(self.shell, risky, self._take_back))
            return
        if view:
            self._show(view, said)
        else:
            await self._show_minutes()

    def _show(self, view: View | None, said: Block | None = None) -> None:
        if view and self.is_attached:
            self._said = [said] if said else self._said
            same = bool(self.view and self.view.item.topic == view.item.topic)
            self.view = view
            self._votes.show([*votes(view, self.shell.ws.who), *self._said])
            self._detail.show(view.detail, keep_place=same)
            self._progress.refresh()
            self.hints.refresh()

    async def _show_minutes(self) -> None:
        shell = self.shell
        path, text = await shell.work.write(lambda: session.latest_minutes(shell.ws))
        if self.is_active:
            self.close()
            del shell.ws.who
            shell.open(Reader(shell, f"The review has ended: {path}", [StoredMarkdown(text)], text))


def review(ui: Ui) -> None:
    def go(found: tuple[Review | None, str]) -> None:
        running, who = found
        if running is None:
            _start(ui, who)
        elif who in running.reviewers[0 if running.shared else 1 :]:
            _sit(ui, who)
        else:
            # Two terminals of one account share the first name, so it can't be taken for granted.
            options = [Option(name, partial(_sit, ui, name)) for name in running.reviewers]
            cursor = 0 if who in running.reviewers else 1
            ui.open(Picker(ui, "Who is at this keyboard?", options, cursor=cursor))

    ui.fetch(lambda: (current_review(ui.ws), ui.ws.who), go)


def follow(ui: Ui) -> None:
    """In the watcher's thread."""
    ui.post(_announce, ui, current_review(ui.ws))


def _announce(ui: Ui, running: Review | None) -> None:
    ui.banners.pop("review", None)
    if running:
        place = f"{running.position + 1}/{len(running.items)}"
        what = "shared review" if running.shared else f"review {place}"
        ui.banners["review"] = ui.keymap.spell(f"{what}: {{review}} joins")
    ui.home.show_state()
    for screen in ui.app.screen_stack:
        if isinstance(screen, ReviewScreen):
            screen.files_changed()


def _start(ui: Ui, who: str) -> None:
    agenda = ui.entries if ui.home.pane.marks else []

    def plan(values: Values) -> Plan:
        return session.start(
            ui.ws, split_tags(values["others"]), agenda, values["where"] == "shared"
        )

    def started(done: Plan) -> None:
        ui.memory.put("review", {"others": others.value, "where": where.value})
        if not done.follow_up:
            ui.say(done.summary, "good")
        _sit(ui, who)

    what = f"the {counted(len(agenda), 'marked row')}" if agenda else "everything that waits"
    intro = [
        plain(f"{who} and the others vote on {what}. Nothing changes until all agree.", "muted")
    ]
    last = ui.memory.get("review").get("others", "")
    others = Line("others", "With", last, "the other reviewers, separated by commas")
    places = {"here": "in this checkout", "shared": "in separate clones, by git"}
    where = Choice("where", "Vote", places, ui.memory.get("review").get("where"))
    ui.open(
        Preview(
            ui.changes,
            "Pair review",
            plan,
            [others, where],
            verb="start",
            intro=intro,
            diff=False,
            then=started,
        )
    )


def _sit(ui: Ui, name: str) -> None:
    # Their name goes on what they do from here, so that each undoes only their own steps.
    ui.ws.who = name
    ui.open(ReviewScreen(ui.changes, ui.change))
