"""Turn the command table into argument parsers."""

import argparse
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from typing import Any

from workbench.cli import table
from workbench.cli.command import Command

_ABOUT = "Curate what coding agents learn. With no command it opens the app."
# A fixed width saves importing shutil on every run.
_FORMAT = partial(argparse.RawDescriptionHelpFormatter, width=80, max_help_position=26)


def parse(argv: Sequence[str]) -> tuple[Command | None, Namespace]:
    """Builds the parser of the chosen command alone."""
    top = _top_parser()
    top.add_argument("command", nargs="?", metavar="COMMAND", help=SUPPRESS)
    top.add_argument("rest", nargs=argparse.REMAINDER, help=SUPPRESS)
    args = top.parse_args(argv)
    if args.command is None:
        return None, args
    if args.command not in table.COMMANDS:
        from difflib import get_close_matches

        close = get_close_matches(args.command, table.COMMANDS, 1)
        hint = f"did you mean '{close[0]}'?" if close else "see 'workbench --help'"
        top.error(f"unknown command '{args.command}'; {hint}")
    # argparse drops a "--" that directly follows the command.
    rest = list(argv[len(argv) - len(args.rest) :])
    if argv[-len(rest) - 1] == "--":
        rest.insert(0, "--")
    name, commands = args.command, table.load(args.command)
    if name == "learn":
        from workbench.cli.capture import route_learn

        name, rest = route_learn(rest)
        commands = table.load(name)
    sub = rest.pop(0) if rest and rest[0] and rest[0] in commands else ""
    parser = _parser(f"workbench {name} {sub}".strip())
    _declare(parser, name, sub, commands)
    return commands.get(sub), _parse_rest(parser, rest, args)


def full_parser() -> ArgumentParser:
    """Every command at once, for completion and the reference page."""
    top = _top_parser()
    subparsers = top.add_subparsers(metavar="COMMAND")
    for name, (_, summary) in table.COMMANDS.items():
        parser = subparsers.add_parser(
            name, help=summary, prog=f"workbench {name}", formatter_class=_FORMAT
        )
        _declare(parser, name, "", table.load(name))
    return top


def _parse_rest(parser: ArgumentParser, rest: list[str], args: Namespace) -> Namespace:
    args, unknown = parser.parse_known_args(rest, args)
    words = getattr(args, "words", None)
    # Words may stand on both sides of a flag, and `search --no-verify` looks for just that.
    is_query = parser.prog.endswith("search") and not words and len(unknown) == 1
    if words is not None and (is_query or not any(word.startswith("-") for word in unknown)):
        words += unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return args


def _declare(parser: ArgumentParser, name: str, sub: str, commands: dict[str, Command]) -> None:
    parser.description = table.COMMANDS[name][1] + "."
    if sub not in commands:
        subparsers = parser.add_subparsers(required=True, metavar="SUBCOMMAND")
        for word, command in commands.items():
            prog = f"workbench {name} {word}"
            child = subparsers.add_parser(
                word, help=command.summary, prog=prog, formatter_class=_FORMAT
            )
            _declare(child, name, word, commands)
        return
    command = commands[sub]
    parser.description = f"{command.summary}." if command.summary else parser.description
    if command.examples:
        parser.epilog = "examples:\n" + "\n".join(
            f"  workbench {line}" for line in command.examples
        )
    for names, options in command.arguments:
        parser.add_argument(*names, **options)
    if command.changes:
        parser.add_argument(
            "--dry-run", action="store_true", help="print the diff and change nothing"
        )
    parser.add_argument(
        "--json", action="store_true", default=SUPPRESS, help="print one JSON value"
    )
    # The global flags are also taken after the command.
    parser.add_argument("-C", dest="folder", default=SUPPRESS, help=SUPPRESS)
    for name in ("--personal", "--read-only"):
        parser.add_argument(name, action="store_true", default=SUPPRESS, help=SUPPRESS)


def _parser(prog: str, **options: Any) -> ArgumentParser:
    return ArgumentParser(prog, formatter_class=_FORMAT, allow_abbrev=False, **options)


def _top_parser() -> ArgumentParser:
    sections = (
        f"{title}:\n" + "\n".join(f"  {name:<12}{summary}" for name, (_, summary) in rows.items())
        for title, rows in table.SECTIONS.items()
    )
    epilog = "\n\n".join([*sections, "'workbench COMMAND --help' has its options and examples."])
    usage = "workbench [-C DIR | --personal] [--read-only] [COMMAND]"
    top = _parser("workbench", description=_ABOUT, epilog=epilog, usage=usage)
    top.add_argument("-C", dest="folder", metavar="DIR", default=".", help="work in DIR")
    top.add_argument("--personal", action="store_true", help="work in your personal workspace")
    top.add_argument("--read-only", action="store_true", help="write nothing in the workspace")
    top.add_argument("--theme", metavar="NAME", help="the app's theme, such as light or dark")
    top.add_argument("--version", action="store_true", help="print the version")
    top.add_argument("--json", action="store_true", help=SUPPRESS)
    top.set_defaults(dry_run=False)
    return top
