"""Groups that may be the same topic in other words, for a person to merge."""

from typing import Any, NamedTuple

from workbench.actions.desk import Desk
from workbench.actions.team.survey import Grouped, Pile, survey
from workbench.model.entry import Entry
from workbench.search.grouping import Finder
from workbench.search.suggestions import Suggester
from workbench.stores.team.candidate import route_for

_EXAMPLES = 3


class Summary(NamedTuple):
    # What `merge_groups` takes: a candidate's ref, or the name of a group below the thresholds.
    name: str
    title: str
    occurrences: int
    repos: list[str]
    wordings: list[str]


class Pairing(NamedTuple):
    into: Summary
    other: Summary
    likeness: float
    # The route that the two would have together.
    route: str | None

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"into": self.into._asdict(), "other": self.other._asdict()}


def similar(desk: Desk, grouped: Grouped, entry: Entry | None = None) -> list[Pairing]:
    """What is like one candidate. Without one, every pair that would make or grow a candidate."""
    found = survey(desk, grouped)
    undecided = (p for p in found.piles if not p.topic or p.topic.open or not p.topic.verdicts)
    piles = {pile.group: pile for pile in undecided}
    suggester = Suggester(piles)
    if entry:
        own = [group for group, pile in piles.items() if pile.name == entry.ref]
        close = [(g, pair) for g in own for pair in suggester.offers(g, piles)]
    else:
        finder, close = Finder(piles), []
        for group in piles:
            keys = finder.keys(group)
            near = (other for _, other in finder.near(group, keys))
            close += [
                (other, (likeness, group)) for likeness, other in suggester.offers(group, near)
            ]
            finder.add(group, keys)
    pairings = []
    for group, (likeness, other) in close:
        into, joining = piles[group], piles[other]
        route = route_for(into.findings + joining.findings, found.fleet.thresholds)
        if route or entry:
            pair = _summary(into), _summary(joining)
            pairings.append(Pairing(*pair, round(likeness, 2), route.to if route else None))
    return sorted(pairings, key=lambda pairing: -pairing.likeness)


def _summary(pile: Pile) -> Summary:
    repos = sorted({finding.repo for finding in pile.findings})
    return Summary(pile.name, pile.title, len(pile.findings), repos, pile.wordings[:_EXAMPLES])
