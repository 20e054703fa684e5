"""On a pseudo-terminal, since the fault is in how Textual reads one."""

import sys

from benchmarks.terminal import Terminal
from tests.support import tree

PASTE = "\x1b[200~Build: \x1b[31mFAILED\x1b[0m\radd a retry \x1b to it\x1b[201~"


def test_a_paste_with_escape_codes_is_text_in_a_field_and_nothing_in_a_list(bakery, repo):
    before = tree(repo)
    with Terminal([sys.executable, "-m", "workbench"], repo) as app:
        app.until("index current", app.started)
        app.timed(f"{PASTE}3n", "New entry")
        assert tree(repo) == before
        app.press(PASTE[:20])
        app.timed(f"{PASTE[20:]}\r", "Added")
    bakery.refresh()
    assert [hit.text for hit in bakery.search("Build")] == ["Build: FAILED\nadd a retry  to it"]
