"""Ask the user's own model: a command that takes a prompt on stdin and prints JSON."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

from workbench.clients import clients
from workbench.clients.record import QUESTION_FOLDER, ModelRun, ModelSetup, Row
from workbench.clients.transcript_values import table
from workbench.disk import debug, waits
from workbench.disk.detach import MARKER
from workbench.disk.faults import log_fault
from workbench.disk.folders import write_private
from workbench.disk.paths import WorkspacePaths
from workbench.disk.programs import startable
from workbench.model.errors import Refusal
from workbench.model.settings import Settings
from workbench.text.strings import one_line, without_terminal_codes

_ANSWER_BYTES = 4 * 1024**2
_POLL_SECONDS = 0.1
_ENDING_SECONDS = 5
_TRIED_OBJECTS = 200
_THINKING = re.compile(r"\A\s*(?:<think>.*?</think>|Thinking\.\.\..*?done thinking\.)", re.S)
T = TypeVar("T")


class ModelFailed(Refusal):
    """The model gave nothing usable. It has been logged for `doctor`."""


class Answer(NamedTuple):
    value: dict[str, Any]
    # What the model wrote besides the JSON.
    prose: str


def command_for(settings: Settings, curator: bool = False) -> tuple[str, ...]:
    """Empty when there is no model."""
    return (settings.curator_command if curator else ()) or settings.model_command


def ask_model(
    paths: WorkspacePaths,
    prompt: str,
    read: Callable[[Answer], T],
    *,
    source: str,
    curator: bool = False,
    waiting: Callable[[], None] = lambda: None,
) -> T:
    """What `read` makes of the answer. A ValueError from it, such as pydantic's, is a bad answer.

    The caller masks secrets in `prompt`. `source` names the caller in `doctor`. `waiting` is
    called ten times a second, and whatever it raises ends the command.
    """
    command = command_for(paths.settings, curator)
    if not command:
        raise ModelFailed("No model is set up", "Run 'workbench connect AGENT --model'")
    try:
        return read(extract(_run(command, prompt, paths.settings.model_timeout, waiting)))
    except ValueError as error:
        cause = f"gave an answer that can't be used ({one_line(str(error), 240)})"
    except subprocess.TimeoutExpired:
        cause = f"gave no answer within {paths.settings.model_timeout} s (model_timeout)"
    except subprocess.CalledProcessError as error:
        cause = f"ended with status {error.returncode} ({error.stderr or 'no message'})"
    except OSError as error:
        cause = f"can't be started ({error.strerror})"
    cause = f"The model command '{command[0]}' {cause}"
    log_fault(paths.own, source, cause)
    raise ModelFailed(cause, "Nothing was changed; check the command in your config.toml")


def extract(output: str) -> Answer:
    """The object in a bare answer, a fenced block, or Claude Code's envelope."""
    answer = _largest_object(output)
    envelope = answer.value
    marks = envelope.keys() & {"structured_output", "is_error"}
    if not (marks or envelope.get("type") == "result" or list(envelope) == ["result"]):
        return answer
    said = str(envelope.get("result") or "")
    if envelope.get("is_error"):
        raise ValueError(said or str(envelope.get("subtype")))
    if isinstance(structured := envelope.get("structured_output"), dict):
        return Answer(structured, said)
    return _largest_object(said)


def _largest_object(output: str) -> Answer:
    # Ollama draws its spinner even into a pipe.
    text = _THINKING.sub("", without_terminal_codes(output))
    # Small models write real line breaks inside strings.
    decoder, at = json.JSONDecoder(strict=False), 0
    found: list[tuple[int, int, dict[str, Any]]] = []
    opening = re.compile(r'\{\s*["}]')
    for _ in range(_TRIED_OBJECTS):
        if not (start := opening.search(text, at)):
            break
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            # What lies inside a broken or cut-off answer must not pass for the whole of it.
            where = f" ({error})" if isinstance(error, json.JSONDecodeError) else ""
            raise ValueError(f"its JSON is broken or cut off{where}") from None
        found.append((start.start(), at, value))
    if not found:
        raise ValueError(f"no JSON object in '{one_line(text, 80)}'")
    # With --verbose, Claude Code prints every event and the result last.
    begin, end, value = max(found, key=lambda f: (f[2].get("type") == "result", f[1] - f[0]))
    return Answer(value, text[:begin] + text[end:])


def _run(command: Sequence[str], prompt: str, seconds: int, waiting: Callable[[], None]) -> str:
    # An empty folder keeps the repository's hooks, instructions and programs away from the model.
    with tempfile.TemporaryDirectory(prefix=QUESTION_FOLDER, ignore_cleanup_errors=True) as folder:
        output_of = partial(_output, folder=folder, seconds=seconds, waiting=waiting)
        setup = _setup(command, output_of)
        for name, text in setup.files.items():
            write_private(os.path.join(folder, name), text.encode())
        variables = {**setup.environment, **_other_home(setup, folder)}
        return output_of([*command, *setup.options], prompt, variables)


def _setup(command: Sequence[str], output_of: Callable[..., str]) -> ModelSetup:
    """What keeps a coding agent's tools, hooks and servers off."""
    program = Path(command[0]).stem
    client = next((each for each in clients() if each.model_command[:1] == (program,)), None)
    if not (client and client.model_setup):
        return ModelSetup()
    is_ours = tuple(command[1 : len(client.model_command)]) == client.model_command[1:]

    def consult(*arguments: str) -> Row:
        try:
            return table(json.loads(output_of([command[0], *arguments], "", {}))) if is_ours else {}
        except (ValueError, subprocess.CalledProcessError) as error:
            # Another release may not know the question. Its own options still disarm the tools.
            debug.handled(error)
            return {}

    return client.model_setup(ModelRun(command=command, consult=consult))


def _other_home(setup: ModelSetup, folder: str) -> dict[str, str]:
    if not setup.other_home:
        return {}
    variable, shared = setup.other_home
    os.mkdir(home := os.path.join(folder, "home"))
    try:
        for file in shared:
            os.symlink(file, os.path.join(home, os.path.basename(file)))
    except OSError as error:
        # Windows may allow no links, and a sign-in that is renewed in a copy would be lost.
        debug.handled(error)
        return {}
    return {variable: home}


def _output(
    command: Sequence[str],
    prompt: str,
    variables: Mapping[str, str],
    *,
    folder: str,
    seconds: int,
    waiting: Callable[[], None],
) -> str:
    # Files rather than pipes: nothing blocks, whatever the command reads or leaves running.
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as said,
        tempfile.TemporaryFile() as complaints,
    ):
        given.write(prompt.encode(errors="replace"))
        given.seek(0)
        process = subprocess.Popen(
            startable(command),
            stdin=given,
            stdout=said,
            stderr=complaints,
            cwd=folder,
            env={**os.environ, **variables, MARKER: "1", "PWD": folder},
            start_new_session=True,
        )
        try:
            with waits.waiting_for(f"the model command '{command[0]}'", seconds):
                _wait(process, seconds, waiting, said, complaints)
        finally:
            _end_group(process)
        if process.returncode:
            last_words = one_line(_text(complaints) or _text(said))[-200:]
            raise subprocess.CalledProcessError(process.returncode, command, stderr=last_words)
        return _text(said)


def _wait(
    process: "subprocess.Popen[bytes]",
    seconds: int,
    waiting: Callable[[], None],
    *outputs: IO[bytes],
) -> None:
    deadline = time.monotonic() + seconds
    while process.returncode is None:
        if time.monotonic() > deadline:
            raise subprocess.TimeoutExpired(process.args, seconds)
        waiting()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        if any(os.fstat(output.fileno()).st_size > _ANSWER_BYTES for output in outputs):
            raise ValueError(f"over {_ANSWER_BYTES >> 20} MB")


def _end_group(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            if process.poll() is None:  # A script's children would outlive it.
                tree = startable(["taskkill", "/T", "/F", "/PID", str(process.pid)])
                with suppress(OSError, subprocess.TimeoutExpired):
                    subprocess.run(tree, capture_output=True, timeout=_ENDING_SECONDS)
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    with suppress(subprocess.TimeoutExpired):
        process.wait(_ENDING_SECONDS)


def _text(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read(_ANSWER_BYTES).decode(errors="replace")
