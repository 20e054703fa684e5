"""One run of the curator: survey the skills and learnings, file proposals, and write a report."""

import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from shlex import quote
from typing import Any, NamedTuple

from workbench.actions.hygiene import Checkup, check_up
from workbench.actions.plan_builder import PlanBuilder
from workbench.actions.promote import tried
from workbench.actions.proposing import Filed, plan_proposal
from workbench.actions.reader import WorkspaceReader
from workbench.disk.detach import MARKER
from workbench.disk.folders import make_private, write_private
from workbench.disk.locks import held
from workbench.disk.model_command import command_for
from workbench.features.ask import Job, notice, send
from workbench.features.curator import schedule, suggestions
from workbench.features.curator.suggestions import (
    Consultation,
    Pair,
    SkillLibrary,
    Suggestion,
    similar_skills,
)
from workbench.features.skills import WOULD_NOT_SURVIVE, Standing, all_skills, standings
from workbench.model import Progress
from workbench.model.decision import Decision, Verb, new_id
from workbench.model.entry import Entry, Evidence
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.text.dates import now, stamp
from workbench.text.safety import mask_secrets
from workbench.text.strings import counted, one_line, visible

NAME = "curator"
# A queue that nobody can get through helps nobody. The rest waits for the next run.
_MOST_PROPOSALS = 25

# Of a report's JSON.
VERSION = 1
SIMILAR = "Similar skills"
Report = dict[str, Any]
# How many entries to prune a report lists.
_LISTED = 200

# Makes the plan and applies it, as only a front end can.
Perform = Callable[[Callable[[], Plan]], Plan]


class Asking(NamedTuple):
    """How the person follows a run that may ask the model."""

    # Is told how much goes to which command, before it goes.
    announce: Callable[[str], object] = lambda notice: None
    progress: Progress = lambda done, total: None


class Survey(NamedTuple):
    skills: Sequence[Entry]
    standing: dict[str, Standing]
    pairs: Sequence[Pair]
    checkup: Checkup
    suggestions: Sequence[Suggestion]
    consultation: Consultation | None
    model_error: str | None


class Offer(NamedTuple):
    title: str
    # None when it could not be carried out, and so was not filed.
    filed: Filed | None
    # What would not survive it, or why it could not be carried out.
    notes: Sequence[str]


class Ran(NamedTuple):
    report: Report
    plan: Plan
    # Of the report's Markdown. None after a rehearsal.
    path: str | None = None


def curate(reader: WorkspaceReader, perform: Perform, asking: Asking | None) -> Ran:
    """One at a time in a workspace: a second is refused. Without `asking`, no model is asked."""
    schedule.require_saveable(reader.paths)
    make_private(reader.paths.own.state)
    with held(os.path.join(reader.paths.own.state, "curator-run.lock"), patience=0):
        ran = _run(reader, perform, survey(reader, asking))
        path, saved = save_report(reader, ran.report), schedule.load(reader.paths)
        saved = saved._replace(last_run=time.time(), runs=saved.runs + 1)
        schedule.save(reader.paths, saved._replace(summary=ran.report["summary"], report=path))
    return ran._replace(path=path)


def rehearse(reader: WorkspaceReader, asking: Asking | None) -> Ran:
    """The plan is made, and nothing is written."""
    return _run(reader, lambda planner: planner(), survey(reader, asking, remember=False))


def _run(reader: WorkspaceReader, perform: Perform, found: Survey) -> Ran:
    offers: list[Offer] = []

    def planner() -> Plan:
        plan, offers[:] = file_proposals(reader, found)
        return plan

    plan = perform(planner)
    return Ran(compile_report(reader, found, offers), plan)


def survey(reader: WorkspaceReader, asking: Asking | None, remember: bool = True) -> Survey:
    """This is the slow part, so hold no lock."""
    skills = all_skills(reader)
    standing, pairs, checkup = standings(reader, skills), similar_skills(skills), check_up(reader)
    free = [skill for skill in skills if not standing[skill.ref].exempt]
    consultation = error = None
    if asking and free and command_for(reader.settings, curator=True):
        library = SkillLibrary(reader, free, pairs)
        error = _consult(library, asking, remember)
        if library.advice:
            consultation = Consultation(reader, *library.advice, skills, standing)
    advised = consultation.refs if consultation else set()
    found = [
        *(consultation.suggestions if consultation else ()),
        *suggestions.merges(pairs, {skill.ref for skill in free} - advised),
        *filter(None, (suggestions.unused(reader, skill, standing[skill.ref]) for skill in free)),
        *map(suggestions.hypothesis, checkup.lessons),
    ]
    return Survey(skills, standing, pairs, checkup, found, consultation, error)


def _consult(library: SkillLibrary, asking: Asking, remember: bool) -> str | None:
    """One question a run, so that its cost is bounded. Gives the cause if the model failed."""
    # Whoever starts a run by hand wants a fresh look, if one question can give it.
    job = Job(library, again=not os.environ.get(MARKER))
    if len(questions := job.questions()) > 1:
        job = Job(library)
        questions = job.questions()[:1]
    if questions:
        asking.announce(notice(library, questions))
    sent = send(job, questions, (lambda planner: planner()) if remember else None, asking.progress)
    return next((failure.cause for failure in sent.failures), None)


def file_proposals(reader: WorkspaceReader, found: Survey) -> tuple[Plan, list[Offer]]:
    builder, offers, filed = PlanBuilder(reader, NAME), [], 0
    for title, intents, grounds in found.suggestions:
        if filed == _MOST_PROPOSALS:
            break
        try:
            warnings = tried(reader, intents, NAME).plan("").warnings
        except Refusal as refusal:
            offers.append(Offer(title, None, [refusal.cause]))
            continue
        losses = [warning for warning in warnings if warning.startswith(WOULD_NOT_SURVIVE)]
        result = plan_proposal(builder, title, intents, [*grounds, *map(Evidence, losses)], NAME)
        offers.append(Offer(title, result, losses))
        filed += result.outcome == "filed"
    plan = builder.plan(f"The curator filed {counted(filed, 'proposal')}")
    return plan._replace(decisions=plan.decisions + _marks(found)), offers


def _marks(found: Survey) -> tuple[Decision, ...]:
    """Staleness goes in the private log: the skills and the sidecar are not the curator's."""
    marks = []
    for skill in found.skills:
        is_stale = found.standing[skill.ref].state == "stale"
        if is_stale != (skill.status == "stale") and not skill.marked_stale:
            verb: Verb = "stale" if is_stale else "fresh"
            marks.append(Decision(new_id(), stamp(), NAME, verb, skill.ref, "", "", {}, "private"))
    return tuple(marks)


def compile_report(reader: WorkspaceReader, found: Survey, offers: Sequence[Offer]) -> Report:
    skills = [
        {"name": skill.title, "ref": skill.ref, **found.standing[skill.ref].as_json()}
        for skill in found.skills
        if os.path.exists(reader.paths.absolute(skill.path))
    ]
    proposals = [_proposal(reader, offer) for offer in offers]
    asked = found.consultation
    verdicts = asked.verdicts if asked else []
    concerns = found.checkup.concerns
    report = {
        "version": VERSION,
        "time": now().isoformat(timespec="seconds"),
        "workspace": reader.root,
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


def save_report(reader: WorkspaceReader, report: Report) -> str:
    """Gives the path of the Markdown; the JSON is beside it."""
    stem = os.path.join(reader.paths.own.data, "curator", f"{now():%Y%m%d-%H%M%S}")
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


def _proposal(reader: WorkspaceReader, offer: Offer) -> dict[str, Any]:
    outcome = offer.filed.outcome if offer.filed else "impossible"
    entry = reader.index.get(offer.filed.ref) if offer.filed else None
    is_there = entry is not None and os.path.exists(reader.paths.absolute(entry.path))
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
