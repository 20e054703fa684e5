"""A review by the user's model. What it answers is only a request, until code has checked it."""

from collections.abc import Sequence

from workbench.actions.desk import Desk
from workbench.actions.reflection import prompts
from workbench.actions.reflection.digest import Digest
from workbench.actions.reflection.filing import SOURCE
from workbench.actions.reflection.finding import Conversation, Dropped, Finding
from workbench.actions.reflection.operations import (
    MOST_OPERATIONS,
    Operation,
    ProfileChange,
    checked,
    read_operations,
)
from workbench.disk.faults import log_fault
from workbench.disk.model_command import ask_model
from workbench.model.text import counted


def consult(
    desk: Desk, conversation: Conversation, reviews: Sequence[str], hints: Sequence[Finding]
) -> tuple[list[Finding], list[Dropped]]:
    """Raises ModelFailed, in whichever pass it happens, and then nothing is to be filed."""
    digest = Digest(conversation.messages)
    results: dict[Operation, Finding | Dropped] = {}

    def ask(prompt: str) -> list[Operation]:
        """The operations that pass their checks."""
        asked = ask_model(desk.site, prompt, read_operations, source=SOURCE)
        asked = list(dict.fromkeys(asked))[:MOST_OPERATIONS]
        results.update({op: checked(desk, digest, op, conversation.session.id) for op in asked})
        return [op for op in asked if isinstance(results[op], Finding)]

    sound = ask(prompts.first_pass(desk, conversation, digest, reviews, hints))
    if results and not sound:
        reasons = "; ".join(
            dict.fromkeys(r.reason for r in results.values() if isinstance(r, Dropped))
        )
        message = (
            f"The model asked for {counted(len(results), 'operation')}, all dropped: {reasons}"
        )
        log_fault(desk.site.own, SOURCE, message)
    draft = _about_profile(sound)
    for number in range(2, min(desk.settings.profile_passes, prompts.MOST_PASSES) + 1):
        if not draft:
            break
        before, draft = draft, _about_profile(ask(prompts.later_pass(desk, digest, draft, number)))
        if set(draft) == set(before):
            break
    final = [op for op in sound if not isinstance(op, ProfileChange)] + list(draft)
    findings = [result for op in final if isinstance(result := results[op], Finding)]
    dropped = [
        result if isinstance(result, Dropped) else Dropped(result.title, "a later pass withdrew it")
        for op, result in results.items()
        if op not in final
    ]
    return findings, dropped


def _about_profile(operations: Sequence[Operation]) -> list[ProfileChange]:
    return [operation for operation in operations if isinstance(operation, ProfileChange)]
