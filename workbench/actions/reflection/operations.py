"""All that a model may ask for, and the checks that each request must pass."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from workbench.actions.desk import Desk
from workbench.actions.intents import stage_intent
from workbench.actions.reflection.digest import Digest
from workbench.actions.reflection.finding import Dropped, Finding
from workbench.actions.skills.lookup import find_skill
from workbench.actions.stage import Stage
from workbench.disk.model_command import Answer
from workbench.model.categories import is_category
from workbench.model.errors import Refusal
from workbench.model.intent import Intent
from workbench.model.text import one_line
from workbench.stores.proposed import ADDING, describe

MOST_OPERATIONS = 10
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Document = Annotated[str, StringConstraints(max_length=20_000)]


class _Quoting(BaseModel, frozen=True):
    quote: str = ""


class AddLearning(_Quoting, frozen=True):
    op: Literal["add_learning"]
    text: Words
    category: str | None = None


class HypothesisEvidence(_Quoting, frozen=True):
    op: Literal["hypothesis_evidence"]
    ref: Words
    supports: bool
    note: Words


class ProfileChange(_Quoting, frozen=True):
    op: Literal["profile_add", "profile_replace", "profile_remove"]
    file: Literal["USER.md", "MEMORY.md"] = "USER.md"
    old: Words | Literal[""] = ""
    text: Words | Literal[""] = ""


class SkillCreate(_Quoting, frozen=True):
    op: Literal["skill_create"]
    name: Words
    description: Words
    body: Document


class SkillPatch(_Quoting, frozen=True):
    op: Literal["skill_patch"]
    name: Words
    old: Document
    new: Document


Operation = AddLearning | HypothesisEvidence | ProfileChange | SkillCreate | SkillPatch


class _Reply(BaseModel):
    operations: list[Annotated[Operation, Field(discriminator="op")]]


def read_operations(answer: Answer) -> list[Operation]:
    """One operation that is not on the list makes the whole answer a bad one."""
    try:
        return _Reply.model_validate(answer.value).operations
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def checked(desk: Desk, digest: Digest, operation: Operation, session: str) -> Finding | Dropped:
    intent = _intent(operation, session)
    title = one_line(intent.text) if intent.op in ADDING else describe(intent)
    try:
        quotation = digest.quotation(
            operation.quote, of_person=isinstance(operation, ProfileChange)
        )
        _check_subject(desk, intent)
        # A trial that is thrown away: what could not be accepted is not worth a look.
        stage_intent(Stage(desk), intent)
    except ValueError as error:
        return Dropped(title, str(error))
    except Refusal as refusal:
        return Dropped(title, refusal.cause.removeprefix("The proposal no longer applies: "))
    return Finding("model", title, intent, (quotation,))


def _intent(operation: Operation, session: str) -> Intent:
    match operation:
        case AddLearning(text=text, category=category):
            known = category.lower() if category and is_category(category) else None
            return Intent(op="add", text=text, category=known)
        case HypothesisEvidence(ref=ref, supports=supports, note=note):
            return Intent(op="confirm" if supports else "fail", ref=ref, text=note, task=session)
        case ProfileChange(op=op, file=file, old=old, text=text):
            return Intent(
                op=op,
                kind="memory" if file == "MEMORY.md" else "profile",
                old="" if op == "profile_add" else old,
                text="" if op == "profile_remove" else text,
            )
        case SkillCreate(name=name, description=description, body=body):
            named, described = (json.dumps(v, ensure_ascii=False) for v in (name, description))
            text = f"---\nname: {named}\ndescription: {described}\n---\n\n{body.strip()}\n"
            return Intent(op="skill_create", name=name, text=text)
        case SkillPatch(name=name, old=old, new=new):
            return Intent(op="skill_patch", name=name, old=old, text=new)


def _check_subject(desk: Desk, intent: Intent) -> None:
    # The same verbs would demote a rule, or accept another proposal.
    if intent.ref and (entry := desk.find(intent.ref)).kind != "hypothesis":
        raise ValueError(f"{entry.ref} is not a hypothesis")
    if intent.op == "skill_patch" and find_skill(desk, intent.name).pinned:
        raise ValueError(f"the skill {intent.name} is pinned")
