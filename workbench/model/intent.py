"""What a private proposal asks for. It is planned afresh each time it is shown."""

from typing import Literal

from pydantic import BaseModel, TypeAdapter

Operation = Literal[
    "add",  # kind, text; optionally category, tags, domain
    "edit",  # ref, text
    "confirm",  # ref, text (the note), task
    "fail",  # ref, text, task
    "demote",  # ref, text
    "archive",  # ref, text (the reason)
    "merge",  # refs, into ref; optionally text, the wording to keep
    "profile_add",  # kind (profile or memory), text
    "profile_replace",  # kind, old (a part of exactly one entry), text
    "profile_remove",  # kind, old
    "skill_create",  # name, text (the whole SKILL.md)
    "skill_edit",  # name, text
    "skill_patch",  # name, old, text; optionally file, every
    "skill_write_file",  # name, file, text
    "skill_remove_file",  # name, file
    "skill_archive",  # name
    "skill_merge",  # refs (names), into name; optionally text, the merged SKILL.md
]


class Intent(BaseModel, frozen=True):
    op: Operation
    text: str = ""
    kind: Literal["learning", "hypothesis", "fact", "antipattern", "rule", "profile", "memory"] = (
        "learning"
    )
    ref: str = ""
    refs: tuple[str, ...] = ()
    old: str = ""
    name: str = ""
    file: str = ""
    every: bool = False
    task: str = ""
    category: str | None = None
    tags: tuple[str, ...] = ()
    domain: str | None = None
    # A digest of each target as it was when this was proposed.
    seen: tuple[str, ...] = ()


INTENTS = TypeAdapter(list[Intent])
