"""Ids that both sides gave out, and the pins, evidence and links that must follow each entry."""

import re
from collections import defaultdict
from collections.abc import Iterator

from workbench.actions.merges.lineage import Families, Name, ids_after, likeness, name_of, with_id
from workbench.actions.merges.one_file import Parse
from workbench.actions.merges.reconciliation import Reconciliation, quoted
from workbench.model.decision import LINK_KEYS, Decision, Ledger, Scope
from workbench.model.entry import Entry
from workbench.text.conflict_markers import SIDES
from workbench.text.dates import epoch_seconds
from workbench.text.strings import counted, lines_of


def seniority(entry: Entry) -> tuple[float, str]:
    """The least keeps the id. It is the same whichever side is merged into which."""
    return epoch_seconds(entry.created), entry.text


def clashes(entries: list[Entry]) -> Iterator[list[Entry]]:
    """The entries that share an id, the one that keeps it first."""
    holders: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.id and not entry.revision_of and entry.kind != "skill":
            holders[entry.ref].append(entry)
    return (sorted(found, key=seniority) for found in holders.values() if len(found) > 1)


def renumbered(text: str, entry: Entry, new_id: str, parse: Parse) -> str | None:
    """A file's text with one entry's id changed. None if the id is not in the entry's lines."""
    lines, old = lines_of(text), entry.id or ""
    above, below = lines[: entry.line - 1], lines[entry.line - 1 + entry.raw.count("\n") :]
    # A bare number may stand anywhere in the entry, and mean something else there.
    once = (
        entry.raw[: found.start()] + new_id + entry.raw[found.end() :]
        for found in re.finditer(re.escape(old), entry.raw)
    )
    for raw in once if old.isdecimal() else [with_id(entry.raw, old, new_id)]:
        changed = "".join([*above, raw, *below])
        if any((e.line, e.id) == (entry.line, new_id) for e in parse(changed)):
            return changed
    return None


def renumber_clashes(work: Reconciliation) -> None:
    files = work.files
    later = [(e, first.path) for first, *others in clashes(files.entries()) for e in others]
    families = work.families()
    later += ((e, path) for e, path in _reused(work, families) if e not in dict(later))
    for entry, holder in later:
        entry = files.current(entry)
        used = [*map(files.text, files.sharing_ids(entry.path)), *_remembered(work, entry)]
        new_id = next(ids_after(entry.id or "", "\n".join(used)))
        parse = files.parser(entry.path)
        if (text := renumbered(files.text(entry.path), entry, new_id, parse)) is None:
            continue
        files.rewrite(entry.path, text)
        new = next(e for e in files.entries(entry.path) if e.line == entry.line)
        work.renumbered.append((entry.ref, new))
        _follow_in_files(work, entry, new)
        where = "another entry" if holder == entry.path else f"an entry in {holder.split('/')[-1]}"
        cause = f"The id {entry.id} already belongs to {where}"
        work.report(entry, cause, f"Give {quoted(entry.title)} the id {new_id}")
        work.warnings.append(f"{quoted(entry.title)} is now {new_id}, as {entry.id} was taken")


def _reused(work: Reconciliation, families: Families) -> Iterator[tuple[Entry, str]]:
    """Entries under an id that the other side gave to one that it then promoted or demoted."""
    holders = {e.ref: e for found in families.entries.values() for e in found if e.id}
    seen = set()
    for alias in work.lineage.decisions:
        if alias.verb == "alias" and (entry := holders.get(alias.ref)) and entry.ref not in seen:
            gone = families.only(families.of(alias.ref, alias.title))
            has_moved_on = name_of(str(alias.data.get("to")), "")[0] != name_of(alias.ref, "")[0]
            if gone and gone != entry and has_moved_on and gone.ref != entry.ref:
                seen.add(entry.ref)
                yield entry, gone.path


def _remembered(work: Reconciliation, entry: Entry) -> list[str]:
    scope = entry.ref.removesuffix(entry.id or "")
    return [ref for ref in work.reader.ledger.remembered if ref.startswith(scope)]


def _follow_in_files(work: Reconciliation, old: Entry, new: Entry) -> None:
    """A line that only the entry's own side wrote means that entry."""
    files = work.files
    first = old.raw.partition("\n")[0] if old.raw[0] != "#" or not old.archived else old.title
    has_it = [side for side in SIDES if first in files.side(old.path, side)]
    if len(has_it) != 1 or (old.id or "").isdecimal():
        return
    (side,), (other,) = has_it, set(SIDES) - set(has_it)
    near = files.sharing_ids(old.path)
    for source in files.sources:
        path, text = source.local, files.text(source.local)
        was, now = (old.id, new.id) if path in near else (old.ref, new.ref)
        if path not in files.closed and with_id(text, was, now) != text:
            own = set(lines_of(files.side(path, side))) - set(lines_of(files.side(path, other)))
            lines = (with_id(line, was, now) if line in own else line for line in lines_of(text))
            if (changed := "".join(lines)).rstrip("\n") != text.rstrip("\n"):
                files.rewrite(path, changed)


# The log.


def refile_decisions(work: Reconciliation) -> None:
    """The log is never rewritten. A `refile` decision says which entry earlier ones are about."""
    families, ledger = work.families(), work.reader.ledger
    held = {entry.ref for entries in families.entries.values() for entry in entries}
    links: dict[tuple[Entry, Scope], list[Decision]] = defaultdict(list)
    for decision in ledger.decisions:
        ref = next((str(decision.data[k]) for k in LINK_KEYS if decision.data.get(k)), "")
        entry = ref and decision.title and _target(work, families, decision, ref)
        if not entry or entry.ref == (ref if ref in held else ledger.current(ref)):
            continue
        # An alias is one step of the entry's way, and must not skip the later ones.
        if decision.verb != "alias" or name_of(ref, "")[0] == name_of(entry.ref, "")[0]:
            links[entry, decision.scope].append(decision)
            _relink_in_file(work, families, decision, ref, entry)
    for (entry, scope), wrong in links.items():
        work.decide("refile", entry, scope, links=[decision.id for decision in wrong])
    ledger = Ledger([*ledger.logged, *work.decisions])
    strays: dict[tuple[Entry, Scope], list[Decision]] = defaultdict(list)
    for family, log in _with_citations(families, ledger).items():
        if entry := families.only(family):
            filed = {decision.id for decision in ledger.history(entry.ref, *entry.also_known_as)}
            for decision in log:
                if decision.id not in filed and decision.verb not in ("alias", "move", "refile"):
                    strays[entry, decision.scope].append(decision)
    for (entry, scope), wrong in strays.items():
        work.decide("refile", entry, scope, of=[decision.id for decision in wrong])
    totals: dict[Entry, set[str]] = defaultdict(set)
    for (entry, _), wrong in (*links.items(), *strays.items()):
        totals[entry].update(decision.id for decision in wrong)
    for entry, ids in totals.items():
        cause = f"{quoted(entry.title)} has {counted(len(ids), 'decision')} under another ref"
        work.report(entry, cause, "Let its pins, history and links follow it")


def _target(work: Reconciliation, families: Families, link: Decision, ref: str) -> Entry | None:
    """The entry that a decision points at, such as the hypothesis that a learning became."""
    if entry := families.only(families.of(ref, link.title)):
        return entry
    if families.of(ref, "") == families.of(ref, link.title):
        return None
    # A merge notes the entry that stays just before the ones that go.
    for earlier in work.lineage.decisions:
        if (earlier.verb, earlier.ref) == ("merge", ref) and _moments_apart(earlier, link) < 1:
            return families.only(families.of(ref, earlier.title))
    rivals = [entry for was, entry in work.renumbered if was == ref]
    rivals += (e for e in work.files.entries() if e.ref == ref) if rivals else ()
    return max(rivals, key=lambda entry: likeness(entry.title, link.title), default=None)


def _moments_apart(one: Decision, other: Decision) -> float:
    return abs(epoch_seconds(one.time) - epoch_seconds(other.time))


def _relink_in_file(
    work: Reconciliation, families: Families, link: Decision, ref: str, target: Entry
) -> None:
    """Some stores also write where an entry was promoted to."""
    source = families.only(families.of(link.ref, link.title))
    if source and source != target and source.promoted_to == ref:
        source = work.files.current(source)
        if source.raw in work.files.text(source.path):
            work.files.replace(source, with_id(source.raw, ref, target.ref))


def _with_citations(families: Families, ledger: Ledger) -> dict[Name, list[Decision]]:
    """A citation has no title, but is logged with the decision that made its entry."""
    logs = {family: list(log) for family, log in families.decisions.items()}
    for cite in (d for d in ledger.logged if d.verb == "cite" and not d.title):
        makers = (d for d in ledger.logged if d.data.get("to") == cite.ref)
        if maker := next((d for d in makers if _moments_apart(d, cite) < 1), None):
            logs.setdefault(families.of(cite.ref, maker.title), []).append(cite)
    return logs
