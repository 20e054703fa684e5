"""A file that was read, or a pattern that was searched for, three times over."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.actions.reflection.finding import Conversation, Finding, Quotation
from workbench.actions.reflection.shell import Step, simple_commands, threads
from workbench.model.intent import Intent

TIMES = 3
_MOST_A_SESSION = 3
_READERS = ("read", "read_file", "view")
_SEARCHERS = ("grep", "glob", "search_files")
_READING_PROGRAMS = ("cat", "nl", "head", "sed", "bat", "less")
_SEARCHING_PROGRAMS = ("rg", "grep", "egrep", "ag")
_TAKES_A_VALUE = re.compile(r"-[ABCgtTmf]|--(?:glob|type|include|exclude|exclude-dir|max-count)")
_PAGE = re.compile(r"\b(\d+),\d+p")
# Read again because they change, or because agents are told to.
_NOT_A_SOURCE = re.compile(
    r"(?i)\.(?:log|out|output|png|jpe?g)$|(?:^|/)(?:CLAUDE|AGENTS|SKILL|MEMORY|USER)\.md$|[$*]"
)
_WORDING = {
    "reread": (
        "Read again and again: {}",
        "Agents keep going back to `{}`: read it early, and note what they need from it.",
    ),
    "search": (
        "Searched for again and again: {}",
        "Agents keep searching for `{}`: note where it is to be found.",
    ),
}


class _Look(NamedTuple):
    signal: str
    subject: str
    # Turning the pages of a long file is reading it once.
    first_line: str = "1"


def repetitions(conversation: Conversation) -> list[Finding]:
    project, found = conversation.session.project, {}
    for steps in threads(conversation.messages):
        seen: dict[_Look, list[Step]] = {}
        for step in steps:
            for look in () if step.failed else dict.fromkeys(_looks(step, project)):
                seen.setdefault(look, []).append(step)
        for look, where in seen.items():
            if len(where) >= TIMES and look.signal == "reread":
                where = _needless_reads(look.subject, where, steps)
            if len(where) >= TIMES:
                found[look.signal, look.subject] = where
    most = sorted(found.items(), key=lambda item: -len(item[1]))[:_MOST_A_SESSION]
    return [_finding(signal, subject, steps) for (signal, subject), steps in most]


def _looks(step: Step, project: str) -> Iterator[_Look]:
    tool, target = step.call.tool.lower(), step.call.target
    if target and tool in _READERS:
        numbered = re.match(r"\s*(\d+)[→\t|]", step.result.text if step.result else "")
        yield _Look("reread", _relative(target, project), numbered[1] if numbered else "1")
    elif target and tool in _SEARCHERS:
        yield from _search(target)
    elif step.is_shell:
        for program, *arguments in simple_commands(target):
            if program in _SEARCHING_PROGRAMS:
                yield from _search(next(_operands(arguments), ""))
            elif program in _READING_PROGRAMS and not {">", ">>", "-i"} & set(arguments):
                page = _PAGE.search(" ".join(arguments) if program == "sed" else target)
                for word in _operands(arguments):
                    if re.fullmatch(r"[\w./~@-]*[./][\w-]+|[A-Z]\w+", word):
                        yield _Look("reread", _relative(word, project), page[1] if page else "1")


def _search(pattern: str) -> Iterator[_Look]:
    # "**/*.py" lists files, and looks for nothing in particular.
    if re.search(r"\w\w", re.sub(r"\*\.[\w{},]+$", "", pattern)) and "\n" not in pattern:
        yield _Look("search", pattern)


def _operands(arguments: list[str]) -> Iterator[str]:
    for before, word in zip(["", *arguments], arguments, strict=False):
        if not (word.startswith("-") or _TAKES_A_VALUE.fullmatch(before) or before.endswith(">")):
            yield word


def _relative(path: str, project: str) -> str:
    folder = project.replace("\\", "/").rstrip("/") + "/"
    path = posixpath.normpath(path.replace("\\", "/"))
    return path.removeprefix(folder) if project else path


def _edited(step: Step) -> str:
    patched = re.findall(r"^\*\*\* \w+ File: (.+)", step.call.text, re.M)
    return "\n".join(patched or [step.call.target]).replace("\\", "/")


def _needless_reads(path: str, reads: list[Step], steps: list[Step]) -> list[Step]:
    """Of a file that is being changed, only whole readings before the first change."""
    if _NOT_A_SOURCE.search(path):
        return []
    named = re.compile(rf"(?:^|[/ ]){re.escape(path)}$", re.M)
    for at, step in enumerate(steps):
        if step.is_edit and named.search(_edited(step)):
            earlier = set(steps[:at])
            return [r for r in reads if r in earlier and not _PAGE.search(r.call.target)]
    return reads


def _finding(signal: str, subject: str, steps: list[Step]) -> Finding:
    title, text = (wording.format(subject) for wording in _WORDING[signal])
    quotations = tuple(Quotation(step.call.target, step.call) for step in steps[:TIMES])
    return Finding(signal, title, Intent(op="add", text=text, category="tip"), quotations)
