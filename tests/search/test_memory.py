from pathlib import Path

import pytest

from tests.fixtures import NOTES
from tests.support import write

MAPS = Path("/proc/self/maps")


@pytest.mark.skipif(not MAPS.exists(), reason="reads Linux's list of mappings")
def test_releasing_memory_drops_the_old_mapping_once_its_hits_are_gone(ws, repo):
    def mappings():
        return MAPS.read_text().count(ws.site.own.cache)

    write(repo, NOTES)
    ws.refresh()
    hits, before = ws.search("timetable"), mappings()
    ws.index.release_memory()
    assert (hits[0].ref, mappings()) == ("learn-1", 2 * before)
    del hits
    assert (len(ws.search()), mappings(), ws.refresh().changed) == (2, before, False)
