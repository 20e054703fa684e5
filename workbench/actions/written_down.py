"""Written down, but still repeated: the rule or instruction that already covers what people say."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.actions.loads import Loads
from workbench.actions.reader import WorkspaceReader
from workbench.disk.git import ask_git
from workbench.model.entry import Entry
from workbench.model.filters import Filter
from workbench.text.contradictions import contradicts, subject
from workbench.text.dates import day_of
from workbench.text.strings import counted, listed

_CLAUSE_END = re.compile(r"(?<=[.!?;。])\s+|\n")
# Of a written sentence's terms, the share that was said; or of what was said, the share written.
_SHARED = 0.8
_TEXTS_READ = 20
_TOO_COMMON = subject("use add make ensure prefer every all each new when set give keep")


class Written:
    """The rules and instructions that stand."""

    def __init__(self, reader: WorkspaceReader) -> None:
        self.reader = reader
        standing = reader.own(Filter(kinds=("rule", "instruction")))
        self.entries = list(reader.index.search("", standing))
        self._sentences: list[tuple[Entry, str, int]] = []
        self._holding: dict[str, list[int]] = {}
        for entry in self.entries:
            for sentence in _CLAUSE_END.split(entry.text):
                for term in (terms := _terms(sentence)):
                    self._holding.setdefault(term, []).append(len(self._sentences))
                self._sentences.append((entry, sentence, len(terms)))

    def covering(
        self, rule: str, said: Sequence[str] = (), applies: Callable[[Entry], bool] = bool
    ) -> Entry | None:
        """The one that says what `rule` says, or else what most of `said` do."""
        for texts in ([rule], said[:_TEXTS_READ]):
            votes = Counter(entry for text in texts for entry in self._saying(text))
            for entry, count in votes.most_common():
                if 2 * count > len(texts) and applies(entry):
                    return entry
        return None

    def _saying(self, text: str) -> list[Entry]:
        terms, found = _terms(text), []
        hits = Counter(at for term in sorted(terms) for at in self._holding.get(term, ()))
        for at, shared in hits.most_common():
            entry, sentence, size = self._sentences[at]
            is_said = shared >= max(_SHARED * size, min(3, len(terms)), min(2, size))
            is_written = shared >= max(_SHARED * len(terms), size / 2, 2)
            # An order opens with its verb, and "log each timeout" doesn't say "set a timeout".
            is_written = is_written and _terms(sentence.partition(" ")[0]) <= terms
            if (is_said or is_written) and not contradicts(text, sentence):
                found.append(entry)
        return list(dict.fromkeys(found))


def _terms(text: str) -> set[str]:
    return subject(text) - _TOO_COMMON


class Repeats(NamedTuple):
    entry: Entry
    # Its file and line, as the person would name them.
    place: str
    # The day, or "" if neither the entry nor git tells.
    added: str
    before: int
    after: int
    # Which agents load it and which don't, in sentences.
    loaded: str

    def describe(self, noun: str = "time") -> str:
        counts = f"{counted(self.before + self.after, noun)} in all; when it was added is not known"
        if self.added:
            counts = f"{counted(self.before, noun)} before it was added on {self.added}"
            counts += f", and {self.after} since"
        return f"Written down in {self.place}. {counts}. {self.loaded}"


def repeats(reader: WorkspaceReader, entry: Entry, days: Sequence[str], added: str = "") -> Repeats:
    """`days` has one ISO date for each time that it was said. `added` is for a caller who knows."""
    added = added or day_of(entry.created) or _committed(reader, entry)
    before = sum(day <= added for day in days)
    place = f"{reader.paths.shown(entry.path)}:{entry.line}"
    return Repeats(entry, place, added, before, len(days) - before, _loaded(reader, entry))


def _committed(reader: WorkspaceReader, entry: Entry) -> str:
    """The day of the first commit in which its file holds its opening line."""
    folder, name = os.path.split(reader.paths.absolute(entry.path))
    opening = entry.text.strip().partition("\n")[0]
    log = ("log", "--no-textconv", "--reverse", "--format=%as", f"-S{opening}", "--", name)
    return ask_git(folder, *log).partition("\n")[0]


def _loaded(reader: WorkspaceReader, entry: Entry) -> str:
    loads = Loads(reader)
    if not loads.agents:
        return "There is no sign here of an agent that would load it."
    seeing, unseen = loads.loaded_by(entry), loads.unseen_by(entry)
    later = [load.title for load in loads.agents if load.title not in (*seeing, *unseen)]
    said = [f"It is loaded by {listed(seeing)}."] * bool(seeing)
    said += [f"It is loaded only on demand by {listed(later)}."] * bool(later)
    if entry.kind == "rule" and unseen:
        without = f"{listed(list(unseen))} without an export or the workbench's hooks"
        return " ".join([*said, f"It is not loaded by {without}."])
    said += (f"It is not loaded by {agent} ({why.rstrip('.')})." for agent, why in unseen.items())
    return " ".join(said)
