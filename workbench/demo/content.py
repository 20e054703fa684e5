"""The demo's files, dated from today. Everything in them is invented."""

import json
from datetime import datetime, timedelta

from workbench.model.text import slug
from workbench.model.times import now

SNOOZED = "Invoice PDFs are rendered twice"

# (days ago, category, source, note)
_LEARNINGS = (
    (
        0.1,
        "pitfall",
        "session",
        "The card gateway answers 200 with `declined` in the body. Check `status`, never the HTTP code alone.",
    ),
    (
        1,
        "convention",
        "review",
        "Webhook handlers store the event first and do the work in a job, so that a slow handler never causes a resend.",
    ),
    (
        2,
        "tooling",
        "session",
        "`make test-fast` skips the Postgres container and runs in nine seconds. Use it between edits.",
    ),
    (
        3,
        "pitfall",
        "incident",
        "Refunds retried without an idempotency key were paid twice. `refunds/client.py` now derives the key from the order id.",
    ),
    (
        5,
        "pattern",
        "session",
        "Freeze the clock in every invoice test: month ends change the due date.",
    ),
    (6, "pitfall", "session", "发票抬头里的全角括号会让税号校验失败，入库前先做 NFKC 规范化。"),
    (
        9,
        "decision",
        "user",
        "We chose one ledger table with signed amounts over separate debit and credit tables, because reconciliation becomes a single sum.",
    ),
    (
        12,
        "convention",
        "review",
        "Name migrations by date and purpose, such as `20260312_add_credit_notes`.",
    ),
    (
        16,
        "pattern",
        "session",
        "Read `getTaxRate` from the order's snapshot, not from the live table: rates change while orders are open.",
    ),
    (
        19,
        "tooling",
        "session",
        "The sandbox gateway resets at 02:00 UTC, which drops saved test cards.",
    ),
    (
        23,
        "pitfall",
        "review",
        "Don't log the whole webhook payload. It holds the customer's address.",
    ),
    (
        30,
        "pattern",
        "session",
        "Freeze the clock in every invoice test: month ends change the due date.",
    ),
    (
        34,
        "decision",
        "user",
        "Dunning emails stop after the third attempt. Support asked for this.",
    ),
    (41, "convention", "review", "Every public endpoint returns errors as `{code, message}`."),
    (
        55,
        "pitfall",
        "session",
        "CSV exports lose leading zeros in postcodes unless the column is quoted.",
    ),
    (104, "tooling", "session", "Run the old `sync_prices.sh` before seeding a local database."),
    (131, "decision", "user", "Money is stored as integer cents, with its currency beside it."),
    (150, "pitfall", "session", "The staging queue needs a manual restart on Mondays."),
)
_REMOVED = (47, "pattern", "session", "Retry failed charges every minute.")

# (days ago, signal, title, body)
_QUEUE = (
    (
        9,
        "spec-gap",
        "No spec says what a partial refund does to tax",
        "Refunding one line of three leaves the tax of the whole order in place. The code prorates it, but no requirement asks for that.\n\n- Prorate tax by line when refunding part of an order.\n- Round the refunded tax once, at the total.\n- Issue a credit note for every partial refund.",
    ),
    (
        6,
        "design-question",
        "Should dunning pause during a dispute?",
        "A customer with an open chargeback still gets reminder emails. Pausing needs the dispute webhook, which we only log today.",
    ),
    (
        4,
        "concern",
        "The nightly reconciliation takes 50 minutes",
        "It scans the whole ledger. At the present growth it will overlap the morning export within a quarter.",
    ),
    (
        3,
        "concern",
        SNOOZED,
        "Once for the email and once for the download. The two can differ if the address changes in between.",
    ),
    (
        1,
        "tooling-issue",
        "The type checker skips `jobs/`",
        "The folder has no `__init__.py`, so two wrong calls to `charge()` went unnoticed. Add every new top-level folder to the checker's file list.",
    ),
)

# domain: (claim, prediction, notes for, notes against)
_HYPOTHESES = {
    "payments": (
        (
            "Retries need jitter, or the gateway rate-limits us",
            "no 429 answers during a retry burst",
            (
                "no 429 in the load test",
                "burst of 400 retries passed",
                "refund job stayed under the limit",
                "quiet night after the outage",
                "webhook replay passed",
            ),
            (),
        ),
        (
            "Capturing within an hour of authorising halves the declines",
            "declines at capture fall below 1%",
            ("0.8% over one week", "0.6% on the second shop"),
            (),
        ),
    ),
    "invoicing": (
        (
            "Rounding once, at the total, removes the one-cent drift",
            "invoice and ledger agree to the cent",
            (
                "300 sampled invoices agree",
                "credit notes agree",
                "holds for three-decimal currencies",
                "holds with mixed tax rates",
            ),
            (),
        ),
        (
            "Batches of 500 are the fastest for the monthly run",
            "the run ends within ten minutes",
            ("seven minutes", "eight minutes", "six minutes"),
            ("fourteen minutes on the small worker",),
        ),
    ),
    "testing": (
        (
            "Mocking the gateway hides timeout bugs",
            "bugs appear only against the sandbox",
            ("a missed read timeout",),
            ("the mock caught it too", "no difference on refunds"),
        ),
    ),
}
# domain: (text, first label's value, second label's value)
_RULES = {
    "payments": (
        (
            "Send an idempotency key with every call that moves money",
            "one charge or refund for each order, however often it is retried",
            "read-only calls",
        ),
    ),
    "invoicing": (
        (
            "Never change an issued invoice; issue a credit note",
            "an audit trail that tax offices accept",
            "drafts",
        ),
    ),
    "testing": (
        (
            "Cover each new endpoint with a test through HTTP",
            "routing, auth and serialisation are tested together",
            "health checks",
        ),
    ),
}
_FACTS = {
    "payments": (
        "The gateway resends a webhook for up to three days",
        "Calling the gateway inside a database transaction",
        "a slow answer holds the row lock for seconds",
    ),
    "invoicing": (
        "Invoice numbers must have no gaps within a calendar year",
        "Using floats for amounts",
        "0.1 + 0.2 is not 0.3",
    ),
    "testing": (
        "The test database is rebuilt from migrations, not from a dump",
        "Sleeping to wait for a job",
        "it is slow when it works and flaky when it doesn't",
    ),
}
_SKILLS = {
    "replay-webhook": (
        "Replay a stored gateway webhook against a local server.",
        "1. Find the event with `billing events find ORDER`.\n2. Start the server with `make dev`.\n3. Run `billing events replay ID`.\n4. Check that the ledger gained exactly one row.",
    ),
    "resend-webhook": (
        "Replay a stored gateway webhook against staging.",
        "1. Find the event with `billing events find ORDER`.\n2. Run `billing events replay ID --env staging`.\n3. Check that the ledger gained exactly one row.",
    ),
    "close-the-month": (
        "Run and check the monthly invoice batch.",
        "1. Run `billing invoices run --dry-run` and read the totals.\n2. Run it for real.\n3. Compare its total with the ledger.",
    ),
}
_PROFILE = (
    "Prefers short answers, with the command first.",
    "Works in Python and TypeScript; reads SQL comfortably.",
    "Wants small commits, each with its test.",
    "Ask before touching anything under `migrations/`.",
)


def repository_files() -> dict[str, str]:
    files = {
        "README.md": "# Billing\n\nFictional demo data. The shop and its people don't exist.\n",
        "AGENTS.md": "# Working here\n\n- Run `make test-fast` before every commit.\n",
        "USER.md": "\n§\n".join(_PROFILE) + "\n",
        "MEMORY.md": "The service deploys from `main` on every merge.\n§\nStaging uses the sandbox gateway.\n",
        ".workbench/config.toml": "version = 1\n",
        "artifacts/memory/learnings.jsonl": _learnings(),
        "knowledge/INDEX.md": _index(),
    }
    for days, signal, title, body in _QUEUE:
        name, time = (
            f"{ago(days):%Y%m%d}-{slug(title, 32)}",
            ago(days).isoformat(timespec="seconds"),
        )
        header = f"title: {json.dumps(title)}\ntype: learning\ntimestamp: '{time}'\nsource: {name}"
        files[f"plan/incoming/learnings/{name}.md"] = (
            f"---\n{header}\nsignal: {signal}\n---\n\n{body}\n"
        )
    for name, (description, steps) in _SKILLS.items():
        header = f"name: {name}\ndescription: {description}"
        files[f".claude/skills/{name}/SKILL.md"] = f"---\n{header}\n---\n\n{steps}\n"
    for domain in _HYPOTHESES:
        files[f"knowledge/{domain}/knowledge.md"] = _facts(domain)
        files[f"knowledge/{domain}/hypotheses.md"] = _hypotheses(domain)
        files[f"knowledge/{domain}/rules.md"] = _rules(domain)
    return files


def ago(days: float) -> datetime:
    return now() - timedelta(days)


def _learnings() -> str:
    rows = [
        {
            "id": f"learn-{int(ago(row[0]).timestamp() * 1000)}",
            "timestamp": f"{ago(row[0]):%Y-%m-%dT%H:%M:%S}.000Z",
            "category": row[1],
            "note": row[3],
            "source": row[2],
            "deleted": row is _REMOVED,
        }
        for row in sorted((*_LEARNINGS, _REMOVED), reverse=True)
    ]
    return "".join(
        json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows
    )


def _index() -> str:
    rows = "".join(f"| {name} | `knowledge/{name}/` | 3 | Active |\n" for name in _HYPOTHESES)
    return f"# Knowledge Index\n\n## Domain Map\n\n| Domain | Path | Files | Status |\n|---|---|---|---|\n{rows}"


def _facts(domain: str) -> str:
    fact, mistake, reason = _FACTS[domain]
    return (
        f"# {domain.title()} Knowledge\n\n## Confirmed Facts\n\n- [FACT-001] {fact}\n"
        f"  - Evidence: PR-{140 + len(fact)}\n  - Date: {ago(len(fact)):%Y-%m-%d}\n\n"
        f"## Anti-Patterns\n\n- [ANTI-001] {mistake}\n  - Reason: {reason}\n"
    )


def _hypotheses(domain: str) -> str:
    text = f"# {domain.title()} Hypotheses\n\n## Under Investigation\n"
    for number, (claim, prediction, held, failed) in enumerate(_HYPOTHESES[domain], 1):
        notes = [*(("confirmed", note) for note in held), *(("failed", note) for note in failed)]
        dates = [f"{ago(number + 4 * back):%Y-%m-%d}" for back in reversed(range(len(notes)))]
        text += (
            f"\n- [HYP-{number:03}] {claim}\n  - Predicted outcome: {prediction}\n"
            f"  - Confirmed count: {len(held)}/5\n  - Failed count: {len(failed)}/3\n"
            f"  - Last tested: {dates[-1]}\n  - Evidence:\n"
        )
        for task, (date, (side, note)) in enumerate(
            zip(dates, notes, strict=True), 200 + len(claim)
        ):
            text += f"    - {date}: {note} [{side}; task: PR-{task}]\n"
    return text


def _rules(domain: str) -> str:
    text = f"# {domain.title()} Rules\n\n## Auto-Applied Rules\n"
    for number, (rule, enforces, exception) in enumerate(_RULES[domain], 1):
        tasks = ", ".join(f"PR-{len(rule) + 60 + 7 * step}" for step in range(5))
        text += (
            f"\n- [RULE-{number:03}] {rule}\n  - Confirmed 5 times across: {tasks}\n"
            f"  - Enforces: {enforces}\n  - Exception: {exception}\n"
        )
    return text
