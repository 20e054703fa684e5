"""list, search and show."""

import sys
from collections.abc import Callable, Sequence

from workbench.cli import output
from workbench.cli.call import Call
from workbench.cli.table import LIMIT, Command, arg, flag, whole
from workbench.model.categories import as_note_category
from workbench.model.entry import KINDS, Entry
from workbench.model.errors import Misuse, Refusal
from workbench.model.filters import Filter
from workbench.registry import Point
from workbench.search.hits import Hits, Located
from workbench.text.dates import day_of
from workbench.text.strings import counted, listed, one_line, split_tags

FILTERS = (
    arg("--kind", choices=(*KINDS, "all"), metavar="K", help=f"{', '.join(KINDS)}, or all"),
    arg("--category", metavar="C", help="of this category"),
    arg("--tag", action="append", default=[], metavar="A,B", help="has every one of these tags"),
    arg("--phase", type=whole, metavar="N", help="of this Maestro phase"),
    arg("--lens", metavar="L", help="of this Maestro lens"),
    arg("--domain", metavar="D", help="of this domain; every kind, unless one is named"),
    flag("--archived", "archived entries instead of live ones"),
)
_ALL_PROJECTS = flag("--all-projects", "in every project that you have opened")
_EVERYWHERE: Point[Callable[..., list[Located]]] = Point("all projects")
_PREVIEW = 80
_NOUNS = {"antipattern": "anti-pattern", "profile": "profile entry"}


def chosen_filter(call: Call, default_kind: str) -> Filter:
    args = call.args
    # Learnings have no domain, so naming one asks for the kinds that do.
    kind = args.kind or ("all" if args.domain else default_kind)
    where = Filter(
        kinds=tuple(known for known in KINDS if known == kind),
        archived=args.archived,
        category=args.category,
        tags=split_tags(*args.tag),
        phase=args.phase,
        lens=args.lens,
        domain=args.domain,
    )
    is_checked = args.category and not getattr(args, "all_projects", False)
    if is_checked and not call.ws.index.search("", Filter(category=args.category, archived=None)):
        as_note_category(args.category)  # Refuses one that no entry and no vocabulary has.
    return where


def list_entries(call: Call) -> None:
    if call.args.all_projects:
        _in_all_projects(call, "", chosen_filter(call, "learning"))
        return
    where = call.ws.own(chosen_filter(call, "learning"))
    hits = call.ws.index.search(
        "", where, order="queue" if where.kinds == ("proposal",) else "newest"
    )
    shown = hits[: call.args.limit or None]

    def show() -> None:
        _print_rows(shown)
        output.say_count(len(shown), len(hits), "" if hits else _what_else(call, where))

    call.warn_of_problems()
    call.answer([entry.as_json() for entry in shown], show)


def _in_all_projects(call: Call, query: str, where: Filter) -> None:
    limit, exact = call.args.limit, bool(query) and call.args.exact
    with output.progress("Reading projects"):
        most = limit + 1 if limit else None
        found = _EVERYWHERE.one()(call.ws, query, where, exact, most, output.warn)
    shown = found[: limit or None]

    def show() -> None:
        if query:
            for each in shown:
                _print_hit(each.entry, each.hits, each.name)
        else:
            _print_rows([each.entry for each in shown], [each.name for each in shown])
        if not found:
            output.warn("Nothing in any project. 'workbench projects' lists them.", label="note")
        elif len(found) > len(shown):
            output.warn("There are more; --limit 0 shows all.", label="note")

    output.warn(*call.ws.index.search(query, where, exact=exact).notes, label="note")
    call.answer([each.entry.as_json() | {"project": each.root} for each in shown], show)


def _print_rows(entries: list[Entry], projects: Sequence[str] = ()) -> None:
    leads = [[name] for name in projects] or [[] for _ in entries]
    if not sys.stdout.isatty():
        pairs = zip(leads, entries, strict=True)
        output.table([(*lead, *_heading(entry), _preview(entry)) for lead, entry in pairs])
        return
    import shutil

    from workbench.text.opening import trail_of, whole_title

    # A column that says nothing leaves its room to the titles.
    is_dated = any(entry.created for entry in entries)
    is_marked = any(_heading(entry)[2] != entries[0].kind for entry in entries)
    rows, bodies, columns = [], [], shutil.get_terminal_size().columns
    for lead, entry in zip(leads, entries, strict=True):
        (ref, date, marks), title = _heading(entry), whole_title(entry.title, entry.text)
        cells = (*lead, ref, *[date] * is_dated, *[marks] * is_marked)
        room = columns - len("  ".join((*cells, "")))
        rows.append((*cells, entry.with_label_fitted(title, room)))
        bodies.append(trail_of(entry))
    styles = (*["green"] * bool(projects), "cyan", *["dim"] * is_dated, *["magenta"] * is_marked)
    output.table(rows, styles, trails=bodies)


def _what_else(call: Call, where: Filter) -> str:
    """For an empty list: the other kinds that pass its filters, and the command that lists them."""
    counts = call.ws.index.counts("kind", where=where._replace(kinds=()))
    if not (kinds := [kind for kind in KINDS if counts.get(kind)]):
        return "Nothing here. 'workbench status' shows what there is."
    import shlex

    args = call.args
    words = ["workbench", *["--personal"] * bool(where.personal), "list"]
    words += ["--kind", kinds[0] if len(kinds) == 1 else "all", *["--archived"] * args.archived]
    chosen = {name: getattr(args, name) for name in ("category", "phase", "lens", "domain")}
    for name, value in (chosen | {"tag": ",".join(where.tags)}).items():
        words += [] if value in (None, "") else [f"--{name}", str(value)]
    others = listed([counted(counts[kind], _NOUNS.get(kind, kind)) for kind in kinds])
    return f"Nothing of that kind. To list {others}, run: {shlex.join(words)}"


def search(call: Call) -> None:
    query = " ".join(call.args.words)
    if not query.strip():
        raise Misuse("There is nothing to search for", "Give a query, or use 'workbench list'")
    if call.args.all_projects:
        _in_all_projects(call, query, chosen_filter(call, "all"))
        return
    hits = call.ws.index.search(query, chosen_filter(call, "all"), exact=call.args.exact)
    shown = hits[: call.args.limit or None]

    def show() -> None:
        for entry in shown:
            _print_hit(entry, hits)
        output.say_count(len(shown), len(hits), "No match.")

    call.warn_of_problems()
    output.warn(*hits.notes, label="note")
    call.answer([entry.as_json() for entry in shown], show)


def _print_hit(entry: Entry, hits: Hits, project: str = "") -> None:
    ref, date, category = _heading(entry)
    lead = (project and f"{project}  ", "bold green")
    output.say(lead, (ref, "bold cyan"), (f"  {date}  ", "dim"), (category, "magenta"))
    text = f"{entry.title}\n{entry.text}" if entry.has_own_title else entry.text
    spans = hits.highlights(text) if sys.stdout.isatty() else ()
    output.say(*output.highlighted(text, spans), "\n")


def _heading(entry: Entry) -> tuple[str, str, str]:
    label = entry.category if entry.kind in ("learning", "proposal") else None
    marks = [label or entry.kind]
    if entry.status != "active":
        marks.append(entry.status)
    if entry.route and not entry.wording:
        from workbench.actions.status import lacks_rule_because

        marks += filter(None, [lacks_rule_because(entry)])
    if entry.personal:
        marks.append("personal")
    if entry.scope:
        marks.append(f"only for {' '.join(entry.scope)}")
    return entry.ref, day_of(entry.created) or "-", ", ".join(marks)


def _preview(entry: Entry) -> str:
    """For a pipe: the title's first characters, with no sign of a cut."""
    is_cut = entry.title.endswith("…") and entry.text.startswith(entry.title[:-1])
    title = one_line(entry.text) if is_cut else entry.title
    return entry.with_label_fitted(title, _PREVIEW)[:_PREVIEW]


_LABELLED = (
    *("kind", "status", "category", "domain", "tags", "created", "source", "phase", "lens"),
    *("confidence", "confirmed", "failed", "route", "occurrences", "repos", "pinned", "personal"),
    *("promoted_to", "superseded_by", "scope", "links", "copies", "generator"),
)
_SIDES = {True: "+", False: "-", None: "·"}


def show(call: Call) -> None:
    import shlex

    from workbench.actions.usage import Usage

    if call.args.ref is None:
        raise Misuse("'show' needs an id", "'workbench list' shows the ids", code="E003")
    entry = call.ws.find(call.args.ref)
    history, usage = call.ws.history_of(entry), Usage(call.ws)
    handed = usage.of(entry)
    if entry.intents and not entry.archived:
        _warn_as_accepting_would(call, entry)

    def print_entry() -> None:
        title = f"  {entry.title}" if entry.has_own_title else ""
        output.say((entry.ref, "bold cyan"), (title, "bold"))
        given = [("handed to agents", usage.describe(entry))] if handed else []
        output.table([*_facts(entry), *given], ("dim",), wrap=True)
        if entry.extract:
            output.say("\n", ("Gist", "bold"), "\n", entry.gist, "\n\n", ("In full", "bold"))
        output.say("" if entry.extract else "\n", entry.text)
        evidence = [
            (_SIDES[e.supports], e.date, e.task or e.session, e.note) for e in entry.evidence
        ]
        links = (
            ("--around", e.message, e.session) for e in entry.evidence if e.session and e.message
        )
        sources = [(shlex.join(("workbench", "sessions", "scroll", *link)),) for link in links]
        for heading, rows in (
            ("Evidence", evidence),
            ("Read where it was said", sources),
            ("History", [(day_of(d.time), d.describe()) for d in history]),
            ("Related", [(other.ref, other.title) for other in call.ws.index.related(entry)]),
        ):
            if rows:
                output.say("\n", (heading, "bold"))
                output.table(rows, ("dim",), wrap=heading != "Related")

    logged = [{"time": d.time, "who": d.who, "verb": d.verb, "data": d.data} for d in history]
    times, last = handed or (0, None)
    more = {"history": logged, "handed": times, "last_handed": last}
    call.answer(entry.as_json() | more, print_entry)


def _warn_as_accepting_would(call: Call, proposal: Entry) -> None:
    from workbench.actions.promote import promote

    try:
        warnings = promote(call.ws, [proposal]).warnings
    except Refusal as refusal:
        warnings = (refusal.cause,)
    output.warn(*warnings)


def _facts(entry: Entry) -> list[tuple[str, str]]:
    rows = [("file", f"{entry.path}:{entry.line}")]
    rows += [(name.replace("_", " "), _spelled(getattr(entry, name))) for name in _LABELLED]
    # A label of the file's own may be where one of those was read from.
    rows += [row for name, value in entry.fields if (row := (name.lower(), value)) not in rows]
    return [(label, value) for label, value in rows if value]


def _spelled(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    return str(value)


COMMANDS = {
    "list": Command(
        list_entries,
        (*FILTERS, _ALL_PROJECTS, LIMIT),
        examples=("list --category pitfall", "list --kind hypothesis --domain pricing --limit 0"),
        section="Capture and find",
        summary="List entries, newest first",
    ),
    "search": Command(
        search,
        (
            arg("words", nargs="*", metavar="QUERY", help='words, "a phrase", -word, tag:x'),
            flag("--exact", "a case-blind substring"),
            *FILTERS,
            _ALL_PROJECTS,
            LIMIT,
        ),
        examples=(
            "search why do retries fail",
            "search 'cache kind:rule'",
            "search --exact app/main.py",
        ),
        summary="Search every store, best first",
    ),
    "show": Command(
        show,
        [arg("ref", nargs="?", metavar="REF", help="an entry's ref, or its id")],
        examples=["show pricing/HYP-001"],
        summary="One entry in full, with its history",
    ),
}
