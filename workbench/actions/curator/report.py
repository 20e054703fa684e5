"""The report of a run. It goes by what is on disk afterwards, never by what was planned or said."""

import json
import os
from collections.abc import Iterator, Sequence
from itertools import count
from shlex import quote
from typing import Any

from workbench.actions.curator.survey import Offer, Survey
from workbench.actions.desk import Desk
from workbench.disk.folders import write_private
from workbench.model.safety import mask_secrets
from workbench.model.text import counted, one_line, visible
from workbench.model.times import now

VERSION = 1
SIMILAR = "Similar skills"
Report = dict[str, Any]
_LISTED = 200


def compile_report(desk: Desk, found: Survey, offers: Sequence[Offer]) -> Report:
    skills = [
        {"name": skill.title, "ref": skill.ref, **found.standing[skill.ref].as_json()}
        for skill in found.skills
        if os.path.exists(desk.site.absolute(skill.path))
    ]
    proposals = [_proposal(desk, offer) for offer in offers]
    asked = found.consultation
    verdicts = asked.verdicts if asked else []
    concerns = found.checkup.concerns
    report = {
        "version": VERSION,
        "time": now().isoformat(timespec="seconds"),
        "workspace": desk.root,
        "proposals": proposals,
        "similar": [pair.as_json() for pair in found.pairs],
        "stale": [skill["name"] for skill in skills if skill["state"] == "stale"],
        "skills": skills,
        "reconciled": [verdict._asdict() for verdict in verdicts],
        "invented": sorted({name for verdict in verdicts for name in verdict.invented}),
        "refused": asked.refused if asked else [],
        "model_error": found.model_error,
        "prune_count": len(concerns),
        "prune": [
            {"ref": entry.ref, "title": entry.title, "reason": reason, "other": other and other.ref}
            for entry, reason, other in concerns[:_LISTED]
        ],
    }
    parts = (
        f"{counted(sum(p['outcome'] == 'filed' for p in proposals), 'proposal')} filed",
        f"{counted(len(found.pairs), 'similar pair')} among {counted(len(skills), 'skill')}",
        f"{sum(skill['state'] == 'stale' for skill in skills)} stale",
        f"{counted(len(concerns), 'entry')} to look at in prune",
    )
    return report | {"summary": ", ".join(parts)}


def save_report(desk: Desk, report: Report) -> str:
    """Gives the path of the Markdown; the JSON is beside it."""
    stem = os.path.join(desk.site.own.data, "curator", f"{now():%Y%m%d-%H%M%S}")
    folders = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    folder = next(folder for folder in folders if not os.path.exists(folder))
    lines = [f"# Curator run, {report['time']}", "", f"{report['summary']}."]
    for heading, rows in sections(report):
        lines += ["", f"## {heading}", "", *(f"- {row}" for row in rows)]
    write_private(os.path.join(folder, "run.json"), json.dumps(report, indent=2).encode())
    write_private(file := os.path.join(folder, "REPORT.md"), "\n".join([*lines, ""]).encode())
    return file


def sections(report: Report, commands: bool = True) -> Iterator[tuple[str, list[str]]]:
    """For people: each heading that has something under it. `commands` are for a shell."""
    idle = [skill for skill in report["skills"] if skill["state"] == "stale"]
    more = report["prune_count"] - len(report["prune"])
    rows = {
        "Proposals": [line for proposal in report["proposals"] for line in _offered(proposal)],
        SIMILAR: [_similar(pair, commands) for pair in report["similar"]],
        "Stale skills": [f"{s['name']}: unused for {s['idle_days']} days" for s in idle],
        "What the model claimed": list(map(_claimed, report["reconciled"])),
        "What the model was refused": report["refused"],
        "The model failed": [report["model_error"]] if report["model_error"] else [],
        "For 'workbench prune'": [
            *(f"{row['ref']}: {row['reason']}" for row in report["prune"]),
            *([f"and {more:,} more"] if more else []),
        ],
    }
    for heading, lines in rows.items():
        if lines:
            yield heading, [visible(one_line(line)) for line in lines]


def _proposal(desk: Desk, offer: Offer) -> dict[str, Any]:
    outcome = offer.filed.outcome if offer.filed else "impossible"
    entry = desk.index.get(offer.filed.ref) if offer.filed else None
    is_there = entry is not None and os.path.exists(desk.site.absolute(entry.path))
    return {
        "title": mask_secrets(offer.title),
        "ref": entry.ref if entry and is_there else None,
        "outcome": "unwritten" if outcome == "filed" and not is_there else outcome,
        "notes": list(map(mask_secrets, offer.notes)),
    }


def _offered(proposal: dict[str, Any]) -> list[str]:
    told = {
        "repeat": "already waiting as",
        "known": "already known as",
        "rejected": "turned down as",
        "impossible": "not filed",
        "unwritten": "not written",
    }.get(proposal["outcome"], "filed as")
    status = " ".join(filter(None, [told, proposal["ref"]]))
    return [f"{proposal['title']} ({status})", *proposal["notes"]]


def _similar(pair: dict[str, Any], with_command: bool) -> str:
    keep, other = map(quote, pair["refs"])
    said = f"{' and '.join(pair['names'])}, {pair['likeness']:.0%} alike"
    return f"{said}: `workbench merge {other} --into {keep}`" if with_command else said


def _claimed(verdict: dict[str, Any]) -> str:
    fate = f"into {verdict['into']}" if verdict["into"] else "into no other skill"
    invented = "".join(f"; invented target: {name}" for name in verdict["invented"])
    return f"{verdict['name']} {fate} (signal: {verdict['signal']}){invented}"
