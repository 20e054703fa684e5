"""Words that say little about what a prompt is about.

A small workspace can't tell by counting: among three entries, "always" is as rare as "redis".
"""

from workbench.search.tokens import ANALYZERS, STOP_WORDS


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
