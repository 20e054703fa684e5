import json

import pytest

from tests.stores.bench import Folder
from tests.support import write
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Replace
from workbench.stores.attic import STORE, put_away
from workbench.stores.base import Document

ATTIC = ".workbench/archived.jsonl"
RULES = "rules/common/logs.local.md"
RULE = Entry("rule", "No tokens", "No tokens", "rules", RULES, 3, "- No tokens\n", ref="r")


def row(**changes):
    return json.dumps(json.loads(put_away(ATTIC, RULE, "", []).edits[0].text) | changes) + "\n"


def test_a_rule_goes_to_the_attic_and_back(repo):
    write(repo, {RULES: "# Logs\n\n- No tokens\n"})
    folder = Folder(repo)
    ref = folder.apply(put_away(ATTIC, RULE, "too strict", [Replace(RULE.path, RULE.raw, "")])).ref
    (entry,) = folder.entries(STORE, ATTIC)
    assert (entry.ref, entry.kind, entry.field("Reason")) == (ref, "rule", "too strict")
    assert (repo / RULES).read_text() == "# Logs\n"
    folder.apply(STORE.restore(folder.files, entry))
    assert (repo / RULES).read_text() == "# Logs\n\n- No tokens\n"
    assert folder.entries(STORE, ATTIC) == []


@pytest.mark.parametrize("attic", [ATTIC, "archived.jsonl"])
@pytest.mark.parametrize("path", ["AGENTS.md", "rules/../a.local.md", "/rules/a.local.md"])
def test_a_repository_can_restore_only_to_its_local_rules(repo, attic, path):
    write(repo, {attic: row(path=path, store="profile")})
    folder = Folder(repo)
    with pytest.raises(Refusal, match="which is not a rules"):
        STORE.restore(folder.files, folder.entries(STORE, attic)[0])


@pytest.mark.parametrize("changes", [{"version": 2}, {"kind": []}, {"text": 3}, {"raw": None}])
def test_a_row_that_is_not_understood_is_reported(changes):
    entries, problems = STORE.parse(Document(ATTIC, row(**changes) + row()))
    assert ([e.line for e in entries], [p.line for p in problems]) == ([2], [1])
