"""What an instruction file's name and frontmatter say of when it applies."""

import os
import re
from typing import Literal, NamedTuple

from workbench.clients import INSTRUCTION_FILES, RULES_FOLDERS

STORE_NAME = "instructions"
PROSE_ENDINGS = (".md", ".markdown", ".mdc", ".txt")
# Every search loads this module, so its patterns are compiled only when they are used.
_SPELLED = [glob.replace(".", r"\.").replace("/**/*", "/.+") for glob in INSTRUCTION_FILES]
_IN_ANY_FOLDER = "|".join(each[3:] for each in _SPELLED if each.startswith("**/"))
_AT_THE_ROOT = "|".join(each for each in _SPELLED if not each.startswith("**/"))
# Such as "rules" and "steering", whichever agent's folder they are in.
_RULES = "|".join(dict.fromkeys(re.escape(folder.rpartition("/")[2]) for folder in RULES_FOLDERS))
_EVERYWHERE = ("*", "**", "**/*", "**/**", "**/*.*")
_GLOB_KEYS = ("paths", "globs", "applyto", "filematchpattern")

# "files" is while the agent works on a file that matches, "asked" when it finds the description
# relevant, and "manual" only when a person mentions the rule.
When = Literal["always", "files", "asked", "manual"]
_MODES: dict[str, When] = {
    **dict.fromkeys(("always", "always_on"), "always"),
    **dict.fromkeys(("model_decision", "auto"), "asked"),
    "manual": "manual",
}


class Activation(NamedTuple):
    when: When
    # From the workspace's root. Empty for everywhere.
    scope: tuple[str, ...] = ()
    description: str = ""


def folder_of(path: str) -> str | None:
    """The folder that an instruction file is for, as "src/api/" or "". None for another file."""
    if re.fullmatch(_AT_THE_ROOT, path):
        return ""
    found = re.fullmatch(rf"((?:[^/]+/)*?)(?:{_IN_ANY_FOLDER})", path)
    return found[1] if found else None


def is_instruction_file(path: str) -> bool:
    """By its path below the workspace. A file that is only imported is none."""
    return folder_of(path) is not None


def is_rule_file(path: str) -> bool:
    """Whether a client reads its frontmatter, as it doesn't that of an AGENTS.md."""
    return bool(re.search(rf"(?:^|/)(?:{_RULES})/|\.mdc$", path))


def is_place_for_rules(path: str) -> bool:
    """Whether a client would find a rule there. A project's own `src/rules/` is no such place."""
    in_clients_folder = re.search(rf"(?:^|/)(?=\.)(?:\.\w+/)?(?:{_RULES})/", path)
    # An agent's home may have any name.
    return bool(in_clients_folder) or (os.path.isabs(path) and is_rule_file(path))


def is_in_claude_family(path: str) -> bool:
    """By the file's own name or its settings folder, and not by a project's `claude-sdk/`."""
    *folders, name = path.split("/")
    return name.startswith("CLAUDE.") or ".claude" in folders


def activation(path: str, text: str) -> Activation:
    from workbench.text.directives import header_of, words_of
    from workbench.text.globs import globs_of

    folder, header = folder_of(path) or "", header_of(text) if is_rule_file(path) else {}
    keys = {key.lower(): value for key, value in header.items()}
    description = words_of(keys.get("description", ""))
    globs = next((found for key in _GLOB_KEYS if (found := globs_of(keys.get(key, "")))), ())
    mode = _MODES.get(words_of(keys.get("trigger") or keys.get("inclusion", "")).lower())
    if words_of(keys.get("alwaysapply", "")).lower() == "true":
        mode = "always"
    if globs and not mode:
        mode = "always" if any(glob in _EVERYWHERE for glob in globs) else "files"
    if not mode and path.endswith((".mdc", ".instructions.md")):
        mode = "asked" if description else "manual"
    if mode == "files":
        return Activation(mode, tuple(folder + glob for glob in globs), description)
    return Activation(mode or "always", (f"{folder}**",) if folder else (), description)
