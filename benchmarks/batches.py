"""Each verb over every entry of a store, and over ten times as many."""

import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks import data
from benchmarks.harness import Bench, Row, compare
from workbench import api
from workbench.actions import prune
from workbench.actions.move import Destination
from workbench.model.entry import Entry
from workbench.model.plan import Plan

Verb = Callable[[api.Workspace, Sequence[Entry]], Plan]
Tree = dict[str, str]
_SIZES = (50, 500, 5000)
# The smallest is quick and noisy, so it is run most often. The best run counts.
_RUNS = (3, 1, 1)
# With `--entries` above this, every verb is also run over 5,000, which takes twice as long.
_USUAL_ENTRIES = 100_000
_PER_TOPIC = 10
_TARGET = {"AGENTS.md": "# Project\n\n## Habits\n\n- Ask first\n\n## Later\n\n- Tidy up\n"}


def _bullets(count: int) -> str:
    return "".join(f"- {note}\n" for note in data.notes(count))


def _topics(count: int, form: str = "\n## Topic {at}\n\n{bullets}") -> str:
    lines = _bullets(count).splitlines(keepends=True)
    return "".join(
        form.format(at=at, bullets="".join(lines[at : at + _PER_TOPIC]))
        for at in range(0, count, _PER_TOPIC)
    )


def _rows(count: int) -> Tree:
    return {str(data.LEARNINGS): "".join(map(data.row, range(count), data.notes(count)))}


def _revised_rows(count: int) -> Tree:
    rows = (
        {"skill": "review", "type": "pattern", "key": f"key-{at}", "insight": note, "ts": day}
        for day in ("2026-03-01T09:00:00Z", "2026-03-02T09:00:00Z")
        for at, note in enumerate(data.notes(count))
    )
    return {"learnings.jsonl": "".join(json.dumps(row) + "\n" for row in rows)}


def _hypotheses(count: int, status: str = "") -> Tree:
    text = "# Hypotheses\n\n## Under Investigation\n" + "".join(
        f"- [HYP-{at:03}] {note}\n{status}  - Confirmed count: 4/5\n  - Failed count: 0/3\n"
        for at, note in enumerate(data.notes(count), 1)
    )
    return {"knowledge/area/hypotheses.md": text}


def _queue(count: int) -> Tree:
    head = "---\ntitle: Finding {}\ntype: learning\ntimestamp: 2026-03-01\n---\n"
    return {
        f"plan/incoming/learnings/20260301-finding-{at}.md": f"{head.format(at)}\n{note}\n"
        for at, note in enumerate(data.notes(count))
    }


def _memory(count: int) -> Tree:
    index = "".join(f"- [Topic {at}](topic-{at}.md) — a note\n" for at in range(count))
    return {".claude/memory/MEMORY.md": index} | {
        f".claude/memory/topic-{at}.md": f"---\nname: topic-{at}\n---\n\n{note}\n"
        for at, note in enumerate(data.notes(count))
    }


def _digest(count: int) -> Tree:
    patterns = (f"\n## {at}. Trap {at}\n\n{n}\n" for at, n in enumerate(data.notes(count), 1))
    text = "# Critical Patterns\n" + "".join(patterns)
    return {"docs/solutions/patterns/critical-patterns.md": text}


def _skills(count: int) -> Tree:
    usage = {f"skill-{at:04}": {"state": "active", "use_count": 1} for at in range(0, count, 2)}
    head = "---\nname: skill-{:04}\ndescription: Use when needed\n---\n"
    return {"skills/.usage.json": json.dumps(usage, indent=2)} | {
        f"skills/area/skill-{at:04}/SKILL.md": f"{head.format(at)}\n{note}\n"
        for at, note in enumerate(data.notes(count))
    }


def _walled_instructions(count: int) -> Tree:
    form = (
        "\n# Part {at}\n\n@docs/part-{at}.md\n\n<rules>\n\n## Topic {at}\n\n{bullets}\n</rules>\n\n"
        "<!-- BEGIN tool{at} -->\n- Built by a tool\n<!-- END tool{at} -->\n"
    )
    return {"AGENTS.md": f"# Project\n{_topics(count, form)}"}


def _prune_diffs(ws: api.Workspace, entries: Sequence[Entry]) -> Plan:
    prune.diffs(ws, [prune.Candidate(entry, "old", True) for entry in entries])
    return Plan("")


VERBS: dict[str, Verb] = {
    "confirm": lambda ws, entries: api.confirm(ws, entries, task="benchmark"),
    "fail": lambda ws, entries: api.fail(ws, entries, task="benchmark"),
    "tag": lambda ws, entries: api.tag(ws, entries, ["tried"]),
    "pin": api.pin,
    "snooze": api.snooze,
    "archive": api.archive,
    "restore": api.restore,
    "move": api.move,
    "promote": lambda ws, entries: api.promote(ws, entries, api.Promotion(force=True)),
    "promote --to profile": lambda ws, es: api.promote(ws, es, api.Promotion("profile")),
    "promote --section": lambda ws, entries: api.promote(
        ws, entries, api.Promotion("AGENTS.md", section="Habits")
    ),
    "move --to AGENTS.md": lambda ws, entries: api.move(ws, entries, Destination("AGENTS.md")),
    "move --to": lambda ws, entries: api.move(ws, entries, Destination("docs/AGENTS.md", "Moved")),
    "move --to, every other": lambda ws, entries: api.move(
        ws, entries[::2], Destination("docs/AGENTS.md")
    ),
    "prune --json --dry-run": _prune_diffs,
}
_THERE_AND_BACK = ("archive", "restore")
_COMMON = ("confirm", "fail", "tag", "pin", "snooze", *_THERE_AND_BACK, "promote")


class Case(NamedTuple):
    tree: Callable[[int], Tree]
    verbs: Sequence[str] = _THERE_AND_BACK
    # Those that are always run over 5,000 too. "archive" stands for "restore" as well.
    large: Sequence[str] = ()


_ARCHIVE = ("archive",)
STORES = {
    "JSON Lines": Case(
        _rows,
        (*_COMMON, "move", "prune --json --dry-run"),
        ("confirm", "fail", "tag", "pin", "snooze", "archive", "move", "prune --json --dry-run"),
    ),
    "JSON Lines, beside an instruction file": Case(
        lambda count: _rows(count) | _TARGET,
        ("promote --section", "move --to AGENTS.md", "promote --to profile"),
        ("promote --section", "move --to AGENTS.md"),
    ),
    "gstack's revised rows": Case(_revised_rows),
    "Markdown notes": Case(
        lambda count: {"tasks/lessons.md": f"# Lessons\n\n{_bullets(count)}"},
        (*_COMMON, "move"),
        _ARCHIVE,
    ),
    "Markdown notes under topics": Case(
        lambda count: {"tasks/lessons.md": f"# Lessons\n{_topics(count)}"}
    ),
    "Markdown hypotheses": Case(_hypotheses, (*_COMMON, "move"), ("confirm", "archive", "promote")),
    "hypotheses discarded in place": Case(
        lambda count: _hypotheses(count, "  - Status: discarded\n"), ("restore",)
    ),
    "a Markdown file each": Case(_queue, _COMMON),
    "Claude Code's memory": Case(_memory),
    "Hermes's skills": Case(_skills),
    "a digest of patterns": Case(_digest),
    "Maestro's untagged entries": Case(
        lambda count: {".workflow/specs/learnings.md": f"# Learnings\n{_topics(count)}"},
        large=_ARCHIVE,
    ),
    "a Markdown profile": Case(
        lambda count: {"USER.md": f"# User\n{_topics(count)}"}, large=_ARCHIVE
    ),
    "a profile with § lines": Case(
        lambda count: {"memories/USER.md": "\n§\n".join(data.notes(count))}, large=_ARCHIVE
    ),
    "an instruction file": Case(
        lambda count: {"AGENTS.md": f"# Project\n{_topics(count)}"},
        (*_THERE_AND_BACK, "move --to", "move --to, every other"),
        _ARCHIVE,
    ),
    "instructions in one section": Case(
        lambda count: {"AGENTS.md": f"# Project\n\n## Habits\n\n{_bullets(count)}"}
    ),
    "instructions among imports, tags, generated parts and titles": Case(_walled_instructions),
}


def run(bench: Bench) -> Iterator[Row]:
    for store, case in STORES.items():
        for verbs in runs_of(case.verbs):
            is_large = verbs[0] in case.large or bench.entries > _USUAL_ENTRIES
            sizes = _SIZES if is_large and bench.entries >= _SIZES[-1] else _SIZES[:-1]
            costs = ((size, _best(store, verbs, size)) for size in sizes)
            for (few, baselines), (many, spent) in pairwise(costs):
                for verb, ours, baseline in zip(verbs, spent, baselines, strict=True):
                    measure = f"`{verb}` of {many:,} entries, {store}, CPU time"
                    yield compare(measure, ours, baseline, f"of {few:,}", at_most=12)


def _best(store: str, verbs: Sequence[str], size: int) -> list[float]:
    runs = [cpu_ms(store, verbs, size) for _ in range(_RUNS[_SIZES.index(size)])]
    return list(map(min, zip(*runs, strict=True)))


def runs_of(verbs: Sequence[str]) -> list[Sequence[str]]:
    """Each verb has a workspace of its own, but what one run archives it also restores."""
    alone = (verb for verb in verbs if verb != "restore" or "archive" not in verbs)
    return [_THERE_AND_BACK if verb == "archive" else (verb,) for verb in alone]


def cpu_ms(store: str, verbs: Sequence[str], size: int) -> list[float]:
    """To plan, write and index each verb in turn."""
    spent = []
    with workspace_of(STORES[store].tree(size)) as workspace:
        for verb in verbs:
            entries = chosen(workspace)
            if len(entries) != size:
                raise RuntimeError(f"{store} gave {len(entries):,} of {size:,} entries")
            start = time.process_time()
            workspace.perform(partial(VERBS[verb], workspace, entries))
            spent.append((time.process_time() - start) * 1000)
    return spent


def chosen(workspace: api.Workspace) -> list[Entry]:
    found = list(workspace.search(where=api.Filter(archived=True))) or workspace.search()
    own = (e for e in found if not e.generator and e.raw not in _TARGET["AGENTS.md"])
    return sorted(own, key=lambda entry: (entry.path, entry.line))


@contextmanager
def workspace_of(tree: Tree) -> Iterator[api.Workspace]:
    """A new one, with a home of its own."""
    home = os.environ["WORKBENCH_HOME"]
    with tempfile.TemporaryDirectory(prefix="workbench-batch-") as scratch:
        os.environ["WORKBENCH_HOME"] = os.path.join(scratch, "home")
        try:
            (root := Path(scratch, "project")).joinpath(".git").mkdir(parents=True)
            for path, text in tree.items():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_text(text, "utf-8")
            workspace = api.Workspace.open(root)
            yield workspace
            workspace.index.is_busy(60)  # A merge must not outlive its folder.
        finally:
            os.environ["WORKBENCH_HOME"] = home
