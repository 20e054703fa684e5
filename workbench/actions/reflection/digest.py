"""As much of a session as a model is shown, and where in it a quotation stands."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence

from workbench.actions.reflection.finding import Quotation
from workbench.actions.reflection.speech import own_lines
from workbench.model.safety import mask_secrets
from workbench.model.session import Message
from workbench.model.text import one_line

BUDGET = 24_000
_LONGEST = {"person": 2000, "agent": 700, "tool call": 300, "tool error": 500, "tool output": 200}
# In bytes, so that four Chinese characters will do. "ok" is in every session and proves nothing.
_SHORTEST_QUOTATION = 12
# What these calls bring back is knowledge that the agent had been given, and no news.
_RECALLS = re.compile(
    r"^workbench\s|^mcp__workbench|(?:^|[/\\\s])(?:USER|MEMORY|AGENTS|CLAUDE(?:\.local)?)\.md\b"
)
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


class Digest:
    def __init__(self, messages: Sequence[Message]) -> None:
        usable = list(_without_recall(messages))
        shown: dict[int, tuple[Message, str]] = {}
        room = BUDGET
        # The latest first. The person's words get up to half, however much was done since.
        for only_person, reserve in ((True, BUDGET // 2), (False, 0)):
            for at in reversed(range(len(usable))):
                if at not in shown and (usable[at].role == "user" or not only_person):
                    message = usable[at]._replace(text=mask_secrets(usable[at].text))
                    line = _line(message)
                    if room - len(line) - 1 < reserve:
                        break
                    shown[at], room = (message, line), room - len(line) - 1
        self._messages = [shown[at][0] for at in sorted(shown)]
        self.text = "\n".join(shown[at][1] for at in sorted(shown))

    def quotation(self, words: str, *, of_person: bool) -> Quotation:
        """Raises ValueError, saying what is wrong with it."""
        words = one_line(words).strip("…")
        sought = _comparable(words)
        if len(sought.encode(errors="replace")) < _SHORTEST_QUOTATION:
            raise ValueError("its quotation is too short to show anything")
        found = [message for message in self._messages if sought in _comparable(message.text)]
        if not found:
            raise ValueError("its quotation is not in the transcript")
        own = [m for m in found if m.role == "user" and sought in _comparable(_own_words(m))]
        if of_person and not own:
            raise ValueError("its quotation is not the person's own words")
        return Quotation(words, (own or found)[0])


def _without_recall(messages: Sequence[Message]) -> Iterator[Message]:
    recalls = {m.call for m in messages if _RECALLS.search(m.target) or _RECALLS.search(m.tool)}
    for message in messages:
        if message.text and not message.thread and not (message.call and message.call in recalls):
            yield message


def _line(message: Message) -> str:
    """JSON, so that no text can pass for the start of another message."""
    if message.role != "tool":
        speaker = "person" if message.role == "user" else "agent"
    else:
        speaker = (
            f"tool {'call' if message.kind == 'call' else 'error' if message.error else 'output'}"
        )
    text = one_line(message.text[: 4 * _LONGEST[speaker]], _LONGEST[speaker])
    tool = {"tool": one_line(message.tool, 60)} if message.tool else {}
    return json.dumps({"from": speaker, **tool, "text": text}, ensure_ascii=False)


def _own_words(message: Message) -> str:
    return " ".join(own_lines(message.text))


def _comparable(text: str) -> str:
    """Models straighten quotation marks and change spacing and case. Every word must stay."""
    return one_line(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)).casefold()
