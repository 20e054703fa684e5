"""For the stop hook: log the review findings that an agent has just written."""

import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from workbench.disk.folders import write_private
from workbench.disk.reading import read_text
from workbench.disk.site import Site
from workbench.model.errors import BadFile
from workbench.model.plan import Append, Plan
from workbench.model.text import counted, normalised
from workbench.stores.team import log
from workbench.stores.team.log import Finding
from workbench.stores.team.prose import Remark, gist, remarks
from workbench.transcripts.lines import read_transcript

AGENT = "review log"


class HasSite(Protocol):
    site: Site


class Said(NamedTuple):
    remark: Remark
    # The message's time. A resumed session repeats old messages in a new transcript.
    time: str


def on_stop(workspace: HasSite, event: Mapping[str, Any]) -> None:
    site, transcript = workspace.site, event.get("transcript_path")
    session = str(event.get("session_id") or transcript)
    # The transcript can lag behind the hook.
    last = event.get("last_assistant_message")
    texts = [(last, "")] if isinstance(last, str) else []
    cursor, start, end = "", 0, 0
    if isinstance(transcript, str) and os.path.isfile(file := os.path.expanduser(transcript)):
        cursor = os.path.join(_folder(site), f"{_mark(os.path.realpath(file))}.offset")
        reading = read_transcript(file, start := _offset(cursor))
        texts[:0] = [(m.text, m.time) for m in reading.messages if m.role == "assistant"]
        end = reading.offset
    said = [Said(remark, time) for text, time in texts for remark in remarks(text)]
    if said:
        from workbench.disk.writer import Writer

        # Not through the workspace, which would bring the index up to date.
        with (writer := Writer(site)).locked():
            if plan := log_findings(site, session, said):
                writer.apply(plan, AGENT)
    if end != start:
        write_private(cursor, str(end).encode())


def log_findings(site: Site, session: str, said: list[Said]) -> Plan:
    """Add what neither this session nor today's log has yet."""
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    repo, path = os.path.basename(site.root), log.log_path(now[:10])
    seen_file = os.path.join(_folder(site), "logged.txt")
    seen = set((read_text(seen_file) or "").split())
    today = log.read_log(read_text(site.readable(path), path) or "", path, repo)[0]
    logged = {_what(finding) for finding in today}
    new, marks = [], []
    for remark, time in said:
        finding = log.new_finding(now, repo, *remark)
        what = _what(finding)
        own = {_mark(f"{scope}|{what}") for scope in (session, time) if scope}
        if seen.isdisjoint(own) and what not in logged:
            new.append(finding)
            logged.add(what)
        marks += sorted(own - seen)
        seen |= own
    edits = log.log_edits(new) + [Append(seen_file, " ".join(marks) + "\n")] * bool(marks)
    summary = f"Logged {counted(len(new), 'review finding')}"
    return Plan(summary, tuple(edits), agent=AGENT, bookkeeping=not new)


def _what(finding: Finding) -> str:
    return f"{finding.file}|{normalised(gist(finding.topic))}"


def _offset(cursor: str) -> int:
    # Reading from the start again logs nothing twice.
    with suppress(BadFile, ValueError):
        return max(int(read_text(cursor) or 0), 0)
    return 0


def _mark(text: str) -> str:
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def _folder(site: Site) -> str:
    return os.path.join(site.own.state, "review-log-1")
