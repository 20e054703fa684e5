import pytest

from tests.support import write
from workbench.disk.site import Site
from workbench.disk.writer import Writer
from workbench.model.errors import BadFile
from workbench.model.plan import Plan, Replace

LINES = [f"{number} {'码' * 80}\n" for number in range(1, 20_001)]


def replace(repo, number, hint):
    writer = Writer(Site.open(repo))
    writer.apply(Plan("Changed", (Replace("big", LINES[number - 1], "new\n", hint),)), "Robin")
    return writer


@pytest.mark.parametrize(
    ("number", "hint"), [(1, 1), (9000, 9000), (20_000, 20_000), (9000, 9030), (9000, 2)]
)
def test_one_line_changes_and_the_journal_grows_by_that_line(repo, number, hint):
    write(repo, {"big": "\ufeff" + "".join(LINES)})
    before = (repo / "big").read_bytes()
    writer = replace(repo, number, hint)
    assert (repo / "big").read_text("utf-8-sig") == "".join(
        [*LINES[: number - 1], "new\n", *LINES[number:]]
    )
    assert writer.journal.size() < 2000
    assert writer.last("undo", None).steps[0].changes[0].at == number - 1
    writer.take_back("undo", "Robin", only_own=False)
    assert (repo / "big").read_bytes() == before


def test_a_bad_byte_far_from_the_edit_still_stops_it(repo):
    write(repo, {"big": "".join(LINES).encode() + b"\xe9\n"})
    with pytest.raises(BadFile, match="big:20001: Not UTF-8"):
        replace(repo, 5, 5)
    assert sorted(path.name for path in repo.iterdir()) == [".git", "big"]
