"""The entry point: pick a command, run it, and turn what went wrong into an exit code."""

import errno
import gc
import io
import os
import sys
from collections.abc import Sequence

from workbench.cli import AWAITED

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def program() -> int:
    """The whole process. Most runs are too short for collecting garbage to pay."""
    _open_closed_streams()
    _speak_utf8()
    # Windows would otherwise run a repository's own git.exe.
    if sys.platform == "win32":
        os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    is_awaited = _command(sys.argv[1:]) in AWAITED
    if sys.version_info < (3, 12) and is_awaited:
        # As later Pythons do. This one first defines every class in Python, and then discards them.
        sys.modules.setdefault("datetime", __import__("_datetime"))
    code = main(sys.argv[1:])
    if is_awaited and not {"threading", "sqlite3"} & sys.modules.keys():
        # The answer is flushed and nothing is running or open, so nobody need wait for a teardown.
        os._exit(code)
    gc.freeze()
    return code


def main(argv: Sequence[str]) -> int:
    if _command(argv) == "hook":
        # To an agent, exit code 2 means "block", so a hook does without argparse.
        from workbench.agents.hooks import run_hook

        return run_hook(argv)
    from workbench.cli import output
    from workbench.disk import debug, waits

    try:
        with waits.listening(lambda sentence: output.warn(sentence, label="note")):
            code = _run(argv)
    except KeyboardInterrupt:
        code = _INTERRUPTED
    try:
        sys.stdout.flush()
    except OSError:  # It has been reported, or comes after an error that has.
        output.silence(sys.stdout)
    debug.stop(code)
    return code


def _open_closed_streams() -> None:
    """A closed one reads as empty and takes anything. Else the next file would get its number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            stream = open(os.devnull, mode, encoding="utf-8", errors="replace")  # noqa: SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)


def _speak_utf8() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # Such a locale can spell neither the person's words nor their files' names.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.isatty():
            stream.reconfigure(errors="backslashreplace")
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def _run(argv: Sequence[str]) -> int:
    from workbench.cli import output
    from workbench.disk import debug
    from workbench.model.errors import Misuse, Refusal

    as_json, is_debugging = "--json" in argv, False
    try:
        from workbench.cli.call import Call
        from workbench.cli.parser import parse

        command, args = parse(argv)
        as_json, is_debugging = args.json, args.debug
        flags = (word.partition("=")[0] for word in argv if command.has_option(word))
        debug.start(" ".join([args.command or "(app)", *flags]), args.debug)
        with debug.timed("command"):
            command.run(Call(args))
        sys.stdout.flush()
    except SystemExit as done:  # --help
        return int(done.code or 0)
    except KeyboardInterrupt:
        raise
    except (Refusal, OSError) as error:
        if _is_broken_pipe(error):
            return 0  # The reader has what it wanted.
        debug.handled(error)
        output.refuse(error if isinstance(error, Refusal) else Refusal(*_explain(error)), as_json)
        return 2 if isinstance(error, Misuse) else 1
    except BaseException as error:  # noqa: BLE001 - Tantivy's panics are no Exception.
        output.refuse(debug.unexpected(error), as_json)
        return 1
    finally:
        if is_debugging:
            state = "is" if debug.is_on() else "can't be written:"
            output.warn(f"The debug log {state} {debug.log_file()}", label="note")
    return 0


def _is_broken_pipe(error: Exception) -> bool:
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and is_invalid)


def _explain(error: OSError) -> tuple[str, str]:
    """The cause and the remedy."""
    cause = error.strerror or str(error)
    if error.filename:
        return f"{error.filename}: {cause}", "Check that path and its permissions"
    try:
        os.getcwd()
    except OSError:
        return "The current folder no longer exists", "Change to another, or pass -C DIR"
    return cause, "Put that right and run the command again"


def _command(argv: Sequence[str]) -> str | None:
    """The one to run, which is none if help is asked for."""
    values = {at + 1 for at, word in enumerate(argv) if word in ("-C", "--theme")}
    words = (word for at, word in enumerate(argv) if at not in values and word[:1] != "-")
    return None if {"-h", "--help"} & set(argv) else next(words, None)
