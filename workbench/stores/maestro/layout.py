"""The parts of a spec file: its tagged entries, and the notes between them."""

from bisect import bisect_left
from collections.abc import Sequence

from workbench.model.errors import Problem
from workbench.stores.abridgement import Marks, Part
from workbench.stores.freeform.excerpt import NotesLayout, under
from workbench.stores.maestro import tagged
from workbench.stores.maestro.reading import read_file
from workbench.text.markdown import Page, tags_of

_TAGGED = "tagged"


class SpecLayout(NotesLayout):
    def parts(self) -> Sequence[Part]:
        lines, problems = list(self.page.lines), list[Problem]()
        spans = tagged.find_spans(lines, self.page.path, problems)
        for span in spans:
            lines[span.start : span.end] = ["***\n"] * (span.end - span.start)
        untagged = Page("".join(lines), self.page.path)
        if problems or untagged.problems or not all(span.closed for span in spans):
            return []
        notes = self._outline(untagged)
        found = {part.start: part for part in notes}
        for span in spans:
            at = bisect_left(notes, span.start, key=lambda part: part.start)
            above = notes[at - 1] if at else None
            frame = above and (above.frame if above.start in self.blocks else above.start)
            found[span.start] = Part(span.start, _TAGGED, frame)
        return [found[start] for start in sorted(found)]

    def marks(self, part: Part, end: int) -> Marks:
        if part.reading != _TAGGED:
            return super().marks(part, end)._replace(names=())
        raw = self.page.raw(part.start, end)
        said = tagged.attributes_of(raw)
        ids = [entry.id for entry in read_file(self.page.path, raw).entries]
        names = filter(None, [*ids, said.get("sid"), *tags_of(said.get("supersedes"))])
        heading = "" if part.frame is None else self.heading_of(Part(part.frame))
        return Marks(_TAGGED, list(names), [under(heading)])
