"""Remove for good the secrets and private text that an earlier release kept of sessions.

Until then they are masked as they are read. Like forgetting, this is no plan and has no undo.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from workbench.actions.doctor import Erased
from workbench.disk.folders import Folders, make_private, write_private
from workbench.disk.journal import Journal, Record
from workbench.disk.locks import held
from workbench.disk.paths import WorkspacePaths
from workbench.disk.reading import read_bytes, read_text
from workbench.features.ask import forget_items, remembered_groups
from workbench.features.sessions.database import SessionDatabase
from workbench.features.sessions.forgetting import (
    every_workspace,
    proposal_files,
    rewrite,
    wipe_indexes,
)
from workbench.features.sessions.search import Sessions
from workbench.model.decision import VERSION
from workbench.model.errors import BadFile, Problem
from workbench.stores import inbox
from workbench.stores.entry_files import stem
from workbench.text.safety import mask_excerpt, secrets_in
from workbench.text.strings import counted

# By session, what its messages hide.
_Secrets = dict[str, list[str]]
_CAUSE = "Secrets or private text from earlier sessions are hidden when read, but still on disk"
_REMEDY = "'workbench doctor --fix' offers to remove them for good"


def problems(paths: WorkspacePaths) -> list[Problem]:
    sessions = Sessions(paths)
    kept, found = sessions.kept, sessions.problems()
    is_exposed = (
        kept.exposed_titles()
        or any(kept.exposed())
        or any(_Traces(related[0], {}) for related in every_workspace(paths.folders))
    )
    return found + [Problem(kept.file, 1, _CAUSE, _REMEDY)] * bool(is_exposed)


def erase(paths: WorkspacePaths, dry_run: bool) -> Erased:
    """The kept copy goes last: it says what is secret in the rest, should a run be repeated."""
    sessions = Sessions(paths)
    messages, secrets = _secrets(sessions.kept)
    titles = sessions.kept.exposed_titles()
    proposals = decisions = steps = 0
    remaining: list[str] = []
    make_private(paths.folders.state)
    for related in every_workspace(paths.folders):
        with held(paths.folders.write_lock):
            traces = _Traces(related[0], secrets)
            if traces and not dry_run:
                traces.remove(related)
        if not dry_run:
            _forget_answers(related[0], secrets)
            if traces:
                wipe_indexes(related)
        proposals += len(traces.proposals)
        decisions += len(traces.log_lines)
        steps += len(traces.steps)
        remaining += traces.taken
    if (messages or titles) and not dry_run:
        sessions.erase_secrets()
    counts = {
        "kept message": messages,
        "session title": titles,
        "proposal": proposals,
        "decision": decisions,
        "undo step": steps,
    }
    return Erased([counted(count, what) for what, count in counts.items() if count], remaining)


def _secrets(kept: SessionDatabase) -> tuple[int, _Secrets]:
    """Also gives how many messages hold them."""
    count, found = 0, _Secrets()
    for stored in kept.exposed():
        count += 1
        found.setdefault(stored.message.session, []).extend(
            secrets_in(stored.message.text, loosely=stored.message.role == "user")
        )
    return count, found


def _forget_answers(own: Folders, secrets: _Secrets) -> None:
    """A rule that a model drew from a secret goes."""
    with suppress(BadFile):
        for group in remembered_groups(own, "sessions"):
            hidden = [
                each for key in group.keys for each in secrets.get(key.rpartition(" ")[0], ())
            ]
            if hidden and mask_excerpt(group.rule, hidden) != group.rule:
                forget_items(own, "sessions", group.keys)


class _Traces:
    """Where one workspace's private files repeat what its sessions hide."""

    def __init__(self, own: Folders, secrets: _Secrets) -> None:
        self._log, self._journal = os.path.join(own.data, "decisions.jsonl"), Journal(own.state)
        # By the id of a session or of a proposal. Whatever names one may repeat its secrets.
        self._secrets = dict(secrets)
        self.proposals: dict[str, inbox.Saved] = {}
        self.taken: list[str] = []
        for file in proposal_files(own):
            with suppress(BadFile):  # It is reported as it is read, and never written.
                self._look_at(file, inbox.as_stored(read_text(file) or "", file))
        self._lines = (read_bytes(self._log, self._log) or b"").split(b"\n")
        self.log_lines = dict(self._masked_log_lines())
        records = (record for record in self._journal.read() if isinstance(record, Record))
        self.steps = [record for record in records if self._repeats_a_secret(record)]
        written = {s.path for r in self.steps for s in r.steps if not s.path.startswith(own.data)}
        self.taken += [f"What you accepted or captured stays in {path}" for path in sorted(written)]

    def __bool__(self) -> bool:
        return bool(self.proposals or self.log_lines or self.steps)

    def remove(self, related: list[Folders]) -> None:
        self._journal.erase([record.id for record in self.steps])
        if self.log_lines:
            lines = (self.log_lines.get(at, line) for at, line in enumerate(self._lines))
            write_private(self._log, b"\n".join(lines), durable=True)
        if self.proposals:
            rewrite(related, self.proposals)

    def _look_at(self, file: str, saved: inbox.Saved) -> None:
        hidden = [each for c in saved.evidence for each in self._secrets.get(c.session or "", ())]
        hidden += [each for c in saved.evidence for each in secrets_in(c.quotation, loosely=True)]
        if hidden:
            # Also if it is clean by now: the journal may hold an earlier wording.
            self._secrets[stem(file)] = hidden
            if (masked := saved.masked(hidden)) != saved:
                self.proposals[file] = masked

    def _hidden_by(self, text: str) -> list[str]:
        return [each for name, hidden in self._secrets.items() if name in text for each in hidden]

    def _masked_log_lines(self) -> Iterator[tuple[int, bytes]]:
        for at, line in enumerate(self._lines):
            with suppress(ValueError, TypeError, KeyError, AttributeError):
                row = json.loads(line)
                hidden = self._hidden_by(line.decode())
                if row["v"] == VERSION and (hidden or row["data"].get("session")):
                    words = {k: row["data"][k] for k in ("note", "reason") if k in row["data"]}
                    data = row["data"] | {k: mask_excerpt(v, hidden) for k, v in words.items()}
                    masked = row | {"title": mask_excerpt(row["title"], hidden), "data": data}
                    if masked != row:
                        yield at, json.dumps(masked, ensure_ascii=False).encode()

    def _repeats_a_secret(self, record: Record) -> bool:
        hidden = self._hidden_by(repr([record.paths, record.refs, record.decisions]))
        if not (hidden or any(decision.data.get("session") for decision in record.decisions)):
            return False
        texts = [record.summary]
        for decision in record.decisions:
            texts += decision.title, *(str(decision.data.get(k, "")) for k in ("note", "reason"))
        sides = (side for s in record.steps for c in s.changes for side in (c.old, c.new))
        texts += (_unquoted(line.decode()) for side in sides for line in side)
        return any(mask_excerpt(text, hidden) != text for text in texts)


def _unquoted(line: str) -> str:
    """The text in a line of a proposal's file. Any other line as it is."""
    try:
        pair: dict[str, Any] = json.loads("{" + line.strip().removesuffix(",") + "}")
    except ValueError:
        return line
    return "".join(str(pair.get(key, "")) for key in ("title", "text", "quotation"))
