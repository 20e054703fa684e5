"""The merge of one file as git's merge driver, and the plan that turns the driver on."""

import posixpath

from workbench.actions.merges.conflicts import settled
from workbench.actions.merges.ids import clashes, renumbered
from workbench.actions.merges.lineage import Lineage, ids_after, with_id
from workbench.actions.merges.one_file import Versions
from workbench.actions.merges.reconciliation import quoted
from workbench.actions.merges.working_files import WorkingFiles
from workbench.actions.plan_builder import PlanBuilder
from workbench.actions.reader import WorkspaceReader
from workbench.disk import decisions, merge_state
from workbench.disk.git import ask_git
from workbench.disk.lines import Lines
from workbench.disk.paths import WorkspacePaths
from workbench.disk.reading import read_bytes
from workbench.model.decision import Ledger
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Append, Plan, Replace, Rewrite
from workbench.stores.catalog import FORMATS
from workbench.text.globs import fits
from workbench.text.strings import lines_of

_ATTRIBUTES = ".gitattributes"
_ATTRIBUTE = f" merge={merge_state.DRIVER}\n"
# Where `add` and `promote` write, so that two branches may each make the file.
_USUAL = ("artifacts/memory/learnings*.jsonl", "knowledge/*/*.md", "knowledge/INDEX.md")


def merged_for_git(
    paths: WorkspacePaths, path: str, base: str, ours: str, theirs: str
) -> tuple[bytes, list[str]]:
    """The result for three of git's temporary files, and what to tell the person.

    Git shows a driver one file at a time, so it refuses what takes other files, or a person.
    """
    sides = [Lines(path, read_bytes(file, path) or b"") for file in (base, ours, theirs)]
    old, mine, other = (lines.text() or "" for lines in sides)
    files, commit = WorkingFiles(paths), merge_state.incoming(paths.root)
    their_log = decisions.parse_decisions(files.at(commit or "", decisions.LOG), "", "shared")[0]
    lineage = Lineage(Ledger([*paths.ledger().logged, *their_log]).decisions)
    versions = Versions(old, mine, other)
    text, disputes, doubtful = settled(
        path, versions, files.parser(path), lineage, lambda _: "ours"
    )
    if disputes:
        raise Refusal(f"Both sides reworded {quoted(disputes[0].title)}")
    if doubtful:
        raise Refusal(f"One side changed {quoted(doubtful[0].entry.title)}, and the other moved it")
    notes: list[str] = []
    while clash := next(clashes(list(files.parser(path)(text))), None):
        text = _renumber(files, text, clash, versions, commit, notes)
    result = sides[1]
    result.apply(Rewrite(path, mine, text))
    return result.render(), notes


def _renumber(
    files: WorkingFiles,
    text: str,
    clash: list[Entry],
    versions: Versions,
    commit: str | None,
    notes: list[str],
) -> str:
    """Only an entry that no other file, the decision log included, knows by its id."""
    root, path = files.paths.root, clash[0].path
    beside = (posixpath.dirname(path) or ".", f":(exclude,literal){path}")
    for entry in reversed(clash):
        sides = [(versions.ours, "HEAD"), (versions.theirs, commit)]
        sides.sort(key=lambda side: entry.raw.rstrip("\n") not in side[0])
        (own, tip), (other, _) = sides
        old = entry.id or ""
        if not (tip and commit) or entry.raw.rstrip("\n") in other or old.isdecimal():
            continue
        if merge_state.lines_with(root, tip, entry.ref, ".", beside[1]):
            continue
        if merge_state.lines_with(root, tip, old, *beside):
            continue
        stem, scope = old.rstrip("0123456789"), entry.ref.removesuffix(old)
        used = [text]
        for each in ("HEAD", commit):
            used.append(merge_state.lines_with(root, each, stem, beside[0]))
            used.append(merge_state.lines_with(root, each, scope + stem, decisions.LOG))
        new = next(ids_after(old, "\n".join(used)))
        if changed := renumbered(text, entry, new, files.parser(path)):
            notes.append(f"{path}: {quoted(entry.title)} is now {new}, as {old} was taken")
            mentions = set(lines_of(own)) - set(lines_of(other))
            lines = lines_of(changed)
            return "".join(with_id(line, old, new) if line in mentions else line for line in lines)
    raise Refusal(f"Both sides gave out the id {clash[0].id}")


def install(reader: WorkspaceReader) -> Plan:
    """The attributes travel with the repository. A clone without the driver merges by lines."""
    if not ask_git(reader.root, "rev-parse", "--git-dir"):
        raise Refusal(f"{reader.root} is not in a git repository", "Run 'git init' first")
    patterns = list(_USUAL)
    for source in WorkingFiles(reader.paths).sources:
        if not any(fits(source.local, pattern) for pattern in patterns):
            known = (p for each in FORMATS if each.name == source.store for p in each.patterns)
            patterns.append(next((p for p in known if fits(source.local, p)), source.local))
    builder = PlanBuilder(reader)
    present = lines_of(builder.overlay.read(_ATTRIBUTES) or "")
    # In this file a space ends the pattern.
    lines = (f"/{pattern.replace(' ', '[[:space:]]')}{_ATTRIBUTE}" for pattern in patterns)
    if missing := "".join(line for line in lines if line not in present):
        builder.write(Append(_ATTRIBUTES, missing))
        builder.follow_up.append(f"git add {_ATTRIBUTES}")
    return builder.plan("Git now merges the stores by entries")


def remove(reader: WorkspaceReader) -> Plan:
    builder = PlanBuilder(reader)
    lines = lines_of(text := builder.overlay.read(_ATTRIBUTES) or "")
    ours = [(number, line) for number, line in enumerate(lines, 1) if line.endswith(_ATTRIBUTE)]
    if ours and len(ours) == len(lines):
        builder.write(Rewrite(_ATTRIBUTES, text, None))
    else:
        builder.write(*(Replace(_ATTRIBUTES, line, "", number) for number, line in ours))
    return builder.plan("Git now merges the stores by lines")
