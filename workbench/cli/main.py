"""The entry point: pick a command, run it, and turn what went wrong into an exit code."""

import gc
import os
import sys
from collections.abc import Sequence

from workbench.model.errors import Misuse, Refusal

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def program() -> int:
    """The whole process. Most runs are too short for collecting garbage to pay."""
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
        # The reader has what it wanted. Point stdout away so that the final flush is quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    return code


def _run(argv: Sequence[str]) -> int:
    from workbench.cli.call import Call
    from workbench.cli.parser import parse

    try:
        command, args = parse(argv)
    except SystemExit as done:
        return int(done.code or 0)
    call = Call(args)
    try:
        if command and not args.version:
            command.run(call)
        else:
            from workbench.cli.setup import open_app, show_version

            (show_version if args.version else open_app)(call)
    except Refusal as refusal:
        call.refuse(refusal)
        return 2 if isinstance(refusal, Misuse) else 1
    except BrokenPipeError:
        raise
    except OSError as error:
        call.refuse(_as_refusal(error))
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
