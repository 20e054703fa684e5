"""Invented notes with the statistics of real ones: a few common words and a very long tail."""

import random
from functools import cache
from itertools import accumulate

_GLUE = """the the the a a to to of in and is for on when with it that not be before after from
    by if are so or as each every only never always should must can will this""".split()  # noqa: SIM905
_COMMON = """test cache file error request build token query index config retry lock server client
    database migration schema timeout session branch commit deploy worker queue thread memory path
    module import function handler response header payload field value key user account tenant
    invoice payment order event stream batch job log metric alert release version package library
    script command option flag environment variable secret certificate proxy socket connection pool
    transaction rollback snapshot backup replica cluster container image volume network route
    endpoint contract fixture mock assertion coverage linter formatter compiler parser template
    render layout component state hook effect promise callback exception warning failure crash leak
    race deadlock latency throughput limit quota permission role policy audit review merge conflict
    fails breaks returns requires ignores caches retries validates writes reads loads starts stops
    running missing expired stale slow empty invalid duplicate shared local remote default nested
    async optional flaky large small first last silently twice early locally""".split()  # noqa: SIM905
_COMMON_CHINESE = """的 在 是 时 不 要 和 会 后 先 缓存 测试 数据 配置 请求 错误 文件 接口 服务 用户
    需要 使用 导致 必须 避免 失败 超时 重试 索引 查询 事务 线程 内存 日志 部署 版本 依赖 模块 函数
    参数 返回 检查 更新 删除 连接 队列 权限 环境 变量 脚本 构建 分支 提交 迁移 数据库 并发 异常
    性能 校验 加载 初始化 序列化 中间件 一致性""".split()  # noqa: SIM905
_ONSETS = "b bl br c ch cl cr d dr f fl fr g gr h j k l m n p pl pr qu r s sh sp st t th tr v w"
_VOWELS, _CODAS = "a a e e i i o o u ai ea ou", "- - - n r l s t m d ck nt st"
_ENDINGS = ("", "", "", "", "s", "ed", "ing", "er", "ion", "able", "ly")
CHINESE_SHARE = 0.3


@cache
def _vocabularies() -> list[tuple[list[str], list[float]]]:
    """English and Chinese words by rank, with cumulative Zipf weights."""
    pick = random.Random(0).choice
    sounds = [part.split() for part in (_ONSETS, _VOWELS, _CODAS)]

    def invented() -> str:
        syllables = ("".join(map(pick, sounds)) for _ in range(pick((1, 2, 2, 2, 3))))
        return "".join(syllables).replace("-", "") + pick(_ENDINGS)

    han = [chr(0x4E00 + 7 * step) for step in range(2900)]
    english = [*_COMMON, *(invented() for _ in range(40_000))]
    chinese = [*_COMMON_CHINESE, *(pick(han[:800]) + pick(han) for _ in range(15_000))]
    return [
        (words, list(accumulate(1 / (rank + 6) for rank in range(len(words)))))
        for words in (english, chinese)
    ]


class Writer:
    def __init__(self, seed: int = 0) -> None:
        self.random = random.Random(seed)
        self._english, self._chinese = _vocabularies()

    def words(self, count: int) -> list[str]:
        return self.random.choices(self._english[0], cum_weights=self._english[1], k=count)

    def word(self) -> str:
        return self.words(1)[0]

    def code(self) -> str:
        one, two, three = self.words(3)
        forms = (
            f"{one}{two.title()}{three.title()}",
            f"{one}_{two}",
            f"{one}.{two}()",
            f"src/{one}/{two}.py",
            f"--{one}-{two}",
        )
        return self.random.choice(forms)

    def sentence(self) -> str:
        chance, pick = self.random.random, self.random.choice
        parts = []
        for word in self.words(self.random.randint(5, 13)):
            if chance() < 0.55:
                parts.append(pick(_GLUE))
            parts.append(self.code() if chance() < 0.04 else word)
        text = " ".join(parts)
        return f"{text[0].upper()}{text[1:]}."

    def chinese_sentence(self) -> str:
        words, weights = self._chinese
        parts = self.random.choices(words, cum_weights=weights, k=self.random.randint(10, 24))
        parts.insert(len(parts) // 2, "，")
        if self.random.random() < 0.5:
            parts.insert(self.random.randrange(len(parts)), self.word())
        return "".join(parts) + "。"

    def note(self) -> str:
        """About 270 bytes."""
        count = self.random.randint(1, 5)
        if self.random.random() < CHINESE_SHARE:
            return "".join(self.chinese_sentence() for _ in range(count))
        return " ".join(self.sentence() for _ in range(count))
