"""Which checkouts make up the fleet, and which of them holds the shared rules."""

import json
import os
from collections import Counter
from copy import copy
from typing import NamedTuple

from workbench.actions.stage import Stage
from workbench.disk.connections import Connections, connections_file
from workbench.disk.decisions import LOG, read_decisions
from workbench.disk.folders import within
from workbench.disk.reading import read_text
from workbench.disk.site import Site
from workbench.model.decision import Decision
from workbench.model.errors import BadFile, Problem, Refusal, check_version
from workbench.model.ledger import Ledger
from workbench.model.plan import Rewrite
from workbench.stores.structured import load_json
from workbench.stores.team import fleet as fleet_file
from workbench.stores.team.fleet import FLEET_FILE, MEMBER_FILE, Thresholds
from workbench.stores.team.log import repo_name

VERSION = 1


class Checkout(NamedTuple):
    name: str
    # Resolved.
    folder: str


class Fleet(NamedTuple):
    # None when this repository stands alone.
    file: str | None
    # This repository is always among them, since imported findings land in its log.
    checkouts: tuple[Checkout, ...]
    thresholds: Thresholds
    warnings: tuple[str, ...]


class LastMined(NamedTuple):
    """What the user last had mined. It is also their consent to read those folders again."""

    fleet: str | None = None
    folders: tuple[str, ...] = ()
    days: int | None = None


def find_fleet(site: Site, given: str | None = None, *, asked: bool = True) -> Fleet:
    """Unless the user `asked` with a team command, only what they had mined before is opened."""
    last = last_mined(site)
    file = os.path.realpath(given) if given else _usual_file(site, last, asked)
    if file and os.path.isdir(file):
        file = os.path.join(file, FLEET_FILE)
    text = read_text(file, site.shown(file)) if file else None
    if given and text is None:
        raise Refusal(f"There is no fleet file at {file}", "Name a fleet.yml")
    if file is None or text is None:
        return Fleet(None, (own_checkout(site),), Thresholds(), ())
    paths, thresholds, problems = fleet_file.read_fleet(text, site.shown(file))
    folders, warnings = [], list(map(str, problems))
    for path in paths:
        folder = _resolved(os.path.dirname(file), path)
        if not (asked or site.reaches(folder) or folder in last.folders):
            continue
        if os.path.isdir(folder):
            folders.append(folder)
        else:
            warnings.append(
                f"The checkout {path} is missing; clone it or correct {site.shown(file)}"
            )
    return Fleet(file, _named([*folders, site.root]), thresholds, tuple(warnings))


def own_checkout(site: Site) -> Checkout:
    return Checkout(repo_name(os.path.basename(site.root)), site.root)


def workspace_folder(site: Site, fleet: str | None = None) -> str | None:
    """The repository of the shared rules, if one is known."""
    if os.path.isfile(site.absolute(FLEET_FILE)):
        return site.root
    named = named_workspace(site)
    if named and not fleet_file.is_url(named):
        return _resolved(site.root, named)
    fleet = fleet or last_mined(site).fleet
    return os.path.dirname(fleet) if fleet else None


def unread_workspace(site: Site) -> str | None:
    """The workspace that .octopus.yml names, while the user has not asked for its rules."""
    try:
        named = named_workspace(site)
    except BadFile:
        return None  # A team command reports it.
    if not named or fleet_file.is_url(named) or _is_shared(site, _resolved(site.root, named)):
        return None
    return named


def named_workspace(site: Site) -> str | None:
    file = os.path.realpath(site.absolute(MEMBER_FILE))
    text = read_text(file, MEMBER_FILE) if site.reaches(file) else None
    return fleet_file.named_workspace(text, MEMBER_FILE) if text else None


def upstream_decisions(site: Site, fleet: Fleet) -> list[Decision]:
    """What was decided in the repository that holds the fleet, unless that is this one."""
    folder = os.path.dirname(fleet.file) if fleet.file else site.root
    file = os.path.realpath(os.path.join(folder, LOG))
    if within(folder, site.root) or not within(file, folder):
        return []
    return Ledger(read_decisions(file, file, "shared")[0]).decisions


def last_mined(site: Site) -> LastMined:
    file = _state_file(site)
    try:
        saved = load_json(read_text(file) or "{}", file)
    except BadFile:
        saved = None
    match saved:
        case {"version": 1, "fleet": fleet, "folders": list(folders), "days": days}:
            return LastMined(fleet, tuple(folders), days)
        case {"version": version}:
            check_version(version, VERSION, file)
    return LastMined()  # The next run of `team mine` writes it again.


def stage_remember(stage: Stage, fleet: Fleet, days: int | None) -> None:
    """Keep what was mined, and list the workspace repository's rules from now on."""
    site = stage.desk.site
    outside = tuple(folder for _, folder in fleet.checkouts if not within(folder, site.root))
    if (now := LastMined(fleet.file, outside, days)) != last_mined(site):
        text = json.dumps({"version": VERSION} | now._asdict(), indent=1) + "\n"
        stage.write(Rewrite(_state_file(site), stage.staged.read(_state_file(site)), text))
    folder = workspace_folder(site, fleet.file)
    if folder and os.path.isdir(folder):
        stage_share(stage, folder)


def stage_share(stage: Stage, folder: str) -> None:
    """Note the workspace repository: the one other folder whose rules apply here."""
    site = stage.staged.site
    wanted = [folder] * (folder != site.root)
    if site.connections.shared.get(site.root, []) != wanted:
        shared = site.connections.shared | {site.root: wanted}
        _stage_connections(stage, site.connections._replace(shared=shared))


def stage_mount(stage: Stage, folder: str) -> None:
    """Plan to write rules in `folder`, and to list them."""
    stage.reach(folder)
    if not _is_mounted(site := stage.staged.site, folder):
        # It lies in a folder that is within reach already, so this grants nothing new.
        _stage_connections(stage, site.approving([folder]).connections)


def _is_mounted(site: Site, folder: str) -> bool:
    return _is_shared(site, folder) or folder in site.connections.approved.get(site.root, ())


def _is_shared(site: Site, folder: str) -> bool:
    return folder in (site.root, *site.connections.shared.get(site.root, ()))


def _stage_connections(stage: Stage, connections: Connections) -> None:
    file = connections_file(stage.desk.site.folders)
    stage.write(Rewrite(file, stage.staged.read(file), connections.dumps()))
    stage.staged.site = copy(stage.staged.site)
    stage.staged.site.connections = connections


def _usual_file(site: Site, last: LastMined, asked: bool) -> str | None:
    if os.path.isfile(own := os.path.realpath(site.absolute(FLEET_FILE))):
        if not site.reaches(own):
            remedy = "Pass it with --fleet if you trust it"
            raise BadFile(Problem(FLEET_FILE, 1, "It leads outside the workspace", remedy))
        return own
    if last.fleet and os.path.isfile(last.fleet):
        return last.fleet
    folder = workspace_folder(site) if asked else None
    return os.path.join(folder, FLEET_FILE) if folder else None


def _named(folders: list[str]) -> tuple[Checkout, ...]:
    """By their folder's name, as Octopus's hook does, and by its parent's too where two agree."""
    names = {folder: repo_name(os.path.basename(folder)) for folder in folders}
    uses = Counter(name.casefold() for name in names.values())
    for folder, name in names.items():
        if uses[name.casefold()] > 1:
            names[folder] = repo_name(f"{os.path.basename(os.path.dirname(folder))}/{name}")
    return tuple(Checkout(name, folder) for folder, name in names.items())


def _resolved(beside: str, path: str) -> str:
    return os.path.realpath(os.path.join(beside, os.path.expanduser(path.replace("\\", "/"))))


def _state_file(site: Site) -> str:
    return os.path.join(site.own.state, "team.json")
