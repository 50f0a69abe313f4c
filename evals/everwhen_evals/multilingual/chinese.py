"""Model-written Chinese. It has no spaces, and many of the things share a character."""

from everwhen_evals.multilingual.language import Language, Topic

_THINGS = """自行车 摩托车 冰箱 洗衣机 洗碗机 照相机 打印机 电视 电脑 钢琴
小提琴 沙发 空调 手表 望远镜""".split()

CHINESE = Language(
    "Chinese",
    18,
    tuple({"it": thing} for thing in _THINGS),
    (
        Topic("昨天把{it}送去修理了，师傅说要等{n}天。", "{it}修理得怎么样了？"),
        Topic("我查了一下，{it}的保修期到十月{n}号结束。", "{it}还在保修吗？"),
        Topic("邻居把我家{it}借走了，说{n}天以后还。", "邻居什么时候还{it}？"),
        Topic("{it}的说明书放在书房第{n}个盒子里。", "哪里能找到{it}说明书？"),
        Topic("姐姐六月{n}号送来的生日礼物是{it}。", "{it}是谁给的礼物？"),
        Topic("搬家的时候{it}上多了{n}道划痕。", "{it}为什么会有划痕？"),
    ),
    ("你好，在吗？", "晚上好。", "帮我记一件事。", "跟你说个消息。"),
    ("好的，记住了。", "明白，谢谢。", "收到。", "知道了。"),
)
