"""A batch sees only excerpts of a long file. It must write the bytes that single steps would."""

import json
import os
import random
import re
import tarfile
from itertools import count
from pathlib import Path

import pytest

from tests.stores.bench import Folder
from tests.support import write
from workbench import api
from workbench.actions.move import Destination
from workbench.disk.overlay import FileOverlay
from workbench.stores import abridgement

SEEDS = range(int(os.environ.get("BATCH_SEEDS", "2")))
LEARNINGS = {"LESSONS.md": "# Lessons\n\n" + "".join(f"- Tack at buoy {n}\n" for n in range(8))}
# Ids and times. And the ordinal in a twin's ref, which an attic keeps as it was shown.
_BY_CHANCE = re.compile(rb'archived-\w{8}|~\d+(?=",)|"\d{4}-\d\d-\d\dT[\d:.]+\+[\d:]+"')


@pytest.fixture(autouse=True)
def soon_long(monkeypatch):
    monkeypatch.setattr(abridgement, "SHORT", 5)
    monkeypatch.setattr(abridgement, "_PER_LANDMARK", 4)


class Author:
    """Writes files of many shapes, in which few sentences repeat."""

    def __init__(self, seed):
        self.chance, self.numbers = random.Random(seed), count(1)

    def sentence(self):
        return f"Ferry {next(self.numbers)} sails when the tide allows it"

    def several(self, write_one, most=7):
        return "".join(write_one() for _ in range(self.chance.randint(1, most)))

    def one_of(self, *writers):
        return self.chance.choice(writers)()

    def bullets(self):
        mark, gap = self.chance.choice("--*"), self.chance.choice(["", "", "\n"])
        return self.several(lambda: f"{mark} {self.sentence()}\n{gap}").rstrip("\n") + "\n"

    def block(self, *more):
        rows = "| Date | Lesson |\n|---|---|\n"
        return "\n" + self.one_of(
            *[self.bullets] * 4,
            lambda: f"Never on route {next(self.numbers)}:\n\n{self.bullets()}",
            lambda: f"{self.sentence()}.\n",
            lambda: f"- {self.sentence()}\n  - It was late\n- Wave\n",
            lambda: rows + self.several(lambda: f"| 2026-03-01 | {self.sentence()} |\n"),
            lambda: f"---\n\n{self.bullets()}",
            *more,
        )

    def topic(self, *more):
        level, name = self.chance.choice(["##", "##", "###"]), f"Coast {next(self.numbers)}"
        return f"\n{level} {name}\n" + self.several(lambda: self.block(*more), 2)

    def headed(self):
        return f"\n## L-{next(self.numbers)}: {self.sentence()}\n\nIt was late.\n"

    def notes(self, *more):
        parts = (self.one_of(*[self.topic] * 3, self.headed, *more) for _ in range(5))
        return f"# Lessons\n{self.block()}{''.join(parts)}"

    def manual(self):
        def marked():
            name = f"tool{next(self.numbers)}"
            return f"<!-- BEGIN {name} -->\n{self.bullets()}<!-- END {name} -->\n"

        def topic():
            return self.topic(
                marked,
                lambda: f"@docs/chart-{next(self.numbers)}.md\n",
                lambda: f"<rules>\n{self.bullets()}</rules>\n",
                lambda: f"Steps:\n\n1. {self.sentence()}\n2. Steer\n\n```\n# log\n```\n",
            )

        def part():
            return self.one_of(
                *[topic] * 3,
                lambda: f"\n# Volume {next(self.numbers)}\n{topic()}",
                lambda: f"\n<guide>\n{topic()}\n</guide>\n",
            )

        return f"# Harbour Pilot\n{part()}{part()}\n## Habits\n{self.block()}{part()}{part()}"

    def tagged(self):
        said = f'category="learning" id="INS-{next(self.numbers)}"'
        return f"\n<spec-entry {said}>\n\n### Tides\n\n{self.sentence()}\n\n</spec-entry>\n"

    def hypotheses(self):
        def one():
            status = self.chance.choice(["", "", "  - Status: discarded\n"])
            return f"- [HYP-{next(self.numbers):03}] {self.sentence()}\n{status}"

        names = ("Under Investigation", "Coast", "Discarded")
        return "# Hypotheses\n" + "".join(f"\n## {n}\n\n{one()}{self.several(one)}" for n in names)

    def digest(self):
        def pattern():
            return f"\n### {next(self.numbers)}. {self.sentence()}\n\n{self.sentence()}.\n"

        groups = (f"\n## Coast {name}\n{pattern()}{self.several(pattern)}" for name in "NSW")
        return "# Critical Patterns\n" + "".join(groups)

    def memory(self):
        names = [f"topic-{number}" for number in range(14)]
        lines = [f"- [{name}]({name}.md) — a note\n" for name in names]
        lines.insert(self.chance.randrange(14), "\n## Coast\n\n")
        topics = {f".claude/memory/{name}.md": f"{self.sentence()}\n" for name in names}
        return topics | {".claude/memory/MEMORY.md": "# Memory\n\n" + "".join(lines)}

    def skills(self):
        names = [f"skill-{number:02}" for number in range(16)]
        used = {name: {"state": "active"} for name in sorted(self.chance.sample(names, 10))}
        return {"skills/.usage.json": json.dumps(used, indent=2)} | {
            f"skills/sea/{name}/SKILL.md": f"---\nname: {name}\n---\n\n{self.sentence()}\n"
            for name in names
        }

    def revised(self):
        rows = (
            {"skill": "review", "type": "pattern", "key": f"key-{self.chance.randrange(14)}"}
            | {"insight": self.sentence(), "ts": f"2026-03-01T09:{minute:02}:00Z"}
            for minute in range(30)
        )
        return "".join(json.dumps(row) + "\n" for row in rows)


STORES = {
    "notes": lambda a: {"tasks/lessons.md": a.notes()},
    "rules": lambda a: {"rules/common/sea.local.md": a.notes()},
    "hypotheses": lambda a: {"knowledge/sea/hypotheses.md": a.hypotheses()},
    "facts": lambda a: {"knowledge/sea/knowledge.md": a.notes()},
    "maestro": lambda a: {".workflow/specs/learnings.md": a.notes(a.tagged, a.tagged)},
    "profile": lambda a: {"USER.md": a.notes()},
    "separated": lambda a: {"memories/USER.md": "\n§\n".join(a.sentence() for _ in range(20))},
    "instructions": lambda a: {"AGENTS.md": a.manual()},
    "crlf": lambda a: {"AGENTS.md": "\ufeff" + a.manual().replace("\n", "\r\n").rstrip()},
    "digest": lambda a: {"docs/solutions/patterns/critical-patterns.md": a.digest()},
    "memory": Author.memory,
    "skills": Author.skills,
    "gstack": lambda a: {"learnings.jsonl": a.revised()},
}
ADDITIONS = {
    "section": ("instructions", api.promote, api.Promotion("AGENTS.md", section="habits")),
    "new section": ("instructions", api.promote, api.Promotion("AGENTS.md", section="A > B")),
    "no section": ("instructions", api.move, Destination("AGENTS.md")),
    "plain file": ("instructions", api.promote, api.Promotion("AGENTS.md")),
    "profile": ("profile", api.promote, api.Promotion("profile")),
    "separated": ("separated", api.promote, api.Promotion("profile")),
    "notes": ("notes", api.move, Destination("tasks/lessons.md")),
    "facts": ("facts", api.promote, api.Promotion("fact", "sea")),
    "hypotheses": ("hypotheses", api.promote, api.Promotion("hypothesis", "sea")),
}


class Project:
    """Plans are written straight to its files: the writer and the index would only be slow."""

    def __init__(self, root, files, is_batch):
        (root / ".git").mkdir(parents=True)
        write(root, files)
        self.root, self.is_batch, self.states = root, is_batch, []
        self.folder, self.ws = Folder(root), api.Workspace.open(root)

    def entries(self):
        return sorted(self.folder.everything().values(), key=lambda e: (e.path, e.line))

    def do(self, verb, is_chosen, *choices):
        chosen = [entry for entry in self.entries() if is_chosen(entry) and not entry.generator]
        if self.is_batch and chosen:
            self.apply(verb(self.ws, chosen, *choices))
        for entry in () if self.is_batch else chosen:
            now = next((e for e in self.entries() if _identity(e) == _identity(entry)), entry)
            self.apply(verb(self.ws, [now], *choices))
        own = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        self.states.append(
            {str(p.relative_to(self.root)): _BY_CHANCE.sub(b"", p.read_bytes()) for p in own}
        )

    def apply(self, plan):
        overlay, absolute = FileOverlay(self.ws.paths, plan.edits), self.ws.paths.absolute
        for path in overlay.edits:
            lines, file = overlay.lines(path), Path(absolute(path))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(lines.render())
            if not lines.exists:
                file.unlink()
        for move in overlay.moves:
            os.renames(absolute(move.path), absolute(move.to))


def _identity(entry):
    return entry.path, entry.raw, entry.section, entry.label


def share(seed, part):
    """Chooses about that part of the entries, and twins alike."""
    return lambda entry: random.Random(f"{seed}{entry.own_text}").random() < part


def compare(tmp_path, files, steps):
    batch, single = (Project(tmp_path / str(way), files, way) for way in (True, False))
    steps(batch)
    steps(single)
    for by_batch, by_steps in zip(batch.states, single.states, strict=True):
        assert by_batch == by_steps
    assert any(
        state[path] != text.encode()
        for state in batch.states
        for path, text in files.items()
        if path in state
    )


def there_and_back(seed):
    def steps(project):
        for turn, (out, back) in enumerate([(0.4, 0.5), (0.9, 1)]):
            leaves, returns = share((seed, turn), out), share((turn, seed, 0), back)
            project.do(api.archive, lambda e, leaves=leaves: not e.archived and leaves(e))
            project.do(api.restore, lambda e, returns=returns: e.archived and returns(e))

    return steps


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("store", STORES)
def test_archiving_and_restoring(store, seed, tmp_path):
    compare(tmp_path, STORES[store](Author(seed)), there_and_back(seed))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("addition", ADDITIONS)
def test_adding(addition, seed, tmp_path):
    store, verb, choices = ADDITIONS[addition]
    files = STORES[store](Author(seed)) | LEARNINGS
    compare(tmp_path, files, lambda p: p.do(verb, lambda e: e.path in LEARNINGS, choices))


@pytest.mark.parametrize("line", ["- [{0}]({0}.md)\n", "| [{0}]({0}.md) | Tides |\n"])
def test_adding_notes_that_their_index_lists(line, tmp_path):
    header = "| Note | About |\n|---|---|\n" * line.startswith("|")
    listed = "".join(line.format(f"note-{number}") for number in range(20))
    index = f"# Notes\n\n{header}{listed}\n## Habits\n\n{Author(0).bullets()}"
    how = api.Promotion("notes/")
    files = {"notes/README.md": index} | LEARNINGS
    compare(tmp_path, files, lambda p: p.do(api.promote, lambda e: e.path in LEARNINGS, how))


@pytest.mark.parametrize("seed", SEEDS)
def test_moving_instructions_writes_what_it_would_with_whole_files(seed, tmp_path, monkeypatch):
    """Single steps are no measure here, as a batch takes headings along that they leave."""
    files, states = {"AGENTS.md": Author(seed).manual(), "sea/AGENTS.md": Author(-1).manual()}, []
    for short in (5, 10**6):
        monkeypatch.setattr(abridgement, "SHORT", short)
        project, is_moved = Project(tmp_path / str(short), files, True), share(seed, 0.6)
        project.do(
            api.move, lambda e, m=is_moved: e.path == "AGENTS.md" and m(e), Destination("sea/")
        )
        states.append(project.states)
    assert states[0] == states[1]


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("cline-rhino-mcp/CLAUDE.md", "AGENTS.md"),
        ("multi-tool-sveltest/CLAUDE.md", "knowledge/sea/knowledge.md"),
        ("learnings-hermes-pmxt/LEARNINGS.md", "tasks/lessons.md"),
    ],
)
def test_real_files(name, path, sample, tmp_path):
    with tarfile.open(sample("instructions.tar.gz")) as archive:
        files = {path: archive.extractfile(f"instructions/{name}").read().decode()}
    compare(tmp_path, files, there_and_back(0))
