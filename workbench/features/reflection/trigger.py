"""When a reflection is due. It runs after every turn of an agent, so it imports little."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from workbench.clients.transcript_lines import file_of, read_transcript
from workbench.disk import detach
from workbench.disk.counters import fingerprint, forget_old_sessions, load_record, save_record
from workbench.disk.folders import find_root, is_workspace, make_private, within
from workbench.disk.locks import held
from workbench.disk.paths import WorkspacePaths
from workbench.disk.repository import main_checkout
from workbench.model.errors import Refusal
from workbench.model.session import Message
from workbench.text.dates import today

REVIEWS = ("memory", "skill")
_OTHER_HOOK_SECONDS = 2.0
# A session may be long already when its first hook runs. Its end is enough to count by.
_MOST_BYTES = 8 * 1024**2


class _Counters(NamedTuple):
    offset: int = 0
    project: str = ""
    # The person's turns since the last memory review.
    turns: int = 0
    # Tool iterations in the latest turn, and in the busiest since the last skill review.
    iterations: int = 0
    busiest: int = 0
    # The reply that was counted last. Its lines can lie on both sides of `offset`.
    reply: str = ""


class _Day(NamedTuple):
    date: str = ""
    started: int = 0


def on_stop(paths: WorkspacePaths, event: Mapping[str, object]) -> bool:
    """Count the turn that has ended, and say whether a reflection was started.

    A review that can't start now stays due, and is tried again after the next turn.
    """
    given = event.get("transcript_path")
    if os.environ.get(detach.MARKER) or not isinstance(given, str):
        return False
    transcript = os.path.abspath(os.path.expanduser(given))
    if not os.path.isfile(file_of(transcript)):
        return False
    file = os.path.join(_folder(paths), "sessions", f"{fingerprint(transcript)}.json")
    make_private(os.path.dirname(file))
    with held(os.path.join(_folder(paths), "counting.lock"), _OTHER_HOOK_SECONDS):
        counters = _caught_up(load_record(file, _Counters()), transcript)
        due = _due(paths, counters)
        starts = bool(due) and not _is_running(paths) and _take_one_of_today(paths)
        if starts and "memory" in due:
            counters = counters._replace(turns=0)
        if starts and "skill" in due:
            counters = counters._replace(iterations=0, busiest=0)
        save_record(file, counters)
    if starts:
        root = other_workspace(paths.root, counters.project) or paths.root
        detach.start(root, "reflect", f"--transcript={transcript}", *(f"--review={r}" for r in due))
    return starts


def other_workspace(root: str, project: str) -> str | None:
    """The workspace of a session that worked in `project`, if that is another repository's."""
    if not (os.path.isabs(project) and os.path.isdir(project)):
        return None
    theirs = find_root(project)
    # An agent may be started in a plain folder, such as ~/code, that holds the project.
    is_near = not is_workspace(theirs) and (within(root, theirs) or within(theirs, root))
    return None if is_near or main_checkout(theirs) == main_checkout(root) else theirs


@contextmanager
def alone(paths: WorkspacePaths, patience: float | None = None) -> Iterator[None]:
    """One reflection at a time, over all of the user's workspaces."""
    make_private(_folder(paths))
    with ExitStack() as stack:
        try:
            stack.enter_context(held(os.path.join(_folder(paths), "running.lock"), patience))
        except Refusal:
            raise Refusal("Another reflection is running", "Try again when it has ended") from None
        yield


def _caught_up(counters: _Counters, transcript: str) -> _Counters:
    # In a database, the offset is no count of bytes.
    size = os.path.getsize(transcript) if file_of(transcript) == transcript else counters.offset
    if size < counters.offset:
        counters = _Counters()
    reading = read_transcript(transcript, max(counters.offset, size - _MOST_BYTES), masked=False)
    project = counters.project or next((s.project for s in reading.sessions if s.project), "")
    return _counted(counters._replace(offset=reading.offset, project=project), reading.messages)


def _counted(counters: _Counters, messages: Iterable[Message]) -> _Counters:
    offset, project, turns, iterations, busiest, reply = counters
    for message in messages:
        if message.role == "user" or message.tool == "SlashCommand":
            turns, iterations = turns + 1, 0
        elif message.kind == "call" and not message.thread and message.reply not in ("", reply):
            iterations, reply = iterations + 1, message.reply
            busiest = max(busiest, iterations)
    return _Counters(offset, project, turns, iterations, busiest, reply)


def _due(paths: WorkspacePaths, counters: _Counters) -> list[str]:
    every = paths.settings.memory_review_turns, paths.settings.skill_review_iterations
    counts = counters.turns, counters.busiest
    return [name for name, n, count in zip(REVIEWS, every, counts, strict=True) if 0 < n <= count]


def _is_running(paths: WorkspacePaths) -> bool:
    with suppress(Refusal), alone(paths, patience=0):
        return False
    return True


def _take_one_of_today(paths: WorkspacePaths) -> bool:
    file = os.path.join(_folder(paths), "today.json")
    if (day := load_record(file, _Day())).date != today():
        day = _Day(today())
        forget_old_sessions(os.path.join(_folder(paths), "sessions"))
    if day.started >= paths.settings.reflections_per_day:
        return False
    save_record(file, day._replace(started=day.started + 1))
    return True


def _folder(paths: WorkspacePaths) -> str:
    return os.path.join(paths.folders.state, "reflection")
