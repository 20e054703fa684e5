"""A command that failed, followed by the variant of it that worked."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from workbench.actions.reflection.finding import Conversation, Finding, Quotation
from workbench.actions.reflection.shell import Step, simple_commands, threads
from workbench.model.intent import Intent
from workbench.model.text import one_line

_LONGEST, _LONGEST_ERROR = 200, 120
# How many commands later the variant may come, and how many of its words must be the same.
_REACH, _ALIKE = 4, 0.5
# Looking around fails all the time, and teaches nothing.
_LOOKING = re.compile(
    r"(?:ls|cat|head|tail|less|wc|stat|file|find|fd|tree|grep|rg|which|type|command|test|\[|echo|cd"
    r"|pwd|true|false|sleep|diff|nl|sed -n|ps|pgrep|kill|pkill|lsof|git (?:status|log|diff|show))"
    r"(?: |$)|.* (?:--help|--version|-h|help)$"
)
# The command itself was not at fault: it was stopped, or it did its job and found a fault.
_NOT_ITS_FAULT = re.compile(
    r"(?i)doesn't want to proceed|requested permissions|rejected by (?:the )?user|interrupted"
    r"|permission to use|tool_use_error|\b[1-9]\d* (?:failed|failing)\b|assertionerror|--- FAIL"
    r"|timed out|connection (?:reset|refused)|rate limit"
)
_NO_SUCH_VERB = re.compile(
    r"(?i)unknown|no rule|missing script|no such (?:command|task|script)|is not an? |invalid choice"
    r"|not found|unrecognized"
)
_TELLING = re.compile(r"(?i)error|fatal|not found|no such|unknown|missing|cannot|denied|no rule")


def recoveries(conversation: Conversation) -> Iterator[Finding]:
    for steps in threads(conversation.messages):
        steps = [step for step in steps if step.is_edit or step.is_shell]
        for at, step in enumerate(steps):
            if step.result and step.failed and _is_lesson(step, step.result.text):
                later = steps[at + 1 : at + 1 + _REACH]
                if worked := _variant(step, later, step.result.text):
                    yield _finding(step, worked, _gist(step.result.text))


def _is_lesson(step: Step, error: str) -> bool:
    return step.is_shell and bool(_words(step)) and not _NOT_ITS_FAULT.search(error)


def _variant(failed: Step, later: Sequence[Step], error: str) -> Step | None:
    before = _words(failed)
    for step in later:
        # After an edit, or if the same command now works, the remedy was something else.
        if step.is_edit or (_words(step) == before and not step.failed):
            return None
        # What was sent along with the failing command was no answer to it.
        is_answer = step.result and not (step.call.reply and step.call.reply == failed.call.reply)
        if is_answer and not step.failed and _is_variant(before, _words(step), error):
            return step
    return None


def _is_variant(before: list[str], after: list[str], error: str) -> bool:
    rest = iter(after)
    if all(word in rest for word in before):
        return True
    if not after or SequenceMatcher(None, _parts(before), _parts(after)).ratio() < _ALIKE:
        return False
    # "git pull" after "git push" is another command, unless the first verb doesn't exist.
    changed = next((at for at, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), 0)
    is_verb = changed > 0 and all(
        word.isalpha() for word in (*before[1 : changed + 1], after[changed])
    )
    return not is_verb or bool(_NO_SUCH_VERB.search(error))


def _words(step: Step) -> list[str]:
    """Empty for a script, and for a command that only looks."""
    line = step.call.target.strip()
    if "\n" in line or len(line) > _LONGEST:
        return []
    commands = list(simple_commands(line))
    if all(_LOOKING.match(" ".join(command)) for command in commands):
        return []
    return [word for command in commands for word in command]


def _parts(words: list[str]) -> list[str]:
    """So that python3 is near python, and .venv/bin/pytest near pytest."""
    return [part for word in words for part in re.findall(r"[^\W\d_]+|\d+", word)]


def _gist(error: str) -> str:
    lines = [line.strip() for line in error.splitlines() if line.strip()]
    lines = [line for line in lines if not re.fullmatch(r"(?i)(?:error: )?exit code:? \d+", line)]
    return next(filter(_TELLING.search, lines), lines[0] if lines else "")[:_LONGEST_ERROR]


def _finding(failed: Step, worked: Step, error: str) -> Finding:
    # The error is evidence only: a tool's output must not write what agents are later told.
    text = f"Run `{one_line(worked.call.target)}`, not `{one_line(failed.call.target)}`"
    quotations = [Quotation(failed.call.target, failed.call)]
    if failed.result and error:
        quotations.append(Quotation(error, failed.result))
    quotations.append(Quotation(worked.call.target, worked.call))
    intent = Intent(op="add", text=f"{text}, which fails here.", category="tool")
    return Finding("command", text, intent, tuple(quotations))
