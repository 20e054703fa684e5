"""Past sessions, in three modes: `search` (discover), `scroll` and `browse`.

The lists that they answer with read only the messages that are looked at.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import overload

from tantivy import DocAddress, Query, Searcher

from workbench.disk.paths import WorkspacePaths
from workbench.features.sessions.database import SessionDatabase, session_of
from workbench.features.sessions.indexing import Refresher
from workbench.features.sessions.model import Hit, SessionFilter
from workbench.features.sessions.query import (
    FILTERS,
    PLACE,
    SCHEMA,
    SESSION,
    TIME,
    Conditions,
    among,
    between,
    milliseconds,
    numbers,
)
from workbench.features.sessions.ranking import TIME_WORDS, Question, best_places, periods
from workbench.features.sessions.transcript_files import Found, find_transcripts, named_paths
from workbench.model import Progress
from workbench.model.errors import Problem, Refusal
from workbench.model.session import Message, Session
from workbench.search.fulltext import WORDS
from workbench.search.hits import Highlighter, Span
from workbench.search.query import Compiled, Compiler, Term, all_of, parse, unscored, without
from workbench.text.strings import one_line
from workbench.text.tokens import encodable, stem

_PAGE = 50
_PAGES_KEPT = 40
_LOOKED_THROUGH = 20_000
# What stands in a list for a message that was forgotten after the list was made.
_FORGOTTEN = Hit(Message("", "", "tool", "(forgotten)"), Session("", ""))


class Messages(Sequence[Hit]):
    def __init__(self, kept: SessionDatabase, places: list[int]) -> None:
        self._kept, self._places = kept, places
        self._pages: dict[int, list[Hit]] = {}

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, at: int) -> Hit: ...
    @overload
    def __getitem__(self, at: slice) -> list[Hit]: ...
    def __getitem__(self, at: int | slice) -> Hit | list[Hit]:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        page, row = divmod(range(len(self))[at], _PAGE)
        if page not in self._pages:
            if len(self._pages) >= _PAGES_KEPT:
                self._pages = {}
            self._pages[page] = self._read(page * _PAGE, min((page + 1) * _PAGE, len(self)))
        return self._pages[page][row]

    def __iter__(self) -> Iterator[Hit]:
        return (self[at] for at in range(len(self)))

    def _read(self, start: int, end: int) -> list[Hit]:
        places = self._places[start:end]
        messages = self._kept.messages(places)
        sessions = self._kept.sessions({session_of(place) for place in places})
        return [
            Hit(messages[place], sessions[session_of(place)])
            if place in messages and session_of(place) in sessions
            else _FORGOTTEN
            for place in places
        ]


class Transcript(Messages):
    """A whole session: the conversation with the person, and then each subagent's."""

    def __init__(self, kept: SessionDatabase, number: int, session: Session) -> None:
        super().__init__(kept, kept.places(number))
        self._number, self.session = number, session

    def position(self, message: str) -> int:
        place = self._kept.place_of(self._number, message)
        if place is None or place not in self._places:
            cause = f"Session {self.session.id} has no message {message}"
            raise Refusal(cause, "Find one with 'workbench sessions search'")
        return self._places.index(place)


class Matches(Messages):
    """The answer to a query: `best` and then the others by score. With no `best`, newest first."""

    def __init__(
        self,
        kept: SessionDatabase,
        searcher: Searcher,
        query: Query,
        words: Compiled,
        best: list[int],
    ) -> None:
        super().__init__(kept, best)
        self.notes, self.has_words = words.notes, bool(words.terms)
        self._searcher, self._query, self._highlighter = searcher, query, Highlighter(words.terms)
        self._order = None if best else TIME
        self._rest, self._taken = without(query, [among(PLACE, best)] if best else []), 0

    def __len__(self) -> int:
        return self._count

    def highlights(self, text: str) -> list[Span]:
        return self._highlighter.spans(text)

    def snippet(self, text: str, width: int = 160) -> str:
        """One line of at most `width` characters, from where the most matches are."""
        line = one_line(text)
        if len(line) <= width:
            return line
        spans = self.highlights(line[:_LOOKED_THROUGH])[:100]

        def variety(first: Span) -> int:
            shown = (span for span in spans if first[0] <= span[0] < first[0] + width * 0.7)
            return len({line[start:end].casefold() for start, end in shown})

        start = min(max(spans, key=variety)[0] - width // 5, len(line) - width + 1) if spans else 0
        if start <= 0:
            return one_line(line, width)
        start = line.find(" ", start, start + width // 8) + 1 or start
        return one_line("…" + line[start:], width)

    @cached_property
    def _count(self) -> int:
        found = self._searcher.search(Query.const_score_query(self._query, 0.0), 1)
        return int(found.count)  # type: ignore[attr-defined]

    def _read(self, start: int, end: int) -> list[Hit]:
        if len(self._places) < end:
            self._find_more(end)
        return super()._read(start, end)

    def _find_more(self, needed: int) -> None:
        more = self._search(self._rest, 2 * needed - len(self._places), self._taken)
        self._places, self._taken = self._places + more, self._taken + len(more)

    def _search(self, query: Query, limit: int, offset: int = 0) -> list[int]:
        hits = self._searcher.search(query, limit, False, self._order, offset).hits
        return numbers(self._searcher, PLACE, [address for _, address in hits])


class FoldedMatches(Matches):
    """Each session once, by its best message. `best` holds no session twice."""

    @cached_property
    def _matches(self) -> dict[int, int]:
        """How many each session has."""
        each = {"terms": {"field": SESSION, "size": max(self._searcher.num_docs, 1)}}
        buckets = self._searcher.aggregate(self._query, {"each": each})["each"]["buckets"]
        return {int(bucket["key"]): bucket["doc_count"] for bucket in buckets}

    def __len__(self) -> int:
        return len(self._matches)

    def _read(self, start: int, end: int) -> list[Hit]:
        hits = super()._read(start, end)
        counts = (self._matches[session_of(place)] for place in self._places[start:end])
        return [hit._replace(matches=count) for hit, count in zip(hits, counts, strict=True)]

    def _find_more(self, needed: int) -> None:
        while len(self._places) < needed:
            shown = among(SESSION, [session_of(place) for place in self._places])
            more = self._search(without(self._query, [shown]), 20 * needed)
            self._places = self._places + _first_of_each(more)


def _first_of_each(places: list[int]) -> list[int]:
    firsts: dict[int, int] = {}
    for place in places:
        firsts.setdefault(session_of(place), place)
    return list(firsts.values())


EVERYTHING = SessionFilter()
_CANDIDATES_NAMED = 5
# What a word counts for when it stands in for one that no message has.
_GUESSED = 0.5


class Sessions:
    """The user's sessions in every project. Reading answers as of the last `refresh` by anyone."""

    def __init__(self, paths: WorkspacePaths) -> None:
        self._paths = paths
        self.kept = SessionDatabase(paths.folders)
        self._refresher = Refresher(paths.folders, self.kept)
        self._reported: object = None

    def refresh(
        self, progress: Progress | None = None, *, index: bool = True, afresh: bool = False
    ) -> bool:
        """Read what was added to the transcripts. Gives whether answers may now differ.

        Only `search` needs the `index`, which `afresh` builds again from the kept copy.
        """
        files, progress = self._transcripts().files, progress or _unwatched
        if index:
            self._refresher.copy_and_index(files, progress, afresh)
        else:
            self._refresher.copy(files, progress)
        indexed = self._refresher.searcher().num_docs if index else None
        state = self.kept.version(), self.kept.titles(), indexed
        changed, self._reported = state != self._reported, state
        return changed

    def keep(self, file: str) -> None:
        """Take in one transcript as it is now, without following it from here on."""
        files = [*self._transcripts().files, *find_transcripts([file]).files]
        self._refresher.copy(files, _unwatched)

    def folders(self) -> list[str]:
        """Those in which a change calls for a refresh."""
        return self._transcripts().folders

    def problems(self) -> list[Problem]:
        return self._transcripts().problems + self.kept.problems()

    def search(
        self,
        text: str,
        where: SessionFilter = EVERYTHING,
        *,
        exact: bool = False,
        typing: bool = False,
        by_session: bool = False,
        newest_first: bool = False,
    ) -> Matches:
        """The best first. Exact matches, and those of filters alone, come newest first."""
        searcher = self._refresher.searcher()
        request = parse(text, FILTERS, exact=exact, typing=typing)
        conditions = Conditions(where, request.conditions, self._paths.repository)
        compiler = Compiler(SCHEMA, searcher, lambda address: self._text_at(searcher, address))
        asked = " ".join(term.text for term in request.terms if not term.negated)
        terms, when = request.terms, self._periods(asked)
        if when:  # "June" that no message has is a date, and no slip for "tune".
            terms = tuple(t for t in terms if not _is_only_a_date(t, searcher)) or terms
        words = compiler.compile(terms)
        words = words._replace(notes=(*conditions.notes, *words.notes))
        query = words.query or Query.all_query()
        if passing := conditions.query(self.kept):
            query = all_of([query, unscored(passing)])
        best = []
        if not newest_first and any(term.form != "literal" for term in words.terms):
            parts = [
                Query.boost_query(compiler.matching(term), 1.0 if term in terms else _GUESSED)
                for term in words.terms
            ]
            verbatim = compiler.matching(Term(asked, "phrase"))
            best = best_places(searcher, Question(query, parts, verbatim, when))
        answer, best = (FoldedMatches, _first_of_each(best)) if by_session else (Matches, best)
        matches = answer(self.kept, searcher, query, words, best)
        matches[:1]  # The caller's thread does the counting and reads the first page.
        return matches

    def browse(self, where: SessionFilter = EVERYTHING) -> list[Session]:
        """The most recent first."""
        conditions = Conditions(where, (), self._paths.repository)
        return [session for session in self.kept.sessions().values() if conditions.passes(session)]

    def transcript(self, session: str) -> Transcript:
        """`session` is an id, or enough of its start to tell it from the others."""
        return Transcript(self.kept, *self.find(session))

    def scroll(self, session: str, around: str | None = None, window: int = 5) -> list[Hit]:
        """A message and `window` more on each side of it. With no message, the session's start."""
        whole = self.transcript(session)
        at = window if around is None else whole.position(encodable(around))
        return whole[max(at - window, 0) : at + window + 1]

    def find(self, session: str) -> tuple[int, Session]:
        """Its number in the kept copy, and the session."""
        session = encodable(session)
        if self.kept.is_forgotten(session):
            raise Refusal(f"Session {session} was forgotten", "It can't be brought back")
        found = list(self.kept.sessions_starting(session).items()) if session else []
        found = [each for each in found if each[1].id == session] or found
        if len(found) > 1:
            names = ", ".join(each.id for _, each in found[:_CANDIDATES_NAMED])
            raise Refusal(
                f"{len(found)} sessions start with {session}", f"Name one, as in: {names}"
            )
        if not found:
            raise Refusal(f"No session is called {session}", "See 'workbench sessions list'")
        return found[0]

    def forget(self, sessions: list[str]) -> None:
        """For good: there is no undo, and their transcripts are passed over from now on."""
        self._refresher.forget(dict(map(self.find, sessions)))

    def erase_secrets(self) -> None:
        """For good, from the copy and the index: what is so far only masked as it is read."""
        self._refresher.erase_secrets()

    def _transcripts(self) -> Found:
        return find_transcripts(named_paths(self._paths.connections))

    def _periods(self, asked: str) -> list[Query]:
        first, last = self.kept.period()
        years = range(int(first[:4]), int(last[:4]) + 1) if first else range(0)
        return [between(*map(milliseconds, period)) for period in periods(asked, years)]

    def _text_at(self, searcher: Searcher, address: DocAddress) -> str:
        found = self.kept.messages(numbers(searcher, PLACE, [address]))
        return "".join(message.text for message in found.values())


def _unwatched(done: int, total: int) -> None:
    """The progress of a refresh that nobody is shown."""


def _is_only_a_date(term: Term, searcher: Searcher) -> bool:
    word = term.text.casefold().strip(",.?")
    return term.form == "word" and word in TIME_WORDS and not searcher.doc_freq(WORDS, stem(word))


def reindex(paths: WorkspacePaths, progress: Progress | None) -> None:
    Sessions(paths).refresh(progress, afresh=True)
