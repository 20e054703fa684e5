"""The one shape that every store's records take.

Models on the hot paths are named tuples: they cost little to import or to build.
"""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

if TYPE_CHECKING:
    from workbench.model.intent import Intent

Kind = Literal[
    "learning",
    "fact",
    "antipattern",
    "hypothesis",
    "rule",
    "proposal",
    "profile",
    "memory",
    "skill",
    "instruction",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
DOMAIN_KINDS: tuple[Kind, ...] = ("fact", "antipattern", "hypothesis", "rule")
Status = Literal["active", "archived", "superseded", "promoted", "ready", "snoozed", "stale"]
# Where a team rule goes: to the team's shared rules, or to some repositories' own.
Route = Literal["workspace", "local"]
ROUTES: tuple[Route, ...] = get_args(Route)
PERSONAL = "personal"

Fields = tuple[tuple[str, str], ...]


class Evidence(NamedTuple):
    """One observation. `supports` is None when it is only a citation or its side is unknown."""

    note: str
    supports: bool | None = None
    task: str | None = None
    date: str | None = None
    session: str | None = None
    message: str | None = None


class Entry(NamedTuple):
    kind: Kind
    title: str
    text: str
    store: str
    path: str
    line: int
    # The span: the whole lines that start at `line`, each ending in "\n".
    raw: str
    ref: str = ""
    id: str | None = None
    status: Status = "active"
    category: str | None = None
    tags: tuple[str, ...] = ()
    created: str | None = None
    source: str | None = None
    phase: int | None = None
    lens: str | None = None
    confidence: str | int | None = None
    domain: str | None = None
    confirmed: int | None = None
    failed: int | None = None
    confirm_at: int | None = None
    fail_at: int | None = None
    evidence: tuple[Evidence, ...] = ()
    route: Route | None = None
    occurrences: int | None = None
    repos: tuple[str, ...] = ()
    # Whatever else the file says, as (label, value). Its author chooses the labels, so these are
    # shown, searched and carried along, and nothing is decided by them.
    fields: Fields = ()
    # The headings that it stands under, outermost first.
    section: tuple[str, ...] = ()
    # The globs that limit it. Empty for everywhere.
    scope: tuple[str, ...] = ()
    # Links to its file, and the other files that hold the same lines under the same label.
    links: tuple[str, ...] = ()
    copies: tuple[str, ...] = ()
    # The program that writes these lines, and would overwrite a change to them.
    generator: str = ""
    # Its file is in the workspace, and is not shared through git.
    private: bool = False
    # What governs it, such as "Ovens › Never". `title` and `text` open with it; `raw` doesn't.
    label: str = ""
    # The title without the label, if it has one.
    bare_title: str = ""
    # The refs that release 0.1.0 gave its lines, where it read them otherwise. Without the mount.
    earlier_refs: tuple[str, ...] = ()
    # Its gist without the label, where that is not simply its text.
    extract: str = ""
    # What a skill or a memory topic is for, from its frontmatter.
    description: str = ""
    # The sessions that its file says it was learned in.
    sessions: tuple[str, ...] = ()
    # Rows of one file that share this are revisions: only the latest is an entry.
    revision_of: str | None = None
    # A profile entry that lies between `§` lines.
    separated: bool = False
    # A rule that states a basis other than confirmations.
    by_decision: bool = False
    # A skill's origin and use, as its own agent records them. Times are in UTC and sort as text.
    by_agent: bool = False
    uses: int = 0
    last_used: str | None = None
    last_active: str | None = None
    marked_stale: bool = False
    # A proposal's own target: a kind or a file's path.
    target: str | None = None
    # A proposal's own wording for what it becomes, where that is not its whole text.
    wording: str | None = None
    # What accepting a proposal does. Quoting the whole type would start Python's compiler.
    intents: tuple["Intent", ...] = ()
    # Place in the proposal queue, lowest first: 0 to 99, and 50 when the store has no opinion.
    rank: int = 50
    supersedes: tuple[str, ...] = ()
    superseded_by: str | None = None
    promoted_to: str | None = None
    pinned: bool = False
    last_confirmed: str | None = None
    doubted: bool = False
    snoozed_until: str | None = None
    rejected: str | None = None
    # The `Mount` it was found under.
    mount: str = ""
    base: str = ""

    @property
    def archived(self) -> bool:
        return self.status == "archived"

    @property
    def personal(self) -> bool:
        return self.mount == PERSONAL

    @property
    def is_table_row(self) -> bool:
        """Its text has a line for each cell, and its title is made of some of them."""
        return self.raw.lstrip().startswith("|") and self.raw.count("\n") == 1

    @property
    def has_own_title(self) -> bool:
        """Whether the title says something that the text doesn't open with, or hold in cells."""
        if self.is_table_row:
            return False
        opening = self.own_text[: 4 * len(self.own_title) + 200]
        if opening.startswith(self.own_title):
            return False
        return not letters(opening).startswith(letters(self.own_title))

    @property
    def own_text(self) -> str:
        """What its own lines say, without the label."""
        return self.text[len(self.label) + 2 :] if self.label else self.text

    @property
    def gist(self) -> str:
        """The part that says what to do, in the file's own words."""
        return self.labelled(self.extract) if self.extract else self.text

    @property
    def own_title(self) -> str:
        return self.bare_title or self.title

    @property
    def heading(self) -> str:
        """The nearest one above it."""
        return self.section[-1] if self.section else ""

    @property
    def places(self) -> tuple[str, ...]:
        """Every path at which an agent may find it, its own first."""
        return self.path, *self.links, *self.copies

    @property
    def also_known_as(self) -> list[str]:
        """`earlier_refs`, as the workspace names them."""
        return [f"{self.mount}:{ref}" if self.mount else ref for ref in self.earlier_refs]

    def labelled(self, text: str) -> str:
        """`text`, which is taken from this entry, with the label before it once."""
        return f"{self.label}: {self.unlabelled(text)}" if self.label else text

    def unlabelled(self, text: str) -> str:
        """`text`, which is to be written in this entry's place, without the label."""
        for opening in (self.label + ":", self.title.removesuffix(self.own_title).rstrip()):
            if self.label and text.startswith(opening):
                return text.removeprefix(opening).lstrip()
        return text

    def with_label_fitted(self, title: str, width: int) -> str:
        """A label may take half of a title that is too long. Its ends say the most, and stay."""
        end = len(self.title.removesuffix(self.own_title))
        room = max(width // 2, width - len(title) + end, _SHORTEST_LABEL)
        kept = (room - 1) // 2
        return title if end <= room else f"{title[:kept]}…{title[end - kept :]}"

    def field(self, label: str) -> str | None:
        """For scripts. The product's own logic reads the typed attributes."""
        return next((v for name, v in self.fields if name.casefold() == label.casefold()), None)

    def as_json(self) -> dict[str, Any]:
        """The public form. Keys may be added, never renamed or dropped."""
        return {key: getattr(self, key) for key in _PUBLIC_KEYS} | {
            "fields": dict(self.fields),
            "evidence": [item._asdict() for item in self.evidence],
        }


def letters(text: str) -> str:
    """What two spellings of the same words have in common, whatever their marks."""
    return "".join(filter(str.isalnum, text))


_SHORTEST_LABEL = 24
_PUBLIC_KEYS = (
    *("ref", "id", "kind", "status", "title", "text", "category", "tags", "created", "source"),
    *("store", "path", "line", "phase", "lens", "confidence", "domain", "confirmed", "failed"),
    *("route", "occurrences", "repos", "pinned", "personal", "promoted_to", "superseded_by"),
    *("section", "scope", "places", "generator", "gist"),
)


class Draft(NamedTuple):
    """An entry that is about to be written. A store keeps what its format has room for."""

    kind: Kind
    text: str
    category: str | None = None
    tags: tuple[str, ...] = ()
    source: str | None = None
    # None asks the store to find the phase; 0 is "no phase".
    phase: int | None = None
    confidence: str | None = None
    confirmed: int = 0
    failed: int = 0
    evidence: tuple[Evidence, ...] = ()
    fields: Fields = ()
    # A rule that a person adopted without the confirmations. It claims no count.
    by_decision: bool = False
    # The entry that this one continues, through promotion, demotion or a move.
    origin: Entry | None = None
