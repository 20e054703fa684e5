"""How a command is declared."""

from argparse import ArgumentTypeError
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from workbench.cli.call import Call

Argument = tuple[tuple[str, ...], dict[str, Any]]
# What the parser adds to every command, or to each that changes files.
SWITCHES = ("--json", "--dry-run", "--personal", "--read-only")


class Command(NamedTuple):
    run: Callable[["Call"], None]
    arguments: Sequence[Argument] = ()
    # Whether it changes files, and so takes --dry-run.
    changes: bool = False
    examples: Sequence[str] = ()
    # For a subcommand. A top-level command's is in `table.COMMANDS`.
    summary: str = ""

    def has_option(self, word: str) -> bool:
        own = (name for names, _ in self.arguments for name in names if name.startswith("-"))
        return word.partition("=")[0] in (*own, *SWITCHES, "-C", "-h", "--help")


def arg(*names: str, **options: Any) -> Argument:
    """What `ArgumentParser.add_argument` takes."""
    return names, options


def flag(name: str, help: str) -> Argument:
    return arg(name, action="store_true", help=help)


def whole(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise ArgumentTypeError(f"'{text}' is not a whole number from 0 up")
    return int(text)


REF = arg("refs", nargs=1, metavar="REF", help="an entry's ref, or its id")
REFS = arg("refs", nargs="+", metavar="REF", help="an entry's ref, or its id")
