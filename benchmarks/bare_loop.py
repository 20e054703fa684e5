"""The least that following a file can cost: watchfiles, then a commit to a plain Tantivy index."""

import threading
from collections.abc import Iterable
from pathlib import Path
from queue import SimpleQueue

import tantivy
import watchfiles

from benchmarks.harness import timed


class BareLoop:
    def __init__(self, folder: Path, notes: Iterable[str]) -> None:
        for name in ("index", "store"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("note", stored=True, tokenizer_name="en_stem")
        self._index = tantivy.Index(builder.build(), str(folder / "index"))
        self._writer = self._index.writer(num_threads=1)
        self._writer.delete_all_documents()
        self._commit(notes)
        self._file = folder / "store/notes.txt"
        self._file.write_text("")
        self._stop, self._searchable = threading.Event(), SimpleQueue[None]()
        self._thread = threading.Thread(target=self._follow)

    def __enter__(self) -> "BareLoop":
        self._thread.start()
        self._searchable.get()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        self._writer.wait_merging_threads()

    def append(self, note: str) -> float:
        """Milliseconds until it can be found."""

        def work() -> None:
            with self._file.open("a", encoding="utf-8") as stream:
                stream.write(note + "\n")
            self._searchable.get()

        return timed(work)

    def _follow(self) -> None:
        options = {"step": 10, "debounce": 100, "rust_timeout": 200, "yield_on_timeout": True}
        batches = watchfiles.watch(self._file.parent, stop_event=self._stop, **options)
        next(batches)  # The watch is in place.
        self._searchable.put(None)
        with self._file.open(encoding="utf-8") as stream:
            for _ in batches:
                if lines := stream.readlines():
                    self._commit(lines)
                    self._searchable.put(None)

    def _commit(self, notes: Iterable[str]) -> None:
        for note in notes:
            self._writer.add_document(tantivy.Document(note=note))
        self._writer.commit()
        self._index.reload()
