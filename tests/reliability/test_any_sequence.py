"""Any sequence of verbs keeps the index equal to the files, and undoing it restores every byte."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tests.fixtures import EVERY_STORE
from tests.support import tree, write
from workbench.actions import archive, capture, edit, evidence, export, marks, move, promote, prune
from workbench.disk.folders import folders_under
from workbench.disk.paths import WorkspacePaths
from workbench.disk.reading import read_text
from workbench.model.entry import Draft
from workbench.model.errors import Refusal
from workbench.model.filters import Filter
from workbench.stores.base import Document
from workbench.stores.catalog import store_named
from workbench.stores.identity import read_entries
from workbench.workspace import Workspace

PICK = st.integers(0, 99)
TEXT = st.sampled_from(
    [
        "Plain",
        "Plain",
        "两行\n第二行",
        "</spec-entry>\n§\n---",
        "- [HYP-001] x\n## y",
        "```\n<!--",
        '"a"\\ | b',
    ]
)
TARGET = st.sampled_from(
    [None, "hypothesis", "fact", "rule", "learning", "profile", "AGENTS.md", "notes/"]
)
VERBS = [archive.archive, archive.restore, marks.pin, marks.snooze, move.move, evidence.confirm]


class Curating(RuleBasedStateMachine):
    def __init__(self, parent):
        super().__init__()
        folder = Path(tempfile.mkdtemp(dir=parent))
        self.repo, self.personal = folder / "repo", folder / "home/data/personal"
        write(self.repo, EVERY_STORE)
        self.ws = Workspace(WorkspacePaths(str(self.repo), folders_under(str(folder / "home"))))
        self.ws.who = "Robin"
        self.ws.refresh()
        self.states = [self.files()]

    def files(self):
        return tree(self.repo), tree(self.personal)

    def entries(self):
        return list(self.ws.index.search("", Filter(archived=None)))

    def pick(self, number):
        entries = sorted(self.entries(), key=lambda entry: (entry.path, entry.line))
        return entries[number % len(entries)]

    def do(self, planner):
        try:
            plan = planner()
        except Refusal:
            return
        if self.ws.apply(plan):
            self.states.append(self.files())
            assert all(self.ws.find(ref) for ref in plan.refs)

    @rule(verb=st.sampled_from(VERBS), numbers=st.lists(PICK, min_size=1, max_size=3))
    def simple_verb(self, verb, numbers):
        self.do(lambda: verb(self.ws, [self.pick(number) for number in numbers]))

    @rule(
        number=PICK,
        task=st.sampled_from("abcde"),
        verb=st.sampled_from([evidence.confirm, evidence.fail]),
        note=TEXT,
    )
    def testify(self, number, task, verb, note):
        self.do(lambda: verb(self.ws, [self.pick(number)], task, note))

    @rule(number=PICK, to=TARGET)
    def promote(self, number, to):
        self.do(
            lambda: promote.promote(self.ws, [self.pick(number)], promote.Promotion(to, force=True))
        )

    @rule(number=PICK, text=TEXT)
    def edit(self, number, text):
        self.do(lambda: edit.edit(self.ws, self.pick(number), text))

    @rule(number=PICK, into=PICK)
    def merge(self, number, into):
        self.do(lambda: edit.merge(self.ws, [self.pick(number)], self.pick(into)))

    @rule(number=PICK)
    def tag(self, number):
        self.do(lambda: marks.tag(self.ws, [self.pick(number)], ['a"b', "c"]))

    @rule(text=TEXT, kind=st.sampled_from(["learning", "proposal", "hypothesis", "rule", "memory"]))
    def add(self, text, kind):
        before = len(self.entries())
        self.do(lambda: capture.add(self.ws, Draft(kind, text)))
        assert len(self.entries()) - before in (0, 1)

    @rule(days=st.sampled_from([None, 0]))
    def prune(self, days):
        self.do(
            lambda: prune.prune(self.ws, [c for c in prune.candidates(self.ws, days) if c.ticked])
        )

    @rule()
    def export(self):
        self.do(lambda: export.export(self.ws, self.entries()))

    @rule(and_redo=st.booleans())
    def undo(self, and_redo):
        if len(self.states) > 1:
            self.ws.undo()
            assert self.files() == self.states[-2]
            if and_redo:
                self.ws.redo()
                assert self.files() == self.states[-1]
            else:
                self.states.pop()

    @invariant()
    def the_index_equals_the_files(self):
        parsed = []
        for source in self.ws.paths.discover().sources:
            document = Document(source.local, read_text(source.file))
            parsed += read_entries(store_named(source.store), document, source.mount).entries
        indexed = self.entries()
        assert sorted(map(essence, indexed)) == sorted(map(essence, parsed))
        assert len({entry.ref for entry in indexed}) == len(indexed)

    def teardown(self):
        for _ in self.states[1:]:
            self.ws.undo()
        assert self.files() == self.states[0]


def essence(entry):
    return entry.path, entry.line, entry.raw, entry.text


@pytest.mark.timeout(3600)
def test_any_sequence_of_verbs(tmp_path, long):
    run_state_machine_as_test(
        lambda: Curating(tmp_path),
        settings=settings(max_examples=300 if long else 10, stateful_step_count=20),
    )
