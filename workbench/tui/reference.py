"""The key reference, and the query syntax that the help shows beside it."""

from collections.abc import Iterable

from workbench.tui.keymap import RESERVED
from workbench.tui.table import Action, actions

QUERIES = (
    ("retry timeout", "Entries with these words, best first. The last may be unfinished"),
    ('"connection pool"', "A phrase"),
    ("-flaky", "Without this word"),
    ("kind:rule", "Also category: tag: domain: phase: lens: and store:"),
    ("is:ready", "Or archived, snoozed, promoted, superseded, pinned, personal, doubted"),
    ("after:7d", "And before:, with a date such as 2026-03-01"),
)
IN_DIALOGS = (
    ("enter", "Apply the preview, or choose"),
    ("esc", "Leave; what you wrote is kept as a draft"),
    ("tab", "Go to the next field; in the search box, complete a filter"),
    ("← → or a digit", "Choose an option"),
    ("→", "Accept a suggestion"),
    ("ctrl+j", "Start a line where enter would save"),
)
_KEPT = " and ".join(f"`{key}`" for key in RESERVED)
_REMAPPING = f"""\
## Your own keys

Name an action under `[keys]` in your own `config.toml`. A repository's config can't set keys.

```toml
[keys]
archive = "A"
down = ["j", "down", "ctrl+n"]
```

Your keys replace the action's usual ones, and are taken from any action that had them. An action
left without a key stays in the palette. {_KEPT} keep their meaning.

## The mouse

Click a row, a tab, a key in the footer or a count in the top bar. A double click opens a row; a
click at its left edge, or with ctrl, marks it. Hold shift to select text with the terminal.
"""


def grouped(rows: Iterable[Action]) -> dict[str, list[Action]]:
    groups: dict[str, list[Action]] = {}
    for action in rows:
        groups.setdefault(action.group, []).append(action)
    return groups


def key_reference() -> str:
    """The Markdown of docs/keys.md."""
    lines = [
        "# Keys",
        "",
        "A key has one meaning in every list, and says why when it doesn't apply. Verbs act on the",
        "marked rows if there are any, else on the row under the cursor.",
    ]
    for group, rows in grouped(actions()).items():
        lines += ["", f"## {group}", "", "| Keys | Action | What it does |", "|---|---|---|"]
        for action in rows:
            keys = " ".join(f"`{key}`" for key in action.keys.split()) or "palette"
            lines.append(f"| {keys} | `{action.id}` | {action.help} |")
    lines += ["", "## In dialogs and text fields", "", "| Keys | What they do |", "|---|---|"]
    lines += [f"| {key} | {meaning} |" for key, meaning in IN_DIALOGS]
    return "\n".join([*lines, "", _REMAPPING])
