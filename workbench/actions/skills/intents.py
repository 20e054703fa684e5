"""Carry out what a proposal asks of a skill."""

from workbench.actions.archive import stage_archive
from workbench.actions.intents import Outdated
from workbench.actions.skills import changing
from workbench.actions.skills.creating import place_of, stage_create
from workbench.actions.skills.lookup import staged_skill
from workbench.actions.skills.merging import stage_skill_merge
from workbench.actions.skills.patching import Miss
from workbench.actions.skills.standing import Standing, standing_of
from workbench.actions.stage import Stage
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.intent import Intent
from workbench.model.source import Mount
from workbench.stores.base import digest


def text_version(skill: Entry) -> str:
    """For the `old` of a skill_edit or skill_merge, which then lapses if the skill is changed."""
    return digest(skill.raw)[:12]


def idle_version(skill: Entry, standing: Standing) -> str:
    """For the `old` of a skill_archive, which then lapses if the skill is changed or used."""
    return digest(skill.raw, standing.last_active or "")[:12]


def stage_skill_intent(stage: Stage, intent: Intent, mount: Mount | None = None) -> str:
    """Gives the skill's ref. A name may be a ref. `mount` is the agent's home that is meant."""
    if intent.op == "skill_create":
        place, name = place_of(stage, intent.name, mount)
        category = intent.category if place == "hermes" else None
        return stage_create(stage, name, intent.text, None, place, category, by_agent=True)
    skill = _subject(stage, intent.name, mount)
    _check_version(stage, skill, intent)
    match intent.op:
        case "skill_edit":
            changing.stage_skill_edit(stage, skill, intent.text)
        case "skill_patch":
            _patch(stage, skill, intent)
        case "skill_write_file":
            changing.stage_write_file(stage, skill, intent.file, intent.text)
        case "skill_remove_file":
            changing.stage_remove_file(stage, skill, intent.file)
        case "skill_archive":
            stage_archive(stage, _unpinned(skill), intent.text)
        case _:
            named = {e.ref: e for e in (_subject(stage, name, mount) for name in intent.refs)}
            others = [_unpinned(other) for ref, other in named.items() if ref != skill.ref]
            if not others:
                raise Refusal("A skill can't be merged into itself", "Reject this proposal")
            stage_skill_merge(stage, others, _unpinned(skill), intent.text or None)
    return skill.ref


def _check_version(stage: Stage, skill: Entry, intent: Intent) -> None:
    if not intent.old or intent.op == "skill_patch":
        return
    if intent.op != "skill_archive":
        if intent.old != text_version(_unpinned(skill)):
            raise Outdated(f"{skill.title} has been changed since")
    elif intent.old != idle_version(skill, standing_of(stage.desk, skill)):
        raise Outdated(f"{skill.title} has been changed or used since")


def _subject(stage: Stage, name: str, mount: Mount | None) -> Entry:
    try:
        return staged_skill(stage, name, mount)
    except Refusal as refusal:
        raise Outdated(refusal.cause) from None


def _patch(stage: Stage, skill: Entry, intent: Intent) -> None:
    try:
        done = changing.stage_patch(
            stage, skill, intent.old, intent.text, intent.file, intent.every
        )
    except Miss:
        raise Outdated(f"the text to replace is not in {skill.title}") from None
    if done.tier != "exact":
        stage.warnings.append(f"The text to replace matched loosely ({done.tier})")


def _unpinned(skill: Entry) -> Entry:
    if skill.pinned:
        raise Outdated(f"{skill.title} is pinned")
    return skill
