"""A new entry, in the form that Maestro's own capture writes."""

from posixpath import basename
from typing import NamedTuple

from workbench.model.categories import as_insight_category
from workbench.model.entry import Draft
from workbench.model.errors import Refusal
from workbench.model.text import one_line
from workbench.stores.base import Files
from workbench.stores.drafts import category_of, confidence_of, created_of
from workbench.stores.maestro import tags
from workbench.stores.maestro.phase import State
from workbench.stores.maestro.tagged import opening_of
from workbench.stores.markdown import tags_of

# The files beside learnings.md, which are targets of promotion.
SPEC_CATEGORIES = {
    "coding-conventions.md": "coding",
    "architecture-constraints.md": "arch",
    "debug-notes.md": "debug",
    "test-conventions.md": "test",
    "review-standards.md": "review",
    "quality-rules.md": "review",
    "ui-conventions.md": "ui",
}


class Capture(NamedTuple):
    attributes: dict[str, str]
    title: str
    metadata: dict[str, str]
    warnings: list[str]

    def block(self, body: str) -> str:
        bullets = "\n".join(f"- **{name}**: {value}" for name, value in self.metadata.items())
        parts = [tags.hide_tags(f"### {self.title}"), body, tags.hide_tags(bullets)]
        return tags.block(self.attributes, "\n\n".join(filter(None, parts)))


def capture(files: Files, path: str, draft: Draft, entry_id: str) -> Capture:
    workflow = _workflow(files, path)
    spec_category = SPEC_CATEGORIES.get(basename(path))
    category = spec_category or as_insight_category(category_of(draft))
    words = tags_of(one_line(",".join(draft.tags)) + ",")
    origin = draft.origin
    attributes = {
        "category": category,
        "keywords": ",".join(dict.fromkeys([category, *words])),
        "date": created_of(draft).date().isoformat(),
        "id": entry_id,
        "source": draft.source or "manual",
    }
    title = origin.title if origin and origin.text == draft.text else opening_of(draft.text)
    if spec_category:
        return Capture(attributes, title, {}, [])
    phase, warnings = _phase(files, f"{workflow}/state.json", draft)
    metadata = {
        "Phase": phase,
        "Confidence": confidence_of(draft) or "medium",
        "Tags": ", ".join(dict.fromkeys([*words, "manual"])),
    }
    return Capture(attributes, title, metadata, warnings)


def header(path: str) -> str:
    name = basename(path)
    title = name.removesuffix(".md").replace("-", " ").title()
    category = SPEC_CATEGORIES.get(name, "learning")
    keywords = ["bug", "lesson", "gotcha", "learning"] if category == "learning" else [category]
    listed = "".join(f"  - {word}\n" for word in keywords)
    return (
        f'---\ntitle: "{title}"\nreadMode: optional\npriority: medium\ncategory: {category}\n'
        f"keywords:\n{listed}---\n\n# {title}\n\n"
        f"Add to this file with `workbench add` or `/spec-add {category}`.\n\n## Entries\n"
    )


def _workflow(files: Files, path: str) -> str:
    above, found, _ = f"/{path}".rpartition("/.workflow/")
    folder = f"{above}/.workflow".removeprefix("/")
    if found and not files.exists(folder):
        remedy = "Set Maestro up here first, or add with --store jsonl"
        raise Refusal(f"There is no {folder}/ folder", remedy, code="E001")
    return folder


def _phase(files: Files, state_path: str, draft: Draft) -> tuple[str, list[str]]:
    none = "none (—)"
    # What moves here was learned in another phase than the current one.
    moved = draft.origin is not None and draft.origin.kind == "learning"
    if draft.phase == 0 or (draft.phase is None and moved):
        return none, []
    if draft.phase is not None and not 0 < draft.phase < 10**6:
        raise Refusal(f"There is no phase {draft.phase}", "Give its number, or 0 for none")
    state = State(files.read(state_path), state_path)
    if (phase := draft.phase or state.current()) is None:
        return none, [f"W001 No phase was found: {state.why_none}. Give one with --phase"]
    return f"{phase} ({one_line(state.slug(phase))})", []
