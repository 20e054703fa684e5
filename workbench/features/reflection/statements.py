"""The person's corrections, preferences and "remember this", worded so that each stands alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.features.reflection.finding import SHARED_FILE, Conversation, Finding, Quotation
from workbench.features.reflection.phrases import ENGLISH, Phrases, phrases_for
from workbench.features.reflection.user_text import own_lines, sentences
from workbench.model.intent import AddEntry, AddToProfile, Intent
from workbench.model.session import Message
from workbench.text import tokens
from workbench.text.negation import DENYING_WORDS, uncontracted
from workbench.text.safety import MASK, mask_secrets
from workbench.text.strings import capitalised, normalised

_LONGEST = 300
# A shorter sentence may be in a tool's output by chance.
_ECHO = 30
# A longer message sets a task, and its dos and don'ts are about that task.
_REACTION_SENTENCES = 4
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|「[^」]*」")
_GOES_ON = re.compile(
    r"(?i)(?:instead|(?:we |always )?use|prefer|(?:this|our) \w+ uses)\b"
    r"|.*\binstead\W*$|改?用|使用|要用|应该|代わりに"
)
_FEWEST_RECORDED = 3
_DICTATES = re.compile(
    r"(?i)(?:[:：]|\b(?:(?<!so )that|saying|stating|say"
    r"|(?:rule|learning|instruction)\b.* to))\s*$"
)
_ENCLOSED = re.compile(r"""^["“']([^"“”]*)["”']$""")
_NAMING = re.compile(r"(?i)^(?:an?|the) (?:\w+ ){1,2}?(?:that|to|saying) ")
_SUBJECT = re.compile(r"(?i)^(?:(?:an?|the) (?:\w+ ){1,2}?)?(?:about|regarding|on|for|re)\b ?")
DIRECTS = re.compile(
    r"(?i)\b(?:always|never|not|no|don['’]?t|should|must|only|instead|use|avoid|prefer)\b|[^\x00-\x7f]{3}"
)
_REMEMBER_TO = re.compile(r"(?i)\b(?:remember|forget) to\b")
_THIRD_PERSON = (
    (r"i ((?:really|much|strongly|generally|usually|always|never|personally|only) )?"
     r"(prefer|like|dislike|hate|want|use)\b(?!.*\b(?:i|my|me)\b)", r"\1\2s"),
    (r"i (?:don['’]?t|do not) (like|want)\b(?!.*\b(?:i|my|me)\b)", r"doesn't \1"),
    (r"i(?:['’]d| would) (rather|prefer)\b(?!.*\b(?:i|my|me)\b)", r"would \1"),
    (r"(?:not to|you shouldn['’]?t)\b|not(?= (?:use|add|run|do|put|make|skip)\b)", "don't"),
)  # fmt: skip
_COMMON = frozenset(tokens.terms(" ".join(["use always prefer", *DENYING_WORDS])))


class _Sentence(NamedTuple):
    said: str
    phrases: Phrases
    # What is left without the cues, and which of them were there.
    core: str
    objects: bool
    remembers: bool
    onward: bool
    # It asks for something to be written down for agents.
    records: bool = False


class _Statement(NamedTuple):
    signal: str
    sentences: list[_Sentence]
    is_pointed_at: bool = False


def stated(conversation: Conversation, project: str) -> Iterator[Finding]:
    """`project` is the name by which USER.md, which every project reads, can tell this one."""
    has_acted = False
    outputs: list[str] = []
    # The person's last message, if nothing came of it.
    earlier: tuple[Message, list[_Sentence]] | None = None
    for message in conversation.messages:
        if message.role == "user":
            said = [_parsed(part) for line in own_lines(message.text) for part in sentences(line)]
            found = [(statement, message) for statement in _statements(said, has_acted)]
            if earlier and not found and any(s.records and not s.core for s in said):
                # A correction, and in the next turn "add that to AGENTS.md".
                meant = _pointed_at(earlier[1])
                if any(DIRECTS.search(sentence.core) for sentence in meant):
                    found = [(_Statement("remember", meant, True), earlier[0])]
            for statement, source in found:
                if not all(_is_echo(part.said, outputs) for part in statement.sentences):
                    yield _finding(statement, source, project)
            earlier = None if found else (message, said)
        else:
            has_acted = True
            if message.kind == "result":
                outputs.append(message.text)


def _statements(said: list[_Sentence], has_acted: bool) -> list[_Statement]:
    is_reaction = has_acted and len(said) <= _REACTION_SENTENCES
    is_aside = is_reaction or len(said) == 1
    found: list[_Statement] = []
    # A cue that stands alone, as "No." or "Remember this:", is about the sentences beside it.
    lead: _Sentence | None = None
    for at, sentence in enumerate(said):
        before = said[at - 1] if at else None
        follows = bool(found) and found[-1].sentences[-1] is before
        if sentence.records and not (sentence.core or sentence.said.endswith((":", "："))):
            if not follows and (meant := _pointed_at(said[:at])):
                found.append(_Statement("remember", meant, True))
            elif not at and said[1:] and DIRECTS.search(said[1].core) and _lasts(said[1]):
                lead = sentence
            continue
        if not sentence.core:
            points_back = sentence.remembers and not sentence.said.endswith((":", "："))
            if not (points_back and before and before.core):
                lead = sentence
            elif not follows and _stands_alone(before):
                found.append(_Statement("remember", [before]))
            continue
        signal = _signal(sentence, lead, is_reaction, is_aside)
        if follows and _continues(found[-1], sentence, signal):
            found[-1].sentences.append(sentence)
        elif signal and _stands_alone(sentence):
            found.append(_Statement(signal, [sentence], bool(lead and lead.records)))
        if sentence.objects:
            lead = sentence._replace(remembers=False, onward=False, records=False)
        elif lead and not lead.said.endswith((":", "：")):
            lead = None
    return found


def _parsed(said: str) -> _Sentence:
    phrases, core = phrases_for(said), said.replace("**", "")
    if request := phrases.record.search(core):
        core = _to_record(request, phrases)
    seen: set[re.Pattern[str]] = set()
    # Cues come in any order: "No, and please remember, from now on ...".
    for phrase in (phrases.filler, phrases.objection, phrases.remember, phrases.onward) * 2 + (
        phrases.filler,
    ):
        core, count = phrase.subn(" " if phrases is ENGLISH else "", core)
        core = re.sub(r" (?=[.!]*$| )", "", core).strip()
        seen |= {phrase} if count else set()
    core = core if any(map(str.isalnum, core)) else ""
    objects, remembers, onward = (
        c in seen for c in (phrases.objection, phrases.remember, phrases.onward)
    )
    return _Sentence(
        said, phrases, core, objects, remembers or bool(request), onward, bool(request)
    )


def _to_record(request: re.Match[str], phrases: Phrases) -> str:
    """The words around a request to record something, if they say what."""
    before, after = request.string[: request.start()], request.string[request.end() :]
    between = request.groupdict().get("between") or ""
    is_dictated = _DICTATES.search(request[0])
    for words, is_sure in (
        (after, is_dictated),
        (_NAMING.sub("", between), _NAMING.match(between)),
        (before, None),
    ):
        words = _ENCLOSED.sub(r"\1", words.strip(" ?？."))
        # "About the cache" names a subject, and leaves the rule itself to the agent.
        if subject := _SUBJECT.match(words):
            words, is_sure = words[subject.end() :], None
        is_whole = len(tokens.words(phrases.filler.sub("", words))) >= _FEWEST_RECORDED
        if is_whole and (is_sure or DIRECTS.search(words)):
            return words
    return ""


def _pointed_at(earlier: list[_Sentence]) -> list[_Sentence]:
    """What "this" means in "add this to AGENTS.md": the sentences before it, as many as fit."""
    meant: list[_Sentence] = []
    for sentence in reversed(earlier):
        size = sum(len(each.core) for each in (sentence, *meant))
        if sentence.records or size > _LONGEST or not _lasts(sentence._replace(records=True)):
            break
        meant[:0] = [sentence] * bool(sentence.core)
    if meant and meant[0].phrases.dangling.search(_unquoted(meant[0].core)):
        return []
    return meant if sum(len(tokens.words(s.core)) for s in meant) >= _FEWEST_RECORDED else []


def _signal(
    sentence: _Sentence, lead: _Sentence | None, is_reaction: bool, is_aside: bool
) -> str | None:
    """`is_aside` is for a message that is too short to be setting a task as well."""
    phrases, words = sentence.phrases, _unquoted(sentence.core)
    both = (sentence, lead or sentence)
    objects, is_craft = any(part.objects for part in both), phrases.craft.search(words)
    stated_as = "correction" if objects else "preference"
    if any(part.remembers for part in both):
        # "Remember the tests" only reminds.
        is_whole = len(tokens.words(words)) > 2 or _REMEMBER_TO.search(sentence.said)
        return "remember" if is_whole else None
    if any(part.onward for part in both):
        return stated_as
    if phrases.product.search(words) and not is_craft:
        return None
    if phrases.habit.search(words) or phrases.standing.search(words):
        return stated_as
    if (objects or is_reaction) and phrases.choice.search(words):
        return "correction"
    if objects and phrases.instruction.search(words):
        return "correction"
    return stated_as if is_aside and is_craft and phrases.general.search(words) else None


def _stands_alone(sentence: _Sentence) -> bool:
    words = _unquoted(sentence.core)
    return (
        _lasts(sentence)
        and len(tokens.words(sentence.core)) >= (2 if sentence.phrases is ENGLISH else 3)
        and (sentence.records or not sentence.phrases.dangling.search(words))
    )


def _lasts(sentence: _Sentence) -> bool:
    is_request = re.match(r"(?i)(?:can|could|would) you", sentence.said)
    is_open = sentence.core.endswith((":", "：") if is_request else (":", "：", "?", "？"))
    is_passing = not sentence.records and sentence.phrases.passing.search(_unquoted(sentence.core))
    # Without its secret, a sentence that told one has nothing left to say.
    is_secret = MASK in mask_secrets(sentence.said)
    return not (is_open or is_passing or is_secret) and len(sentence.core) <= _LONGEST


def _continues(statement: _Statement, sentence: _Sentence, signal: str | None) -> bool:
    """As "Use pnpm." after "Don't use npm.", or the same thing said again."""
    if (
        not _lasts(sentence)
        or sum(len(s.core) for s in (*statement.sentences, sentence)) > _LONGEST
    ):
        return False
    last = statement.sentences[-1].core
    forbids = re.match(r"(?i)(?:(?:do )?not|never|stop)\b|.*(?:不要|别|ないで)", uncontracted(last))
    if forbids and _GOES_ON.match(sentence.core):
        return True
    return bool(signal and _subjects(last) & _subjects(sentence.core))


def _finding(statement: _Statement, message: Message, project: str) -> Finding:
    parts, phrases = statement.sentences, statement.sentences[0].phrases
    text = (" " if phrases is ENGLISH else "").join(map(_worded, parts))
    words = _unquoted(parts[0].core)
    is_fact = not any(
        phrase.search(words)
        for phrase in (
            phrases.habit,
            phrases.standing,
            phrases.choice,
            phrases.instruction,
            phrases.personal,
        )
    )
    if statement.is_pointed_at or parts[0].records:
        intent: Intent = AddEntry(text, into=SHARED_FILE)
    elif statement.signal == "remember" and is_fact and not _REMEMBER_TO.search(parts[0].said):
        intent = AddEntry(text)
    else:
        text = phrases.within.format(project=project) + text if phrases.local.search(text) else text
        intent = AddToProfile(text)
    return Finding(statement.signal, text, intent, (Quotation(_span(parts, message), message),))


def _worded(sentence: _Sentence) -> str:
    text = sentence.core.rstrip(".!?。！？,，、 ")
    if sentence.phrases is not ENGLISH:
        return text + "。"
    for first_person, third in _THIRD_PERSON:
        text = re.sub(f"(?i)^(?:{first_person})", third, text)
    # A fact may open with a name, such as pnpm or src/app.py, whose case matters.
    is_word = re.match(r"[a-z'’]+[ ,]", text) and not re.match(r"\w+ (?:is|are|needs)\b", text)
    return (capitalised(text) if is_word else text) + "."


def _span(parts: list[_Sentence], message: Message) -> str:
    """The message's own characters, from the first sentence to the last."""
    words = [re.escape(word) for part in parts for word in part.said.split()]
    found = re.search(r"[\s*•\d.)-]*?".join(words), message.text)
    return found[0] if found else parts[0].said


def _is_echo(said: str, outputs: list[str]) -> bool:
    if len(said.encode(errors="replace")) < _ECHO:
        return False
    longest, sought = max(said.split(), key=len), normalised(said)
    return any(longest in output and sought in normalised(output) for output in outputs)


def _unquoted(text: str) -> str:
    return _QUOTED.sub("X", text)


def _subjects(text: str) -> set[str]:
    return {term for term in tokens.terms(text) if len(term) > 1} - _COMMON
