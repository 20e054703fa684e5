import pytest

from tests.stores.bench import Folder
from tests.support import write
from workbench.model.entry import Evidence
from workbench.stores.base import Document
from workbench.stores.improvement import STORE

PATH = ".learnings/ERRORS.md"
TEXT = """\
# Errors

## Status definitions

Each entry has one.

## [ERR-YYYYMMDD-XXX] command

**Logged**: the time

## [ERR-20260301-A1B] oven_timer

**Logged**: 2026-03-01T08:00:00Z
**Status**: resolved

### Summary
The timer never rang.

### Error
```
## not a heading
```

### Resolution
- **Resolved**: 2026-03-02

### Metadata
- Tags: oven, timer
- Recurrence-Count: 2

---
"""


@pytest.fixture
def folder(repo):
    write(repo, {PATH: TEXT})
    return Folder(repo)


def change(folder, verb, *more):
    folder.apply(verb(folder.files, folder.entries(STORE, PATH)[0], *more))
    return folder.entries(STORE, PATH)[0]


def test_an_entry_is_its_sections_and_a_resolved_one_is_active(folder):
    [entry] = folder.entries(STORE, PATH)
    assert (entry.ref, entry.title) == ("ERR-20260301-A1B", "The timer never rang.")
    assert entry.text == "The timer never rang.\n\n### Error\n```\n## not a heading\n```"
    assert (entry.status, entry.field("Status"), entry.occurrences) == ("active", "resolved", 2)
    assert (entry.category, entry.tags) == ("oven_timer", ("oven", "timer"))


def test_translated_labels_and_sections():
    text = "## [LRN-20260301-001] insight\n**状态**：WONT_FIX\n"
    text += "### 摘要\n先称重\n### 元数据\n- 标签：面粉\n"
    [entry] = STORE.parse(Document(PATH, text)).entries
    assert (entry.text, entry.status, entry.tags) == ("先称重", "archived", ("面粉",))
    assert entry.created == "2026-03-01"


def test_archiving_sets_wont_fix_and_restoring_brings_back_the_earlier_status(repo, folder):
    entry = change(folder, STORE.archive, "new oven")
    assert (entry.status, entry.field("Status")) == ("archived", "wont_fix")
    change(folder, STORE.restore)
    assert (repo / PATH).read_text() == TEXT


def test_confirming_raises_the_recurrence(repo, folder):
    change(folder, STORE.testify, Evidence("", True, "t1", "2026-04-01"))
    assert (repo / PATH).read_text() == TEXT.replace(
        "Count: 2", "Count: 3\n- Last-Seen: 2026-04-01"
    )


def test_promoting_says_where_it_went(folder):
    entry = change(folder, STORE.mark_promoted, "AGENTS.md")
    assert (entry.status, entry.promoted_to) == ("promoted", "AGENTS.md")


def test_editing_keeps_the_sections_and_the_metadata(repo, folder):
    change(folder, STORE.edit, folder.entries(STORE, PATH)[0].text.replace("never", "once"))
    assert (repo / PATH).read_text() == TEXT.replace("never", "once")


def test_retagging(folder):
    assert change(folder, STORE.retag, ["deck oven"]).tags == ("deck oven",)
