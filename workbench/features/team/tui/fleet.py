"""Fetch from the fleet, sync to it, and see which members have a rule."""

from collections.abc import Iterator

from workbench.features.team import fetching, sync
from workbench.features.team.fleet import find_fleet
from workbench.features.team.tui.verbs import mine
from workbench.model import Progress
from workbench.model.entry import Entry
from workbench.model.plan import Plan
from workbench.text.strings import listed
from workbench.tui.blocks import Block, Heading, Labelled, plain
from workbench.tui.dialogs.preview import Preview
from workbench.tui.ui import Ui
from workbench.workspace import Workspace

_HOW_TO_SYNC = "'team sync' in the palette writes it to them."


def team_fetch(ui: Ui) -> None:
    def job(progress: Progress) -> tuple[list[fetching.Fetched], tuple[str, ...]]:
        fleet = find_fleet(ui.ws.paths)
        each = fetching.fetch(ui.ws, fleet, lambda plan: ui.ws.perform(plan)[0], progress)
        return list(each), fleet.warnings

    def fetched(found: tuple[list[fetching.Fetched], tuple[str, ...]]) -> None:
        results, warnings = found
        names: dict[str, list[str]] = {}
        for result in results:
            if result.why:
                names.setdefault(f"{result.state}: {result.why}", []).append(result.repo)
        notes = [(f"{listed(repos)} {why}", "warn") for why, repos in names.items()]
        notes += [(warning, "warn") for warning in warnings]
        said = (
            fetching.summary(results),
            "warn" if any(r.is_unfinished for r in results) else "good",
        )
        if any(result.findings for result in results):
            mine(ui, said, *notes)
        else:
            ui.say(*said, *notes)

    ui.background("Fetching", job, fetched)


def team_sync(ui: Ui) -> None:
    def offer(found: sync.Sync) -> None:
        def connect(_: object = None) -> None:
            ui.fetch(
                lambda: ui.ws.perform(lambda: sync.connect(ui.ws, found)), lambda _: ui.reload()
            )

        if not found.plan:
            failed = any(member.state == "failed" for member in found.members)
            said = (
                ("Nothing can be synced", "warn") if failed else ("Every member is in step", "good")
            )
            ui.say(*said, *((warning, "warn") for warning in found.plan.warnings))
            connect()
            return
        behind = listed([member.name for member in found.members if member.plan])
        intro = [
            plain(f"The shared rules go to {behind}. Nothing is committed or pushed.", "muted")
        ]
        # The first preview is ready. Any later one follows a change on disk.
        ready = [found.plan]

        def plan(_: object) -> Plan:
            return ready.pop() if ready else sync.sync(ui.ws).plan

        ui.open(Preview(ui.changes, "Sync the fleet", plan, verb="sync", intro=intro, then=connect))

    ui.background("Reading the fleet", lambda progress: sync.sync(ui.ws, None, progress), offer)


def members_with(ws: Workspace, rule: Entry) -> Iterator[Block]:
    if (members := sync.who_has(ws, rule)) is None:
        return
    having = [name for name, files in members.items() if files]
    lacking = [name for name in members if name not in having]
    if not members:
        yield Heading("In the fleet")
        yield plain(f"The members have not been read yet. {_HOW_TO_SYNC}", "muted")
        return
    yield Heading("In the fleet", f"{len(having)} of {len(members)} have it")
    rows = [("Exported in", having, "good"), ("Missing from", lacking, "warn")]
    yield Labelled(
        [(label, plain(", ".join(names), style)) for label, names, style in rows if names]
    )
    if lacking:
        yield plain(_HOW_TO_SYNC, "muted")
