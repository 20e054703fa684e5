"""Bring the shared rules into the instruction files of every member of the fleet."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from workbench.actions import rules_export
from workbench.actions.agent_text import flagged
from workbench.actions.plan_builder import PlanBuilder
from workbench.actions.reader import WorkspaceReader
from workbench.clients import export_forms
from workbench.disk.folders import within
from workbench.disk.paths import WorkspacePaths
from workbench.disk.reading import read_text
from workbench.features.team.fleet import (
    Checkout,
    Fleet,
    find_fleet,
    last_mined,
    plan_remember,
    plan_share,
    workspace_folder,
)
from workbench.model import Progress
from workbench.model.entry import Entry
from workbench.model.errors import BadFile, Refusal
from workbench.model.plan import Plan
from workbench.text.directives import imports_in
from workbench.text.strings import counted

_FALLBACK = "AGENTS.md"
State = Literal["in step", "behind", "no export", "failed"]


class Member(NamedTuple):
    name: str
    folder: str
    state: State
    # Those that would be written, or else those that are in step. Relative to `folder`.
    files: tuple[str, ...] = ()
    why: str = ""
    plan: Plan = Plan("")

    def as_json(self) -> dict[str, Any]:
        said = {"repo": self.name, "path": self.folder, "state": self.state}
        return said | {"files": self.files, "why": self.why}


class Sync(NamedTuple):
    fleet: Fleet
    # The repository of the shared rules.
    source: str
    members: list[Member]
    # Of them all, as one step to undo.
    plan: Plan


def sync(
    reader: WorkspaceReader, fleet_file: str | None = None, progress: Progress | None = None
) -> Sync:
    fleet = find_fleet(reader.paths, fleet_file)
    if fleet.file is None:
        remedy = "List the checkouts in a fleet.yml beside the shared rules, or pass --fleet"
        raise Refusal("No fleet is known", remedy)
    source = os.path.dirname(fleet.file)
    if not fleet_file:
        source = workspace_folder(reader.paths, fleet.file) or source
    if not os.path.isdir(source):
        remedy = "Clone it there, or correct 'workspace:' in .octopus.yml"
        raise Refusal(f"The workspace repository {source} is missing", remedy)
    origin = reader.reader_of(source)
    _require_readable_rules(origin)
    shared = [r for r in rules_export.standing_rules(origin) if r.store == "rules" and not r.mount]
    members = []
    for done, checkout in enumerate(fleet.checkouts):
        if progress:
            progress(done, len(fleet.checkouts))
        try:
            member = _member(reader, checkout, source, shared)
        except Refusal as refusal:
            member = Member(*checkout, "failed", why=str(refusal))
        members += [member] if member else []
    plans = [member.plan for member in members if member.plan]
    failures = [f"{m.name} is left out: {m.why}" for m in members if m.state == "failed"]
    plan = Plan(
        f"Synced {counted(len(shared), 'shared rule')} to {counted(len(plans), 'repository')}",
        tuple(edit for each in plans for edit in each.edits),
        warnings=(*fleet.warnings, *failures, *dict.fromkeys(w for p in plans for w in p.warnings)),
        approvals=tuple(path for each in plans for path in each.approvals),
    )
    return Sync(fleet, source, members, plan)


def connect(reader: WorkspaceReader, synced: Sync) -> Plan:
    """From now on each member reads the shared rules, and so can tell when it is behind."""
    builder = PlanBuilder(reader)
    plan_remember(builder, synced.fleet, last_mined(reader.paths).days)
    for member in synced.members:
        if member.state != "failed" and member.folder != reader.root:
            plan_share(builder, synced.source, WorkspacePaths(member.folder, reader.paths.folders))
    return builder.plan("Connected the fleet")._replace(bookkeeping=True)


def _require_readable_rules(reader: WorkspaceReader) -> None:
    """Rules that can't be read just now would vanish from the export."""
    for problem in rules_export.hidden_rules(reader, reader.root):
        raise BadFile(problem)


def _member(
    reader: WorkspaceReader, checkout: Checkout, source: str, shared: list[Entry]
) -> Member | None:
    """None for the repository of the shared rules, unless it exports them for its own agents."""
    member, is_source = reader.reader_of(checkout.folder), checkout.folder == source
    inside = PlanBuilder(member)
    exported = rules_export.distinct_files(
        member, [p for p in rules_export.known_outputs(member) if _has_block(inside, p)]
    )
    if is_source and not exported:
        return None
    other = workspace_folder(member.paths)
    if other and not is_source and other != source and os.path.isdir(other):
        raise Refusal(f"It takes its shared rules from {other}", "Sync it from there")
    _require_readable_rules(member)
    own = [rule for rule in rules_export.standing_rules(member) if not rules_export.is_shared(rule)]
    section = "" if is_source else rules_export.shared_section(shared)
    outside, written = PlanBuilder(reader), []
    for path in exported or (_instruction_files(inside) if shared else ()):
        edits = rules_export.catch_up(inside, path, own, section)
        file = member.paths.writable(path)
        if edits:
            outside.reach(file)
            outside.write(*(edit._replace(path=reader.paths.shown(file)) for edit in edits))
            written.append(path)
    if not written:
        return Member(*checkout, "in step", tuple(exported))
    # An agent that passes over one of these files for another still gets the rules.
    moot = [f": {path} hides it" for path in (*exported, *written)]
    notes = (note for note in inside.warnings if not any(words in note for words in moot))
    outside.warnings += [f"{checkout.name}: {note}" for note in notes]
    outside.warnings += [warning for rule in shared for warning in flagged(rule)]
    plan = outside.plan(f"Synced {checkout.name}")
    return Member(*checkout, "behind" if exported else "no export", tuple(written), plan=plan)


def _has_block(builder: PlanBuilder, path: str) -> bool:
    if os.path.isabs(path):
        return False
    text = None
    # A file that can't be read is reported if it is chosen for a first export.
    with suppress(Refusal):
        text = builder.overlay.read(path)
    return rules_export.holds_block(text or "", path)


def _instruction_files(builder: PlanBuilder) -> list[str]:
    """Where a member's agents look already: each such file that doesn't import another of them."""
    usual = [path for form in export_forms().values() for path in (form.path, *form.also)]
    ordered = sorted(usual, key=lambda path: path != _FALLBACK)
    found = rules_export.distinct_files(
        builder.reader, [path for path in ordered if builder.overlay.exists(path)]
    )
    chosen: list[str] = []
    for path in found:
        imports = (name for _, name in imports_in(builder.overlay.read(path) or ""))
        beside = {posixpath.normpath(posixpath.join(path, "..", name)) for name in imports}
        chosen += [path] if beside.isdisjoint(chosen) else []
    in_folders = (
        p for p in usual if p.count("/") > 1 and builder.overlay.exists(os.path.dirname(p))
    )
    return chosen or list(in_folders) or [_FALLBACK]


def who_has(reader: WorkspaceReader, rule: Entry) -> dict[str, list[str]] | None:
    """Each member's files that say a shared rule. None for any other entry.

    It reads only the members that were mined or synced before.
    """
    paths = reader.paths
    if rule.kind != "rule" or rule.store != "rules" or rule.archived:
        return None
    with suppress(Refusal):
        fleet = find_fleet(paths, asked=False)
        source = workspace_folder(paths, fleet.file)
        if fleet.file and source == os.path.realpath(paths.absolute(rule.base or ".")):
            members = (checkout for checkout in fleet.checkouts if checkout.folder != source)
            return {name: list(_files_with(folder, rule)) for name, folder in members}
    return None


def _files_with(folder: str, rule: Entry) -> Iterator[str]:
    for path in rules_export.USUAL_OUTPUTS:
        file = os.path.realpath(os.path.join(folder, path))
        with suppress(Refusal):
            text = read_text(file) if within(file, folder) else None
            if text and rules_export.says(text, path, rule):
                yield path
