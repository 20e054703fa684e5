"""What a row of a list says of an entry: its title, and then the start of its body."""

import re
from itertools import accumulate

from workbench.model.entry import Entry, letters
from workbench.text import markdown
from workbench.text.sentences import sentences
from workbench.text.strings import one_line

# More than the widest terminal shows.
_LONGEST = 300
# The end of the title's last word: closing marks, and the punctuation that leads on.
_TITLE_ENDS = re.compile(r"""\A[^\w\s]*?(?:\]\(\S*\))?[^\w\s]*(?:\s+[-–—:]+(?=\s))?""")
_BOLD_LEAD = re.compile(r"\*\*(.+?)\*\*", re.S)
# A shorter opening is a label or a number, and says too little alone.
_LEAST_LEAD = 24
# How a table's cell or a lesson's part opens: "Root cause: ". Wrapped prose seldom does.
PART_NAME = r"(?![a-z])[^\s:：]{1,24}(?: [^\s:：]{1,24}){0,3}(?::\s|：)"


def whole_title(title: str, text: str) -> str:
    """A title that was cut from the text goes on, for a list with room for more."""
    if title.endswith("…"):
        # Only a Markdown store takes the marks out of its titles.
        paragraph = one_line(text[: _LONGEST * 4].partition("\n\n")[0], _LONGEST)
        for longer in (markdown.title_of(text, _LONGEST), paragraph):
            if longer.startswith(title[:-1]):
                return longer
    return title


def lead_length(title: str, text: str) -> int:
    """How much of a title that runs on into the body is its headline: the bold, or a sentence."""
    bold = _BOLD_LEAD.search(text, 0, _LONGEST)
    lead = markdown.plain(bold[1]) if bold else ""
    at = title.find(lead) if len(lead) >= _LEAST_LEAD else -1
    if at == 0 or (at > 0 and title[:at].endswith(": ")):
        return at + len(lead)
    ends = accumulate(map(len, sentences(title)))
    return next((end for end in ends if end > _LEAST_LEAD), len(title))


def trail_of(entry: Entry) -> str:
    """What follows its title in a row: the remedy if it has one, before the story."""
    title = whole_title(entry.title, entry.text)
    if entry.is_table_row:
        cells = (cell for cell in entry.own_text.split("\n") if not _is_in(title, cell))
        return "" if title.endswith("…") else one_line(markdown.plain(" · ".join(cells)), _LONGEST)
    for text in (entry.extract, entry.own_text):
        if trail := body_after(entry.unlabelled(title), text):
            return trail
    return ""


def _is_in(title: str, cell: str) -> bool:
    """Whether the title has the cell's value, which follows its column's name."""
    return letters(markdown.plain(cell.split(": ", 1)[-1])) in letters(title)


def opens_with(text: str, start: str) -> bool:
    """Whatever the marks and the spacing."""
    return _end_of(start, text) is not None


def body_after(title: str, text: str) -> str:
    """The start of what `text` adds to `title`, in plain words on one line."""
    lines = text[: _LONGEST * 4].split("\n")
    said = (line[len(markdown.marker(line)) :] for line in lines if _is_prose(line))
    body = markdown.plain(" ".join(said))
    if (end := _end_of(title, body)) is not None:
        body = "" if title.endswith("…") else _TITLE_ENDS.sub("", body[end:])
    return one_line(body, _LONGEST) if any(map(str.isalnum, body)) else ""


def _is_prose(line: str) -> bool:
    return markdown.role_of(line) in ("text", "bullet") and not markdown.fence_of(line)


def _end_of(title: str, body: str) -> int | None:
    """Where `title` ends, if `body` opens with the same letters and digits."""
    places = (at for at, character in enumerate(body) if character.isalnum())
    at = -1
    for character in filter(str.isalnum, title):
        if (at := next(places, -1)) < 0 or body[at] != character:
            return None
    return at + 1
