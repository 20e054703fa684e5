from tests.stores.bench import Folder
from tests.support import tree, write
from workbench.stores.base import Document
from workbench.stores.solutions import STORE

PATH = "docs/solutions/ovens/cold-stone.md"


def test_frontmatter_gives_the_category_date_tags_and_fields():
    meta = "problem_type: build_error\ncreated_date: 2026-03-01\ntags: a, b\nsymptoms: [pale, flat]"
    [entry] = STORE.parse(Document(PATH, f"---\n{meta}\n---\n# Cold `stone`\nPreheat.\n")).entries
    assert (entry.title, entry.category, entry.tags) == ("Cold stone", "build_error", ("a", "b"))
    assert (entry.created, entry.field("Symptoms")) == ("2026-03-01", "pale; flat")


def test_broken_frontmatter_is_reported_and_the_lesson_still_shows():
    [entry], [problem] = STORE.parse(Document(PATH, "---\na: 1\ntitle: Cold: stone\n---\nHeat.\n"))
    assert (entry.title, entry.category, problem.line) == ("Cold: stone", "ovens", 3)


def test_a_readme_is_not_a_lesson():
    assert not STORE.parse(Document("docs/solutions/README.md", "# Solutions\n")).entries


def test_archiving_keeps_the_path_and_never_overwrites(repo):
    folder = Folder(repo)
    for text in ("First\n", "Second\n"):
        write(repo, {PATH: text})
        folder.apply(STORE.archive(folder.files, folder.entries(STORE, PATH)[0], ""))
    assert tree(repo) == {
        "docs/solutions/.archive/ovens/cold-stone.md": b"First\n",
        "docs/solutions/.archive/ovens/cold-stone-2.md": b"Second\n",
    }
