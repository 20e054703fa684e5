"""Recall beside hermes-agent: how much is found, how quickly, and at what cost to build.

WORKBENCH_HERMES_PYTHON names a Python that has hermes-agent; without it the baseline is plain
FTS5. WORKBENCH_SAMPLES names a folder with quality/locomo.json; without it quality is not measured.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import transcripts
from benchmarks.data import write_instructions
from benchmarks.harness import Bench, Row, compare, figure, megabytes, p50, p95, timed
from benchmarks.hermes_peer import LIMIT
from benchmarks.transcripts import Conversation, Said
from workbench.disk.folders import folders_under
from workbench.disk.paths import WorkspacePaths
from workbench.features.sessions.search import Sessions

MESSAGES_AN_ENTRY = 5
_QUESTIONS = 40
# The ranking's weights were chosen on these, and the others were kept out of it.
_TUNED_ON = ("conv-26", "conv-41")
_HERMES = os.environ.get("WORKBENCH_HERMES_PYTHON")
_PEER = "hermes-agent" if _HERMES else "plain FTS5 (no Hermes)"


class Seconds(NamedTuple):
    clock: float
    processor: float


def _against_hermes(target: float) -> float | None:
    """Plain FTS5 is a baseline to state, and the targets are not set against it."""
    return target if _HERMES else None


def run(bench: Bench) -> Iterator[Row]:
    folder = bench.folder / "recall"
    shutil.rmtree(folder, ignore_errors=True)
    yield from _quality(bench, folder)
    yield from _scale(bench, folder / "scale", bench.entries * MESSAGES_AN_ENTRY)


def _quality(bench: Bench, folder: Path) -> Iterator[Row]:
    if not (samples := os.environ.get("WORKBENCH_SAMPLES")):
        yield Row("Recall: evidence recall@10", "not measured: set WORKBENCH_SAMPLES")
        return
    data = json.loads(Path(samples, "quality/locomo.json").read_text("utf-8"))
    shares = {each["id"]: _found_shares(bench, folder / each["id"], each) for each in data}
    for name, chosen in (("all", shares), ("not tuned on", shares.keys() - set(_TUNED_ON))):
        pairs = [pair for conversation in chosen for pair in shares[conversation]]
        ours, theirs = map(statistics.fmean, zip(*pairs, strict=True))
        measure = f"Recall: evidence recall@10, LoCoMo, {name} ({len(pairs)} questions)"
        row = Row(measure, f"{ours:.1%}", f"{theirs:.1%}, {_PEER}")
        yield row._replace(target="≥ 75%", met=ours >= 0.75) if name == "all" else row


def _found_shares(bench: Bench, folder: Path, data: dict[str, Any]) -> list[tuple[float, float]]:
    """For each question, the share of its evidence in our first ten and in the peer's."""
    conversations = [_conversation(session) for session in data["sessions"]]
    transcripts.write(conversations, folder)
    _build_ours(bench, folder)
    _build_peer(folder)
    ids = [said.id for _, turns in conversations for said in turns]
    sessions, shares = _open(folder), []
    with _asking_peer(folder) as ask:
        for each in data["questions"]:
            question, evidence = each["question"], set(each["evidence"])
            ours = {hit.message.id for hit in sessions.search(question)[:LIMIT]}
            theirs = {ids[row - 1] for row in ask(question)[1]}
            shares.append(
                (len(ours & evidence) / len(evidence), len(theirs & evidence) / len(evidence))
            )
    return shares


def _conversation(session: dict[str, Any]) -> Conversation:
    start = datetime.strptime(session["date"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
    return session["id"], [
        Said(turn["id"], ("user", "assistant")[at % 2], turn["text"], start + timedelta(seconds=at))
        for at, turn in enumerate(session["turns"])
    ]


def _scale(bench: Bench, folder: Path, messages: int) -> Iterator[Row]:
    transcripts.write(transcripts.invented(messages), folder)
    built, memory, kept = _build_ours(bench, folder)
    peer = _build_peer(folder)
    if kept != messages:
        raise RuntimeError(f"{kept:,} of {messages:,} messages were kept")
    name = f"Recall, {messages:,} messages"
    yield compare(
        f"{name}: build", built.clock, peer.clock, _PEER, faster_by=_against_hermes(2), unit="s"
    )
    yield compare(
        f"{name}: build, processor time", built.processor, peer.processor, _PEER, unit="s"
    )
    sizes = megabytes(folder / "ours"), megabytes(folder / "peer")
    yield compare(f"{name}: index and kept copy", *sizes, _PEER, at_most=1, unit="MB")
    yield Row(f"{name}: peak memory", figure(memory, "MB"), target="< 1,000 MB", met=memory < 1000)
    sessions, ours, theirs = _open(folder), [], []

    def search(question: str) -> float:
        def work() -> None:
            matches = sessions.search(question)
            if not [matches.snippet(hit.message.text) for hit in matches[:LIMIT]]:
                raise RuntimeError(f"Nothing found for {question}")

        return timed(work)

    with _asking_peer(folder) as ask:
        for question in transcripts.questions(_QUESTIONS + 1):
            ours.append(search(question))
            theirs.append(ask(question)[0])
    del ours[0], theirs[0]  # The first opens the files.
    yield compare(f"{name}: whole question, p50", p50(ours), p50(theirs), _PEER)
    yield compare(
        f"{name}: whole question, p95", p95(ours), p95(theirs), _PEER, faster_by=_against_hermes(10)
    )


def _build_ours(bench: Bench, folder: Path) -> tuple[Seconds, float, int]:
    """The whole `sessions add` process: its seconds, its peak megabytes, and the messages kept."""
    (folder / ".git").mkdir()
    write_instructions(folder)
    argv = [*bench.workbench, "-C", str(folder), "sessions", "add", "transcripts", "--json"]
    environment = os.environ | {"WORKBENCH_HOME": str(folder / "ours")}
    start = time.perf_counter()
    with subprocess.Popen(argv, env=environment, stdout=subprocess.PIPE) as process:
        assert process.stdout
        answer = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    seconds = Seconds(time.perf_counter() - start, usage.ru_utime + usage.ru_stime)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, peak / 1e6, answer["messages"]


def _open(folder: Path) -> Sessions:
    return Sessions(WorkspacePaths(str(folder), folders_under(str(folder / "ours"))))


def _build_peer(folder: Path) -> Seconds:
    """The seconds that its writes take, without starting Python or reading the input."""
    (folder / "peer").mkdir()
    with _peer(folder, "build", str(folder / "peer.jsonl")) as process:
        return Seconds(*json.loads(process.communicate()[0]))


@contextmanager
def _asking_peer(folder: Path) -> Iterator[Callable[[str], tuple[float, list[int]]]]:
    with _peer(folder, "ask") as process:

        def ask(question: str) -> tuple[float, list[int]]:
            assert process.stdin and process.stdout
            print(" ".join(question.split()), file=process.stdin, flush=True)
            milliseconds, rows = json.loads(process.stdout.readline())
            return milliseconds, rows

        yield ask


def _peer(folder: Path, action: str, *rest: str) -> "subprocess.Popen[str]":
    script, home = Path(__file__).with_name("hermes_peer.py"), str(folder / "peer-home")
    engine = (
        [_HERMES, "-I", script, "hermes"] if _HERMES else [sys.executable, "-I", script, "fts5"]
    )
    return subprocess.Popen(
        [*engine, action, folder / "peer/state.db", *rest],
        env=os.environ | {"HOME": home, "HERMES_HOME": home},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
