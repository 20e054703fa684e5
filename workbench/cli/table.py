"""How a command is declared, and how it is found by name.

A module's `COMMANDS` holds "name", or "name sub" for each subcommand. The help and the look-up
import modules whose commands they don't run, so one imports its actions where it uses them.
"""

from argparse import ArgumentTypeError
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.registry import features

if TYPE_CHECKING:
    from workbench.cli.call import Call

Argument = tuple[tuple[str, ...], dict[str, Any]]
# What the parser adds to every command, or to each that changes files.
SWITCHES = ("--json", "--dry-run", "--personal", "--read-only")
# Those of `cli/commands/`, in the order of the help.
_MODULES = ("capture", "search", "verbs", "export", "history", "doctor", "workspace", "agents")
# A short cut for the commands that agents wait for.
_HOT = {"list": ["search"], "search": ["search"], "context": ["agents"]}
_SECTIONS = ("Start", "Capture and find", "Decide", "Tidy", "Safety", "Teams", "Agents", "Shell")


class Command(NamedTuple):
    run: Callable[["Call"], None]
    # The arguments, or a function that gives them if their choices are slow to import.
    takes: Sequence[Argument] | Callable[[], Sequence[Argument]] = ()
    # Whether it changes files, and so takes --dry-run.
    changes: bool = False
    examples: Sequence[str] = ()
    # Of the help; without one it follows the command above it. A feature's top-level command has
    # its section and summary in `FEATURE`, so that the help needn't import the feature.
    section: str = ""
    summary: str = ""

    @property
    def arguments(self) -> Sequence[Argument]:
        return self.takes() if callable(self.takes) else self.takes

    def has_option(self, word: str) -> bool:
        own = (name for names, _ in self.arguments for name in names if name.startswith("-"))
        return word.partition("=")[0] in (*own, *SWITCHES, "-C", "-h", "--help")


def arg(*names: str, **options: Any) -> Argument:
    """What `ArgumentParser.add_argument` takes."""
    return names, options


def flag(name: str, help: str, **options: Any) -> Argument:
    return arg(name, action="store_true", help=help, **options)


def whole(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise ArgumentTypeError(f"'{text}' is not a whole number from 0 up")
    return int(text)


REF = arg("refs", nargs=1, metavar="REF", help="an entry's ref, or its id")
REFS = arg("refs", nargs="+", metavar="REF", help="an entry's ref, or its id")
THIS_COPY = flag("--this-copy", "leave an instruction's copies in other files as they are")
LIMIT = arg("--limit", type=whole, default=20, metavar="N", help="at most N (20); 0 is all")


def load(name: str) -> dict[str, Command]:
    """The command under the key "", or else its subcommands. Empty for an unknown name."""
    for package, feature in features().items():
        if name in feature.commands:
            words = ((key.partition(" "), each) for key, each in _in(f"{package}.cli").items())
            return {sub: command for (first, _, sub), command in words if first == name}
    for module in _HOT.get(name, _MODULES):
        if command := _in(f"{__package__}.commands.{module}").get(name):
            return {"": command}
    return {}


def sections() -> dict[str, dict[str, str]]:
    """The summary of every command, by section."""
    found: dict[str, dict[str, str]] = {title: {} for title in _SECTIONS}
    title = ""
    for module in _MODULES:
        for name, command in _in(f"{__package__}.commands.{module}").items():
            title = command.section or title
            found[title][name] = command.summary
    for feature in features().values():
        for name, (title, summary) in feature.commands.items():
            found.setdefault(title, {})[name] = summary
    return found


def summaries() -> dict[str, str]:
    return {name: summary for rows in sections().values() for name, summary in rows.items()}


def _in(module: str) -> dict[str, Command]:
    declared: dict[str, Command] = import_module(module).COMMANDS
    return declared
