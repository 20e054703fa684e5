"""Turn what the curator found into proposals, each tried out before it is offered."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.actions.curator.similar import NEAR_DUPLICATE, Pair
from workbench.actions.desk import Desk
from workbench.actions.hygiene.lessons import Lesson
from workbench.actions.intents import stage_intent
from workbench.actions.skills.intents import idle_version
from workbench.actions.skills.standing import Standing
from workbench.actions.stage import Stage
from workbench.model.entry import Entry, Evidence
from workbench.model.intent import Intent
from workbench.model.text import one_line


class Suggestion(NamedTuple):
    title: str
    intents: Sequence[Intent]
    grounds: Sequence[Evidence]


def tried(desk: Desk, intents: Sequence[Intent]) -> Stage:
    """The intents, planned on a stage that is thrown away. Raises what accepting them would."""
    stage = Stage(desk, "curator")
    for intent in intents:
        stage_intent(stage, intent)
    return stage


def unused(desk: Desk, skill: Entry, standing: Standing) -> Suggestion | None:
    if standing.exempt or standing.idle_days < desk.settings.archive_after_days:
        return None
    why = f"unused for {standing.idle_days} days"
    day = (standing.last_active or "")[:10]
    since = f"Made by an agent, with no use or change on record since {day}"
    return archiving(skill, standing, why, [since])


def archiving(skill: Entry, standing: Standing, why: str, grounds: Sequence[str]) -> Suggestion:
    intent = Intent(op="skill_archive", name=skill.ref, old=idle_version(skill, standing), text=why)
    title = f"Archive the skill {skill.title}: {why}"
    return Suggestion(title, [intent], list(map(Evidence, grounds)))


def merges(pairs: Sequence[Pair], free: set[str]) -> Iterator[Suggestion]:
    """`free` holds the refs that may be touched. Each skill takes part in one merge at most."""
    groups: dict[str, list[Pair]] = {}
    absorbed: set[str] = set()
    for pair in pairs:
        refs = {pair.keep.ref, pair.other.ref}
        # A merge across folders would take a skill away from one of the agents.
        is_near = pair.likeness >= NEAR_DUPLICATE and len({r.rpartition("/")[0] for r in refs}) == 1
        if is_near and refs <= free and not refs & absorbed and pair.other.ref not in groups:
            groups.setdefault(pair.keep.ref, []).append(pair)
            absorbed.add(pair.other.ref)
    for ref, group in groups.items():
        names = ", ".join(pair.other.title for pair in group)
        intent = Intent(op="skill_merge", name=ref, refs=tuple(p.other.ref for p in group))
        grounds = [
            Evidence(f"{p.other.title} and {p.keep.title} are {p.likeness:.0%} alike")
            for p in group
        ]
        yield Suggestion(f"Merge the skill {names} into {group[0].keep.title}", [intent], grounds)


def hypothesis(lesson: Lesson) -> Suggestion:
    grounds = [
        Evidence(
            f"{entry.ref}: {one_line(entry.text, 200)}", date=(entry.created or "")[:10] or None
        )
        for entry in lesson.entries[:10]
    ]
    intent = Intent(op="add", kind="hypothesis", text=lesson.text, tags=lesson.entries[0].tags)
    title = f"Learned in {lesson.sessions} sessions: {one_line(lesson.text, 120)}"
    return Suggestion(title, [intent], grounds)
