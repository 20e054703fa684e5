"""What should not reach an agent, a rule or a kept transcript unnoticed.

Secrets and text in <private> tags are found as spans, and both are masked in the same way.
"""

import re
from collections.abc import Iterable, Iterator

from workbench.text.strings import visible

MASK = "[secret]"
# Raise it when more is found, and what was kept before is masked again as it is read.
EDITION = 2

_Span = tuple[int, int]

# Whatever can fail after a repeat has a bound, or the time would grow with the square of a text.
# Each pattern opens with a literal, which lets the search skip ahead quickly.
_TOKENS = (
    r"sk(?<![A-Za-z0-9]sk)(?:-|_live_|_test_)[\w-]{20,}",
    r"gh[pousr]_[A-Za-z0-9]{30,}",
    r"github_pat_\w{30,}",
    r"glpat-[\w-]{20,}",
    r"xox[abeprs]-[\w-]{10,}",
    r"A[KS]IA[0-9A-Z]{16}",
    r"AIza[\w-]{35}",
    r"hf_[A-Za-z0-9]{30,}",
    r"npm_[A-Za-z0-9]{36}",
    r"hooks\.slack\.com/services/[\w/]{20,}",
    r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
)
_TOKEN = "|".join(_TOKENS)
# Looking for these first spares most texts the patterns, which are several times slower.
_TOKEN_CUES = (
    *("sk-", "sk_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_", "glpat"),
    *("xox", "AKIA", "ASIA", "AIza", "hf_", "npm_", "eyJ", "hooks.slack"),
)

# A key's lines are known by their length, whatever a viewer, a diff or a quote puts between them.
_KEY_MARK = r"-----(BEGIN|END) [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_KEY_LINES = r"(?:(?:(?!-----)[\s\S]){0,200}?[A-Za-z0-9+/=]{40,}+)++"
_KEY_END = r"-----END [A-Z ]{1,32}-----"
_KEY_BODY = rf"{_KEY_LINES}(?:[\s\S]{{0,240}}?{_KEY_END})?|[A-Za-z0-9+/=\s\\:,]*+(?:{_KEY_END})?"
_LONGEST_KEY = 16_000

_NAME_CUES = ("pass", "pwd", "secret", "token", "key")
_ASSIGNED = r"""\w{0,16}\\?["']?[ \t]{0,3}[:=]"""
_FLAG_CUE = r"--[a-z-]{0,30}(?:pass|pwd|secret|token|key)"
_LOGIN_CUE = r"://[^\s/:@]{0,64}:[^\s/]{3,200}@"
_OTHER_CUES = ("bearer ", "basic ", " -u ", "--user ")
_SECRET_NAME = r"(?:passw(?:or)?d|passphrase|secret\w{0,12}|token|(?:api|access|private)[ _-]?key)"
_QUOTED = r"""\\?["'][^\s"'$<{][^\s"']{7,200}["']"""
# Punctuation inside a value is part of it, unless another setting or command starts there.
_VALUE = r"[\w+/=!@#%.*^~?$-]"
_TAIL = rf"(?:(?:&(?![\w.-]+=)|[,;:|)<>]++(?![\w.-]+[=:])){_VALUE}++)*+"
# A value with no digit is most often code or prose, unless it is quoted.
_BARE = (
    rf"(?![$*~?^])(?=(?:{_VALUE}|&){{0,200}}\d)(?=(?:{_VALUE}|&){{8}})"
    rf"(?!{_VALUE}{{1,200}}+[(\[]){_VALUE}++{_TAIL}"
)
# Another flag follows, or the command ends: at its line, its quotes or a shell's operator.
_ARGUMENT_ENDS = r"""(?= --?[a-z]|[ \t]{0,3}(?:$|[\r\n|\\>]|&&)|["'`])"""
# What each alternative captures stays.
_NAMED = (
    # The environment's style: a password of any shape, and any long key with a digit.
    r"((?:PASSW(?:OR)?D|_PASS|_PWD)=)(?![A-Z_]+\b(?![&!@#%])|(?i:password|false)\b|[\w.]+[(\[])"
    r"""[\w!@#%+][^\s"'`\\]{4,200}[^\s"'`\\,;)]"""
    r"|(_KEY=)(?=[\w+/=-]{0,200}\d)[\w+/=-]{16,}"
    # A connection string. PWD alone is the shell's folder.
    r"|(?i:((?<=[\w}];)(?:pwd|password|accountkey)=|(?<=; )(?-i:Pwd|Password|PWD)="
    r"|\b(?-i:Pwd|Password|PWD)=(?=[^\s;]{1,200};\w)|\b(?-i:Pwd)=(?=[^\s;]{1,200};))"
    r"""(?:\{[\w.]{0,200}+[^\s}][^\n}]{0,200}+\}|[^\s;"'`$<{%/*][^\s;"'`]{2,200}))"""
    rf"""|(?i:((?:{_SECRET_NAME}|_pass|\bpwd(?![ \t]*[:=][ \t]*["']?[/~]))"""
    rf"""\\?["']?[ \t]{{0,3}}[:=][ \t]{{0,3}})(?:{_QUOTED}|{_BARE}))"""
    rf"|(?i:(--(?!no-)[a-z-]{{0,30}}(?:{_SECRET_NAME}|(?<=-)pass|pwd|(?:auth|license)-key)[ =])"
    rf"(?!-)(?:{_QUOTED}|{_BARE}|(?-i:(?=[A-Z]*[a-z])"
    # A shorter word is a value only where no sentence could go on like that.
    rf"(?:[A-Za-z]{{16,}}\b|(?<==)[A-Za-z]{{8,}}+(?!\S)|[A-Za-z]{{8,}}+{_ARGUMENT_ENDS}))))"
    r"|(?i:((?:bearer|basic) )(?=[\w.+/=~-]{0,200}\d)[\w.+/=~-]{16,})"
    r"""|(://[^\s/:@]{0,64}:)[^\s/"'@$<{][^\s/"'<{]{2,200}(?=@)"""
    # As curl takes it. Digits alone are a user and a group.
    r"|( (?:-u|--user) [\w.@-]{1,64}:)(?=\S{0,200}\d)(?=\d{0,200}[A-Za-z])[^\s$<{]{6,200}"
)
# What release 0.1.0 left behind its mask: the end of a password, or the lines of a key.
_LEFT_OVER = (
    rf"\[secret\](?:(?=[^\n]{{0,80}}?(?<![\w/])[A-Za-z0-9+/]{{64,76}}\r?\n){_KEY_LINES}"
    rf"|(?=[&*^~$?]\w){_VALUE}*+{_TAIL})"
)

# In a sentence: a word with a digit that is no path, size or encoding, or a quoted password.
_IS = r"(?: (?:for|of|on)(?: [\w.@-]{1,40}){1,3}?)?(?: is| was|'s)(?: now| just| still)?:? "
# Or a word that ends the clause and doesn't describe a password, as "expired" and "secure" do.
_DESCRIBES = (
    r"(?:[a-z-]*(?:ed|ing|[ai]ble|ive|[ae]nt|al|ly|ous|ful|less|[ao]ry|ic|tion|en|wn)"
    r"|(?:in|un|non-?)?(?:correct|valid|secure|safe|set|empty|null|unique|strong|simple|random)"
    r"|secret|private|plain-?text|clear-?text|default|enough|there|below|above|\w+where)\b(?!-)"
)
_SPOKEN = (
    r"(?-i:(?=[A-Za-z]*(?:[a-z][A-Z]|[!@#%&*$]+[A-Za-z])))[a-z][a-z!@#%&*$_-]{5,200}+(?![(.]\w)"
    rf"|(?!{_DESCRIBES})(?:[a-z][a-z_-]{{13,200}}+(?![(.]\w)"
    r"""|[a-z][a-z_-]{5,200}+(?=[.,;!)"'`]*(?:$|\r?\n)|[.,;!)"'`]+ | (?:and|but|so|if|for) ))"""
)
_TOLD = (
    rf"(?i)((?:pass(?:word|wd|phrase|code)(?:{_IS}| to )|(?:secret|token|api[ _-]?key){_IS}"
    r"""|密码[是为:：] ?)["'`]?)"""
    r"""(?=[^\s"'`]{0,200}\d)(?!(?:base|sha|utf|md|argon|pbkdf|oauth|aes)-?\d|\d+[-+]|https?:)"""
    r"[\w!@#%][!#-&(-_a-~]{4,200}[\w!@#%=*$]"
    rf"""|(pass(?:word|phrase){_IS})["'][^\s"'$<{{\[][^\n"']{{5,200}}["']"""
    rf"|((?:pass(?:word|wd|phrase|code){_IS}|密码[是为:：] ?"
    rf"|(?:set|changed?) (?:\w{{1,20}} ){{1,2}}password to )`?)(?:{_SPOKEN})"
)
_TOLD_CUE = rf"""[a-z]{{0,6}}+(?:{_IS}| to )(?:["']|\S{{0,200}}\d)"""
_SPOKEN_CUE = rf"pass(?:word|wd|phrase|code)(?:{_IS}| to )"
# To other programs -p is a port or a switch, as it is to `find` and `docker run` beside these.
_PROGRAMS = ("mysql", "mariadb", "sshpass", "mongo", "docker login")
_ARGUMENTS = r"(?: +[^\s|;&]{1,200}+){0,12}? +"
_AFTER_P = (
    rf"((?:mysql|mariadb)[\w-]{{0,12}}{_ARGUMENTS}-p(?!rint|ath|erm|rune)|sshpass -p ?"
    rf"|(?:mongo(?:sh|dump|restore)|docker login){_ARGUMENTS}-p )(?!\d+:\d)"
    r"""(?:'[^'\n]{1,200}'|"[^"$\n]{1,200}"|[^\s"'`$<{\[\\-][^\s"'`;]{3,200})"""
)
# In backticks, the tag is only being talked about.
_PRIVATE_TAG = r"(?i)<(?:(?<!`<)|(?!/?private>`))(/?)private\s{0,8}>"
_SHORTEST_REPEATED = 6


def mask_secrets(text: str, *, loosely: bool = False) -> str:
    """`loosely` is for what a person typed and for excerpts, where a tag may lack its partner.

    Elsewhere a lone <private> is most often a log's own placeholder.
    """
    kept: list[str] = []
    position = 0
    for start, end in _spans(text, loosely):
        kept += text[position:start], MASK
        position = end
    return "".join(kept) + text[position:]


def secrets_in(text: str, *, loosely: bool = False) -> list[str]:
    """What `mask_secrets` would hide."""
    return [text[start:end] for start, end in _spans(text, loosely)]


def mask_excerpt(text: str, secrets: Iterable[str]) -> str:
    """For words drawn from a text with these `secrets`, which may have lost what marked them."""
    for secret in secrets:
        if len(words := _words(text)) >= _SHORTEST_REPEATED and words in _words(secret):
            return MASK
        if len(inner := re.sub(_PRIVATE_TAG, "", secret).strip("\"' \n")) >= _SHORTEST_REPEATED:
            text = text.replace(inner, MASK)
    return mask_secrets(text, loosely=True)


def hazards(text: str) -> list[str]:
    """Warnings about `text`, to show before an agent is given it."""
    found = []
    if hidden := sorted(char for char in set(text) if visible(char) != char):
        points = ", ".join(f"U+{ord(char):04X}" for char in hidden[:5])
        found.append(f"The text holds invisible characters ({points})")
    if secrets_in(text):
        found.append("The text holds what looks like a secret")
    return found


def _spans(text: str, loosely: bool) -> list[_Span]:
    """In order, and apart from one another."""
    lowered = text.lower()
    found: list[_Span] = []
    if "private" in lowered:
        found += *_private(text, loosely), *_keys(text)
    for pattern in _patterns(text, lowered):
        matches = re.finditer(pattern, text, re.A)
        found += ((m.end(m.lastindex) if m.lastindex else m.start(), m.end()) for m in matches)
    joined: list[_Span] = []
    for start, end in sorted(found):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        elif text[start:end].strip("\\\"'") != MASK:
            joined.append((start, end))
    return joined


def _patterns(text: str, lowered: str) -> list[str]:
    """Those that can match."""
    patterns = [_TOKEN] if _holds(text, _TOKEN_CUES) else []
    is_assigned = is_told = False
    for cue in _NAME_CUES:
        if cue in lowered:
            is_assigned = is_assigned or bool(re.search(cue + _ASSIGNED, lowered))
            is_told = is_told or bool(re.search(cue + _TOLD_CUE, lowered))
    if is_assigned or _holds(lowered, _OTHER_CUES) or _has_flag_or_login(lowered):
        patterns.append(_NAMED)
    if is_told or "密码" in text or ("pass" in lowered and re.search(_SPOKEN_CUE, lowered)):
        patterns.append(_TOLD)
    if " -p" in text and _holds(text, _PROGRAMS):
        patterns.append(_AFTER_P)
    if MASK in text:
        patterns.append(_LEFT_OVER)
    return patterns


def _has_flag_or_login(lowered: str) -> bool:
    return ("--" in lowered and bool(re.search(_FLAG_CUE, lowered))) or (
        "://" in lowered and bool(re.search(_LOGIN_CUE, lowered))
    )


def _private(text: str, loosely: bool) -> Iterator[_Span]:
    opened: list[int] = []
    for tag in re.finditer(_PRIVATE_TAG, text):
        if not tag[1]:
            opened.append(tag.start())
        elif opened or loosely:
            yield opened.pop() if opened else 0, tag.end()
    if opened and loosely:
        yield opened[0], len(text)


def _keys(text: str) -> Iterator[_Span]:
    """From either mark, since a viewer may show only the start of a key or its end."""
    done = 0
    for mark in re.finditer(_KEY_MARK, text):
        if mark.start() < done:
            continue
        if mark[1] == "BEGIN":
            body = re.compile(_KEY_BODY).match(text, mark.end())
            yield mark.start(), (done := body.end() if body else mark.end())
        else:
            above = text[max(mark.start() - _LONGEST_KEY, done) : mark.start()]
            if lines := re.match(_KEY_LINES, above[::-1]):
                yield mark.start() - lines.end(), mark.end()
            done = mark.end()


def _words(text: str) -> str:
    return "".join(filter(str.isalnum, text.replace(MASK, "").casefold()))


def _holds(text: str, cues: tuple[str, ...]) -> bool:
    for cue in cues:  # noqa: SIM110  A loop is quicker than `any`, and every message comes here.
        if cue in text:
            return True
    return False
