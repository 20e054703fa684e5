"""The part of an entry's detail that needs nothing but the entry."""

import re
from collections.abc import Callable, Iterator, Sequence

from rich.console import Console, ConsoleOptions, RenderResult
from rich.styled import Styled
from rich.text import Text

from workbench.actions.status import lacks_rule_because
from workbench.model.entry import Entry
from workbench.model.settings import Settings
from workbench.text.dates import age
from workbench.text.opening import PART_NAME, body_after, opens_with, whole_title
from workbench.tui.blocks import (
    BLANK,
    Block,
    Heading,
    Labelled,
    Place,
    clipped,
    joined,
    line,
    meter,
    plain,
)

KIND_NAMES = {
    "learning": "Learning",
    "fact": "Fact",
    "antipattern": "Anti-pattern",
    "hypothesis": "Hypothesis",
    "rule": "Rule",
    "proposal": "Proposal",
    "profile": "Profile entry",
    "memory": "Memory",
    "skill": "Skill",
    "instruction": "Instruction",
}
CATEGORY_STYLES = {
    **dict.fromkeys(("pitfall", "antipattern"), "bad"),
    **dict.fromkeys(("pattern", "convention"), "good"),
    **dict.fromkeys(("tool", "tooling", "technique", "tip"), "secondary"),
    "gotcha": "warn",
    "decision": "accent",
}
_STATUS_STYLES = {"ready": "good", "promoted": "good", "stale": "warn"}
# Enough of Markdown that the text hardly moves when its rendering arrives.
_SOFT_BREAK = re.compile(rf"(?<=\S)\n *(?!{PART_NAME})(?=[^\s#*|>`\d-]|`[^`])")
_MARKS = re.compile(r"^#+ |\*\*|`", re.M)
_GLANCE_LENGTH = 1200
_HEADLINE_LENGTH = 400
_CLAIM_LENGTH = 200
_HEADING_LENGTH = 80


def name(entry: Entry) -> str:
    """Its kind, and the id that its file gives it. A ref may hold a hash, which says nothing."""
    own = entry.ref if entry.id and entry.domain else entry.id
    return f"{KIND_NAMES[entry.kind]} {own or ''}".rstrip()


class ClippedTitle:
    """A title on one line, of which its label leaves some to the entry's own words."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield clipped(line(self._entry.with_label_fitted(self._entry.title, options.max_width)))


def goals(settings: Settings, entry: Entry) -> tuple[int, int]:
    return entry.confirm_at or settings.confirmations, entry.fail_at or settings.failures


def is_at_risk(settings: Settings, entry: Entry) -> bool:
    testing = entry.kind == "hypothesis" and not entry.archived
    return testing and (entry.failed or 0) >= max(goals(settings, entry)[1] - 1, 1)


def states(settings: Settings, entry: Entry) -> Iterator[tuple[str, str]]:
    """Words that set an entry apart, each with its style."""
    if entry.rejected is not None:
        yield "rejected", "bad"
    elif entry.status != "active":
        word = "READY" if entry.status == "ready" else entry.status
        yield word, _STATUS_STYLES.get(entry.status, "muted")
    if is_at_risk(settings, entry):
        yield "AT RISK", "bad"
    if lack := lacks_rule_because(entry):
        yield lack, "warn"
    if entry.doubted:
        yield "doubted", "warn"
    if entry.pinned:
        yield "pinned", "accent"
    if entry.personal:
        yield "personal", "secondary"


def title_and_text(entry: Entry) -> tuple[str, str]:
    """A first paragraph that is the title is shown once, as the title."""
    if entry.has_own_title:
        return entry.title, entry.text
    if entry.is_table_row and "\n" in entry.text:
        return entry.label, entry.own_text
    title = whole_title(entry.title, entry.text)
    first, _, rest = entry.text.strip().partition("\n\n")
    is_title = len(first) <= _CLAIM_LENGTH and "```" not in first and not body_after(title, first)
    return (title, rest) if rest and is_title and not title.endswith("…") else ("", entry.text)


def glance(settings: Settings, entry: Entry) -> Iterator[Block]:
    # A team pattern's text cites every finding, and its detail opens with the rule instead.
    text = (entry.route and entry.wording) or title_and_text(entry)[1].strip()[:_GLANCE_LENGTH]
    return framed(settings, entry, [_unmarked(text)])


def _unmarked(text: str) -> Text:
    return plain(_MARKS.sub("", _SOFT_BREAK.sub(" ", text)))


def framed(
    settings: Settings,
    entry: Entry,
    body: Sequence[Block],
    warnings: Sequence[Block] = (),
    render: Callable[[str], Block] = _unmarked,
) -> Iterator[Block]:
    """A title leads if there is one, else a short text does."""
    title, _ = title_and_text(entry)
    leads = not title and len(entry.text) <= _HEADLINE_LENGTH and not entry.route
    if leads:
        is_claim = len(entry.text) <= _CLAIM_LENGTH
        yield from (Styled(block, "strong") if is_claim else block for block in body)
        yield BLANK
    elif title:
        yield line(title, "strong")
    when = age(entry.created)
    about = [
        *(Text(word, style) for word, style in states(settings, entry)),
        line(entry.category or "", CATEGORY_STYLES.get(entry.category or "", "muted")),
        line(entry.domain or "", "secondary"),
        Text({"": "", "now": "just now"}.get(when, f"{when} ago"), "muted"),
        line(" ".join(f"#{tag}" for tag in entry.tags), "muted"),
    ]
    if any(about):
        yield joined(about)
    yield Place(entry.path, entry.line)
    if headings := [line(heading, "secondary", _HEADING_LENGTH) for heading in entry.section]:
        yield Text.assemble(("under ", "muted"), joined(headings, " › "))
    if entry.kind == "hypothesis":
        yield from (BLANK, _meters(settings, entry))
    if warnings:
        yield from (BLANK, *warnings)
    # A gist that is only the opening of the text would be read twice in a row.
    is_lesson = entry.kind != "skill" and not entry.route
    has_gist = is_lesson and entry.extract and not opens_with(entry.own_text, entry.extract)
    if has_gist:
        yield from (Heading("Gist", "what to do"), render(entry.gist))
    if body and not leads:
        yield from (Heading("In full") if has_gist else BLANK, *body)


def _meters(settings: Settings, entry: Entry) -> Block:
    def row(count: int, goal: int, style: str, outcome: str) -> Text:
        left = f"{goal - count} more {outcome}" if count < goal and not entry.archived else ""
        dots = meter(count, goal, style)
        dots.pad_right(max(min(max(goals(settings, entry)), 10) - dots.cell_len, 0))
        return Text.assemble(dots, f"  {count}/{goal}  ", (left, "muted"))

    confirm_at, fail_at = goals(settings, entry)
    return Labelled(
        [
            ("For", row(entry.confirmed or 0, confirm_at, "good", "to become a rule")),
            ("Against", row(entry.failed or 0, fail_at, "bad", "to be archived")),
        ]
    )
