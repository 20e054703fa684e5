"""Tool calls with their results, and the commands in a shell call."""

import shlex
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.model.session import Message

_SHELLS = ("bash", "shell", "shell_command", "exec_command", "local_shell", "terminal")
_WRITERS = ("write", "edit", "multiedit", "notebookedit", "apply_patch", "write_file", "patch")
# Longer than this it is a script, and nothing that anyone would type again.
_LONGEST_COMMAND = 2000


class Step(NamedTuple):
    call: Message
    # None while the call has no answer.
    result: Message | None

    @property
    def failed(self) -> bool:
        return self.result is not None and self.result.error

    @property
    def is_shell(self) -> bool:
        return self.call.tool.lower() in _SHELLS

    @property
    def is_edit(self) -> bool:
        is_patch = self.is_shell and self.call.target.startswith(("apply_patch", "sed -i"))
        return is_patch or self.call.tool.lower() in _WRITERS


def threads(messages: Iterable[Message]) -> list[list[Step]]:
    """The steps of the agent, and of each subagent."""
    steps: dict[str, list[Step]] = {}
    places: dict[tuple[str, str], int] = {}
    for message in messages:
        own = steps.setdefault(message.thread, [])
        if message.kind == "call":
            places[message.thread, message.call] = len(own)
            own.append(Step(message, None))
        elif message.kind == "result" and (message.thread, message.call) in places:
            at = places.pop((message.thread, message.call))
            own[at] = own[at]._replace(result=message)
    return list(steps.values())


def simple_commands(line: str) -> Iterator[list[str]]:
    """The words of each command in a list, and of the first in each pipeline."""
    if "<<" in line or len(line) > _LONGEST_COMMAND:
        return
    lexer = shlex.shlex(line.replace("\n", " ; "), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        return
    command: list[str] = []
    is_piped = False
    for word in [*words, ";"]:
        if word in ("&&", "||", ";", "|"):
            if command and not is_piped:
                yield command
            command, is_piped = [], word == "|"
        else:
            command.append(word)
