"""A small invented workspace with something in every store."""

import json

JSONL = "artifacts/memory/learnings.jsonl"
MAESTRO = ".workflow/specs/learnings.md"
HYPOTHESES = "knowledge/ferries/hypotheses.md"
RULES = "knowledge/ferries/rules.md"
QUEUE = "plan/incoming/learnings/20260301-tide-table.md"
PROPOSAL = ".octopus/proposals/2026-03-02-101500.md"


def note(number, text, timestamp="2026-03-01T08:00:00.000Z", **extra):
    row = {"id": f"learn-{number}", "timestamp": timestamp, "category": "pattern", "note": text}
    return json.dumps(row | {"source": "session"} | extra, ensure_ascii=False) + "\n"


NOTES = {JSONL: note(1, "Load the timetable before the fares") + note(2, "码头编号不能重复")}
DOMAIN = {
    HYPOTHESES: """# Ferries Hypotheses

## Under Investigation

- [HYP-001] Boarding by deck is faster
  - Predicted outcome: five minutes saved
  - Confirmed count: 3/5
  - Failed count: 1/3
  - Last tested: 2026-02-01
  - Evidence:
    - 2026-02-01: seen on the morning run

- [HYP-002] Fog delays cluster in March
  - Confirmed count: 0/5
  - Failed count: 0/3
""",
    RULES: """# Ferries Rules

## Auto-Applied Rules

- [RULE-001] Quote times in port time
  - Confirmed 5 times across: t1, t2, t3, t4, t5
  - Enforces: one clock for each port
""",
    "knowledge/ferries/knowledge.md": """# Ferries Knowledge

## Confirmed Facts

- [FACT-001] The north ramp takes 40 tonnes
  - Date: 2026-01-10
""",
}
PROPOSALS = {
    QUEUE: """---
title: The tide table has no owner
type: learning
timestamp: 2026-03-01
source: TICKET-7
signal: spec-gap
---

Nobody refreshes it. See plan/incoming/learnings/20260228-moorings.md too.
""",
    PROPOSAL: """# Session notes

- **Date:** 2026-03-02

## Corrections observed (3)

- Use knots for speed
- Say berth, not dock
- Keep manifests for a year
""",
}
EVERY_STORE = {
    **NOTES,
    **DOMAIN,
    **PROPOSALS,
    MAESTRO: """# Learnings

## Entries

<spec-entry category="learning" keywords="gate" date="2026-02-02" id="INS-00c0ffee">

### Gates close early

The scanner needs two minutes.

</spec-entry>

<spec-entry category="learning" keywords="fare" date="2026-02-03">
Child fares round down.
</spec-entry>""",
    "USER.md": "Likes terse answers.\n§\nSails on weekends.",
    "MEMORY.md": "# Memory\r\n\r\n- The pier office shuts at five.\r\n- Keys are in the safe.\r\n",
    "memory/learnings.jsonl": (
        '{"type":"pitfall","key":"ramp","insight":"Old ramp advice","confidence":3,"ts":"2026-01-01"}\n'
        "a stray line\n"
        '{"type":"pitfall","key":"ramp","insight":"Grease the ramp","confidence":8,"ts":"2026-02-01"}'
    ),
    "tasks/lessons.md": "\ufeff# Lessons\n\n* Count life jackets twice\n* Radio before leaving",
    ".learnings/LEARNINGS.md": """# Learnings

## [LRN-20260201-001] correction

**Logged**: 2026-02-01T10:00:00Z
**Status**: pending

### Summary
Print tickets in large type.

---
""",
    "docs/solutions/build-errors/chart-fonts.md": (
        "---\ntitle: Charts need their fonts\ndate: 2026-01-05\n---\n\nInstall them in the image.\n"
    ),
    ".claude/memory/MEMORY.md": "- [Crew rota](crew-rota.md) — who sails when\n",
    ".claude/memory/crew-rota.md": (
        "---\nname: crew-rota\ndescription: who sails when\n---\n\nThe rota turns on Sundays.\n"
    ),
    "docs/knowledge/harbour/hypotheses.md": (
        "# Harbour\n\n## H1: Dredging cuts delays\n\n**Confirmations: 1/3**\n\n"
        "## H2: Gulls trip the sensors\n\nSeen at dawn.\n"
    ),
    "rules/common/safety.local.md": "# Safety\n\n- Log every drill.\n- Test the horn daily.\n",
    ".claude/skills/plot-course/SKILL.md": (
        "---\nname: plot-course\ndescription: Plot a course between two ports.\n---\n\nUse the chart.\n"
    ),
}
