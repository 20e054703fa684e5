"""One run of the curator, from the survey to the report."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple

from workbench.actions.curator import schedule
from workbench.actions.curator.report import Report, compile_report, save_report
from workbench.actions.curator.survey import Offer, file_proposals, survey
from workbench.actions.desk import Desk
from workbench.disk.folders import make_private
from workbench.disk.locks import held
from workbench.model.plan import Plan

# Makes the plan and applies it, as only a front end can.
Perform = Callable[[Callable[[], Plan]], Plan]


class Ran(NamedTuple):
    report: Report
    plan: Plan
    # Of the report's Markdown. None after a rehearsal.
    path: str | None = None


def curate(desk: Desk, perform: Perform, use_model: bool = True) -> Ran:
    """One at a time in a workspace: a second is refused."""
    make_private(desk.site.own.state)
    with held(os.path.join(desk.site.own.state, "curator-run.lock"), patience=0):
        ran = _run(desk, perform, use_model)
        path, saved = save_report(desk, ran.report), schedule.load(desk.site)
        saved = saved._replace(last_run=time.time(), runs=saved.runs + 1)
        schedule.save(desk.site, saved._replace(summary=ran.report["summary"], report=path))
    return ran._replace(path=path)


def rehearse(desk: Desk, use_model: bool = True) -> Ran:
    """The plan is made, and nothing is written."""
    return _run(desk, lambda planner: planner(), use_model)


def _run(desk: Desk, perform: Perform, use_model: bool) -> Ran:
    found = survey(desk, use_model)
    offers: list[Offer] = []

    def planner() -> Plan:
        plan, offers[:] = file_proposals(desk, found)
        return plan

    plan = perform(planner)
    return Ran(compile_report(desk, found, offers), plan)
