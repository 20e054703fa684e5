import pytest

from tests.stores.bench import Folder
from workbench.model.entry import Draft
from workbench.model.errors import Refusal
from workbench.stores.rules import STORE

PATH = "rules/common/error-handling.local.md"


def test_a_first_rule_makes_its_file_and_takes_its_topic_from_the_name(repo):
    folder = Folder(repo)
    folder.apply(STORE.add(folder.files, PATH, Draft("rule", "Bound every retry")))
    folder.apply(STORE.add(folder.files, PATH, Draft("rule", "Log the cause", by_decision=True)))
    assert (repo / PATH).read_text() == (
        "# Error handling\n\n- Bound every retry\n- Log the cause\n  - Basis: adopted by decision\n"
    )
    assert [(e.kind, e.category, e.text) for e in folder.entries(STORE, PATH)] == [
        ("rule", "error-handling", "Bound every retry"),
        ("rule", "error-handling", "Log the cause"),
    ]


@pytest.mark.parametrize("topic", ["../x", "../../x", ".hidden", "a\nb"])
def test_a_topic_that_leaves_the_folder_or_hides_is_refused(repo, topic):
    with pytest.raises(Refusal, match="can't hold rules"):
        STORE.add(Folder(repo).files, f"rules/common/{topic}.local.md", Draft("rule", "x"))
