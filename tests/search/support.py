import json
import os

from tests.support import write
from workbench.disk.paths import WorkspacePaths
from workbench.disk.reading import read_text
from workbench.model.filters import Filter
from workbench.search.index import Index
from workbench.stores.base import Document
from workbench.stores.catalog import store_named
from workbench.stores.identity import read_entries

LEARNINGS = "artifacts/memory/learnings.jsonl"
EVERYTHING = Filter(archived=None)


def row(name, note, **more):
    return json.dumps({"id": name, "note": note, **more}) + "\n"


def opened(root):
    index = Index(WorkspacePaths.open(root))
    index.refresh()
    return index


def indexed(root, notes):
    """An index of {id: note}, or of {id: {key: value}}."""
    rows = (row(n, **v) if isinstance(v, dict) else row(n, v) for n, v in notes.items())
    write(root, {LEARNINGS: "".join(rows)})
    return opened(root)


def ids(hits):
    return [entry.id for entry in hits]


def append(root, text, path=LEARNINGS):
    with open(os.path.join(root, path), "a", encoding="utf-8", newline="") as stream:
        stream.write(text)


def decide(root, verb, entry, **data):
    from workbench.disk.decisions import LOG
    from workbench.model.decision import new_id
    from workbench.text.dates import stamp

    line = {"v": 1, "id": new_id(), "time": stamp(), "who": "Robin", "verb": verb}
    line |= {"ref": entry.ref, "path": entry.path, "title": entry.title, "data": data}
    (root / LOG).parent.mkdir(exist_ok=True)
    append(root, json.dumps(line) + "\n", LOG)
    return line["id"]


def assert_equal_to_files(index, root):
    """The oracle reads every file whole, with nothing of the index's machinery."""
    paths, entries, problems = WorkspacePaths.open(root), [], []
    for source in paths.discover().sources:
        document = Document(source.local, read_text(source.file), paths.settings)
        parsed = read_entries(store_named(source.store), document, source.mount)
        entries += parsed.entries
        problems += parsed.problems

    def in_order(some):
        return sorted(some, key=lambda entry: (entry.path, entry.line))

    assert in_order(index.search("", EVERYTHING)) == in_order(entries)
    for store, personal in {(entry.store, entry.personal) for entry in entries}:
        live = {
            e.path for e in entries if (e.store, e.personal) == (store, personal) and not e.archived
        }
        assert set(index.live_paths(store, personal)) == live
    assert sorted(index.problems()) == sorted(problems)
