"""When the curator runs by itself. The hooks call this, so it imports little."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from workbench.disk import detach
from workbench.disk.counters import load_record, save_record
from workbench.disk.folders import make_private, write_private
from workbench.disk.site import Site
from workbench.model.errors import Refusal

_HOUR, _DAY = 3600, 86400
# What an agent writes to as it works, for those that have no hooks installed.
_TRACES = {
    "claude": ("projects/*/*.jsonl",),
    "codex": ("sessions/*/*/*/*.jsonl",),
    "hermes": ("state.db", "state.db-wal"),
}


class Schedule(NamedTuple):
    """One workspace's. Times are seconds since 1970, and 0 is never."""

    first_poll: float = 0.0
    last_start: float = 0.0
    last_run: float = 0.0
    runs: int = 0
    summary: str = ""
    report: str = ""

    def next_run(self, site: Site) -> float | None:
        """The earliest that it may be. A run that was started and died is tried a day later."""
        since = self.last_run or self.first_poll
        interval = site.settings.curator_interval_days * _DAY
        return max(since + interval, self.last_start + _DAY) if since else None


def load(site: Site) -> Schedule:
    saved = load_record(_file(site), Schedule())
    # After a clock was set back, or the file damaged, the wait starts again.
    times = saved.first_poll, saved.last_start, saved.last_run
    return saved if all(0 <= each < time.time() + _DAY for each in times) else Schedule()


def save(site: Site, schedule: Schedule) -> None:
    save_record(_file(site), schedule)


def is_paused(site: Site) -> bool:
    return os.path.exists(_pause_file(site))


def set_paused(site: Site, paused: bool) -> None:
    """For every workspace: they share the skills in the agents' homes."""
    if paused:
        write_private(_pause_file(site), b"")
    elif is_paused(site):
        os.unlink(_pause_file(site))


def note_activity(site: Site) -> None:
    """An agent is at work now."""
    with suppress(OSError):
        make_private(site.folders.state)
        with open(_activity_file(site), "ab"):
            os.utime(_activity_file(site), (time.time(),) * 2)


def last_activity(site: Site, ignoring: str = "") -> float:
    """`ignoring` is the transcript of a session that is only now starting."""
    from glob import escape, glob

    files = [_activity_file(site)]
    for agent, home in site.connections.agents.items():
        for trace in _TRACES.get(agent, ()):
            files += glob(os.path.join(escape(home), trace))
    latest, starting = 0.0, os.path.basename(ignoring)
    for file in files:
        with suppress(OSError):
            # Merely reading Hermes's database can leave an empty log beside it.
            is_trace = os.path.getsize(file) or file == files[0]
            if is_trace and os.path.basename(file) != starting:
                latest = max(latest, os.path.getmtime(file))
    return latest


def is_due(site: Site, ignoring: str = "") -> bool:
    next_run, moment = load(site).next_run(site), time.time()
    if next_run is None or moment < next_run or is_paused(site):
        return False
    return moment - last_activity(site, ignoring) >= site.settings.curator_idle_hours * _HOUR


def start_if_due(site: Site, ignoring: str = "") -> bool:
    """Poll. The first poll only records the time, so that nothing runs on the day of arrival."""
    with suppress(OSError, Refusal):
        if load(site).next_run(site) is None:
            save(site, Schedule(first_poll=time.time()))
        elif is_due(site, ignoring):
            return _start(site, ignoring)
    return False


def _start(site: Site, ignoring: str) -> bool:
    from workbench.disk.locks import held

    with held(_file(site) + ".lock", patience=0):
        if not is_due(site, ignoring):
            return False
        save(site, load(site)._replace(last_start=time.time()))
    detach.start(site.root, "curator", "run")
    return True


def _file(site: Site) -> str:
    return os.path.join(site.own.state, "curator.json")


def _pause_file(site: Site) -> str:
    return os.path.join(site.folders.state, "curator-paused")


def _activity_file(site: Site) -> str:
    return os.path.join(site.folders.state, "agent-activity")
