"""When the curator runs by itself. The hooks call this, so it imports little."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from workbench.clients import connected
from workbench.disk import detach
from workbench.disk.counters import load_record, refuse_if_later, save_record
from workbench.disk.folders import write_private
from workbench.disk.paths import WorkspacePaths
from workbench.features.curator.activity import activity_file, note_activity
from workbench.model.errors import Refusal
from workbench.text.dates import DAY

_HOUR = 3600


class Schedule(NamedTuple):
    """One workspace's. Times are seconds since 1970, and 0 is never."""

    first_poll: float = 0.0
    last_start: float = 0.0
    last_run: float = 0.0
    runs: int = 0
    summary: str = ""
    report: str = ""

    def next_run(self, paths: WorkspacePaths) -> float | None:
        """The earliest that it may be. A run that was started and died is tried a day later."""
        since = self.last_run or self.first_poll
        interval = paths.settings.curator_interval_days * DAY
        return max(since + interval, self.last_start + DAY) if since else None


def load(paths: WorkspacePaths) -> Schedule:
    saved = load_record(_file(paths), Schedule())
    # After a clock was set back, or the file damaged, the wait starts again.
    times = saved.first_poll, saved.last_start, saved.last_run
    return saved if all(0 <= each < time.time() + DAY for each in times) else Schedule()


def save(paths: WorkspacePaths, schedule: Schedule) -> None:
    save_record(_file(paths), schedule)


def require_saveable(paths: WorkspacePaths) -> None:
    refuse_if_later(_file(paths))


def is_paused(paths: WorkspacePaths) -> bool:
    return os.path.exists(_pause_file(paths))


def set_paused(paths: WorkspacePaths, paused: bool) -> None:
    """For every workspace: they share the skills in the agents' homes."""
    if paused:
        write_private(_pause_file(paths), b"")
    elif is_paused(paths):
        os.unlink(_pause_file(paths))


def last_activity(paths: WorkspacePaths, ignoring: str = "") -> float:
    """`ignoring` is the transcript of a session that is only now starting."""
    from glob import escape, glob

    files = [activity_file(paths)]
    # Agents that have no hooks installed are known to work by what they write.
    for client, home in connected(paths.connections.agents):
        if kept := client.transcripts:
            for trace in kept.activity:
                files += glob(os.path.join(escape(kept.kept_in(home)), trace))
    latest, starting = 0.0, os.path.basename(ignoring)
    for file in files:
        with suppress(OSError):
            # Merely reading a database can leave an empty log beside it.
            is_trace = os.path.getsize(file) or file == files[0]
            if is_trace and os.path.basename(file) != starting:
                latest = max(latest, os.path.getmtime(file))
    return latest


def is_due(paths: WorkspacePaths, ignoring: str = "") -> bool:
    next_run, moment = load(paths).next_run(paths), time.time()
    if next_run is None or moment < next_run or is_paused(paths):
        return False
    return moment - last_activity(paths, ignoring) >= paths.settings.curator_idle_hours * _HOUR


def start_if_due(paths: WorkspacePaths, ignoring: str = "") -> bool:
    """Poll. The first poll only records the time, so that nothing runs on the day of arrival."""
    with suppress(OSError, Refusal):
        if load(paths).next_run(paths) is None:
            save(paths, Schedule(first_poll=time.time()))
        elif is_due(paths, ignoring):
            return _start(paths, ignoring)
    return False


def _start(paths: WorkspacePaths, ignoring: str) -> bool:
    from workbench.disk.locks import held

    with held(_file(paths) + ".lock", patience=0):
        if not is_due(paths, ignoring):
            return False
        save(paths, load(paths)._replace(last_start=time.time()))
    detach.start(paths.root, "curator", "run")
    return True


def _file(paths: WorkspacePaths) -> str:
    return os.path.join(paths.own.state, "curator.json")


def _pause_file(paths: WorkspacePaths) -> str:
    return os.path.join(paths.folders.state, "curator-paused")


def on_session_start(paths: WorkspacePaths, event: Mapping[str, object]) -> None:
    """The curator waits for a quiet spell, so it looks before this session counts as activity."""
    transcript = event.get("transcript_path")
    try:
        start_if_due(paths, transcript if isinstance(transcript, str) else "")
    finally:
        note_activity(paths)
