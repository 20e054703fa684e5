from tests.support import write
from tests.tui.driver import driving
from workbench.workspace import Workspace

FARES = "- Round fares half up to whole cents\n"
LONG = "".join(f"- Crossing {n} leaves from its own pier, {'and so on ' * 8}\n" for n in range(400))


async def test_the_loads_lead_to_the_first_entry_that_is_cut_off(repo):
    write(repo, {"AGENTS.md": LONG})
    async with driving(Workspace.open(repo)) as app:
        await app.press("B")
        await app.sees("32,768 of")
        assert "Claude Code" not in app.text
        await app.press("j", "enter")
        assert app.row.line == LONG[:32768].count("\n") + 1
        await app.press("B", "*")
        await app.sees("Claude Code")


async def test_one_key_keeps_either_side_of_a_pair(repo):
    always = "- Always use mocks in the ferry tests\n"
    lessons = FARES + always.replace("Always", "Never")
    write(repo, {"AGENTS.md": FARES + always, "tasks/lessons.md": lessons})
    async with driving(Workspace.open(repo)) as app:
        await app.press("I")
        await app.sees("2 AGENTS.md:1 (instruction)")
        await app.press("2", "s")
        await app.sees("2 AGENTS.md:2 (instruction)")
        await app.press("1")
        await app.sees("Nothing is cut off")
        assert (repo / "AGENTS.md").read_text() == FARES
        assert (repo / "tasks/lessons.md").read_text() == lessons.removeprefix(FARES)
        await app.press("u")
        await app.sees("? contradiction")


async def test_a_repair_is_previewed_with_the_load_and_a_finding_can_be_dismissed(repo):
    write(repo, {"AGENTS.md": FARES * 2, "CLAUDE.md": "- Be brief\n"})
    async with driving(Workspace.open(repo)) as app:
        await app.press("I", "enter")
        await app.sees("11 → 97 bytes at the start")
        await app.press("enter")
        assert (repo / "CLAUDE.md").read_text() == "- Be brief\n\n@AGENTS.md\n"
        await app.sees("repeats AGENTS.md:1")
        await app.press("X", *"meant", "enter")
        await app.sees("Nothing is cut off")


async def test_a_guess_is_upheld_with_one_key(repo):
    mocks = "use mocks in the ferry tests\n"
    write(repo, {"AGENTS.md": f"- Always {mocks}", "tasks/lessons.md": f"- Never {mocks}"})
    async with driving(Workspace.open(repo)) as app:
        await app.press("I", "s")
        await app.sees("? contradiction")
        await app.press("c")
        await app.sees("! contradiction")


async def test_after_upholding_the_cursor_is_on_the_next_guess(repo):
    pairs = ("use mocks in the ferry tests\n", "pin the tide table to one version\n")
    always, never = ("".join(f"- {word} {each}" for each in pairs) for word in ("Always", "Never"))
    write(repo, {"AGENTS.md": always, "tasks/lessons.md": never})
    async with driving(Workspace.open(repo)) as app:
        await app.press("I", "s")
        await app.sees("? contradiction")
        await app.press("c", "c")
        assert app.text.count("! contradiction") == 2


async def test_a_finding_leads_straight_into_the_verb_that_settles_it(repo):
    write(repo, {"AGENTS.md": LONG})
    async with driving(Workspace.open(repo)) as app:
        await app.press("I", "M")
        assert app.dialog.heading.startswith("Move 'Crossing 2")
