"""A JSON object with a member for each skill, in parts for a batch. See `stores.abridgement`."""

import json
from collections.abc import Sequence
from itertools import islice

from workbench.stores.abridgement import Index, Layout, Marks, Part, Spot
from workbench.text.json_splice import Trail, children_at, start_of


class Members(Layout):
    """Each member is a part if it starts a line, and so is the line that closes them."""

    # Where the object is.
    trail: Trail = ()

    def parts(self) -> Sequence[Part]:
        text = self.document.text
        try:
            json.loads(text)
            start = start_of(text, self.trail)
        except (ValueError, RecursionError, IndexError):
            return []
        members = children_at(text, start) if text[start] == "{" else []
        found, line, read = [], 0, 0
        for key, at, _, end in members:
            line += text.count("\n", read, at)
            if text[text.rfind("\n", 0, at) + 1 : at].strip():
                return []
            found.append(Part(line, key))
            line, read = line + text.count("\n", at, end), end
        return [*found, Part(line + 1, ())] if text[read:].lstrip(" ")[:1] == "\n" else []

    def marks(self, part: Part, end: int) -> Marks:
        return Marks(names=[part.reading])


def place_of(index: Index, name: str) -> list[Spot]:
    """The member with that name, or else the first that sorts after it."""
    later = (spot for spot in index if isinstance(spot.reading, str) and spot.reading > name)
    return index.named(name) or list(islice(later, 1))
