"""Look over the library, and plan the proposals. Nothing is written here."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.actions.curator import suggestions
from workbench.actions.curator.advice import ask_for_advice
from workbench.actions.curator.consulting import Consultation
from workbench.actions.curator.similar import Pair, similar_skills
from workbench.actions.curator.suggestions import Suggestion
from workbench.actions.desk import Desk
from workbench.actions.hygiene.checkup import Checkup, check_up
from workbench.actions.proposing import Filed, stage_proposal
from workbench.actions.skills.lookup import all_skills
from workbench.actions.skills.merging import WOULD_NOT_SURVIVE
from workbench.actions.skills.standing import Standing, standings
from workbench.actions.stage import Stage
from workbench.disk.model_command import ModelFailed, command_for
from workbench.model.decision import Decision, new_id, stamp
from workbench.model.entry import Entry, Evidence
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.model.text import counted

NAME = "curator"
# A queue that nobody can get through helps nobody. The rest waits for the next run.
_MOST_PROPOSALS = 25


class Survey(NamedTuple):
    skills: Sequence[Entry]
    standing: dict[str, Standing]
    pairs: Sequence[Pair]
    checkup: Checkup
    suggestions: Sequence[Suggestion]
    consultation: Consultation | None
    model_error: str | None


class Offer(NamedTuple):
    title: str
    # None when it could not be carried out, and so was not filed.
    filed: Filed | None
    # What would not survive it, or why it could not be carried out.
    notes: Sequence[str]


def survey(desk: Desk, use_model: bool = True) -> Survey:
    """This is the slow part, so hold no lock."""
    skills = all_skills(desk)
    standing, pairs, checkup = standings(desk, skills), similar_skills(skills), check_up(desk)
    free = [skill for skill in skills if not standing[skill.ref].exempt]
    consultation = error = None
    if use_model and free and command_for(desk.settings, curator=True):
        try:
            consultation = Consultation(
                desk, ask_for_advice(desk.site, free, pairs), skills, standing
            )
        except ModelFailed as failure:
            error = failure.cause
    advised = consultation.refs if consultation else set()
    found = [
        *(consultation.suggestions if consultation else ()),
        *suggestions.merges(pairs, {skill.ref for skill in free} - advised),
        *filter(None, (suggestions.unused(desk, skill, standing[skill.ref]) for skill in free)),
        *map(suggestions.hypothesis, checkup.lessons),
    ]
    return Survey(skills, standing, pairs, checkup, found, consultation, error)


def file_proposals(desk: Desk, found: Survey) -> tuple[Plan, list[Offer]]:
    stage, offers, filed = Stage(desk, NAME), [], 0
    for title, intents, grounds in found.suggestions:
        if filed == _MOST_PROPOSALS:
            break
        try:
            warnings = suggestions.tried(desk, intents).warnings
        except Refusal as refusal:
            offers.append(Offer(title, None, [refusal.cause]))
            continue
        losses = [warning for warning in warnings if warning.startswith(WOULD_NOT_SURVIVE)]
        result = stage_proposal(stage, title, intents, [*grounds, *map(Evidence, losses)], NAME)
        offers.append(Offer(title, result, losses))
        filed += result.outcome == "filed"
    plan = stage.plan(f"The curator filed {counted(filed, 'proposal')}")
    return plan._replace(decisions=plan.decisions + _marks(found)), offers


def _marks(found: Survey) -> tuple[Decision, ...]:
    """Staleness goes in the private log: the skills and the sidecar are not the curator's."""
    marks = []
    for skill in found.skills:
        is_stale = found.standing[skill.ref].state == "stale"
        if is_stale != (skill.status == "stale") and not skill.field("State"):
            verb = "stale" if is_stale else "fresh"
            marks.append(Decision(new_id(), stamp(), NAME, verb, skill.ref, "", "", {}, "private"))
    return tuple(marks)
