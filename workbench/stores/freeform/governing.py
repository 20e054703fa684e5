"""What governs an entry: the headings above it and the lead-in of its list, joined as one label.

Whatever stands above an entry is carried, in any language and whatever it says. Only a name that
is known to say nothing (the file, the kind of entry, a date) is left out, so a word that these
lists lack costs a longer title and never a meaning.
"""

import re
from functools import lru_cache

from workbench.model.entry import Entry
from workbench.stores.freeform.labels import DATE
from workbench.text.markdown import plain
from workbench.text.negation import reservations

JOINT = " › "
_IN_A_TITLE = 60

_KINDS = (
    r"lessons?|learn(?:ings?|ed|t)|memor(?:y|ies)|notes?|rules?|facts?|knowledge|hypothes[ie]s"
    r"|entries|log|insights?|patterns?|takeaways?|findings?|profile|index|instructions|guidelines"
)
_KINDS_IN_CHINESE = "经验|教训|教訓|学习|记录|记忆|规则|笔记|条目|知识|假设|总结"
_NAMES_A_KIND = re.compile(rf"\b(?:{_KINDS})\b|{_KINDS_IN_CHINESE}", re.I)
_SAYS_NOTHING = re.compile(
    rf"(?:\b(?:{_KINDS}|active|current|confirmed|recent|latest|key|general|misc|miscellaneous|other"
    r"|project|sessions?|user|topics?|summary|overview|details|auto|applied|and|so far|the|my|our"
    rf"|from|md|what (?:i|we) learn(?:ed|t))\b|{_KINDS_IN_CHINESE}|[\d\s.,:：&/#()（）—–-])*+",
    re.I,
)
_MONTHS = "January February March April May June July August September October November December"
_WHEN = rf"(?:{DATE}|(?:{_MONTHS.replace(' ', '|')})(?: \d{{4}}|$)|\d{{4}}-\d\d\b)"
# A date that opens or ends a name. One inside it, as in "Not before 2026-03-01", is a condition.
_DATED = re.compile(
    rf"^(?:Session:? )?[\[(]?{_WHEN}[\])]?"
    rf"|\s*[(（](?i:(?:added|updated|as of|verified) )?{_WHEN}[)）]"
    rf"|(?: [—–|-]|[,:]) {_WHEN}$"
)
_NUMBER = re.compile(
    r"^(?:\d{1,3}(?:\.\d{1,3})*[.)]\s|\d{1,3}(?:\.\d{1,3})+\s|[一二三四五六七八九十]+、)"
)
_WORDS = re.compile(r"[^\W_]+")


@lru_cache(maxsize=1024)
def label_of(name: str) -> str:
    """What a heading or a lead-in says of the entries below it, or "" if nothing."""
    said = _NUMBER.sub("", _DATED.sub("", plain(name))).strip(" :：—–|.。").removeprefix("- ")
    has_words = _WORDS.search(said)
    # A sign alone, such as a cross, may be all that forbids. Beside a kind's name, so may it.
    bare = said.lstrip("📝📚📌📋🧠💡🎓📖🔑 ") if has_words else said
    return "" if _SAYS_NOTHING.fullmatch(bare) else said


def title_label(title: str, path: str, *, is_section: bool) -> str:
    """The same for a file's first heading, which mostly names the file.

    It `is_section` when it has no subheadings, or when others of its level follow.
    """
    said = label_of(title)
    if not said or _NAMES_A_KIND.search(said):
        return said if said and reservations(said) and len(said.split()) <= 4 else ""
    if reservations(said):
        return said
    words = _WORDS.findall(said.casefold())
    is_a_name = (len(words) == 1 and said.isascii()) or words[:1] == ["about"]
    in_path = not set(words).isdisjoint(_WORDS.findall(path.casefold().removesuffix(".md")))
    return said if is_section and not (is_a_name or in_path) else ""


def label_for(governors: tuple[str, ...], text: str) -> str:
    """`governors` as one label, less the innermost if `text` opens by saying it again."""
    if governors and _opens_with(text, governors[-1]):
        governors = governors[:-1]
    label = JOINT.join(governors)
    return "" if text.startswith(f"{label}:") else label


def _opens_with(text: str, name: str) -> bool:
    text = text[: len(name) + 8].lstrip("*_`")
    return text.casefold().startswith(name.casefold()) and not text[len(name) :][:1].isalnum()


def governed(entry: Entry, sections: tuple[str, ...], label: str) -> Entry:
    """`entry` under these headings, with `label` opening its title and its text."""
    if not label:
        return entry._replace(section=_plain(sections)) if sections else entry
    # A fence, a table or a list has to start its line.
    gap = "\n" if entry.text.startswith(("```", "~~~", "|", "- ", "* ", "> ", "#")) else " "
    return entry._replace(
        section=_plain(sections),
        label=label,
        bare_title=entry.title,
        title=f"{_in_brief(label)}: {entry.title}",
        text=f"{label}:{gap}{entry.text}",
    )


@lru_cache(maxsize=256)
def _plain(sections: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, map(plain, sections)))


@lru_cache(maxsize=256)
def _in_brief(label: str) -> str:
    """A long part keeps both its ends: a lead-in says "must not" last, and a heading first."""
    return JOINT.join(
        part if len(part) <= _IN_A_TITLE + 10 else _both_ends(part) for part in label.split(JOINT)
    )


def _both_ends(part: str) -> str:
    half = _IN_A_TITLE // 2
    return f"{part[:half].rsplit(' ', 1)[0]}… {part[-half:].split(' ', 1)[-1]}"
