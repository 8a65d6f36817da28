from datetime import date

import pytest

from racecrawl.catalog.matching.pairs import SAME, verdict
from racecrawl.catalog.matching.profiles import keys_of, profile_of
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Milestone, Notice

DAY = date(2031, 3, 1)


def fate(one, other, host="b.test", first=None, **fields):
    notices = [
        Notice(**{"url": "https://a.test/1", "title": one, "published": DAY} | (first or {})),
        Notice(**{"url": f"https://{host}/2", "title": other, "published": DAY} | fields),
    ]
    a, b = (profile_of(each, load_lexicon()) for each in notices)
    found = verdict(a, b)
    assert found == verdict(b, a)
    assert not found or keys_of(a) & keys_of(b)
    return "merged" if found == SAME else "suggested" if found else "apart"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("关于举办第十五届全国桥梁设计大赛的通知", "【转发】第15届全国桥梁设计竞赛报名开始啦！", "merged"),
        ("第三届全国桥梁设计大赛", "轉知：第３屆全國橋梁設計大賽", "merged"),
        ("2031年全国桥梁设计大赛", "关于转发《关于举办全国桥梁设计大赛（2031）的通知》的通知", "merged"),
        ("120年全國橋梁設計大賽", "二〇三一年全国桥梁设计大赛", "merged"),
        ("第三届“青禾杯”全国桥梁设计大赛", "第三届全国桥梁设计大赛", "merged"),
        ("第三届“青禾杯”程序设计大赛", "转发：关于举办第三届青禾杯程序设计大赛的通知", "merged"),
        ("第三届全国桥梁设计大赛", "青禾大学第三届全国桥梁设计大赛校内选拔赛通知", "merged"),
        ("第三届全国桥梁设计大赛", "关于举办第三届全国桥梁设计大赛青禾大学选拔赛的通知", "merged"),
        ("第三届全国桥梁设计大赛", "关于延长第三届全国桥梁设计大赛报名时间的通知", "merged"),
        ("青禾大学2031年校园歌手大赛", "关于举办2031年青禾大学校园歌手比赛的通知", "merged"),
        ("3rd International Bridge Contest", "Deadline extended: Third International Bridge Contest", "merged"),
        ("第三届全国桥梁设计大赛", "第三届全国桥梁设计大赛华东赛区通知", "suggested"),
        ("第三届全国桥梁设计大赛", "第三届全国大学生桥梁设计大赛", "suggested"),
        ("第三届全国桥梁设计大赛（木结构）", "第三届全国桥梁设计大赛（钢结构）", "suggested"),
        ("第三届“青禾杯”全国桥梁设计大赛", "第三届“白杨杯”全国桥梁设计大赛", "suggested"),
        ("第十五届全国桥梁设计大赛", "第16届全国桥梁设计大赛", "apart"),
        ("首届全国桥梁设计大赛", "第二届全国桥梁设计大赛", "apart"),
        ("2030年全国桥梁设计大赛", "2031年全国桥梁设计大赛", "apart"),
        ("2030-2031学年全国桥梁联赛", "2031-2032学年全国桥梁联赛", "apart"),
        ("第三届全国桥梁设计大赛华东赛区", "第三届全国桥梁设计大赛华南赛区", "apart"),
        ("第三届全国桥梁设计大赛（本科组）", "第三届全国桥梁设计大赛（高职组）", "apart"),
        ("第三届全国桥梁设计大赛产业赛道", "第三届全国桥梁设计大赛创意赛道", "apart"),
        ("2031年全国编程月赛（第一期）", "2031年全国编程月赛（第2期）", "apart"),
        ("2031年校园歌手大赛", "2031年校园歌手大赛", "apart"),
        ("青禾大学校园歌手大赛", "白杨大学校园歌手大赛", "apart"),
        ("International Bridge Contest 2030", "International Bridge Contest 2031", "apart"),
        ("International Bridge Contest 7", "International Bridge Contest 8", "apart"),
    ],
)
def test_titles_on_two_sites(one, other, expected):
    assert fate(one, other) == expected


def test_a_generic_name_on_one_site():
    name = "校园歌手大赛"
    assert fate(name, f"关于举办{name}的通知", "a.test") == "merged"
    assert fate(name, name, "a.test", published=date(2032, 3, 1)) == "apart"
    assert fate(f"2031年{name}", f"2031年{name}", "a.test", published=date(2031, 10, 1)) == "suggested"
    assert fate(name, name, "a.test", {"organizers": ["数学学院"]}, organizers=["外语学院"]) == "suggested"


def test_pages_of_an_event_site():
    dates = {"deadline": DAY, "schedule": [Milestone("event", date(2031, 4, 1), "")]}
    assert fate("竞赛规程", "报名须知", "a.test", dates, **dates) == "merged"
    assert fate("竞赛规程", "报名须知", "b.test", dates, **dates) == "apart"
    assert fate("2031青禾山地马拉松", "报名须知", "a.test", text="2031青禾山地马拉松报名须知") == "merged"
    age_limit = "2013年1月1日前出生者可报名全程组比赛"
    assert fate("2031青禾山地马拉松", "报名须知", "a.test", dates, text=age_limit, **dates) == "merged"


def test_a_translation_is_known_by_its_registration_link():
    entry = {"deadline": DAY, "registration_url": "https://enter.test/bridge"}
    assert fate("2031国际桥梁大赛", "International Bridge Contest 2031", first=entry, **entry) == "merged"


@pytest.mark.parametrize("title", [None, "", "“" * 500, "第百届赛", "第0届\0赛\ud800", "二零零零年大赛 9" * 99])
def test_any_title_can_be_read(title):
    notice = Notice(url="https://a.test/", title=title, text=title, published=date.max)
    assert keys_of(profile_of(notice, load_lexicon()))
