"""Fill the index of messages from the kept copy, which alone has their text."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from time import monotonic

from tantivy import IndexWriter, Query, Searcher

from workbench.disk.kept_copy.places import session_of
from workbench.disk.kept_copy.reading import KeptCopy, Write
from workbench.search import fulltext
from workbench.search.index_folder import IndexFolder, tantivy_failures
from workbench.search.recall.schema import (
    KEYS,
    PLACE,
    SERIAL,
    SESSION,
    TIME,
    UNDATED,
    WEIGHT,
    among,
    milliseconds,
)
from workbench.search.staleness import Progress, code_edition

_FULL_LENGTH, _BY_LENGTH, _IF_ASKING, _IF_TOOL = 300, 0.2, 0.85, 0.7
_BATCH = 2000
_SECONDS_A_STAGE = 10.0


def indexed_up_to(searcher: Searcher | None, kept: KeptCopy) -> int | None:
    """The serial of the last write that the index has. None if it has to be made again."""
    if searcher is None:
        return None
    epoch, latest = kept.version()
    with tantivy_failures():
        found = searcher.search(Query.all_query(), 1, count=False, order_by_field=SERIAL).hits
        if not found:
            return 0
        serial = int(found[0][0])
        return serial if serial <= latest and searcher.doc_freq(KEYS, _edition(epoch)) else None


@contextmanager
def indexing(folder: IndexFolder, kept: KeptCopy, afresh: bool) -> Iterator["Indexer"]:
    serial = None if afresh else indexed_up_to(folder.searcher(), kept)
    if serial is None:
        folder.wipe()
    with folder.writer() as writer:
        indexer = Indexer(kept, writer, serial or 0)
        yield indexer
        indexer.commit()


class Indexer:
    def __init__(self, kept: KeptCopy, writer: IndexWriter, serial: int) -> None:
        self._kept, self._writer, self._serial = kept, writer, serial
        self._edition = _edition(kept.version()[0])
        self._committed, self._due = serial, monotonic() + _SECONDS_A_STAGE

    def catch_up(self, progress: Progress | None = None) -> None:
        start, latest = self._serial, self._kept.version()[1]
        while rows := self._kept.written_after(self._serial, _BATCH):
            with tantivy_failures():
                for row in rows:
                    self._add(row)
            self._serial = rows[-1].serial
            if monotonic() > self._due:
                self.commit()
            if progress:
                progress(self._serial - start, latest - start)

    def commit(self) -> None:
        """Lets others search what there is, and a build that is killed go on from here."""
        if self._serial != self._committed:
            with tantivy_failures():
                self._writer.commit()
        self._committed, self._due = self._serial, monotonic() + _SECONDS_A_STAGE

    def _add(self, write: Write) -> None:
        serial, place, grown, role, time, text = write
        if grown:
            self._writer.delete_documents_by_query(among(PLACE, [place]))
        document = fulltext.document([(text, 1)], [text] if text else [])
        document.add_unsigned(PLACE, place)
        document.add_unsigned(SERIAL, serial)
        document.add_unsigned(SESSION, session_of(place))
        document.add_unsigned(TIME, milliseconds(datetime.fromisoformat(time)) if time else UNDATED)
        document.add_float(WEIGHT, _weight(role, text))
        document.add_text(KEYS, f"{role} {self._edition}")
        self._writer.add_document(document)


def _weight(role: str, text: str) -> float:
    """What is looked for is seldom a word or two, a question, or a tool's output."""
    weight: float = min(len(text) / _FULL_LENGTH, 1.0) ** _BY_LENGTH
    if role == "tool":
        return weight * _IF_TOOL
    return weight * _IF_ASKING if text.endswith(("?", "？")) else weight


def _edition(epoch: str) -> str:
    """Differs once a session is forgotten, or the code that makes the documents has changed."""
    return f"{epoch}-{code_edition()}"
