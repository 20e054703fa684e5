"""The demo's invented agent sessions, as Claude Code would have saved them."""

import json
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from workbench.demo.content import ago

# A turn is ("user" | "assistant", text), or ("run" | "fail", command, its output).
_SESSIONS: dict[float, tuple[tuple[str, ...], ...]] = {
    21: (
        ("user", "Refund 8841 was paid twice. Find out why."),
        ("run", "billing events find 8841", "refund.requested x2, 31 seconds apart"),
        (
            "assistant",
            "The first call timed out and the retry had a new idempotency key, so the gateway took it for a second refund.",
        ),
        ("user", "Derive the key from the order id. Remember this: a retry must reuse its key."),
        ("assistant", "Done, with a test that retries after a timeout and expects one refund."),
    ),
    8: (
        ("user", "The invoice tests fail on my machine but not in CI."),
        ("fail", "pytest tests/invoices", "ModuleNotFoundError: No module named 'billing'"),
        ("run", "uv run pytest tests/invoices", "1 failed, 41 passed"),
        (
            "assistant",
            "One real failure: the due date is computed in local time, and it is already tomorrow in UTC.",
        ),
        (
            "user",
            "No, don't patch the time zone in the test. Always keep dates in UTC in the code.",
        ),
        ("assistant", "Changed `due_date` to use UTC. All 42 pass."),
    ),
    1: (
        ("user", "Why is the nightly reconciliation so slow?"),
        ("run", "billing db explain reconcile", "Seq Scan on ledger (rows=18,400,000)"),
        (
            "assistant",
            "It scans the whole ledger. An index on `(settled_on, currency)` would limit it to one day.",
        ),
    ),
}


def transcript_files(root: str) -> dict[str, str]:
    files = {}
    for days, turns in _SESSIONS.items():
        session = str(uuid5(NAMESPACE_URL, f"demo/{days}"))
        lines = [
            {
                "type": role,
                "uuid": str(uuid5(NAMESPACE_URL, f"{session}/{number}")),
                "sessionId": session,
                "timestamp": (ago(days) + timedelta(minutes=number)).isoformat(),
                "cwd": root,
                "message": {"id": f"msg_{number}", "role": role, "content": [block]},
            }
            for number, (role, block) in enumerate(_blocks(turns))
        ]
        files[f"transcripts/{session}.jsonl"] = "".join(json.dumps(line) + "\n" for line in lines)
    return files


def _blocks(turns: tuple[tuple[str, ...], ...]) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, (kind, text, *output) in enumerate(turns):
        if not output:
            yield kind, {"type": "text", "text": text}
            continue
        call = f"toolu_{number}"
        yield (
            "assistant",
            {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": text}},
        )
        result = {"type": "tool_result", "tool_use_id": call, "content": output[0]}
        yield "user", result | {"is_error": kind == "fail"}
