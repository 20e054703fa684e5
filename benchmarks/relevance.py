"""Score what `context PROMPT` hands over against labelled prompts.

    python -m benchmarks.relevance FOLDER LABELS.json... [--verbose]

FOLDER holds a workspace for each store that the labels name. A labels file is
`{"stores": {NAME: [{"prompt": ..., "relevant": [LABEL, ...]}]}, "unrelated": [PROMPT, ...]}`.
A label is an entry's title, or `{"file", "line", "end_line"}` for the lines that it starts in.
A prompt may also list `"acceptable"` labels: entries near its task, which don't count as useful.
Each unrelated prompt is put to every store. The stores are copied, and read with default settings.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from workbench.actions.context import context
from workbench.model.entry import Entry
from workbench.workspace import Workspace

Label = str | dict[str, Any]
SHARES = {"useful": "given", "beside": "given", "found": "relevant", "answered": "unrelated"}


def is_labelled(entry: Entry, label: Label) -> bool:
    if isinstance(label, str):
        return label in (entry.title, *entry.section) or entry.text.startswith(label)
    return entry.path == label["file"] and label["line"] <= entry.line <= label["end_line"]


def score(
    workspace: Workspace, prompts: list[dict[str, Any]], unrelated: list[str], verbose: bool
) -> Counter[str]:
    counts = Counter(unrelated=len(unrelated))
    for each in prompts:
        given, labels = context(workspace, each["prompt"]).entries, each["relevant"]
        useful = [e for e in given if any(is_labelled(e, label) for label in labels)]
        missed = [label for label in labels if not any(is_labelled(e, label) for e in given)]
        near = [e for e in given if any(is_labelled(e, x) for x in each.get("acceptable", ()))]
        counts.update(given=len(given), useful=len(useful))
        counts.update(beside=sum(e not in useful and e not in near for e in given))
        counts.update(relevant=len(labels), found=len(labels) - len(missed))
        if verbose:
            print(each["prompt"])
            for entry in given:
                verdict = "useful" if entry in useful else "near" if entry in near else "beside"
                print(f"  {verdict}", entry.title)
            for label in missed:
                print("  missed", label if isinstance(label, str) else label.get("title", label))
    for prompt in unrelated:
        if given := context(workspace, prompt).entries:
            counts.update(answered=1)
            if verbose:
                print(f"{prompt[:100]!r}\n  unrelated {given[0].title}")
    return counts


def summary(name: str, counts: Counter[str]) -> str:
    shares = (
        f"{part} {counts[part]}/{counts[whole]} ({counts[part] / max(counts[whole], 1):.0%})"
        for part, whole in SHARES.items()
    )
    return f"{name}: {', '.join(shares)}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Score context against labelled prompts.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("labels", type=Path, nargs="+")
    parser.add_argument("--verbose", action="store_true", help="list each entry given or missed")
    args = parser.parse_args()
    files = [json.loads(path.read_text("utf-8")) for path in args.labels]
    unrelated = [p if isinstance(p, str) else p["prompt"] for f in files for p in f["unrelated"]]
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = os.environ["WORKBENCH_HOME"] = os.path.join(scratch, "home")
        for name in dict.fromkeys(name for file in files for name in file["stores"]):
            root = Path(shutil.copytree(args.folder / name, Path(scratch, "stores", name)))
            prompts = [each for file in files for each in file["stores"].get(name, ())]
            counts = score(Workspace.open(root), prompts, unrelated, args.verbose)
            print(summary(name, counts))
            total += counts
    print(summary("All", total))


if __name__ == "__main__":
    main()
