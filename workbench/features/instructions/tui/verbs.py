"""Move, archive and new, as they work in the Instructions pane."""

from collections.abc import Sequence

from workbench.actions import archive as archiving
from workbench.actions import move as moving
from workbench.actions import promote
from workbench.actions.capture import cautions, closest_instructions, wording
from workbench.actions.move import Destination
from workbench.actions.plan_builder import PlanBuilder, live, named
from workbench.features.instructions.moving import name_for, skill_file, topics_of
from workbench.features.instructions.placing import file_stem
from workbench.features.instructions.tui import Section, size_of
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.text.strings import counted, one_line
from workbench.tui.changes import on_entries
from workbench.tui.dialogs.fields import Choice, Field, Line, Paragraphs, Values
from workbench.tui.dialogs.preview import Preview
from workbench.tui.keys import Press
from workbench.tui.ui import Ui, handler
from workbench.workspace import Workspace

_PLACES = {
    "file": "a document",
    "section": "a section",
    "folder": "a folder's file",
    "paths": "a rule for paths",
    "skill": "a skill",
    "learning": "on a matching prompt",
}
# What each place is named by: the field's label, and an example.
_NAMED_BY = {
    "file": ("File", "such as docs/releasing.md"),
    "section": ("Section", "a heading of the file, or a new one"),
    "folder": ("Folder", "such as src/api"),
    "paths": ("Paths", "such as tests/**, *.sql"),
    "skill": ("Skill", "its SKILL.md"),
}
_WITH_POINTER = ("file", "folder", "paths", "skill")


def _chosen(ui: Ui, verb: str) -> tuple[list[Entry], list[Section]]:
    rows = ui.home.pane.selected()
    sections = [row for row in rows if isinstance(row, Section)]
    held = {entry.ref: entry for row in sections for entry in row.entries}
    if not (entries := list(held.values()) or ui.entries):
        raise Refusal(f"There is no entry here to {verb}")
    return entries, sections


def _described(entries: Sequence[Entry], sections: Sequence[Section]) -> str:
    what = counted(len(sections), "section") if sections else named(entries)
    what = f"'{one_line(sections[0].name, 60)}'" if len(sections) == 1 else what
    return f"{what}, {sum(map(size_of, entries)):,} bytes"


def _copies_field(entries: Sequence[Entry]) -> list[Field]:
    copies = ", ".join(dict.fromkeys(copy for entry in entries for copy in entry.copies))
    options = {"all": f"keep {one_line(copies, 50)} in step", "this": "change this file only"}
    return [Choice("copies", "Copies", options)] if copies else []


def _as_chosen(values: Values, entries: list[Entry]) -> list[Entry]:
    is_alone = values.get("copies") == "this"
    return [entry._replace(copies=()) for entry in entries] if is_alone else entries


def _without_flags(plan: Plan) -> Plan:
    """The dialog has a field for each option that a warning would name."""
    return plan._replace(warnings=tuple(said.partition("; --")[0] for said in plan.warnings))


def archive(ui: Ui) -> None:
    """One key, unless it would take a whole section or change a second file."""
    entries, sections = _chosen(ui, "archive")
    if all(entry.archived for entry in entries):
        raise Refusal("It is already archived")
    if not (fields := _copies_field(entries)) and not sections:
        handler(ui.handlers["archive"])(ui)
        return

    def planned(values: Values, ws: Workspace, now: list[Entry]) -> Plan:
        return _without_flags(archiving.archive(ws, _as_chosen(values, now)))

    plan, heading = on_entries(ui.ws, entries, planned), f"Archive {_described(entries, sections)}"
    ui.open(Preview(ui.changes, heading, plan, fields, verb="archive"))


def move(ui: Ui) -> None:
    entries, sections = _chosen(ui, "move")
    first = live(entries[0])

    def opened(found: tuple[str, list[str]]) -> None:
        ui.open(Move(ui, entries, sections, found[1]))

    ui.fetch(lambda: promote.sections_for(ui.ws, first.path, first.own_text), opened)


class Move(Preview):
    """It opens on a whole move, so that enter is enough. A digit chooses another place."""

    def __init__(
        self, ui: Ui, entries: list[Entry], sections: list[Section], headings: list[str]
    ) -> None:
        self._is_sections = bool(sections)
        topics = topics_of(entries)
        usual = {
            "file": f"docs/{file_stem(name_for(topics))}.md",
            "skill": skill_file(entries[0], topics),
        }

        def naming(place: str) -> Line:
            label, hint = _NAMED_BY[place]
            offered = headings if place == "section" else ()
            return Line(
                place, label, usual.get(place, ""), hint, offered, lambda v: v["to"] == place
            )

        fields: list[Field] = [Choice("to", "To", _PLACES), *map(naming, _NAMED_BY)]
        if not sections and any(entry.section for entry in entries):
            own = "this entry" if len(entries) == 1 else "the marked entries"
            whole = (
                f"all of '{one_line(entries[0].heading, 40)}'"
                if len(entries) == 1
                else "their sections"
            )
            fields.append(Choice("what", "What", {"own": own, "section": whole}))
        leaves = {"pointer": "a one-line pointer", "nothing": "nothing", "copy": "the original"}
        fields.append(Choice("leave", "Leave", leaves, when=lambda v: v["to"] in _WITH_POINTER))
        fields += _copies_field(entries)
        plan = on_entries(ui.ws, entries, self._planned_for)
        super().__init__(
            ui.changes, f"Move {_described(entries, sections)}", plan, fields, verb="move"
        )

    def press(self, press: Press) -> bool:
        """Choosing a place by its digit goes straight on to its name."""
        is_choosing = self.focused is self.fields["to"].control and press.key.isdigit()
        handled = super().press(press)
        if is_choosing and (field := self.fields.get(self.values["to"])):
            self.set_focus(field.control)
        return handled

    def _planned_for(self, values: Values, ws: Workspace, entries: list[Entry]) -> Plan:
        from workbench.text.globs import globs_of

        place = values["to"]
        if not (name := values.get(place, place)):
            label = _NAMED_BY[place][0]
            raise Refusal(f"The {label} field is empty", "Type in it, or choose another place")
        leaves = values["leave"] if place in _WITH_POINTER else "nothing"
        where = Destination(
            {"section": None, "paths": None, "folder": name.rstrip("/") + "/"}.get(place, name),
            name if place == "section" else "",
            globs_of(name) if place == "paths" else (),
            copy=leaves == "copy",
            pointer=leaves == "pointer",
            whole_section=values.get("what") == "section",
            as_sections=self._is_sections,
        )
        return _without_flags(moving.move(ws, _as_chosen(values, entries), where))


def new(ui: Ui) -> None:
    row = ui.home.pane.row
    at = row.entries[0] if isinstance(row, Section) else row
    here = at if isinstance(at, Entry) and not at.archived else None

    def plan(values: Values) -> Plan:
        builder, text = PlanBuilder(ui.ws), wording(values["text"])
        builder.warnings += [*cautions(text), *closest_instructions(ui.ws, text)]
        path = promote.plan_instruction(builder, text, values["file"] or "./", values["section"])
        return builder.plan(f"Added '{one_line(text, 60)}' to {path}")

    fields = [
        Paragraphs("text", "Instruction", hint="what the agent should do", enter_saves=True),
        Line("file", "File", here.path if here else "AGENTS.md"),
        Line("section", "Section", here.heading if here else "", "a heading, or a new one"),
    ]
    ui.open(Preview(ui.changes, "New instruction", plan, fields, verb="add", draft="instruction"))
