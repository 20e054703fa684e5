"""Create a skill, from a person's words, an agent's proposal or a learning."""

import posixpath
import re
import unicodedata
from itertools import count

from workbench.actions.desk import Desk
from workbench.actions.skills.lookup import agent_mount, all_skills
from workbench.actions.stage import Stage
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Plan, Rewrite
from workbench.model.safety import hazards
from workbench.model.source import Mount
from workbench.model.text import one_line
from workbench.model.times import now
from workbench.stores.base import digest
from workbench.stores.markdown import plain, title_of
from workbench.stores.skills import STORE, spec
from workbench.stores.skills.layout import HERMES_ROOT, SIDECAR, SKILL_FILE

_IN_REPOSITORY = {"claude": ".claude/skills", "agents": ".agents/skills", "san": ".san/skills"}
_IN_HOME = {"hermes": "hermes", "claude-home": "claude", "codex-home": "codex"}
PLACES = (*_IN_REPOSITORY, *_IN_HOME)
_NAME_WORDS = 6
_DERIVED_DESCRIPTION = 300


def create(
    desk: Desk,
    name: str,
    text: str,
    description: str | None = None,
    place: str | None = None,
    category: str | None = None,
) -> Plan:
    """`text` is the instructions, or a whole SKILL.md. `place` is one of `PLACES`."""
    stage = Stage(desk)
    stage_create(stage, name, text, description, place, category)
    if text == description:
        stage.warnings.append("The description stands in for instructions; --text - reads stdin")
    return stage.plan(f"Created the skill '{name}'")


def stage_create(
    stage: Stage,
    name: str,
    text: str,
    description: str | None = None,
    place: str | None = None,
    category: str | None = None,
    *,
    by_agent: bool = False,
) -> str:
    """Gives the new ref. Only what is `by_agent` is ever the curator's business."""
    mount, root = _root(stage, place)
    folder = posixpath.join(root, *_category(category, place), spec.checked_name(name))
    files = stage.files(mount)
    if files.exists(f"{folder}/{SKILL_FILE}") or name in _taken(stage.desk):
        raise Refusal(f"There is already a skill called {name}", "Edit it, or choose another name")
    marks = {"origin": spec.AGENT_MADE, "created": now().isoformat(timespec="seconds")}
    whole, moved = spec.conformed(_whole(name, text, description), name, marks if by_agent else {})
    stage.write(files.placed(Rewrite(f"{folder}/{SKILL_FILE}", None, whole)))
    stage.warnings += [*moved, *hazards(whole)]
    stage.refs.append(mount.ref(STORE.ref(f"{folder}/{SKILL_FILE}", name, "")))
    return stage.refs[-1]


def stage_skill_from(stage: Stage, entry: Entry, text: str) -> str:
    """Promote `entry`, worded as `text`."""
    if entry.kind == "skill":
        raise Refusal(f"{entry.title} is already a skill", "Choose another target")
    if spec.is_whole(text) and (given := spec.front_and_body(text)[0].get("name")):
        return stage_create(stage, str(given), text)
    stem, taken = _name_for(title_of(text)), _taken(stage.desk)
    taken |= {ref.rpartition("/")[2] for ref in stage.refs}
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return stage_create(stage, next(name for name in names if name not in taken), text)


def place_of(stage: Stage, name: str, mount: Mount | None) -> tuple[str | None, str]:
    """The place and bare name of a proposed skill. `mount` is the agent's home that is meant.
    Without one, `name` may be the ref that the skill is to have."""
    agents, bare = stage.desk.site.connections.agents, name.rpartition("/")[2]
    connected = [place for place, agent in _IN_HOME.items() if agent in agents]
    for place in (*_IN_REPOSITORY, *connected):
        own, root = _root(stage, place)
        if mount and mount.name == own.name:
            return place, name
        if not mount and name == own.ref(STORE.ref(f"{root}/{bare}/{SKILL_FILE}", bare, "")):
            return place, bare
    return None, name


def _whole(name: str, text: str, description: str | None) -> str:
    text = text.replace("\r\n", "\n")
    front, body = spec.front_and_body(text) if spec.is_whole(text) else ({}, text)
    if description is None:
        description = front.get("description") or _opening(body)
    wanted = {"name": name} | front | {"description": description}
    return text if wanted == front else spec.compose(wanted, body)


def _opening(body: str) -> str:
    paragraphs = [block for block in body.strip().split("\n\n") if block.strip()]
    prose = (block for block in paragraphs if not block.lstrip().startswith(("#", "```", "|")))
    return one_line(plain(next(prose, "")), _DERIVED_DESCRIPTION) or title_of(body)


def _name_for(title: str) -> str:
    latin = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", title.casefold()))
    words = re.findall("[a-z0-9]+", latin)[:_NAME_WORDS]
    return "-".join(words)[: spec.NAME_LENGTH - 8].strip("-") or f"skill-{digest(title)[:6]}"


def _taken(desk: Desk) -> set[str]:
    return {entry.title for entry in all_skills(desk)}


def _root(stage: Stage, place: str | None) -> tuple[Mount, str]:
    """By default the repository's first skills folder, and Claude Code's when it has none."""
    mount, exists = stage.desk.site.mount, stage.files().exists
    if place in _IN_HOME:
        return agent_mount(stage.desk, _IN_HOME[place]), "skills"
    # The workspace is itself a Hermes home.
    if place in (None, "claude") and exists(SIDECAR):
        return mount, HERMES_ROOT
    if place is not None:
        return mount, _IN_REPOSITORY[place]
    return mount, next(filter(exists, _IN_REPOSITORY.values()), _IN_REPOSITORY["claude"])


def _category(category: str | None, place: str | None) -> list[str]:
    if not category:
        return []
    if place != "hermes":
        raise Refusal("Only Hermes loads skills from category folders", "Add --in hermes")
    if not re.fullmatch(r"[a-z0-9][\w.-]{0,63}(/[a-z0-9][\w.-]{0,63}){0,3}", category, re.A):
        raise Refusal(f"'{category}' can't name a category", "Use lower-case letters and hyphens")
    return [category]
