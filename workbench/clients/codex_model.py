"""Codex as a bare model. Its command ignores its config, so what still matters is given again."""

import json
import os
from glob import escape, glob

from workbench.clients.record import ModelRun, ModelSetup, Row
from workbench.clients.transcript_values import string, table, tables
from workbench.model.errors import Refusal

_SIGN_IN_STORE = "cli_auth_credentials_store"
_SETTINGS = (
    *("model", "model_provider", "model_reasoning_effort", "openai_base_url", "chatgpt_base_url"),
    *(_SIGN_IN_STORE, "analytics"),
)
_PROVIDER_SECRETS = ("experimental_bearer_token", "http_headers")
# A model's entry in the catalogue brings these tools, whatever the features say.
_NO_TOOLS: Row = {
    "tool_mode": None,
    "shell_type": "disabled",
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


def options(config: Row) -> list[str]:
    """Without these, a person who uses another provider would have their text go to OpenAI."""
    config = config | table(table(config.get("profiles")).get(string(config.get("profile"))))
    chosen = {name: config[name] for name in _SETTINGS if name in config}
    name = string(config.get("model_provider"))
    if provider := table(table(config.get("model_providers")).get(name)):
        if secret := next(filter(provider.get, _PROVIDER_SECRETS), None):
            cause = f"Codex's provider '{name}' has {secret}, which a command line would expose"
            raise Refusal(cause, "Use env_key or env_http_headers there, or set model_command")
        chosen[f"model_providers.{name}"] = provider
    return [f"--config={key}={_inline(value)}" for key, value in chosen.items()]


def _inline(value: object) -> str:
    """As TOML, whose strings, numbers and arrays JSON can spell."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {_inline(v)}" for k, v in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)


def setup(run: ModelRun, home: str) -> ModelSetup:
    if not (models := tables(run.consult("debug", "models").get("models"))):
        return ModelSetup()
    return ModelSetup(
        files={
            "models.json": json.dumps({"models": [model | _NO_TOOLS for model in models]}),
            # In place of 18 KB on how to use the tools.
            "instructions.md": "Answer the question.\n",
        },
        options=(
            "--config=model_catalog_json=models.json",
            "--config=model_instructions_file=instructions.md",
        ),
        other_home=("CODEX_HOME", _sign_in(home)) if _needs_other_home(run, home) else None,
    )


def _needs_other_home(run: ModelRun, home: str) -> bool:
    """No setting keeps its home's AGENTS.md back. But a keyring knows a sign-in by that home."""
    words = " ".join(run.command)
    is_by_file = os.path.isfile(os.path.join(home, "auth.json")) or '"env_key" =' in words
    has_keyring = _SIGN_IN_STORE in words and f'{_SIGN_IN_STORE}="file"' not in words
    return is_by_file and not has_keyring and bool(_in(home, "AGENTS.md", "AGENTS.override.md"))


def _sign_in(home: str) -> list[str]:
    """It renews auth.json in place, and so through a link. `--profile` names one of the configs."""
    return _in(home, "auth.json", ".env", "*.config.toml")


def _in(home: str, *patterns: str) -> list[str]:
    folder = escape(os.path.abspath(home))
    return [path for pattern in patterns for path in glob(os.path.join(folder, pattern))]
