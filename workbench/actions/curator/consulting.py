"""Turn a model's advice into suggestions. Code, not the prompt, keeps it within bounds."""

from collections.abc import Sequence

from workbench.actions.curator.advice import Advice, Operation
from workbench.actions.curator.reconcile import Verdict, reconcile
from workbench.actions.curator.suggestions import Suggestion, archiving, tried
from workbench.actions.desk import Desk
from workbench.actions.skills.intents import text_version
from workbench.actions.skills.lookup import staged_skill
from workbench.actions.skills.standing import Standing
from workbench.model.entry import Entry, Evidence
from workbench.model.errors import Refusal
from workbench.model.intent import Intent
from workbench.model.safety import MASK

_SIGNALS = {
    "declaration": "the model's declaration",
    "summary": "the model's summary",
    "audit": "an audit of the model's operations",
}


class Consultation:
    """What comes of one answer: `verdicts`, `suggestions`, `refused` and `refs`."""

    def __init__(
        self, desk: Desk, advice: Advice, skills: Sequence[Entry], standing: dict[str, Standing]
    ) -> None:
        self._desk, self._advice, self._standing = desk, advice, standing
        # The model saw only the skills that are not exempt, so a shared name means that one.
        self._skills = {
            s.title: s for s in sorted(skills, key=lambda s: not standing[s.ref].exempt)
        }
        self.verdicts = reconcile(advice, self._skills)
        self.suggestions: list[Suggestion] = []
        # What it asked for and didn't get, with the reason.
        self.refused: list[str] = []
        # The skills that a suggestion is about.
        self.refs: set[str] = set()
        going = {verdict.name for verdict in self.verdicts}
        targets = [verdict.into for verdict in self.verdicts if verdict.into]
        names = [*targets, *(op.name for op in advice.operations), *sorted(going)]
        for name in dict.fromkeys(names):
            try:
                self._consider(name)
            except Refusal as refusal:
                self.refused.append(f"{name}: {refusal.cause}")

    def _consider(self, name: str) -> None:
        own = next((verdict for verdict in self.verdicts if verdict.name == name), None)
        absorbed = [verdict for verdict in self.verdicts if verdict.into == name]
        if own and own.into:
            return
        suggestion = self._prune(own) if own else self._merge(name, absorbed)
        tried(self._desk, suggestion.intents)
        self.suggestions.append(suggestion)
        self.refs.update(
            ref for intent in suggestion.intents for ref in (intent.name, *intent.refs)
        )

    def _prune(self, verdict: Verdict) -> Suggestion:
        skill = self._free(verdict.name)
        # A merge that came to nothing is no reason to archive what it was meant to keep.
        if verdict.signal != "declaration" and verdict.invented:
            raise Refusal(f"said to be merged into {verdict.invented[0]}, which doesn't exist")
        if verdict.signal == "none":
            raise Refusal("no skill that remains takes it in, and no reason was given")
        why = verdict.reason or "the model found it needless"
        grounds = f"The model's reason: {why}", "No other skill takes it in"
        return archiving(skill, self._standing[skill.ref], why, grounds)

    def _merge(self, name: str, absorbed: Sequence[Verdict]) -> Suggestion:
        """With nothing absorbed, it is a refinement."""
        others = [self._free(verdict.name) for verdict in absorbed]
        operations = [op for op in self._advice.operations if op.name == name]
        is_new = name not in self._skills and bool(others)
        # A new skill goes beside those that it takes in.
        target = f"{others[0].ref.rpartition('/')[0]}/{name}" if is_new else self._free(name).ref
        intents = [_intent(op, target) for op in operations]
        if any(MASK in intent.text for intent in intents):
            raise Refusal("its text has a placeholder where a secret was hidden from the model")
        stage = tried(self._desk, intents)
        skill = staged_skill(stage, target)
        text = stage.staged.read(skill.path) or ""
        is_reworded = is_new or text != skill.raw
        # However it got there, the result is offered as one text.
        kept = [i for i in intents if i.op == "skill_create" or i.file not in ("", "SKILL.md")]
        if others:
            refs = tuple(other.ref for other in others)
            merge = Intent(op="skill_merge", name=target, refs=refs)
            if is_reworded:
                # The model's text would overwrite whatever a person adds in the meantime.
                old = "" if is_new else text_version(skill)
                merge = merge.model_copy(update={"text": text, "old": old})
            grounds = [Evidence(_explained(verdict)) for verdict in absorbed]
            names = ", ".join(other.title for other in others)
            return Suggestion(f"Merge the skill {names} into {name}", [*kept, merge], grounds)
        if is_reworded:
            kept.append(Intent(op="skill_edit", name=target, text=text, old=text_version(skill)))
        if not stage.edits:
            raise Refusal("the change would leave it as it is")
        return Suggestion(f"Refine the skill {name}", kept, [Evidence("Worded by the model")])

    def _free(self, name: str) -> Entry:
        if (skill := self._skills.get(name)) is None:
            raise Refusal(f"there is no skill {name}")
        if exempt := self._standing[skill.ref].exempt:
            raise Refusal(f"{name} is not the curator's to change ({exempt})")
        return skill


def _intent(op: Operation, name: str) -> Intent:
    file = op.file_path or ""
    match op.action:
        case "create":
            return Intent(op="skill_create", name=name, text=op.content or "")
        case "edit":
            return Intent(op="skill_edit", name=name, text=op.content or "")
        case "patch":
            old, new, every = op.old_string or "", op.new_string or "", bool(op.replace_all)
            return Intent(op="skill_patch", name=name, old=old, text=new, file=file, every=every)
        case "write_file":
            return Intent(op="skill_write_file", name=name, file=file, text=op.file_content or "")
    raise Refusal(f"'{op.action}' is not an operation that it may ask for")


def _explained(verdict: Verdict) -> str:
    said = f"{verdict.name} goes into {verdict.into}, by {_SIGNALS[verdict.signal]}"
    invented = "".join(f"; the target {name} was invented" for name in verdict.invented)
    return said + invented + (f": {verdict.reason}" if verdict.reason else "")
