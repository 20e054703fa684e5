"""The entry point: pick a command, run it, and turn what went wrong into an exit code."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from workbench.model.errors import Misuse, Refusal

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def program() -> int:
    """The whole process. Most runs are too short for collecting garbage to pay."""
    _speak_utf8()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code = main(sys.argv[1:])
    gc.freeze()
    return code


def main(argv: Sequence[str]) -> int:
    if _is_hook(argv):
        # To an agent, exit code 2 means "block", so a hook does without argparse.
        from workbench.agents.hooks import run_hook

        return run_hook(argv)
    try:
        code = _run(argv)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has what it wanted. Point the streams away, so that the final flush is quiet.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    return code


def _speak_utf8() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # Such a locale can spell neither the person's words nor their files' names.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def _run(argv: Sequence[str]) -> int:
    from workbench.cli import output
    from workbench.cli.call import Call
    from workbench.cli.parser import parse

    as_json = "--json" in argv
    try:
        command, args = parse(argv)
        as_json = args.json
        command.run(Call(args))
    except SystemExit as done:  # --help
        return int(done.code or 0)
    except Refusal as refusal:
        output.refuse(refusal, as_json)
        return 2 if isinstance(refusal, Misuse) else 1
    except BrokenPipeError:
        raise
    except OSError as error:
        output.refuse(_as_refusal(error), as_json)
        return 1
    return 0


def _as_refusal(error: OSError) -> Refusal:
    cause = error.strerror or str(error)
    if error.filename:
        return Refusal(f"{error.filename}: {cause}", "Check that path and its permissions")
    try:
        os.getcwd()
    except OSError:
        return Refusal("The current folder no longer exists", "Change to another, or pass -C DIR")
    return Refusal(cause, "Put that right and run the command again")


def _is_hook(argv: Sequence[str]) -> bool:
    values = {at + 1 for at, word in enumerate(argv) if word in ("-C", "--theme")}
    words = (word for at, word in enumerate(argv) if at not in values and word[:1] != "-")
    return next(words, None) == "hook" and not {"-h", "--help"} & set(argv)
