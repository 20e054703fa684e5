"""Changes on their way to the disk, and the news of them on the way back."""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from functools import partial

from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.text.strings import counted, one_line
from workbench.tui.batch import Batch
from workbench.tui.lists import Lists
from workbench.tui.shell import Shell
from workbench.tui.tabs import current
from workbench.workspace import Workspace

REPLANNED = "had changed since it was shown, so this was planned again"
UNDO_OFFER = " ({undo} to undo)"
Verb = Callable[[Workspace, list[Entry]], Plan]


class Changes:
    def __init__(self, shell: Shell, lists: Lists) -> None:
        self.shell, self.lists = shell, lists
        # What the last change asked the person to run.
        self.follow_up: Sequence[str] = ()
        # Why changes of the burst under way were refused. The news of the others must not hide it.
        self.refused: list[str] = []

    def perform(
        self,
        plan: Callable[[], Plan],
        size: int = 1,
        on_written: Callable[[Plan], object] | None = None,
    ) -> Coroutine[None, None, Plan]:
        """Queue `plan` at once, for the writer's thread. `size` is how many entries it is about."""
        shell, batch = self.shell, Batch(self.shell, size)
        planner, tell = partial(batch.plan, plan), on_written and partial(shell.post, on_written)
        written = shell.work.write(lambda: shell.ws.perform(planner, on_written=tell)[0])

        async def watched() -> Plan:
            with batch.shown():
                return await written

        return watched()

    async def announce(self, plan: Plan) -> None:
        """Say what a plan did, as the lists come to show it."""
        await self.lists.reload()
        self.say(plan)

    def say(self, plan: Plan) -> None:
        shell, spell = self.shell, self.shell.keymap.spell
        self.follow_up = plan.follow_up or self.follow_up
        more = [(why, "bad") for why in dict.fromkeys(self.refused)]
        more += [(warning, "warn") for warning in plan.warnings]
        if plan.follow_up:
            commands = " ; ".join(dict.fromkeys(plan.follow_up))
            more.append((spell("To finish, run ({copy_commands} copies): ") + commands, "accent"))
        if plan:
            shell.say(plan.summary + spell(UNDO_OFFER), "good", *more)
        else:
            shell.say("Nothing changed", "", *more)


def planner(ws: Workspace, verb: Verb, shown: Sequence[Entry]) -> Callable[[], Plan]:
    """Plans `verb` on the entries as they are by then, and says so if they have changed."""

    def plan() -> Plan:
        pairs = list(zip(shown, current(ws, shown), strict=True))
        if gone := [old for old, new in pairs if new is None]:
            what = f"'{one_line(gone[0].title, 60)}'"
            what = what if len(gone) == 1 else counted(len(gone), "entry")
            raise Refusal(f"{what} changed or went meanwhile", "Nothing was done; look again")
        made = verb(ws, [new for _, new in pairs if new])
        notes = [
            f"'{one_line(old.title, 60)}' {REPLANNED}"
            for old, new in pairs
            if new and new.text != old.text
        ]
        return made._replace(warnings=(*notes[:3], *made.warnings))

    return plan


def on_entries(
    ws: Workspace,
    entries: Sequence[Entry],
    verb: Callable[[Mapping[str, str], Workspace, list[Entry]], Plan],
) -> Callable[[Mapping[str, str]], Plan]:
    """A preview's `plan`, over the entries as they are each time it is made."""
    return lambda values: planner(ws, partial(verb, values), entries)()
