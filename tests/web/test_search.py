"""Search as students type, on both databases."""

import random
from datetime import date

import pytest

from racecrawl.catalog.contests import refresh
from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.searchable import with_search
from racecrawl.extract.lexicon import fold, load_lexicon
from racecrawl.extract.markup import parse
from racecrawl.items import to_record
from racecrawl.search.index import OPENING, Index, entry_of
from racecrawl.search.query import Reader
from racecrawl.search.terms import Reach, Spelling
from racecrawl.store.browse import Filters, find_contests, set_aside_notices
from racecrawl.store.contests import add_contest
from racecrawl.store.series import save_series
from tests.store.rows import notice
from tests.web.accounts import log_in

CONTESTS = {
    "code": {"title": "关于举办第十二届大学生程序设计竞赛的通知", "category": "technology"},
    "cup": {"title": "第十八届“蓝桥杯”全国软件和信息技术专业人才大赛"},
    "spring": {"title": "Spring Programming Contest"},
    "model": {"title": "2027年全国大学生数学建模竞赛", "level": "national"},
    "mcm": {"title": "2026年美国大学生数学建模竞赛（MCM/ICM）"},
    "photo": {"title": "校園攝影大賽", "category": "arts", "text": "主题为 光影 青春。"},
    "film": {"title": "青春光影微电影征集"},
    "circuit": {"title": "全国大学生电子设计竞赛校内选拔"},
    "optics": {"title": "光电赛报名"},
    "ai": {"title": "AI应用挑战赛"},
    "mind": {"title": "人工智能创意赛"},
    "trail": {"title": "Mountain Trail Road Race", "text": "Rain or shine, in the open air. Aid stations."},
    "story": {"title": "Short Story Prize", "text": "For essays too."},
    "lantern": {"title": "元宵花灯制作评比", "organizers": ["青禾书院"]},
    "cpp": {"title": "C++ 之夜"},
}
FOUND = {
    "编程比赛": "code cup spring",
    "programming contests": "code cup spring",
    "有哪些编程类的比赛？": "code cup spring",
    "数学建模比赛": "model mcm",
    "数模": "model mcm",
    "2027数学建模": "model",
    "国家级数学建模": "model",
    "摄影比赛": "photo",
    "现在有摄影比赛吗": "photo",
    "Photography Competitions": "photo",
    "美赛": "mcm",
    "电赛": "circuit",
    "光电赛": "optics",
    "第18届蓝桥杯报名时间": "cup",
    "第十七届蓝桥杯": "",
    "第二届": "",
    "光影 青春": "photo film",
    '"青春光影"': "film",
    "“光影青春”": "photo",
    "《数学建模比赛》": "model mcm",
    '"road race"': "trail",
    '"race road"': "",
    "科技创新": "code",
    "艺术爱好": "photo",
    "AI": "ai mind",
    "ａｉ比赛": "ai mind",
    "mount": "trail",
    "ountain": "",
    "races": "trail",
    "stories": "story",
    "元宵制作": "lantern",
    "青禾书院花灯比赛": "lantern",
    "c++": "cpp",
    "the call for a spring programming contest and the sign up deadline": "spring",
    "关于 举办 第十二届 大学生 程序 设计 竞赛 的 通知 报名 时间": "code",
    **dict.fromkeys(["%", "_", ".*", "\\", '"', '""', "[a-z]+zz", "😀"], ""),
    "(": "mcm",
}


@pytest.fixture
def database(new_database, database_url):
    with new_database(database_url) as database:
        yield database


def add(database, contests, status="published"):
    def write(connection):
        ids = {add_contest(connection, status, edits=to_record(fields)): name for name, fields in contests.items()}
        refresh(connection, ids)
        return ids

    return database.write(write)


def found(client, names, query):
    return [names[each["id"]] for each in client.get("/api/contests", query_string={"q": query}).json["items"]]


def suggested(client, **parameters):
    return [each.text() for each in parse(client.get("/", query_string=parameters).text).css(".no-match li")]


def test_a_search_finds_the_contests_that_are_meant(database, client):
    names = add(database, CONTESTS)
    assert {query: set(found(client, names, query)) for query in FOUND} == {
        query: set(wanted.split()) for query, wanted in FOUND.items()
    }
    assert {"code", "photo", "spring"} <= set(found(client, names, "比赛"))


def test_the_list_puts_first_the_contests_that_have_the_words_in_their_names(database, client):
    contests = {
        "mentioned": {"title": "文化节", "text": "设有围棋项目", "deadline": date(2190, 1, 1)},
        "named": {"title": "围棋赛", "deadline": date(2191, 1, 1)},
        "over": {"title": "围棋公开赛", "deadline": date(2001, 1, 1)},
    }
    add(database, contests)
    for order, titles in {"": "围棋赛 围棋公开赛 文化节", "urgent": "文化节 围棋赛 围棋公开赛"}.items():
        page = parse(client.get(f"/?q=围棋&order={order}").text)
        assert [each.text() for each in page.css(".entry h3")] == titles.split()


def test_an_empty_result_suggests_only_what_is_public(database, client):
    add(database, CONTESTS)
    add(database, {"draft": {"title": "冰壶摄影大赛"}}, "new")
    assert suggested(client, q="冰壶摄影比赛") == ["摄影 1 contest"]
    assert suggested(client, q="篮桥杯") == ["蓝桥杯 1 contest"]
    assert suggested(client, q="programing") == ["programming 3 contests"]
    assert suggested(client, q='"race road"')[0] == "race road 1 contest"
    assert suggested(client, q="数模", category="sports") == ["数模 2 contests"]
    assert suggested(client, q="冰壶") == []
    assert "choose a category" in client.get("/?q=冰壶").text
    assert "<b>" not in client.get("/?q=<b>摄影").text


def test_an_office_adds_short_names_and_equivalents(database, client, tmp_path):
    database.write(save_series, 1001, {"name": "青禾灯谜大会", "aliases": ["青谜"]})
    names = add(database, {"riddles": {"title": "第三届青禾灯谜大会"}})
    assert found(client, names, "青谜报名") == ["riddles"]
    assert found(client, names, "riddles") == []
    (tmp_path / "search.toml").write_text('equivalents = ["灯谜，Riddle"]', encoding="utf-8")
    filters = database.read(with_search, Filters(date(2026, 1, 1), "riddles"), load_lexicon(str(tmp_path)))
    assert database.read(find_contests, filters) == list(names)


def test_notices_set_aside_are_searched_alike(database):
    titles = ["程序設計競賽获奖名单", "ＡＩ讲座", "TRAINING DAY", "光电赛总结", "2025年电赛总结", "第三届“青禾杯”总结"]
    database.write(ingest, [notice(at, kind="other", title=title) for at, title in enumerate(titles)])
    for query, wanted in {"编程比赛": [0], "ai": [1], "train": [2], "电赛": [4], "第3届青禾杯": [5], ".*": []}.items():
        filters = database.read(with_search, Filters(date(2026, 1, 1), query), load_lexicon())
        assert [titles.index(row.title) for row in database.read(set_aside_notices, filters, None, 0, 9)] == wanted


def test_the_desk_takes_many_words_and_refuses_a_long_search_in_chinese(database, client):
    add(database, {"draft": {"title": "Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa Lambda"}}, "new")
    log_in(client)
    for path in ("/admin", "/admin/contests"):
        assert "Kappa" in client.get(f"{path}?q=alpha beta gamma delta epsilon zeta eta theta iota kappa lambda").text
    for path in ("/", "/admin", "/admin/notices"):
        response = client.get(f"{path}?q={'长' * 201}&lang=zh", headers={"Accept-Language": "zh"})
        assert (response.status_code, "最多 200 个字符" in response.text) == (400, True)


def test_the_index_never_rules_out_a_text_that_has_the_word():
    chance = random.Random(1)
    letters = [*"ab1é😀", *map(chr, range(0x4E00, 0x4E10))]
    texts = ["名\n" + "".join(chance.choices(letters, k=400)) for _ in range(60)]
    index = Index({key: entry_of(fold(text)) for key, text in enumerate(texts)})
    for key in index.entries:
        for reach, start in ((Reach.TEXT, chance.randrange(400)), (Reach.OPENING, OPENING - chance.randrange(3))):
            assert key in index.candidates(Spelling(index.entries[key].text[start:][: chance.randint(1, 12)], reach))


def test_any_typing_can_be_searched():
    chance, reader = random.Random(2), Reader(series=((1, ("互联网+", "", "“”")),))
    pieces = [*"\"“”《》'+#.-\\([*第十0届年的赛 \n\u200bİß😀", "比赛", "ai", "2026", "s", "互联网"]
    index = Index({1: entry_of("x")})
    for _ in range(500):
        terms = reader.terms("".join(chance.choices(pieces, k=chance.randint(1, 8))))
        assert all(each.text for term in terms for each in term.spellings)
        assert not terms or not index.find(terms, {fact: set() for term in terms for fact in term.facts})[0]
