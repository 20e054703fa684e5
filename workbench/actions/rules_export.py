"""Write the rules where an agent loads them, in a marked block that leaves the rest alone.

The team's shared rules end the block, below a marker of their own. Whoever can't read the
repository that they come from keeps that section as it is.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from workbench.actions.agent_text import STANDING, bullet, flagged, harmless, statement
from workbench.actions.export import output_path
from workbench.actions.load_changes import kept_from_agents
from workbench.actions.plan_builder import PlanBuilder
from workbench.actions.reader import WorkspaceReader
from workbench.clients import export_forms
from workbench.disk.conflicts import CAUSE, conflict_at, conflicts_in
from workbench.disk.folders import within
from workbench.disk.paths import WorkspacePaths
from workbench.disk.reading import read_text
from workbench.model import limits
from workbench.model.decision import Decision, new_id
from workbench.model.entry import Entry
from workbench.model.errors import BadFile, Problem, Refusal, check_version
from workbench.model.filters import Filter
from workbench.model.plan import Append, Edit, Plan, Replace, Rewrite
from workbench.model.source import Source
from workbench.registry import Point
from workbench.stores.base import digest
from workbench.text.dates import stamp
from workbench.text.markdown import Page
from workbench.text.strings import counted, lines_of, one_line

_FORMS = export_forms()
DEFAULT_PATHS = {form: known.path for form, known in _FORMS.items()}
# A colleague may have exported to any file that an agent loads.
_ALSO_LOADED = (path for known in _FORMS.values() for path in known.also)
USUAL_OUTPUTS = tuple(dict.fromkeys([*DEFAULT_PATHS.values(), *_ALSO_LOADED]))
_SHARED = "<!-- workbench:shared -->"
_BEGIN, _END = "<!-- workbench:begin", "<!-- workbench:end -->"
_NOTICE = "<!-- Written by 'workbench export'. Change the rules there, and export again. -->"
_VERSION = 1
_ADVISED_LINES = 200
# Outside code, @path makes an agent load that file.
_CODE_OR_IMPORT = re.compile(r"(?<!`)(`++)(?s:.{1,2000}?)\1(?!`)|(?<!\S)(@[^\s`]*[\w/])")
# The other repository that this one says it takes shared rules from.
_NAMED_WORKSPACE: Point[Callable[[WorkspacePaths], str | None]] = Point("named workspace")


def render(entries: Iterable[Entry], form: str, reader: WorkspaceReader | None = None) -> str:
    """The whole of a new file."""
    rules, path = _rules(entries), DEFAULT_PATHS[form]
    kept = None if any(map(is_shared, rules)) else ""
    kept = _kept_section(PlanBuilder(reader), path) if reader else kept
    body = _body_of(rules, kept)
    return _joined(_frontmatter(path), _block(body, body))


def export(
    reader: WorkspaceReader, entries: Sequence[Entry], form: str, output: str | None = None
) -> Plan:
    """`output` is relative to the workspace, or absolute."""
    builder, ours = PlanBuilder(reader), list(filter(reader.paths.applies, entries))
    if len(ours) < len(entries):
        builder.warnings.append(f"Left out {len(entries) - len(ours)} of other repositories")
    rules = _rules(ours)
    path = output_path(builder, output or DEFAULT_PATHS[form], as_block=True)
    if ours and not rules:
        remedy = "Promote them first, or use --format markdown"
        raise Refusal("Only live rules go to an agent's instructions, and these are none", remedy)
    if len(rules) < len(ours):
        builder.warnings.append(f"Left out {len(ours) - len(rules)} that are not live rules")
    kept = _kept_section(builder, path)
    body, whole = (_body_of(each, kept) for each in (rules, standing_rules(reader)))
    with builder.carrying(*rules):
        builder.write(*_edits(builder, path, _block(body, whole), bool(_bullets(body))))
    builder.warnings += [warning for rule in rules for warning in flagged(rule)]
    builder.warnings += _unloaded(builder, path)
    plan = builder.plan(f"Exported {counted(len(rules), 'rule')} to {path}")
    if path in known_outputs(reader) or not builder.overlay.exists(path):
        return plan
    noted = Decision(new_id(), stamp(), reader.who, "export", "", "", "", {"to": path}, "private")
    return plan._replace(decisions=(noted,))


def exports(reader: WorkspaceReader) -> dict[str, bool]:
    """The files that hold our block, each with whether it is what exporting would write now."""
    builder, current, rules = PlanBuilder(reader), {}, None
    for path in known_outputs(reader):
        # A file that can't be read is no export of ours; `export` says what is wrong with it.
        with suppress(Refusal):
            if os.path.isabs(path):
                builder.reach(os.path.realpath(path), named=True)
            if found := _find_block(builder.overlay.read(path) or "", path):
                rules = standing_rules(reader) if rules is None else rules
                current[path] = False  # Unless what would be written can be worked out.
                whole = _body_of(rules, _kept_section(builder, path))
                current[path] = _is_current(found[1], whole)
    return current


def stale_exports(reader: WorkspaceReader) -> list[str]:
    stale = (path for path, is_current in exports(reader).items() if not is_current)
    return distinct_files(reader, stale)


def distinct_files(reader: WorkspaceReader, paths: Iterable[str]) -> list[str]:
    """Each under its own name if that is among them. Many a CLAUDE.md is a link to AGENTS.md."""
    files: dict[str, str] = {}
    for path in paths:
        file = os.path.realpath(own := reader.paths.absolute(path))
        if file == own or file not in files:
            files[file] = path
    return list(files.values())


def renewal(reader: WorkspaceReader, path: str) -> Plan:
    """Export every rule to a file that holds our block."""
    return export(reader, standing_rules(reader), next(iter(DEFAULT_PATHS)), path)


def block_in(text: str, path: str) -> tuple[int, bool] | None:
    """The line of our block, and whether it is an untouched export of all the rules there were."""
    with suppress(BadFile):
        if found := _find_block(text, path):
            opening, _, body = found[1].rstrip().partition("\n")
            return found[0], digest(body, body)[:12] in opening
    return None


def known_outputs(reader: WorkspaceReader) -> list[str]:
    custom = (
        str(decision.data.get("to"))
        for decision in reader.ledger.decisions
        if (decision.verb, decision.scope) == ("export", "private")
    )
    return list(dict.fromkeys([*USUAL_OUTPUTS, *custom]))


def is_shared(rule: Entry) -> bool:
    return rule.mount.startswith("shared-")


def shared_section(rules: Sequence[Entry]) -> str:
    heading = ["## Team rules", ""] * bool(rules)
    return "\n".join([_SHARED, "", *heading, *_listed(rules), ""])


def catch_up(builder: PlanBuilder, path: str, own: Sequence[Entry], section: str) -> list[Edit]:
    """The edits that give a file these rules, if it is behind."""
    body, text = _body(own, section), builder.overlay.read(path) or ""
    for hunk in conflicts_in(builder.reader.paths.absolute(path), text):
        raise BadFile(conflict_at(path, hunk))
    if (found := _find_block(text, path)) and _is_current(found[1], body):
        return []
    builder.write(*(edits := _edits(builder, path, _block(body, body), True)))
    builder.warnings += kept_from_agents(builder.reader, builder.overlay, path)
    return edits


def holds_block(text: str, path: str) -> bool:
    return _find_block(text, path) is not None


def says(text: str, path: str, rule: Entry) -> bool:
    """Whether a file's block has this rule, as it is worded now."""
    found = _find_block(text, path)
    return bool(found and _bullets(_bullet(rule)) <= _bullets(found[1]))


def hidden_rules(reader: WorkspaceReader, folder: str) -> list[Problem]:
    """What keeps some of a repository's rules from being read, such as a merge conflict."""
    files = {
        s.file
        for s in reader.paths.discover().sources
        if _holds_rules(s) and within(s.file, folder)
    }
    return [
        problem
        for problem in reader.index.problems()
        if (file := os.path.realpath(reader.paths.absolute(problem.path))) in files
        and _is_unreadable(file, problem)
    ]


def _holds_rules(source: Source) -> bool:
    return source.store == "rules" or (source.store, os.path.basename(source.local)) == (
        "domain",
        "rules.md",
    )


def _is_unreadable(file: str, problem: Problem) -> bool:
    try:
        read_text(file, problem.path, limits.FILE_BYTES)
    except BadFile:
        return True
    return problem.cause == CAUSE


def _kept_section(builder: PlanBuilder, path: str) -> str | None:
    """The shared section as it stands, or "" for none. None if the rules themselves can be read."""
    reader = builder.reader
    folders = reader.paths.shared
    if folders and all(os.path.isdir(f) and not hidden_rules(reader, f) for f in folders):
        return None
    named = next(iter(folders), None) or next(
        filter(None, (ask(reader.paths) for ask in _NAMED_WORKSPACE.all())), None
    )
    here = _block_at(builder, path)
    blocks = (_block_at(builder, other) for other in known_outputs(reader))
    marked = (
        here if _SHARED in here else "" if here else next((b for b in blocks if _SHARED in b), "")
    )
    remedy = "With that repository cloned and its rules readable, run 'workbench team sync'"
    where = f"The shared rules{f' in {named}' if named else ''} are not read here"
    if marked:
        section = marked[marked.index(_SHARED) : marked.rindex(_END)]
        if section.count(_SHARED) > 1 or re.search(r"(?m)^([<=>|])\1{6}", section):
            raise Refusal(f"{where}, and their export is in conflict", remedy)
        builder.warnings += [f"{where}, so they are kept as they were exported"] * bool(
            _bullets(section)
        )
        return section
    if not named:
        return ""
    # Release 0.1.0 didn't mark them, so any rule that isn't ours may be one.
    if lost := _bullets(here) - _bullets("\n".join(_listed(standing_rules(reader)))):
        raise Refusal(f"{where}, and {path} would lose {counted(len(lost), 'rule')}", remedy)
    builder.warnings.append(f"{where}, so they are left out. {remedy}")
    return shared_section(())


def _block_at(builder: PlanBuilder, path: str) -> str:
    with suppress(Refusal):
        if found := _find_block(builder.overlay.read(path) or "", path):
            return found[1]
    return ""


def _bullets(text: str) -> set[str]:
    return {found.rstrip() for found in re.findall(r"(?m)^- .*(?:\n+  .*)*", text)}


def standing_rules(reader: WorkspaceReader) -> list[Entry]:
    listed = reader.index.search("", reader.own(Filter(kinds=("rule",))))
    return _rules(filter(reader.paths.applies, listed))


def _rules(entries: Iterable[Entry]) -> list[Entry]:
    """In an order that is the same on every machine, so that the file makes no idle diffs."""
    rules = (entry for entry in entries if entry.kind == "rule" and entry.status in STANDING)
    return sorted(rules, key=lambda e: (e.domain or "", e.path.removeprefix(e.base), e.line))


def _block(body: str, whole: str) -> str:
    return f"{_opening(body, whole)}\n{body}\n"


def _opening(body: str, whole: str) -> str:
    """It is stamped with the `whole` body of all the rules, as `body` may hold a filtered few."""
    return f"{_BEGIN} v{_VERSION} {digest(body, whole)[:12]} -->"


def _is_current(block: str, whole: str) -> bool:
    opening, _, body = block.partition("\n")
    return opening.strip() == _opening(body.rstrip(), whole)


def _body_of(rules: Sequence[Entry], kept: str | None) -> str:
    section = shared_section(list(filter(is_shared, rules))) if kept is None else kept
    return _body([rule for rule in rules if not is_shared(rule)], section)


def _body(own: Sequence[Entry], section: str) -> str:
    heading = ["## Project rules", ""] * bool(own or not section)
    return "\n".join([_NOTICE, "", *heading, *_listed(own), section + _END])


def _listed(rules: Sequence[Entry]) -> Iterator[str]:
    for domain, group in groupby(rules, key=lambda rule: rule.domain):
        yield from [f"### {_escaped(one_line(domain))}", ""] if domain else []
        yield from [*map(_bullet, group), ""]


def _bullet(rule: Entry) -> str:
    return bullet(_escaped(statement(rule)))


def _escaped(text: str) -> str:
    """`text` unable to open a comment, pose as a marker or import a file."""
    text = harmless(text).replace("<!--", "<\\!--")
    return _CODE_OR_IMPORT.sub(lambda found: f"`{found[2]}`" if found[2] else found[0], text)


def _edits(builder: PlanBuilder, path: str, block: str, has_rules: bool) -> list[Edit]:
    before = builder.overlay.read(path)
    if found := _find_block(before or "", path):
        return [Replace(path, found[1], block, found[0])] if found[1] != block else []
    if not has_rules:
        builder.warnings.append("There are no rules to export yet")
        return []
    if before is None:
        return [Rewrite(path, None, _joined(_frontmatter(path) or _preamble(builder, path), block))]
    return [Append(path, block, _frontmatter(path), gap=True)]


def _find_block(text: str, path: str) -> tuple[int, str] | None:
    """Its first line's number, and its lines."""
    lines = lines_of(text)
    if (start := _next_marker(lines, 0)) is None:
        return None
    if version := re.match(rf"{_BEGIN} v(\d{{1,9}})", lines[start]):
        check_version(int(version[1]), _VERSION, path, start + 1)
    # Inside the block, a rule's open code fence hides nothing.
    marks = (at for at in range(start + 1, len(lines)) if lines[at].startswith((_BEGIN, _END)))
    end = next(marks, start)
    is_pair = lines[start].startswith(_BEGIN) and lines[end].startswith(_END)
    if (stray := _next_marker(lines, end + 1) if is_pair else end) is not None:
        cause = "The workbench:begin and workbench:end markers are not one pair"
        raise BadFile(Problem(path, stray + 1, cause, "Keep one pair, or remove them all"))
    return start + 1, "".join(lines[start : end + 1])


def _next_marker(lines: Sequence[str], start: int) -> int | None:
    """One in a code fence is someone's example."""
    marks = [at for at in range(start, len(lines)) if lines[at].startswith((_BEGIN, _END))]
    roles = Page("".join(lines[start:])).roles if marks else []
    return next((at for at in marks if roles[at - start] != "code"), None)


def _frontmatter(path: str) -> str:
    openings = (pair for known in _FORMS.values() for pair in known.frontmatter.items())
    return next((text for ending, text in openings if path.endswith(ending)), "")


def _preamble(builder: PlanBuilder, path: str) -> str:
    for known in _FORMS.values():
        if known.preamble and (found := known.preamble(path, builder.overlay.exists)):
            text, reason = found
            builder.warnings.append(reason)
            return text
    return ""


def _joined(head: str, block: str) -> str:
    return f"{head}\n{block}" if head else block


def _unloaded(builder: PlanBuilder, path: str) -> Iterator[str]:
    """Reasons why the agent might not get what is written there."""
    yield from kept_from_agents(builder.reader, builder.overlay, path)
    if (lines := (builder.overlay.read(path) or "").count("\n")) > _ADVISED_LINES:
        yield f"{path} has {lines:,} lines; agents follow under {_ADVISED_LINES} more reliably"
