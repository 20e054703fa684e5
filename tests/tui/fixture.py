"""An invented bakery's workspace, with something in every pane."""

import json

NOW = "2026-03-20T12:00:00+00:00"
JSONL = "artifacts/memory/learnings.jsonl"
HYPOTHESES = "knowledge/ovens/hypotheses.md"
RULES = "knowledge/ovens/rules.md"
QUEUE = "plan/incoming/learnings"


def note(number, text, day="2026-03-19", category="pattern", **extra):
    row = {"id": f"learn-{number}", "timestamp": f"{day}T08:00:00.000Z", "category": category}
    return json.dumps(row | {"note": text, "source": "session"} | extra, ensure_ascii=False) + "\n"


def queued(title, day, text, signal="spec-gap"):
    header = f"title: {title}\ntype: learning\ntimestamp: {day}T09:00:00Z\nsource: ORDER-12\n"
    return f"---\n{header}signal: {signal}\n---\n\n{text}\n"


NOTES = (
    note(1, "Proof the dough before the oven timer starts", "2025-11-02", "convention")
    + note(2, "Never round grams inside `scale_recipe()`", "2026-02-24", "pitfall", tags=["units"])
    + note(3, "烤箱预热需要十五分钟，不能跳过，否则面包底部不会上色", "2026-03-04", "tooling")
    + note(4, "Orders are keyed by list[str] and [/tmp] is no place for them", "2026-03-11")
    + note(5, "Flour is weighed, because cups vary", "2026-03-12", "decision", deleted=True)
    + note(6, "Delivery slots close at noon in the shop's own time zone", "2026-03-18", "decision")
)
FILES = {
    JSONL: NOTES,
    HYPOTHESES: """# Ovens Hypotheses

## Under Investigation

- [HYP-001] Steam in the first minutes gives a thinner crust
  - Predicted outcome: fewer returned loaves
  - Confirmed count: 4/5
  - Failed count: 0/3
  - Date: 2026-02-10
  - Evidence:
    - 2026-03-02: rye batch came out even

- [HYP-002] The lower deck runs ten degrees hot
  - Confirmed count: 1/5
  - Failed count: 2/3
  - Date: 2026-02-17
""",
    RULES: """# Ovens Rules

## Auto-Applied Rules

- [RULE-001] Store every temperature in Celsius
  - Confirmed 5 times across: t1, t2, t3, t4, t5
""",
    "knowledge/ovens/knowledge.md": """# Ovens Knowledge

## Confirmed Facts

- [FACT-001] A deck holds twelve loaves
  - Date: 2026-01-10
""",
    f"{QUEUE}/20260311-allergens.md": queued(
        "Nobody owns the allergen list",
        "2026-03-11",
        "The **label printer** reads `allergens.csv`, which is edited by hand.\n\n"
        "- Check the list when a recipe changes\n- Print the date on each label",
    ),
    f"{QUEUE}/20260316-timers.md": queued(
        "Oven timers drift after a power cut", "2026-03-16", "They restart from zero.", "concern"
    ),
    f"{QUEUE}/20260318-refunds.md": queued(
        "Refunds skip the stock count",
        "2026-03-18",
        "A returned loaf is never put back.",
        "concern",
    ),
    "USER.md": "# User\n\n- Prefers short answers\n- Works in Python\n- Bakes before dawn\n",
}
