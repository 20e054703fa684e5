"""Every setting, with its default. `disk.config` reads and validates them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

# Of a config file, which may leave it out.
VERSION = 1


class Settings(NamedTuple):
    confirmations: int = 5
    failures: int = 3
    prune_above: int = 200
    prune_after_days: int = 90
    snooze_days: int = 7
    user_md: str | None = None
    user_budget: int = 1375
    memory_budget: int = 2200
    # Further files to read, as (store, glob). In TOML, a [stores] table of lists.
    stores: tuple[tuple[str, str], ...] = ()
    context_budget: int = 6000
    prompt_budget: int = 2000
    team_window_days: int = 90
    memory_review_turns: int = 10
    skill_review_iterations: int = 10
    curator_interval_days: int = 7
    curator_idle_hours: int = 2
    stale_after_days: int = 30
    archive_after_days: int = 90
    # Bytes that the repository may put in an agent's prompt at the start. 0 is no ceiling.
    instruction_budget: int = 0

    name: str | None = None
    personal: str | None = None
    theme: str | None = None
    # (action id, comma-separated keys). In TOML, a [keys] table.
    keys: tuple[tuple[str, str], ...] = ()
    reflections_per_day: int = 20
    model_command: tuple[str, ...] = ()
    curator_command: tuple[str, ...] = ()
    model_timeout: int = 120
    question_bytes: int = 48_000
    profile_passes: int = 1


# A repository is untrusted: it can't name a command, spend a model's budget or rebind a key.
USER_ONLY = frozenset(Settings._fields[Settings._fields.index("name") :])


class ConfigFile(NamedTuple):
    origin: Literal["agent", "user", "project"]
    file: str
    # Its name in messages.
    path: str
    # For an agent's own YAML file: our setting -> its section and key there.
    borrowed: Mapping[str, tuple[str, str]] = {}
