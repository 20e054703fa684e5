"""The key that reflects on the session under the cursor."""

from functools import partial

from workbench.features.sessions import Hit
from workbench.model import Progress
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.tui.ui import Action, Feature, Ui


def reflect(ui: Ui) -> None:
    from workbench.features.reflection import filing, reviewing

    if not isinstance(hit := ui.home.pane.row, Hit):
        raise Refusal("There is no session here", "Clear the search, or connect an agent")
    ws, session = ui.ws, hit.session.id

    def job(progress: Progress) -> Plan:
        review = reviewing.review(
            ws, reviewing.kept(ws, session), tell=partial(ui.app.call_from_thread, ui.say)
        )
        return ws.perform(lambda: filing.propose(ws, review.findings, review.warnings).plan)[0]

    def filed(plan: Plan) -> None:
        ui.reload()
        where = [(ui.keymap.spell("{pane_1} shows the queue"), "accent")] if plan else []
        ui.say(plan.summary, "good" if plan else "", *where, *((w, "warn") for w in plan.warnings))

    ui.background("Reflecting", job, filed)


_REFLECT = Action(
    "reflect",
    "F",
    "reflect",
    "Turn the session into proposals",
    reflect,
    after="resume",
    group="Sessions",
    writes=True,
    footer=8,
    panes=("Sessions",),
)
FEATURE = Feature(actions=(_REFLECT,))
