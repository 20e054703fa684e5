"""curator status, run, pause and resume."""

import os
import time

from workbench.actions.curator import schedule
from workbench.actions.curator.report import compile_report, save_report, sections
from workbench.actions.curator.survey import NAME, Offer, file_proposals, survey
from workbench.actions.skills.finding import all_skills
from workbench.actions.skills.standing import standings
from workbench.cli import output
from workbench.cli.call import Call
from workbench.cli.command import Command, flag
from workbench.disk.detach import MARKER
from workbench.disk.faults import log_fault
from workbench.disk.folders import make_private
from workbench.disk.locks import held
from workbench.disk.model_command import command_for
from workbench.model.errors import Refusal
from workbench.model.filters import Filter
from workbench.model.plan import Plan
from workbench.model.text import counted
from workbench.model.times import iso


def status(call: Call) -> None:
    ws, site = call.ws, call.ws.site
    saved, paused, skills = schedule.load(site), schedule.is_paused(site), all_skills(ws)
    standing = standings(ws, skills).values()
    waiting = sum(entry.source == NAME for entry in ws.index.search("", Filter(store="inbox")))
    last_run, next_run = (
        iso(int(t)) if t else None for t in (saved.last_run, saved.next_run(site))
    )
    state = {
        "paused": paused,
        "due": schedule.is_due(site),
        "last_run": last_run,
        "next_run": None if paused else next_run,
        "runs": saved.runs,
        "summary": saved.summary or None,
        "report": saved.report if os.path.isfile(saved.report) else None,
        "interval_days": ws.settings.curator_interval_days,
        "idle_hours": ws.settings.curator_idle_hours,
        "model": next(iter(command_for(ws.settings, curator=True)), None),
        "skills": len(skills),
        "curated": sum(not each.exempt for each in standing),
        "stale": sum(each.state == "stale" for each in standing),
        "waiting": waiting,
    }
    when = (
        f"after {next_run}"
        if next_run
        else f"in {counted(ws.settings.curator_interval_days, 'day')}"
    )
    idle = f"once no agent has been active for {counted(ws.settings.curator_idle_hours, 'hour')}"
    rows = [
        (
            "Next run",
            "paused; 'workbench curator resume' ends that" if paused else f"{when}, {idle}",
        ),
        ("Last run", f"{last_run}: {saved.summary}" if last_run else "never"),
        ("Report", state["report"] or "none"),
        ("Skills", f"{len(skills)}; {state['curated']} in its care, {state['stale']} stale"),
        ("Waiting", counted(waiting, "proposal")),
        ("Model", state["model"] or "none"),
    ]
    call.answer(state, lambda: output.table(rows, ("bold",)))


def run(call: Call) -> None:
    try:
        if call.args.dry_run:
            _run(call)
            return
        call.ws.require_writable()
        make_private(call.ws.site.own.state)
        with held(os.path.join(call.ws.site.own.state, "curator-run.lock"), patience=0):
            _run(call)
    except (Refusal, OSError) as error:
        if os.environ.get(MARKER):
            log_fault(call.ws.site.own, NAME, str(error))
        raise


def _run(call: Call) -> None:
    ws, found = call.ws, survey(call.ws, use_model=not call.args.no_model)
    offers: list[Offer] = []

    def planner() -> Plan:
        plan, offers[:] = file_proposals(ws, found)
        return plan

    plan = planner() if call.args.dry_run else ws.perform(planner)[0]
    report, path = compile_report(ws, found, offers), None
    if not call.args.dry_run:
        path, saved = save_report(ws, report), schedule.load(ws.site)
        ran = saved._replace(last_run=time.time(), runs=saved.runs + 1)
        schedule.save(ws.site, ran._replace(summary=report["summary"], report=path))
    if found.model_error:
        output.warn(found.model_error)
    diff = ws.diff(plan) if call.args.dry_run else None

    def show() -> None:
        for heading, rows in sections(report):
            output.say((heading, "bold"), *(f"\n  {row}" for row in rows))
        if diff:
            output.show_diff(diff)
        output.say(report["summary"])
        output.say((f"Report: {path}" if path else "Dry run, nothing written", "dim"))

    call.answer(report | {"report": path, "diff": diff}, show)


def _pausing(paused: bool, summary: str) -> Command:
    def switch(call: Call) -> None:
        workspace = call.open()
        if not call.args.dry_run:
            workspace.require_writable()
            schedule.set_paused(workspace.site, paused)
        now_paused = schedule.is_paused(workspace.site)
        told = "is paused; 'curator run' still works" if now_paused else "runs by itself"
        call.answer({"paused": now_paused}, lambda: output.say(f"The curator {told}"))

    example = "curator pause" if paused else "curator resume"
    return Command(switch, changes=True, summary=summary, examples=[example])


COMMANDS = {
    "curator status": Command(
        status, summary="When it last ran, and when it will next", examples=["curator status"]
    ),
    "curator run": Command(
        run,
        (flag("--no-model", "don't ask the model, even if one is set up"),),
        changes=True,
        summary="File proposals and write a report. No skill or entry is changed",
        examples=("curator run", "curator run --dry-run"),
    ),
    "curator pause": _pausing(True, "Stop it from running by itself, in every workspace"),
    "curator resume": _pausing(False, "Let it run by itself again"),
}
