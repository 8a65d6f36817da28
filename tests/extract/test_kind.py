import pytest

from racecrawl.extract.facts import read_facts
from racecrawl.extract.lexicon import load_lexicon

CALLS = [
    ("关于举办第三届校园摄影大赛的通知", "一、参赛对象\n全校学生\n二、报名方式\n请于5月20日前提交作品。"),
    ("第五届志愿者风采大赛报名通知", "参赛对象：注册志愿者。"),
    ("关于开展招生宣传视频大赛的通知", ""),
    ("青年设计大赛启动仪式举行", "大赛面向全国青年，参赛者即日起可登录官网报名，大赛设一等奖3名。"),
    ("滨江半程马拉松将在十月举办", "赛事设半程和迷你两个项目，报名通道即日起开放。"),
    ("海洋文學獎徵件登場 即日起受理投稿", "徵件對象：不限國籍。首獎獎金10萬元。"),
    ("參賽就有機會獲得大獎！短片競賽開放報名", "報名方式：線上報名，歡迎踴躍參加。"),
    ("校徽设计方案征集启事", ""),
    ("Riverside Poetry Prize 2027", "Entries close on 1 March 2027. The entry fee is £5."),
    ("BrickHack", "Our 24-hour hackathon returns. Register now and compete for $5,000 in prizes."),
    ("Welcome", "The Hill Dash is a 12 km trail race. Entry fee: £10. Prizes in each age group. Register here."),
    (
        "Overview",
        "Teams train a model, which we score on a hidden test set. A baseline and a leaderboard are online. "
        "Registration is open to all. Submission deadline: June 3, 2027.",
    ),
    ("Student Design Competition at the Lighting Conference", "How to enter: submit your design by May 2, 2027."),
    ("关于延长海报设计大赛投稿时间的通知", "投稿时间延长至6月20日。"),
    ("关于取消新生篮球赛的通知", "因场地维修，比赛取消。"),
    ("Photo Competition postponed", "We will announce new dates soon."),
    ("给新校门起个名吧", "现面向全体校友公开征集名称，来稿请于5月9日前发送，入选者奖金1000元。"),
    ("Young Writers Scholarship Essay Contest", "Read the rules, then submit your essay."),
]
RESULTS = [
    ("我校学子在全国机器人大赛中荣获一等奖", "经过三天角逐，我校代表队最终夺得一等奖。"),
    ("关于公布书法比赛获奖名单的通知", "现将获奖名单予以公布。"),
    ("縣長盃羽球錦標賽熱鬧開打", "比賽今(3)日登場，縣長出席致詞，為參賽選手加油，賽事共三天。"),
    ("经管学院举办辩论赛", "比赛现场气氛热烈，经过激烈角逐，最终正方获胜，比赛圆满结束。"),
    ("Winners of the Spring Photo Contest", "Congratulations to everyone who won."),
    ("漫画大赛获奖作品展", "即日起在图书馆展出，欢迎参观。"),
    ("A weekend in Leeds", "Our juniors competed at the county tournament. Amy won gold and Ben took silver."),
]
OTHERS = [
    ("关于期末考试报名的通知", "请于5月20日前报名。"),
    ("实验室开放日等你来", "即日起报名，欢迎参加。"),
    ("读书分享会成功举办", "活动圆满结束。"),
    ("马拉松志愿者招募公告", "欢迎报名。"),
    ("關於路跑活動交通管制公告", "請用路人改道。"),
    ("篮球赛器材采购公告", "投标截止时间：5月20日。"),
    ("关于征集食堂管理意见的通知", "欢迎提出意见。"),
    ("关于征集演讲比赛评委的通知", "请于5月20日前报名。"),
    ("机器人大赛报名表", "姓名： 学院： 电话："),
    ("登山赛免责承诺书", "本人自愿参赛。签名："),
    ("关于程序设计竞赛决赛安排的通知", "请进入决赛的选手于8:30到机房签到。"),
    ("Call for Judges: Youth Debate Tournament", "Sign up by May 2, 2027."),
    ("Call for Papers", "Submit your paper by May 2, 2027. Camera-ready copies appear in the proceedings."),
    ("Graduate Scholarship", "Eligibility: enrolled students. Deadline: May 2, 2027."),
]


def kind_of(title, text):
    return read_facts(title, text, None, load_lexicon()).kind


@pytest.mark.parametrize(
    ("kind", "title", "text"),
    [(kind, *each) for kind, some in (("contest", CALLS), ("result", RESULTS), ("other", OTHERS)) for each in some],
)
def test_kind(kind, title, text):
    assert kind_of(title, text).kind == kind


def test_the_reason_quotes_the_words_that_decided():
    assert "contest in title “征文”" in kind_of("春季征文启事", "").reason


def test_a_notice_without_a_headline_is_judged_by_its_opening():
    assert kind_of(None, "演讲比赛报名通知\n欢迎参加。").kind == "contest"
