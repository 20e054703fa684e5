"""The entries that are relevant to a prompt, and none when nothing is.

A search always has a best hit. Here the index only finds candidates. Each is scored by BM25F, in
which what an entry is about outweighs what it mentions. It must then stand out from the other
candidates, and clear a bar. The score is scaled so that one bar suits every store and prompt.
`benchmarks/relevance.py` measures it.
"""

import math
import posixpath
from functools import lru_cache
from itertools import filterfalse, pairwise
from typing import NamedTuple

from tantivy import DocAddress, Query, Searcher

from workbench.model.entry import Entry
from workbench.search.fulltext import WORDS
from workbench.search.query import all_of, any_of, unscored
from workbench.search.records import Feature, feature_query
from workbench.search.snapshot import Snapshot
from workbench.text import tokens
from workbench.text.sentences import first_sentence
from workbench.text.tokens import ANALYZERS, STOP_WORDS


def _stems(words: str) -> frozenset[str]:
    return frozenset(ANALYZERS["stemmed"].analyze(words))


# They say nothing.
EMPTY = _stems(" ".join(STOP_WORDS)) | _stems(
    """able above actually after again ago ahead all almost along already also although always
    among another anyone anything anyway anywhere arent around ask away because before behind
    being below beside best better between both briefly cannot cant certain come continue cool
    couldnt currently d didnt doesnt doing done dont down during each either else enough etc even
    ever every everyone everything exactly explain few fine first further get give go goes going
    gone good got great hasnt havent hello help here hey hi however instead isnt just keep kind
    know last later least less let like likely little ll look lot m made make many may maybe mean
    might mine more most much must myself need neither never new next nice no nobody none nor not
    nothing now off often oh ok okay once one only onto other otherwise out over own per perhaps
    please pretty probably put quite rather re really right said same say see seem several shall
    shouldnt since some someone something sometimes soon sorry still such sure take tell thank
    thing think though three through till today together tomorrow tonight too took toward try two
    under unless until up upon use used usually ve versus very via vs want wasnt way well went
    whatever whenever whether while whole within without wont wouldnt yeah yes yesterday yet
    yourself"""
)
# They say something, but one alone is chance.
WEAK = _stems(
    """accept across act action add age agree allow amount answer app appear apply approach area
    avoid back bad base basic become begin believe big bit black blue body book bottom break
    bring broken buy call capital care careful carry case cause change check child choose clean
    clear close code cold common compare complete consider contain correct count course cover
    create current cut data day deal decide deep describe detail difference different direct
    discuss drive drop early easy effect end ensure enter exact example exist expect experience
    face fact fail fall family far fast favorite feature feel file fill final find finish fix
    follow form found four free friend front full fun general green group grow half hand handle
    happen hard head hear high history hit hold home hope hot hour human idea implement
    important improve include increase information inside interest issue item join land large
    late lead learn leave left level life light line list live local long lose love low main
    major man manage mark matter meet mention method mind minute miss moment month morning move
    name natural near night normal note number object offer old open option order outside part
    pass past people period person pick piece place plan play point possible power prefer
    prepare present problem process produce program project proper provide public purpose
    question quick raise reach read ready real reason receive recent recommend red relate remain
    remember remove require rest result return round rule run save second send sense serve set
    share short show side sign simple single sit size small solve sort sound speak special
    specific spend stand start state stay step stop story strong study stuff suggest summarize
    summary support system talk task team term text time tip top topic total treat true turn
    type understand update user value view visit wait walk watch week weekend white win word
    work world write wrong year"""
)
# What people ask for in every project. Alone, they bring only a rule that is about them.
CHORES = _stems("branch changelog chore commit doc merge pr pull push readme refactor test todo")

# Chinese has no spaces, so these cut a sentence into the stretches that carry its meaning.
EMPTY_CHARACTERS = frozenset("的了吗呢吧啊呀嘛是我你他她它们这那哪很也都就把被给和或请帮么谁啥")
EMPTY_PAIRS = frozenset(
    """怎么 什么 如何 为何 一下 一个 一些 一直 一定 一首 可以 可能 能否 需要 应该 必须 不要
    不能 不是 没有 现在 今天 明天 昨天 时候 之前 之后 以后 然后 因为 所以 但是 如果 还是
    已经 所有 每次 总是 关于 知道 告诉 谢谢 继续 看看 使用 进行 注意 怎样 么样 多少 比较
    非常 想要""".split()  # noqa: SIM905
)
WEAK_PAIRS = frozenset(
    """问题 方法 方式 时间 内容 文件 代码 项目 功能 工作 用户 系统 数据 结果 情况 地方 东西
    事情 开始 完成 修改 添加 增加 创建 更新 处理 解决 实现 运行 检查 推荐 介绍 解释 建议
    计划 简单 重要 不同 相关 支持 选择 发现 出现 通过 提供 保持 避免 学习""".split()  # noqa: SIM905
)


# A pasted log has its question at one end or the other.
_PROMPT_ENDS = 1500
_ENTRY_CHARACTERS = 5000
_QUERY_FEATURES = 24
_SPARE_CANDIDATES, _CANDIDATES = 3, 12
# A word that more entries have is slow to search by. It only adds to the score, if rarer words
# find enough candidates.
_COMMON = 5000
_OPENING_CHARACTERS = 400
# The type of a conventional commit says nothing of its subject. Its scope names only an area.
_COMMIT_TYPES = frozenset("feat fix chore docs refactor test style ci build perf".split())  # noqa: SIM905

# How many mentions in the text a word counts for in each other place.
_PLACES = {"title": 10, "tags": 16, "section": 2, "gist": 2, "opening": 3, "files": 1}
# BM25's k1 and b. The first is high, so that one passing mention counts for little.
_SATURATION, _LENGTH_PENALTY = 8, 0.75
_WEAK, _SCOPE = 0.7, 0.4
# For an entry that has no telling word of the prompt in its title or tags.
_IN_PASSING = 0.65
# Two words that stand together on both sides are a phrase, not a coincidence.
_TOGETHER = 0.3
# A store with fewer entries says little about which words are rare in its project.
_TELLING_STORE = 25
# Beyond this size, rarity alone keeps chance matches down.
_LARGE_STORE = 500
_BAR, _PER_WEIGHT, _PER_SIZE, _PER_FAMILIAR = 0.19, 0.45, 0.2, 0.33
# Where many entries match as well, the prompt names their area, and not the subject of any. So this
# share of what the fourth to sixth candidates score is taken from each.
_CROWD, _CROWDING = slice(3, 6), 0.5
# Each further entry must score this much more, and a share of the best score.
_PER_RANK, _SHARE_OF_BEST = 0.08, 0.45


class Match(NamedTuple):
    entry: Entry
    # 1 is just enough.
    score: float
    # The prompt's words that the entry has, the weightiest first, each with its best place.
    words: tuple[tuple[str, str], ...]


class _Prompt(NamedTuple):
    features: tuple[Feature, ...]
    # Of each feature, in any store.
    worth: dict[Feature, float]
    spelled: dict[str, str]
    # Whether its words have only ASCII letters and digits.
    is_plain: bool


class _Candidate(NamedTuple):
    entry: Entry
    # Stems with a space on each side, by place.
    places: dict[str, str]
    length: int


class _Scored(NamedTuple):
    entry: Entry
    score: float
    words: tuple[tuple[str, str], ...]
    # The prompt has half of its title. A subject that most of the store shares has no rare word,
    # and is a subject all the same.
    is_named: bool


def most_relevant(snapshot: Snapshot, text: str, among: Query, limit: int) -> list[Match]:
    """Best first."""
    searcher, prompt, size = snapshot.searcher, _prompt(text), snapshot.catalog.documents
    having = {feature: _entries_having(searcher, feature) for feature in prompt.worth}
    worth = _without_straddlers(prompt, having)
    weights = {feature: worth[feature] * _rarity(having[feature], size) for feature in worth}
    known = sorted(filter(having.__getitem__, weights), key=weights.__getitem__, reverse=True)
    if all(map(_is_weak, known)):
        return []

    def best(features: list[Feature], count: int) -> list[DocAddress]:
        wanted = any_of(Query.boost_query(feature_query(f), weights[f]) for f in features)
        hits = searcher.search(all_of([wanted, unscored(among)]), count, count=False).hits
        return [address for _, address in hits]

    sought, count = known[:_QUERY_FEATURES], min(limit + _SPARE_CANDIDATES, _CANDIDATES)
    rare = [feature for feature in sought if having[feature] <= _COMMON]
    found = best(rare, count) if rare != sought and not all(map(_is_weak, rare)) else []
    found = found if len(found) == count else best(sought, count)
    candidates = [_candidate(snapshot.entry(address), prompt.is_plain) for address in found]
    usual_length = sum(each.length for each in candidates) / max(len(candidates), 1)
    familiar = sum(map(worth.__getitem__, known)) / sum(worth.values())
    bar = _bar(sum(weights.values()), familiar, size)
    scored = (_scored(each, prompt, weights, usual_length) for each in candidates)
    return _standing_out(sorted(scored, key=lambda each: -each.score), bar)[:limit]


def _standing_out(ranked: list[_Scored], bar: float) -> list[Match]:
    chance = _CROWDING * sum(each.score for each in ranked[_CROWD]) / (_CROWD.stop - _CROWD.start)
    scores = [(each.score - chance) / bar for each in ranked]
    return [
        Match(each.entry, max(score, 1), each.words)
        for rank, (each, score) in enumerate(zip(ranked, scores, strict=True))
        if each.is_named or score >= max(1 + rank * _PER_RANK, _SHARE_OF_BEST * scores[0])
    ]


def _bar(weight: float, familiar: float, size: int) -> float:
    """A longer prompt and a larger store have more chances to match. A prompt with few words that
    the store knows is probably about something else, though a small store knows few words."""
    trust = min(size / _TELLING_STORE, 1)
    for_length = math.pow(max(weight, 1), _PER_WEIGHT)
    for_size = math.pow(min(size, _LARGE_STORE) / _TELLING_STORE, _PER_SIZE)
    return _BAR * for_length * for_size / math.pow(familiar, trust * _PER_FAMILIAR)


def _without_straddlers(prompt: _Prompt, having: dict[Feature, int]) -> dict[Feature, float]:
    """An unknown pair of characters that overlaps a known one is the gap between two words."""
    pairs = [(a, b) for a, b in pairwise(prompt.features) if len(a) == len(b) == 2 and a[1] == b[0]]
    gaps = {b if having[a] else a for a, b in pairs if bool(having[a]) != bool(having[b])}
    return {feature: worth for feature, worth in prompt.worth.items() if feature not in gaps}


def _scored(
    candidate: _Candidate, prompt: _Prompt, weights: dict[Feature, float], usual_length: float
) -> _Scored:
    entry, places, length = candidate
    dilution = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / max(usual_length, 1)
    parts: dict[Feature, float] = {}
    best_place: dict[Feature, str] = {}
    for feature, weight in weights.items():
        needle = _spaced(feature)
        found = [place for place in _PLACES if needle in places[place]]
        if (
            mentions := sum(map(_PLACES.__getitem__, found))
            + places["text"].count(needle) / dilution
        ):
            parts[feature] = weight * mentions / (mentions + _SATURATION)
            best_place[feature] = found[0] if found else "text"
    telling = [f for f in parts if not _is_weak(f) and (f[0] not in CHORES or entry.kind == "rule")]
    if not telling:
        return _Scored(entry, 0, (), False)
    score = sum(parts.values())
    for one, other in set(pairwise(prompt.features)):
        if one != other and one in parts and other in parts:
            phrase = _spaced(one + other[len(one) > 1 and one[-1] == other[0] :])
            if any(phrase in stems for stems in places.values()):
                score += _TOGETHER * min(weights[one], weights[other])
    if not any(best_place[feature] in ("title", "tags") for feature in telling):
        score *= _IN_PASSING
    named = [feature for feature in telling if best_place[feature] == "title"]
    is_named = len(named) > 1 and 2 * len(named) >= len(places["title"].split())
    ranked = sorted(parts, key=parts.__getitem__, reverse=True)
    words = (("".join(prompt.spelled.get(stem, stem) for stem in f), best_place[f]) for f in ranked)
    return _Scored(entry, score, tuple(words), is_named)


def _candidate(entry: Entry, is_plain: bool) -> _Candidate:
    own = entry.own_text[:_ENTRY_CHARACTERS]
    is_whole_file = entry.line == 1 and entry.store in ("solutions", "claude_memory")
    name = entry.path.rpartition("/")[2].removesuffix(".md") if is_whole_file else ""
    cited = [code for code in own.split("`")[1::2] if "." in code and " " not in code]
    cited += [value for label, value in entry.fields if "file" in label.casefold()]
    is_cut = entry.title.endswith("…")
    places = {
        "title": (entry.description or first_sentence(own)) if is_cut else entry.own_title,
        "tags": " ".join([*entry.tags, entry.domain or "", entry.category or "", name]),
        "section": entry.label or entry.heading,
        "files": " ".join(posixpath.splitext(posixpath.basename(path))[0] for path in cited),
        "gist": entry.extract or own,
        "opening": own[:_OPENING_CHARACTERS],
        "text": "\n".join([*(value for _, value in entry.fields), own])[:_ENTRY_CHARACTERS],
    }
    # So that gitlab finds GitLab.
    for place in ("title", "tags"):
        places[place] = " ".join([places[place], *tokens.identifiers(places[place])])
    stems = {text: _stems_of(text, is_plain) for text in places.values()}
    spaced = {place: _spaced(stems[text]) for place, text in places.items()}
    return _Candidate(entry, spaced, len(stems[places["text"]]))


@lru_cache(maxsize=64)
def _stems_of(text: str, is_plain: bool) -> list[str]:
    """Places repeat one another, and candidates share their tags and sections."""
    if is_plain:  # No other character can match, and ASCII is split several times quicker.
        text = tokens.fold(text).encode("ascii", "replace").decode()
        text = text.replace("#", " ").replace("+", " ")
    return [*filterfalse(EMPTY.__contains__, _split(text))] if text.strip() else []


def _spaced(stems: Feature | list[str]) -> str:
    """Two spaces between stems, so that neighbours can both be counted."""
    return f" {'  '.join(stems)} "


def _is_weak(feature: Feature) -> bool:
    word = "".join(feature)
    return word in WEAK or word in WEAK_PAIRS or word.isdecimal()


def _rarity(having: int, size: int) -> float:
    """Inverse document frequency, from 0 to 1. A small store is taken for part of a larger one."""
    size = max(size, having, _TELLING_STORE) + 1
    return math.log(size / (having + 0.5)) / math.log(2 * size)


def _entries_having(searcher: Searcher, feature: Feature) -> int:
    having = min(searcher.doc_freq(WORDS, part) for part in feature)
    if having and len(feature) > 1:
        having = searcher.search(unscored(feature_query(feature)), 1).count  # type: ignore[attr-defined]
    return having


@lru_cache(maxsize=1)
def _prompt(text: str) -> _Prompt:
    if len(text) > 2 * _PROMPT_ENDS:
        text = f"{text[:_PROMPT_ENDS]}\n{text[-_PROMPT_ENDS:]}"
    scope, subject = _scope_and_subject(text)
    text = f"{scope} {subject}"
    words = tokens.words(tokens.encodable(text))
    stems = ANALYZERS["stemmed"].analyze(" ".join(words))
    features, letters = _features(stems), "".join(stems)
    is_plain = letters.isascii() and letters.isalnum()
    worth = {
        # Pairs of characters overlap, and so share their worth.
        f: (_WEAK if _is_weak(f) or f[0] in CHORES else 1) / math.sqrt(len(f))
        for f in features
    }
    if scope:
        for feature in worth.keys() - _features(_split(subject)):
            worth[feature] *= _SCOPE
    return _Prompt(tuple(features), worth, dict(zip(stems, words, strict=False)), is_plain)


def _scope_and_subject(text: str) -> tuple[str, str]:
    """Of a prompt in the form "fix(scope): subject". Any other prompt is all subject."""
    head, colon, subject = text.partition(":")
    commit_type, _, scope = head.strip().removesuffix("!").partition("(")
    return (scope, subject) if colon and commit_type in _COMMIT_TYPES else ("", text)


def _split(text: str) -> list[str]:
    return ANALYZERS["stemmed"].analyze(tokens.spaced_words(tokens.encodable(text))[0])


def _features(stems: list[str]) -> list[Feature]:
    """In the order of the text, less what says nothing."""
    dense = {stem for stem in set(stems) if len(stem) == 1 and _is_dense(stem)}
    empty = {
        at + offset
        for at, pair in enumerate(pairwise(stems) if dense else ())
        if "".join(pair) in EMPTY_PAIRS
        for offset in (0, 1)
    }
    dense -= EMPTY_CHARACTERS
    found: list[Feature] = []
    for at, (stem, following) in enumerate(pairwise([*stems, ""])):
        if stem in dense and following in dense and empty.isdisjoint((at, at + 1)):
            found.append((stem, following))
        elif len(stem) > 1 and stem not in EMPTY:
            found.append((stem,))
    return found


def _is_dense(character: str) -> bool:
    return character not in "。、" and tokens.is_dense(character)
