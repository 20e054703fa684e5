"""Edit and patch a skill, and write and remove its support files."""

import os
import posixpath
from itertools import count

from workbench.actions.desk import Desk
from workbench.actions.skills.lookup import change, path_within
from workbench.actions.skills.patching import Patched, patched
from workbench.actions.stage import Stage, live
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Move, Plan, Rewrite
from workbench.model.safety import hazards
from workbench.model.times import now
from workbench.stores.identity import unmounted
from workbench.stores.skills import STORE, spec
from workbench.stores.skills.layout import SKILL_FILE, archive_folder, locate
from workbench.stores.whole_files import with_body

# Hermes's cap.
_SUPPORT_BYTES = 1024**2


def edit(desk: Desk, skill: Entry, text: str | None, description: str | None = None) -> Plan:
    """`text` is the instructions, or a whole SKILL.md. None keeps them."""
    stage = Stage(desk)
    stage_skill_edit(stage, live(skill), text, description)
    return stage.plan(f"Edited the skill '{skill.title}'")


def patch(
    desk: Desk, skill: Entry, old: str, new: str, file: str | None = None, every: bool = False
) -> tuple[Plan, Patched]:
    stage = Stage(desk)
    result = stage_patch(stage, live(skill), old, new, file, every)
    how = result.tier + (f", {len(result.lines)} places" if len(result.lines) > 1 else "")
    return stage.plan(f"Patched {file or SKILL_FILE} of '{skill.title}' (matched: {how})"), result


def write_file(desk: Desk, skill: Entry, file: str, text: str) -> Plan:
    stage = Stage(desk)
    stage_write_file(stage, live(skill), file, text)
    return stage.plan(f"Wrote {file} of '{skill.title}'")


def remove_file(desk: Desk, skill: Entry, file: str) -> Plan:
    stage = Stage(desk)
    kept = stage_remove_file(stage, live(skill), file)
    return stage.plan(f"Removed {file} from '{skill.title}'; it is kept as {kept}")


def stage_skill_edit(
    stage: Stage, skill: Entry, text: str | None, description: str | None = None
) -> None:
    whole = stage.staged.read(skill.path) or ""
    if text is not None:
        text = text.replace("\r\n", "\n")
        is_whole = spec.is_whole(text)
        whole = text.strip() + "\n" if is_whole else with_body(skill._replace(raw=whole), text)
    if description is not None:
        whole = spec.with_description(whole, description)
    stage_write_file(stage, skill, SKILL_FILE, whole)


def stage_patch(
    stage: Stage, skill: Entry, old: str, new: str, file: str | None, every: bool
) -> Patched:
    file = file or SKILL_FILE
    text = stage.staged.read(path_within(stage.desk, skill, file))
    if text is None:
        raise _missing(skill, file)
    result = patched(text, old, new, every)
    stage_write_file(stage, skill, file, result.text)
    return result


def stage_write_file(stage: Stage, skill: Entry, file: str, text: str) -> None:
    path = path_within(stage.desk, skill, file)
    old = stage.staged.read(path)
    stage.refs.append(skill.ref)
    if text == old:
        return
    if path == skill.path:
        change(stage, skill, STORE.rewrite, text)
    elif len(text.encode(errors="replace")) > _SUPPORT_BYTES:
        raise Refusal(f"{file} would be over {_SUPPORT_BYTES >> 20} MB", "Split it")
    else:
        stage.write(Rewrite(path, old, text))
        change(stage, skill, STORE.touch)
    stage.warnings += [said for said in hazards(text) if said not in hazards(old or "")]
    stage.decide("edit", skill, file=file)


def stage_remove_file(stage: Stage, skill: Entry, file: str) -> str:
    """Move it to where no agent loads it, on the same disk. Gives that path."""
    path = path_within(stage.desk, skill, file)
    if path == skill.path:
        raise Refusal(f"A skill can't do without its {SKILL_FILE}", "Archive the skill instead")
    if not stage.staged.exists(path):
        raise _missing(skill, file)
    if os.path.isdir(stage.desk.site.absolute(path)):
        raise Refusal(f"{file} is a folder", "Remove its files one by one")
    where = locate(unmounted(skill).path)
    # Hermes would take any folder in its own archive for a skill.
    shelf = f"{skill.base}{archive_folder(where.root, hermes=False)}/.removed/{where.folder_name}"
    inner = posixpath.relpath(path, posixpath.dirname(skill.path))
    places = (stage.desk.site.shown(f"{shelf}/{now():%Y%m%d}-{n}/{inner}") for n in count(1))
    kept = next(place for place in places if not stage.staged.exists(place))
    change(stage, skill, STORE.touch)
    stage.write(Move(path, kept))
    stage.decide("edit", skill, file=file, to=kept)
    if inner in (stage.staged.read(skill.path) or ""):
        stage.warnings.append(f"{SKILL_FILE} still mentions {inner}")
    return kept


def _missing(skill: Entry, file: str) -> Refusal:
    return Refusal(f"{skill.title} has no file {file}", "Give its path within the skill's folder")
