"""Move instructions word for word, with what governs them, to another section or file."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile

from workbench.actions.move import Destination
from workbench.actions.plan_builder import PlanBuilder, in_file_order
from workbench.clients import MANUALS, SKILL_FOLDERS
from workbench.features.instructions.families import (
    activation,
    is_in_claude_family,
    is_instruction_file,
    is_place_for_rules,
)
from workbench.features.instructions.layout import ManualLayout
from workbench.features.instructions.manual import Manual, Unit, read_manual
from workbench.features.instructions.placing import (
    Piece,
    binds,
    file_for,
    file_stem,
    heading_path,
    put,
    start_file,
)
from workbench.features.instructions.splices import Span, cut, frames_of, is_title, spans
from workbench.features.instructions.store import (
    STORE,
    check_writable,
    in_step,
    unit_of,
)
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.source import Mount
from workbench.stores.abridgement import Excerpt, Index, Spot, abridged, whole
from workbench.stores.base import Outcome
from workbench.stores.freeform.governing import label_of
from workbench.text.directives import imports_in
from workbench.text.markdown import code_span, marker, plain
from workbench.text.negation import reservations
from workbench.text.strings import one_line

SKILL = "skill"
_FURTHER = "Further instructions"
_BELOW_HEADINGS = 7
_RELATIVE_LINK = re.compile(r"\]\((?![a-z]+:|[/#])")
# A pointer that named more would cost what the move was meant to save.
_TOPICS_LENGTH = 600
_SUBJECTS_LENGTH = 160


def plan_move(builder: PlanBuilder, entries: Sequence[Entry], where: Destination) -> str:
    """Gives where they went."""
    entries, paths = in_file_order(entries), builder.reader.paths
    # One entry goes without its heading, though it may be the last under it.
    is_whole = where.whole_section or where.as_sections or len(entries) > 1
    for entry in entries:
        if not where.copy:
            check_writable(entry)
        builder.change(entry, lambda *_: Outcome())
    topics, target = topics_of(entries), None
    if where.to or where.paths:
        to = skill_file(entries[0], topics) if where.to == SKILL else where.to or ""
        target = file_for(builder, to, where.paths, name_for(topics), entries[0].path)
        scopes = {entry.scope for entry in entries}
        is_new_rule = is_place_for_rules(target) and not builder.overlay.exists(target)
        inherited = scopes.pop() if is_new_rule and len(scopes) == 1 else ()
        start_file(builder, target, where.paths or inherited, _description(topics, entries))
    for path, held in _by_file(entries).items():
        is_within = target is None or paths.readable(path) == builder.overlay.paths.readable(target)
        if is_within and not where.section:
            if any(entry.path == path for entry in held):
                raise Refusal(f"It is already in {path}", "Name a section, or another file")
            continue
        source = whole(builder.files(Mount()), path, ManualLayout)
        into = path if is_within or target is None else target
        # A copy in another file only follows: it is cut too, or moved within its own file.
        own = [entry for entry in held if is_within or entry.path == path]
        pieces = list(_pieces(builder, source, own, into, where.section, is_whole))
        if not where.copy:
            _cut_out(builder, source, held, into if where.pointer and not is_within else None)
        for piece in pieces:
            put(builder, into, piece)
    _record(builder, entries, where, target)
    place = target or entries[0].path
    return f"'{one_line(where.section, 40)}' in {place}" if where.section else place


def topics_of(entries: Sequence[Entry]) -> list[str]:
    """For each outermost section, the nearest heading that its entries share."""
    paths = list(dict.fromkeys(entry.section for entry in entries if entry.section))
    if not paths:
        return [entries[0].own_title]
    shared = _shared(paths)
    # A heading that is in no label is the file's title, which says nothing of these.
    is_title = len(shared) == 1 and paths[1:] and not entries[0].label.startswith(shared[0])
    if shared and not is_title:
        return shared[-1:]
    groups: dict[str, list[tuple[str, ...]]] = {}
    for path in paths:
        if below := path[len(shared) :]:
            groups.setdefault(below[0], []).append(below)
    return [_shared(group)[-1] for group in groups.values()]


def _shared(paths: Sequence[tuple[str, ...]]) -> list[str]:
    columns = takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))
    return [names[0] for names in columns]


def name_for(topics: Sequence[str]) -> str:
    return topics[0] if len(topics) == 1 else "agent reference"


def skill_file(entry: Entry, topics: Sequence[str]) -> str:
    """Where the agents that read the entry's file look for skills."""
    folder = SKILL_FOLDERS["claude" if is_in_claude_family(entry.path) else "agents"]
    return f"{folder}/{file_stem(name_for(topics))}/SKILL.md"


def _when(topics: Sequence[str]) -> str:
    names = "; ".join(label_of(topic) or topic for topic in topics)
    return f"when a task concerns: {one_line(names, _TOPICS_LENGTH)}."


def _description(topics: Sequence[str], entries: Sequence[Entry]) -> str:
    """A heading such as "Never do" names no task, so its entries say what it is about."""
    if len(topics) == 1 and entries[0].section and binds(topics[0]):
        subjects = one_line("; ".join(e.own_title.rstrip(".") for e in entries), _SUBJECTS_LENGTH)
        return f"Use {_when(topics).removesuffix('.')} ({subjects})."
    return f"Use {_when(topics)}"


def _by_file(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    found: dict[str, list[Entry]] = {}
    for entry in entries:
        for path in (entry.path, *entry.copies):
            found.setdefault(path, []).append(entry)
    return found


def _joined(manual: Manual, found: Sequence[Span]) -> list[Span]:
    """Neighbours in the same frames as one, with whatever is between them."""
    following = {a.end: b for a, b in zip(manual.units, manual.units[1:], strict=False)}
    joined: list[Span] = []
    for span in found:
        last = joined[-1] if joined else None
        is_next = last and following.get(last.end) == span.first
        if (
            last
            and is_next
            and (last.first.role, last.first.frames) == (span.first.role, span.first.frames)
        ):
            joined[-1] = Span(last.first, span.end, [*last.entries, *span.entries])
        else:
            joined.append(span)
    return joined


def _pieces(
    builder: PlanBuilder,
    source: Excerpt[ManualLayout],
    entries: Sequence[Entry],
    into: str,
    section: str,
    is_whole: bool,
) -> Iterator[Piece]:
    manual, units = source.layout.manual, [unit_of(source, entry) for entry in entries]
    there = read_manual(builder.overlay.read(into) or "", into)
    wanted, scope = heading_path(there, section), activation(into, there.page.raw(0, 99)).scope
    if into != manual.page.path and not section:
        held = {(raw, governors) for raw, _, governors in there.reading()}
        units = [unit for unit in units if (manual.raw(unit), unit.governors) not in held]
    elif into == manual.page.path and any(wanted == unit.sections for unit in units):
        raise Refusal(f"It is already under '{wanted[-1]}'", "Choose another section")
    # Where no scope holds, a heading says what the scope did.
    limit = entries[0].scope if entries and not scope and into != manual.page.path else ()
    scoped = (f"For {', '.join(map(code_span, limit))}",) if limit else ()
    found = spans(manual, units) if is_whole else [Span(u, u.end, [u]) for u in units]
    for span in _joined(manual, found):
        piece = _piece(manual, span)
        if not section:
            yield piece._replace(headings=(*scoped, *piece.headings))
            continue
        foreign = [name for name in piece.headings if label_of(name) and name not in wanted]
        kept = (*scoped, *filter(binds, foreign))
        if left := [plain(name) for name in foreign if name not in kept]:
            builder.warnings.append(f"It is no longer under '{' › '.join(left)}'")
        if kept and marker(piece.text) and not piece.lead_ins:
            lead_in = " › ".join(_as_lead_in(name) for name in kept) + ":"
            labels = frozenset((label_of(lead_in), *own) for own in piece.governors)
            yield piece._replace(headings=wanted, lead_ins=f"{lead_in}\n\n", governors=labels)
        else:
            yield piece._replace(headings=(*wanted, *kept))


def _as_lead_in(heading: str) -> str:
    """Without its number, with which it would open a list."""
    return heading.removeprefix(marker(heading)).rstrip(":：")


def _piece(manual: Manual, span: Span) -> Piece:
    frames = list(zip(span.first.frames, frames_of(manual, span.first), strict=True))
    above = [manual.at[start] for start, _ in frames if start in manual.headings]
    names = [h.sections[-1] for h in above if h.governors or not is_title(manual, h)]
    lead_ins = "".join(lines for start, lines in frames if start not in manual.headings)
    depth = len(above[-1].governors) if above else 0
    text = manual.page.raw(span.first.start, span.end)
    governors = frozenset(unit.governors[depth:] for unit in span.entries)
    # A tag that governed it stays behind, so its name is written out.
    if not lead_ins and span.first.role == "entry" and (tags := span.entries[0].governors[depth:]):
        names, governors = [*names, *tags], frozenset({()})
    return Piece(text, list(map(manual.raw, span.entries)), tuple(names), lead_ins, governors)


def _cut_out(
    builder: PlanBuilder,
    source: Excerpt[ManualLayout],
    entries: Sequence[Entry],
    pointer_to: str | None,
) -> None:
    manual = source.layout.manual
    path, units = manual.page.path, [unit_of(source, entry) for entry in entries]
    found = _joined(manual, spans(manual, units))
    levels = {start: heading.level for start, heading in manual.headings.items()}
    # The pointer takes the place of the outermost section that goes.
    anchor = min(found, key=lambda span: levels.get(span.first.start, _BELOW_HEADINGS))
    first, topics = anchor.first, topics_of(entries)
    above = first.governors[:-1] if first.role == "heading" else anchor.entries[0].governors
    # Under "Never", a pointer would forbid what it asks.
    in_place = pointer_to and not any(map(reservations, above))
    # From the bottom up, so that each span is still at its lines.
    for span in reversed(found):
        is_replaced = in_place and span is anchor
        instead = _pointer(manual, first, topics, pointer_to or "") if is_replaced else ""
        seen = abridged(builder.files(Mount()), path, ManualLayout, partial(_spots_of, span))
        now, here = seen.layout.manual, _within(seen, span)
        builder.write(seen.in_file(cut(now, here, instead).edit(now)))
    if pointer_to and not in_place:
        line = f"- Read {code_span(pointer_to)} {_when(topics)}\n"
        put(builder, path, Piece(line, [line], (_FURTHER,)))


def _spots_of(span: Span, index: Index) -> list[Spot]:
    return list({index.at(line) for line in range(span.first.start, span.end)})


def _within(seen: Excerpt[ManualLayout], span: Span) -> Span:
    """`span` at its lines in an excerpt that shows all of it."""
    shift = seen.index_here(span.first.start) - span.first.start
    first, *entries = (u._replace(start=u.start + shift) for u in (span.first, *span.entries))
    return Span(first, span.end + shift, entries)


def _pointer(manual: Manual, first: Unit, topics: Sequence[str], to: str) -> str:
    """One line, under a heading of its own where it would otherwise fall under another's."""
    line = f"Read {code_span(to)} {_when(topics)}\n"
    if first.role != "heading":
        return marker(manual.raw(first)) + line
    if len(topics) == 1 and plain(first.sections[-1]) == topics[0] and not binds(topics[0]):
        return f"{manual.raw(first)}\nRead {code_span(to)} when a task concerns this.\n"
    return f"{'#' * manual.headings[first.start].level} {_FURTHER}\n\n{line}"


def _record(
    builder: PlanBuilder, entries: Sequence[Entry], where: Destination, target: str | None
) -> None:
    for entry in entries:
        stays_one = target is not None and is_instruction_file(target)
        ref = STORE.ref(target, None, entry.own_text) if target and stays_one else entry.ref
        if where.copy:
            builder.refs.append(ref)
            continue
        moved = builder.alias(entry, ref)
        # A line of the shared log for each bullet of a long section would tell no one anything.
        if entry is entries[0] or builder.reader.history_of(entry):
            builder.decide("move", moved, to=target or where.section)
        builder.refs.append(ref)
        builder.warnings += in_step(entry)
    if target:
        builder.warnings += _cautions(entries, where, target)


def _cautions(entries: Sequence[Entry], where: Destination, target: str) -> Iterator[str]:
    folder = posixpath.dirname(target)
    leaving = (entry.raw for entry in entries if posixpath.dirname(entry.path) != folder)
    if any(_RELATIVE_LINK.search(raw) or _has_imports(raw) for raw in leaving):
        yield "No word is changed, so its relative links and imports now start from another folder"
    is_found = posixpath.basename(target) in (*MANUALS, "SKILL.md") or is_place_for_rules(target)
    is_found = is_found or is_instruction_file(target)
    if not (is_found or where.pointer or where.copy):
        yield f"No agent loads {target} by itself; --pointer leaves one line that says where it is"


def _has_imports(raw: str) -> bool:
    return any(target.endswith(".md") for _, target in imports_in(raw))
