import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import write
from workbench.disk.folders import user_folders

FROZEN = Path(__file__).with_name("v1")


@pytest.fixture
def v1(repo, tmp_path, time_machine):
    """A checkout and a user's folders as the first release left them, on the day after.

    In the frozen files {BASE} stands for the folder above both, and KEY for the workspace's name
    in the user's folders. A database is frozen as SQL.
    """
    time_machine.move_to("2026-03-11T09:00:00+00:00")
    key = os.path.basename(user_folders().of_workspace(str(repo)).state)
    for frozen in filter(Path.is_file, FROZEN.rglob("*")):
        name = frozen.relative_to(FROZEN).as_posix().replace("KEY", key)
        text = frozen.read_text("utf-8").replace("{BASE}", str(tmp_path)).replace("{KEY}", key)
        if name.endswith(".sql"):
            write(tmp_path, {name.removesuffix(".sql"): ""})
            with closing(sqlite3.connect(tmp_path / name.removesuffix(".sql"))) as database:
                database.executescript(text)
        else:
            write(tmp_path, {name: text})
    (tmp_path / "home/codex").mkdir()
    return tmp_path
