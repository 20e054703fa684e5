"""Copy entries to another project, which then has them as its own."""

import os
from collections.abc import Sequence

from workbench.actions.capture import place_for
from workbench.actions.move import Destination, as_draft, move, section_of
from workbench.actions.plan_builder import PlanBuilder, live, named, store_of
from workbench.actions.promote import plan_instruction, store_file
from workbench.actions.reader import WorkspaceReader
from workbench.actions.wording import in_full
from workbench.disk.folders import find_root, is_workspace, within
from workbench.disk.overlay import MountFiles
from workbench.disk.paths import WorkspacePaths
from workbench.disk.repository import project_name
from workbench.model.entry import DOMAIN_KINDS, Entry
from workbench.model.errors import Refusal
from workbench.model.filters import Filter
from workbench.model.plan import Plan
from workbench.model.source import Mount
from workbench.text.contradictions import says_the_same
from workbench.text.safety import hazards

_LOOK_ALIKES = 5


def move_or_copy(reader: WorkspaceReader, entries: Sequence[Entry], where: Destination) -> Plan:
    """`move`, for a person, whose `where.to` may name another project or a file in one."""
    given = os.path.expanduser((where.to or "").replace("\0", ""))
    target = os.path.realpath(reader.paths.absolute(given))
    # A link in this repository must not choose the project.
    is_linked = within(reader.paths.absolute(given), reader.root) != within(target, reader.root)
    root = None if is_linked else _project_of(reader.paths, target)
    if root is None or not (where.copy or target == root):
        return move(reader, entries, where)
    if not where.copy:
        raise Refusal(f"{where.to} is another project", "Add --copy, then archive this one")
    if where.whole_section:
        entries = [each for entry in entries for each in section_of(reader, entry)]
    return copy_to_project(reader, entries, root, where._replace(to=target * (target != root)))


def _project_of(paths: WorkspacePaths, target: str) -> str | None:
    """The root of the other project that a resolved path is or lies in, if any."""
    root = find_root(target)
    # A home with its dotfiles in git holds this project, and is no other one.
    is_around = within(paths.root, root) and target != root
    is_ours = within(root, paths.root) and target != root
    return root if is_workspace(root) and not (root == paths.root or is_around or is_ours) else None


def copy_to_project(
    reader: WorkspaceReader, entries: Sequence[Entry], root: str, where: Destination
) -> Plan:
    """It is planned in that project, by its own stores and ids, and is undone from this one.

    `where.to` is a file there. Without one, each entry goes to the usual place of its kind.
    """
    there = reader.reader_of(root)
    builder, copied = PlanBuilder(there), []
    name = "your personal workspace" if there.paths.mount.name else project_name(root)
    for entry in map(live, {e.ref: e for e in entries}.values()):
        if same := _same_in(there, entry):
            builder.warnings.append(f"{named([entry])} is in {name} already, as {same.ref}")
        else:
            with builder.carrying(entry):
                _add(builder, entry, where)
            builder.warnings += hazards(in_full(entry))
            copied.append(entry)
    if not copied:
        raise Refusal(builder.warnings[0], "Nothing was copied")
    plan = builder.plan(f"Copied {named(copied)} to {name}")
    if there is reader:
        return plan
    if plan.approvals:
        raise Refusal(f"{plan.approvals[0]} is outside {name}", "Name another file there")
    files = MountFiles(PlanBuilder(reader).overlay, Mount(name, f"{root}/"))
    return plan._replace(
        edits=tuple(map(files.placed, plan.edits)),
        refs=(),
        named=(root,),
    )


def _same_in(there: WorkspaceReader, entry: Entry) -> Entry | None:
    alike = there.index.similar(entry.text, there.own(Filter(kinds=(entry.kind,))), _LOOK_ALIKES)
    return next((e for e, _ in alike if not e.base and says_the_same(e.text, entry.text)), None)


def _add(builder: PlanBuilder, entry: Entry, where: Destination) -> None:
    if entry.kind not in ("instruction", "learning", *DOMAIN_KINDS):
        raise Refusal(f"A {entry.kind} can't be copied", "Copy a learning, a rule or the like")
    there, draft = builder.reader, as_draft(entry)
    text = store_of(entry).for_export(entry, in_full(entry))
    if place := where.to and store_file(there, where.to, builder.sources):
        builder.refs.append(builder.add(place, draft._replace(kind="learning", text=text)))
    elif where.to or where.section or where.paths or entry.kind == "instruction":
        own = os.path.basename(entry.path)
        usual = own if there.index.search("", Filter(kinds=("instruction",), path=own)) else "./"
        file = where.to or ("" if where.paths else usual)
        plan_instruction(builder, text, file, where.section, where.paths)
        if entry.scope and not where.paths:
            builder.warnings.append(f"It was only for {', '.join(entry.scope)}; --paths limits it")
    else:
        place = place_for(builder, entry.kind, there.paths.mount, entry.domain)
        builder.refs.append(builder.add(place, draft))
