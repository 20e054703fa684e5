"""The entries of a workspace, searchable. Threads and processes may share it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import TYPE_CHECKING, TypeVar

from tantivy import DocAddress, Query

from workbench.disk.paths import WorkspacePaths
from workbench.model import Progress
from workbench.model.entry import PERSONAL, Entry
from workbench.model.errors import Problem
from workbench.model.filters import Filter, Order
from workbench.model.source import Source
from workbench.registry import Point
from workbench.search import records
from workbench.search.changes import size_of
from workbench.search.conditions import FILTERS, Conditions
from workbench.search.discovery_cache import Extent
from workbench.search.hits import Hits, as_of, named_query
from workbench.search.index_folder import Damaged, tantivy_failures
from workbench.search.layout import line_of
from workbench.search.query import Compiled, Compiler, Term, all_of, parse, without
from workbench.search.refreshing import Refreshed, Refresher
from workbench.search.snapshot import Snapshot
from workbench.text.dates import local

if TYPE_CHECKING:
    from workbench.search.relevance import Match

__all__ = ["Hits", "Index", "Refreshed"]

_LIVE, _ALL = Filter(), Filter(archived=None)
_COUNTED_AS = {"domain": "Domain", "category": "Category"}
_COMPLETIONS = 20
# What can be read while an agent waits for a hook.
_BYTES_AT_ONCE = 2 * 1024**2
_LAST_FILTER = r'(?<!\S)-?([A-Za-z]+(?::(?:"[^"]*|\S*))?)\Z'
T = TypeVar("T")
# A look for files that is too slow for every discovery. It is given each indexed file's path with
# its "mount:store", and whether it is hurried. It says if discovery would now find other files.
_Survey = Callable[[WorkspacePaths, Iterator[tuple[str, str]], bool], bool]
_SURVEY: Point[_Survey] = Point("survey")


class Index:
    def __init__(self, paths: WorkspacePaths) -> None:
        self._paths = paths
        self._refresher = Refresher(paths)

    def refresh(
        self,
        progress: Progress | None = None,
        *,
        wait: bool = True,
        extent: Extent = "all",
        survey: bool = True,
        hurried: bool = False,
    ) -> Refreshed:
        """Make the index equal to the files. `progress` is given bytes done and bytes in all.

        Other threads can query a long build as it goes. With `wait=False` nothing is parsed or
        waited for: the files that have changed are reported, and queries leave their entries out.
        That look may have a lesser `extent`, and then `vouches_for` checks what is to be used.
        Without `survey`, a file that no pattern names is found only if it was found before.
        If it is `hurried`, the same holds where a survey is slow and there has just been one.
        """
        if not wait:
            return self._refresher.glance(extent)
        first = self._refresher.refresh(progress)
        if not (survey and self._survey(hurried)):
            return first
        second = self._refresher.refresh(progress)
        return Refreshed(first.changed or second.changed, first.rebuilt or second.rebuilt)

    def vouches_for(self, entries: Iterable[Entry]) -> bool:
        return self._refresher.vouches_for(entry.path for entry in entries)

    def _survey(self, hurried: bool = False) -> bool:
        files, is_new = self._refresher.snapshot.files, False
        for look in _SURVEY.all():
            is_new |= look(
                self._paths, ((path, known[1]) for path, known in files.items()), hurried
            )
        return is_new

    def refresh_hastily(self, progress: Progress | None = None) -> Refreshed:
        """Read only that part of a large file which changed its size. `refresh` checks the rest."""
        return self._refresher.refresh(progress, hasty=True)

    def rebuild(self, progress: Progress | None = None) -> None:
        self._survey()
        self._refresher.refresh(progress, afresh=True)

    @property
    def generation(self) -> str:
        """While it stays the same, so does the answer to every query."""
        return self._refresher.snapshot.catalog.generation

    def current_for(self, wanted: Callable[[Source], bool]) -> "Index":
        """This index or, if it is behind on a wanted file, one of those files alone, made now."""
        if not (stale := set(self._refresher.stale)):
            return self
        sources = list(filter(wanted, self._paths.discover().sources))
        if stale.isdisjoint(source.path for source in sources):
            return self
        sources.sort(key=lambda source: size_of(source.file))
        before = accumulate((size_of(source.file) for source in sources), initial=0)
        own = Index(self._paths)
        own._refresher.take_only(
            [source for source, read in zip(sources, before, strict=False) if read < _BYTES_AT_ONCE]
        )
        return own

    def is_busy(self, patience: float = 0) -> bool:
        """Whether someone is still writing the index after `patience` seconds."""
        return self._refresher.folder.is_busy(patience)

    def release_memory(self) -> None:
        """Map the index afresh. What was read stays resident for as long as its mapping lives."""
        self._refresher.reopen()

    def search(
        self,
        text: str = "",
        where: Filter = _LIVE,
        *,
        order: Order = "best",
        exact: bool = False,
        typing: bool = False,
    ) -> Hits:
        """`exact` takes all of `text` as a substring. `typing` takes its last word as a prefix."""

        def ask(snapshot: Snapshot, conditions: Conditions) -> Hits:
            passing, words = _compile(snapshot, conditions, text, where, exact, typing)
            return Hits(snapshot, passing, words, order, conditions.today)

        return self._asking(ask)

    def get(self, ref: str) -> Entry | None:
        """The entry with this ref, else the first that holds the lines that once had it."""
        named = self._named(ref)
        heirs = (entry for entry in named if ref in entry.also_known_as)
        own = next((entry for entry in named if entry.ref == ref), None)
        return own or min(heirs, key=lambda entry: entry.line, default=None)

    def with_id(self, entry_id: str) -> list[Entry]:
        """In any case."""
        found = [
            e for e in self._named(entry_id) if e.id and e.id.casefold() == entry_id.casefold()
        ]
        return sorted(found, key=lambda entry: entry.ref)

    def counts(self, by: str, text: str = "", where: Filter = _LIVE) -> dict[str, int]:
        """Hits by kind, store, status, domain, category, path or week (the date of its Monday)."""

        def ask(snapshot: Snapshot, conditions: Conditions) -> dict[str, int]:
            passing, words = _compile(snapshot, conditions, text, where)
            among = all_of([passing, *filter(None, [words.query])])
            if by != "status":
                return dict(conditions.tally(_COUNTED_AS.get(by, by), among))
            snoozed = conditions.snoozed()
            counts = dict(conditions.tally(by, without(among, [snoozed])))
            asleep = snapshot.count(all_of([among, snoozed]))
            return counts | ({"snoozed": asleep} if asleep else {})

        counts = self._asking(ask)
        return _by_monday(counts) if by == "week" else counts

    def live_paths(self, store: str, personal: bool) -> list[str]:
        """The store's files that have live entries. Unlike `counts`, this visits no entry."""
        counts = self._asking(lambda snapshot, _: snapshot.live_counts())
        stale = set(self._refresher.stale)
        return [
            path
            for mount, name, path in (key.split(":", 2) for key in counts)
            if name == store and (mount == PERSONAL) == personal and path not in stale
        ]

    def related(self, entry: Entry, limit: int = 5) -> list[Entry]:
        """Live entries of any store on the same subject."""
        from workbench.search.similarity import is_related

        title = "" if entry.title.removesuffix("…") in entry.text else entry.title
        subject = " ".join([title, *entry.tags, entry.text])
        alike = (
            pair for pair in self.similar(subject, limit=limit + 1) if pair[0].ref != entry.ref
        )
        return [other for other, likeness in alike if is_related(subject, other, likeness)][:limit]

    def similar(
        self, text: str, where: Filter = _LIVE, limit: int = 5
    ) -> list[tuple[Entry, float]]:
        """The entries most like `text`, each with a likeness from 0 to 1."""
        from workbench.search.similarity import most_alike

        def ask(snapshot: Snapshot, conditions: Conditions) -> list[tuple[Entry, float]]:
            alike = most_alike(snapshot, text, conditions.query(where, (), []), limit)
            return [(as_of(conditions.today, entry), likeness) for entry, likeness in alike]

        return self._asking(ask)

    def relevant_to(self, prompt: str, where: Filter = _LIVE, limit: int = 5) -> "list[Match]":
        """The entries that an agent should be told of for this prompt, which may be none."""
        from workbench.search.relevance import most_relevant

        def ask(snapshot: Snapshot, conditions: Conditions) -> "list[Match]":
            found = most_relevant(snapshot, prompt, conditions.query(where, (), []), limit)
            return [m._replace(entry=as_of(conditions.today, m.entry)) for m in found]

        return self._asking(ask)

    def complete(self, text: str) -> list[str]:
        """`text` with the filter name or value that it ends in finished, in each possible way."""
        if not (last := re.search(_LAST_FILTER, text)):
            return []
        head = text[: last.start(1)]
        name, colon, start = last[1].casefold().partition(":")
        if not colon:
            return [f"{head}{known}:" for known in FILTERS if known.startswith(name)]
        if name not in FILTERS:
            return []
        earlier, comma, start = start.removeprefix('"').rpartition(",")
        values = self._asking(lambda _, conditions: conditions.values(name, start))
        values = [earlier + comma + value for value in values if value != start][:_COMPLETIONS]
        return [f'{head}{name}:"{v}"' if " " in v else f"{head}{name}:{v}" for v in values]

    def problems(self) -> list[Problem]:
        """What couldn't be found, read or parsed, by file and line."""
        found = self._refresher.discovery_problems
        if found is None:
            found = list(self._paths.discover().problems)
        return [*found, *self._asking(lambda snapshot, _: _problems(snapshot))]

    def _named(self, name: str) -> list[Entry]:
        def ask(snapshot: Snapshot, conditions: Conditions) -> list[Entry]:
            found = snapshot.addresses(all_of([named_query(name), conditions.query(_ALL, (), [])]))
            return [as_of(conditions.today, snapshot.entry(address)) for address in found]

        return self._asking(ask)

    def _asking(self, ask: Callable[[Snapshot, Conditions], T]) -> T:
        """Damage that a refresh couldn't see, such as a changed schema, is met here."""

        def attempt() -> T:
            snapshot = self._refresher.snapshot
            return ask(snapshot, Conditions(snapshot, self._refresher.stale))

        try:
            with tantivy_failures():
                return attempt()
        except Damaged:
            self.rebuild()
            return attempt()


def _compile(
    snapshot: Snapshot,
    conditions: Conditions,
    text: str,
    where: Filter,
    exact: bool = False,
    typing: bool = False,
) -> tuple[Query, Compiled]:
    request, notes = parse(text, FILTERS, exact=exact, typing=typing), list[str]()
    passing = conditions.query(where, request.conditions, notes)
    words = _compile_terms(snapshot, request.terms)
    return passing, words._replace(notes=(*notes, *words.notes))


def _compile_terms(snapshot: Snapshot, terms: tuple[Term, ...]) -> Compiled:
    """Each pane asks for the same words, under a filter of its own."""

    def text_of(address: DocAddress) -> str:
        weighted, _ = records.searched_text(snapshot.entry(address))
        return "\n".join(text for text, _ in weighted)

    asked, compiled = snapshot.last_compiled
    if asked != terms:
        compiled = Compiler(records.SCHEMA, snapshot.searcher, text_of).compile(terms)
        snapshot.last_compiled = terms, compiled
    return compiled


def _by_monday(by_second: dict[str, int]) -> dict[str, int]:
    weeks: Counter[str] = Counter()
    for second, count in by_second.items():
        if moment := local(datetime.fromtimestamp(int(second), UTC)):
            weeks[str(moment.date() - timedelta(moment.weekday()))] += count
    return dict(sorted(weeks.items()))


def _problems(snapshot: Snapshot) -> list[Problem]:
    found = []
    for path, (number, *_) in snapshot.files.items() if snapshot.catalog.troubled else ():
        if number in snapshot.catalog.troubled:
            manifest = snapshot.manifest(number)
            for where, cause, remedy in manifest.problems:
                line = line_of(manifest.layout, where) if manifest.by_line else where
                found.append(Problem(path, line, cause, remedy))
    if repeated := snapshot.addresses(records.term(records.REPEATED)):
        from workbench.stores.identity import repeated_id

        found += [repeated_id(snapshot.entry(address)) for address in repeated]
    return sorted(found)
