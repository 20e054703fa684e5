"""The same notes as one JSON Lines file, or spread over Markdown files."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from benchmarks.text import Writer
from workbench.model.categories import NOTE_CATEGORIES

LEARNINGS = "artifacts/memory/learnings.jsonl"
ENTRIES_A_FILE = 50
INSTRUCTIONS = {
    "AGENTS.md": "# Guide\n\n" + "".join(f"- Check step {n} of a release.\n" for n in range(50)),
    "CLAUDE.md": "@AGENTS.md\n\n- Ask before a deploy.\n",
    "package/AGENTS.md": "- Build this package alone.\n",
}
_START = datetime(2024, 1, 1, tzinfo=UTC)


def notes(count: int) -> Iterator[str]:
    """A shorter run is the start of a longer one."""
    writer = Writer(seed=1)
    return (writer.note() for _ in range(count))


def row(number: int, note: str) -> str:
    moment = _START + timedelta(minutes=number)
    fields = {
        "id": f"learn-{int(moment.timestamp() * 1000)}",
        "timestamp": moment.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        "category": NOTE_CATEGORIES[number % len(NOTE_CATEGORIES)],
        "note": note,
        "source": "session",
    }
    return json.dumps(fields, ensure_ascii=False) + "\n"


def write_jsonl(root: Path, count: int) -> None:
    with _created(root / LEARNINGS).open("w", encoding="utf-8") as stream:
        stream.writelines(row(number, note) for number, note in enumerate(notes(count)))


def write_markdown(root: Path, count: int) -> None:
    """Domains of two files each, one of facts and one of hypotheses."""
    supply = notes(count)
    for number in range(-(-count // ENTRIES_A_FILE)):
        some = enumerate(islice(supply, ENTRIES_A_FILE), 1)
        day = (_START + timedelta(days=number % 700)).date()
        if number % 2:
            name, text = "hypotheses.md", "# Hypotheses\n\n## Under Investigation\n"
            for at, note in some:
                text += f"- [HYP-{at:03}] {note}\n  - Confirmed count: {at % 5}/5\n"
                text += f"  - Failed count: {at % 3}/3\n  - Last tested: {day}\n"
        else:
            name, text = "knowledge.md", "# Knowledge\n\n## Facts\n"
            text += "".join(f"- [FACT-{at:03}] {note}\n" for at, note in some)
        _created(root / f"knowledge/area-{number // 2:05}" / name).write_text(text, "utf-8")


def write_instructions(root: Path) -> None:
    """Nearly every repository with agents has some, and the nested one has to be looked for."""
    for path, text in INSTRUCTIONS.items():
        if not (root / path).exists():
            _created(root / path).write_text(text, "utf-8")


def write_node_modules(root: Path, packages: int) -> None:
    for number in range(packages):
        package = root / f"node_modules/package-{number}"
        _created(package / "lib/index.js").touch()
        (package / "README.md").touch()


def _created(file: Path) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    return file
