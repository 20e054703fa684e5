"""On an unchanged store, the commands that agents wait for load nothing heavy."""

import json
import subprocess
import sys

import pytest

from tests.search.support import LEARNINGS, decide, opened, row
from tests.support import write

HEAVY = {"pydantic", "yaml", "rich", "textual", "watchfiles"}
RUN = """
import sys
from workbench.cli.main import main

code = main(sys.argv[1:])
print(*sys.modules, file=sys.stderr)
sys.exit(code)
"""


@pytest.mark.parametrize(
    "command",
    [
        ["search", "pools"],
        ["search", "polos 缓存 kind:learning", "--json"],
        ["list"],
        ["context", "Do pools leak?"],
        ["hook", "session-start"],
        ["hook", "prompt"],
        ["hook", "stop"],
    ],
    ids=" ".join,
)
def test_imports(repo, command):
    files = {
        LEARNINGS: row("a", "Pools leak"),
        "knowledge/db/rules.md": "- [RULE-001] Close pools\n",
    }
    write(repo, files | {".workbench/config.toml": "confirmations = 4\n"})
    decide(repo, "pin", opened(repo).get("a"))
    opened(repo)
    event = json.dumps({"cwd": str(repo), "session_id": "s", "prompt": "Do pools leak?"})
    done = subprocess.run(
        [sys.executable, "-c", RUN, *command], cwd=repo, input=event, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "pools" in done.stdout.lower() or command == ["hook", "stop"]
    assert HEAVY & set(done.stderr.split()) == set()
