import pytest

from racecrawl.catalog.matching.editions import clean_name
from racecrawl.catalog.matching.series import shipped_series

INDEX = shipped_series()


def test_the_national_list_ships():
    assert [key for key, each in INDEX.series.items() if each.is_national] == list(range(1, 85))


def test_every_name_finds_its_own_series_in_a_title_and_in_a_list():
    for series in INDEX.series.values():
        for name in (series.name, *series.aliases):
            assert INDEX.match(f"关于举办2031年第九届{name}校内选拔赛的通知") == series, name
            assert INDEX.named(name) == (series,), name


@pytest.mark.parametrize(
    ("title", "series_id"),
    [
        ("2031年电赛报名通知", 6),
        ("2031年光电赛报名通知", 30),
        ("机电赛报名通知", None),
        ("水电赛事安排", None),
        ("关于组织参加2031年美赛的通知", 501),
        ("校园选美赛报名", None),
        ("第九届“挑战杯”课外学术科技作品竞赛校赛", 2),
        ("第九届“挑战杯”创业计划竞赛校赛", 3),
        ("第九届“挑战杯”报名通知", None),
        ("“挑战杯”篮球赛", None),
        ("“工行杯”教职工羽毛球赛", None),
        ("第九届“青松杯”全国大学生市场调查分析比赛", 20),
        ("全国大学生“青松杯”智能车大赛", 11),
        ("2031年“外研社杯”全国英语演讲大赛", 15),
        ("全国研究生数学建模竞赛", 505),
        ("世界技能大赛中国选拔赛", 82),
        ("ＩＣＰＣ校内选拔赛", 4),
        ("“互联网+”大学生创新创业大赛校赛", 1),
        ("“互联网+园艺”创新创业大赛", None),
        ("EPICPC Cup", None),
        ("青松大学第三届节能减排社会实践与科技竞赛", 52),
        ("", None),
    ],
)
def test_a_short_name_matches_only_as_a_whole(title, series_id):
    assert INDEX.match(title) == INDEX.series.get(series_id)


@pytest.mark.parametrize(
    ("title", "series_id"),
    [
        ("青松大学第三届电子设计竞赛", 6),
        ("青松省大学生电子设计竞赛", 6),
        ("青松大学研究生电子设计竞赛", None),
        ("青松大学电子设计师技能竞赛", None),
        ("青松大学校园歌手大赛", None),
    ],
)
def test_a_local_namesake_is_a_round_only_if_its_text_says_so(title, series_id):
    assert INDEX.match(title, "欢迎同学们报名。") is None
    assert INDEX.match(title, "欢迎报名。优胜者参加全国大学生电子设计竞赛。") == INDEX.series.get(series_id)


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("中国高校计算机大赛-①大数据挑战赛、②团体程序设计天梯赛", [26]),
        ("中国高校计算机大赛-大数据挑战赛", []),
        ("全国大学生数学建模竞赛（含省赛）", [5]),
        ("全国大学生数学建模竞赛（省赛）", []),
        ("数学建模竞赛", [5]),
        ("大学生电子设计竞赛", [6]),
        ("青松省大学生电子设计竞赛", []),
        ("数学竞赛（青松省）", []),
        ("“青松杯”大学生数学建模竞赛", []),
        ("“青松杯”大学生程序设计竞赛", []),
        ("“高教社杯”全国大学生数学建模竞赛", [5]),
        ("挑战杯", [2, 3]),
    ],
)
def test_what_a_list_means_by_a_name(name, ids):
    assert [each.id for each in INDEX.named(name)] == ids


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("【教务处】关于举办“第三届青松大学摄影大赛”的通知", "第三届青松大学摄影大赛"),
        ("教务处关于组织学生参加2031年“青松杯”辩论赛的通知", "2031年“青松杯”辩论赛"),
        ("2031年青松建模竞赛组织报名通知", "2031年青松建模竞赛"),
        ("关于转发《关于举办青松设计大赛的通知》的通知", "青松设计大赛"),
        ("2031年青松模拟大赛校内报名通知", "2031年青松模拟大赛"),
        ("关于举办青松模拟大赛校内选拔赛的通知", "青松模拟大赛校内选拔赛"),
        ("关于举办青松模拟大赛的通知（报名延期至4月20日）", "青松模拟大赛"),
        ("关于取消青松模拟大赛的通知", "青松模拟大赛"),
        ("关于征集校庆标识的通知", "征集校庆标识"),
        ("Call for entries: Pine Prize 2031", "Pine Prize 2031"),
        *((each, each) for each in ("推荐系统算法大赛", "组织胚胎学绘图大赛", "启动杯辩论赛", "通知", None)),
    ],
)
def test_clean_name(title, name):
    assert clean_name(title) == name
