"""Write a team rule where its route says, and note what its trend will need."""

import os
import re
from datetime import date

from workbench.actions.capture import BY_DECISION
from workbench.actions.stage import Stage, named
from workbench.actions.team.fleet import (
    find_fleet,
    named_workspace,
    stage_mount,
    stage_share,
    workspace_folder,
)
from workbench.actions.team.phrasing import file_for
from workbench.actions.team.survey import SPEAKERS
from workbench.actions.team.topics import RULE, strings, topic_name, wordings_of
from workbench.model.entry import Draft, Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Rewrite
from workbench.model.source import Place
from workbench.model.text import normalised
from workbench.stores.base import Document, digest
from workbench.stores.identity import read_entries, unmounted
from workbench.stores.markdown import title_of
from workbench.stores.rules import STORE
from workbench.stores.team import candidate

_RULES_FILE = re.compile(r"rules/(?:\w[\w.-]*/)*\w[\w.-]*\.local\.md")


def stage_team_rule(stage: Stage, entry: Entry, text: str, route: str) -> str:
    """Gives the path of the rules file, or of each when a local route names several."""
    folders = {"": _workspace(stage, entry)} if route == "workspace" else _locals(stage, entry)
    wanted = unmounted(entry).path if entry.store == "rules" else entry.target or ""
    local = wanted if _RULES_FILE.fullmatch(wanted) else file_for(entry.title)
    draft = Draft("rule", text, origin=entry, by_decision=not _is_earned(stage, entry))
    stage.warnings += [BY_DECISION] * draft.by_decision
    paths = []
    for repo, folder in folders.items():
        stage_mount(stage, folder)
        if route == "workspace":
            stage_share(stage, folder)
        place = Place("rules", local, stage.staged.site.shared_mount(folder))
        path = stage.desk.site.shown(place.path)
        if entry.store == "rules" and path == stage.desk.site.shown(entry.path):
            raise Refusal(
                f"{named([entry])} is already in the {route} rules", "Name another target"
            )
        ref, beside = _stage_rule(stage, place, draft)
        rule = Entry("rule", title_of(text), text, "rules", place.path, 1, "", ref)
        rule = rule._replace(mount=place.mount.name, base=place.mount.base)
        stage.decide(
            RULE,
            rule,
            route=route,
            repo=repo,
            beside=beside,
            **_evidence(stage, entry),
        )
        paths.append(path)
    return ", ".join(paths)


def _workspace(stage: Stage, entry: Entry) -> str:
    site = stage.desk.site
    folder = workspace_folder(site)
    if folder is None and (url := named_workspace(site)):
        remedy = "Clone it, and give its path as 'workspace:' in .octopus.yml"
        raise Refusal(f"The workspace repository {url} has no folder on this machine", remedy)
    if folder is None and entry.store == "rules":
        remedy = "Give its path as 'workspace:' in .octopus.yml"
        raise Refusal("No workspace repository is known", remedy)
    if folder is None:
        stage.warnings.append(
            "No fleet.yml or .octopus.yml names a workspace, so the rule goes here"
        )
    elif not os.path.isdir(folder):
        remedy = "Clone it there, or correct 'workspace:' in .octopus.yml"
        raise Refusal(f"The workspace repository {folder} is missing", remedy)
    return folder or site.root


def _locals(stage: Stage, entry: Entry) -> dict[str, str]:
    """Repository -> folder: those that the route names, else this one, else the most affected."""
    site = stage.desk.site
    fleet = find_fleet(site)
    folders = {name.casefold(): folder for name, folder in fleet.checkouts}
    own = [repo for repo in entry.repos if folders.get(repo.casefold()) == site.root]
    repos = candidate.local_repos(entry) or own or entry.repos[:1]
    missing = [repo for repo in repos if repo.casefold() not in folders]
    found = {repo: folders[repo.casefold()] for repo in repos if repo not in missing}
    if missing and fleet.file and not found:
        remedy = f"Add it to {site.shown(fleet.file)}, or promote with --to workspace"
        raise Refusal(f"There is no checkout of {missing[0]}", remedy)
    for repo in missing:
        outcome = "it is left out" if found else "the rule goes in this repository"
        stage.warnings.append(f"No checkout is called {repo}, so {outcome}")
    return found or {"": site.root}


def _is_earned(stage: Stage, entry: Entry) -> bool:
    if entry.kind == "rule":
        return entry.field("Basis") is None
    cited = candidate.cited(entry)
    if not cited.left_out:
        return entry.route is not None
    thresholds = find_fleet(stage.desk.site, asked=False).thresholds
    return candidate.route_for(cited.findings, thresholds) is not None


def _stage_rule(stage: Stage, place: Place, draft: Draft) -> tuple[str, list[str]]:
    """Gives its ref, and those of the file's other rules."""
    text = stage.files(place.mount).read(place.local) or ""
    rules = read_entries(STORE, Document(place.local, text), place.mount).entries
    refs = {normalised(rule.text): rule.ref for rule in rules}
    # A candidate that came back may be promoted again in the same words.
    if same := refs.pop(normalised(draft.text), None):
        stage.warnings.append(f"{place.local} already says this, so it is not written again")
        return same, list(refs.values())
    if text:
        # It changes nothing, but conflicts if the rules that were shown beside it have changed.
        stage.write(Rewrite(place.path, text, text))
    return stage.add(place, draft), list(refs.values())


def _evidence(stage: Stage, entry: Entry) -> dict[str, object]:
    today = date.today().isoformat()
    for decision in reversed(stage.desk.history_of(entry)):
        if decision.verb == RULE:
            lists = {key: strings(decision, key) for key in ("wordings", "repos")}
            return {"topic": decision.data.get("topic"), "day": today, **lists}
    findings = candidate.cited(entry).findings
    return {
        "topic": topic_name(entry),
        "day": today,
        "wordings": wordings_of(entry)[:SPEAKERS],
        "repos": list(entry.repos),
        # A finding may have only a date, so those from today that came before are named.
        "counted": [digest(finding.key)[:8] for finding in findings if finding.day >= today],
    }
