import re
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from racecrawl.catalog.editing import review
from racecrawl.catalog.series.editing import edit_series
from racecrawl.exchange import roundup as selection
from racecrawl.exchange.roundup import make_roundup
from racecrawl.exchange.roundup.notify import send_roundup
from racecrawl.exchange.roundup.text import MAX_MESSAGES, RoundupText
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.extract.markup import parse
from racecrawl.operations.office import Office, save_office
from racecrawl.store.sql import utc_now
from racecrawl.store.tables import race
from tests.exchange.stand_ins import ROBOTS
from tests.store.test_merging import NAME, arrive, post
from tests.store.test_rounds import campus, national
from tests.web.desk_forms import contest, crawl

NOW = datetime(2031, 5, 1, 12, tzinfo=ZoneInfo("Asia/Shanghai"))


def publish(database, race_id, days_ago=1):
    database.write(review.set_status, "li", "publish", [race_id])
    moment = utc_now() - timedelta(days_ago)
    database.write(lambda c: c.execute(race.update().where(race.c.id == race_id).values(published_at=moment)))
    return race_id


def add(database, title, day, days_ago=1, **fields):
    deadline = day and date(2031, 5, day)
    return publish(database, crawl(database, title, deadline=deadline, **fields).race_id, days_ago)


def written(database, by="category", lang="zh", url=None, now=NOW):
    roundup = database.read(make_roundup, utc_now() - timedelta(7), utc_now(), now, load_lexicon(), by)
    return RoundupText(roundup, "竞赛网", url, lang)


def test_it_holds_the_new_and_the_closing_as_the_public_has_them(portal):
    database = portal.database
    facts = {"eligibility": "全日制本科生", "registration_url": "https://cup.example/报名", "deadline_time": "17:00"}
    add(database, "关于举办机器人大赛的通知", 20, category="technology", **facts)
    add(database, "摄影比赛", 8, 30, category="arts", text="报名方式：作品发至 cup@example.edu。")
    add(database, "编程比赛", 3, category="technology", deadline_time="23:59", deadline_zone="-12:00")
    add(database, "书法比赛", 9, 30)
    add(database, "围棋赛", 1, deadline_time="11:00")
    database.write(review.edit, "li", add(database, "合唱比赛", 4), {"is_cancelled": True})
    crawl(database, "未审核的辩论赛", deadline=date(2031, 5, 4))
    crawl(database, "关于举办机器人大赛的通知", deadline=date(2031, 5, 2), eligibility="未经审核")
    assert written(database, url="https://p.example/").text().split("\n\n") == [
        "竞赛网｜竞赛速递（2031年5月1日）\n本期共 3 项：新发布 2 项，七天内截止 2 项。",
        "【艺术爱好】\n1. 摄影比赛（即将截止）\n截止：5月8日（周四）\n报名：作品发至 cup@example.edu。\n"
        "详情：https://p.example/contests/2",
        "【科技创新】\n2. 编程比赛（新 · 即将截止）\n截止：5月3日（周六）23:59 AoE，即 5月4日（周日）19:59\n"
        "报名及详情：https://p.example/contests/3",
        "3. 机器人大赛（新）\n截止：5月20日（周二）17:00\n对象：全日制本科生\n"
        "报名：https://cup.example/%E6%8A%A5%E5%90%8D\n详情：https://p.example/contests/1",
        "全部竞赛：https://p.example/\n日期和要求以原通知为准。",
    ]


def test_groups_and_languages(local_portal):
    database = local_portal.database
    add(database, "Chess Cup", 20, level="campus")
    add(database, "Essay Prize", 21)
    graded = add(database, "2031年全国大学生数学建模竞赛", 22, level="national")
    database.write(edit_series, "li", contest(database, graded).series_id, {"grade": "A类"})
    assert re.findall("== (.*) ==", written(database, "level", "en").text()) == [
        "National",
        "Campus",
        "Level not given",
    ]
    assert re.findall("【(.*)】", written(database, "grade").text()) == ["A类", "未定等级"]
    english = written(database, lang="en").text()
    assert "Chess Cup (New)\nDeadline: Tue 20 May\nDetails, and how to enter: https://" in english


def test_it_leads_to_the_round_that_closes_next(local_portal):
    publish(local_portal.database, arrive(local_portal.database, national(), campus())[0].race_id)
    first, second = (written(local_portal.database, now=NOW.replace(day=day)).text() for day in (1, 11))
    assert "校级截止：5月10日" in first and "bridge.org/enter" not in first
    assert "国家级截止：5月30日" in second and "报名：https://bridge.org/enter" in second


def test_long_directions_keep_their_address_whole(local_portal):
    rules, address = "每队不超过五人，" * 14, "https://cup.example/enter"
    add(local_portal.database, "围棋赛", 20, text=f"报名方式：{rules}请发至 cup@example.edu，{rules}")
    add(local_portal.database, "象棋赛", 21, eligibility=f"{'本科生' * 29}见 {address}")
    add(local_portal.database, "桥牌赛", 22, text=f"报名方式：{rules}", registration_url=address + "x" * 2000)
    text = written(local_portal.database).text()
    (directions,) = re.findall("报名：(.*)", text)
    assert re.fullmatch(r"…每队.*请发至 cup@example\.edu…", directions) and "本科生见 …\n" in text
    local_portal.database.write(review.edit, "li", 1, {"deadline": "2031-05-25"})
    assert "cup@" not in written(local_portal.database).text()


def test_an_extension_shows_the_earlier_date(local_portal):
    publish(local_portal.database, arrive(local_portal.database, post(f"{NAME}通知", due=5))[0].race_id)
    (later,) = arrive(local_portal.database, post(f"关于{NAME}报名延期的通知", day=9, due=15))
    publish(local_portal.database, later.race_id)
    assert "截止：5月15日（周四），原为5月5日（周一）" in written(local_portal.database).text()


def test_crawled_text_stays_text_and_no_link_leads_to_this_machine(local_portal):
    hostile = {"eligibility": "<img src=x> & @all\n[点](x)", "registration_url": "javascript:alert(1)"}
    add(local_portal.database, "<script>赛", 20, url="https://a.example/1", **hostile)
    text = written(local_portal.database, url="http://127.0.0.1:8000")
    assert not re.search(r"[<@\[]|javascript|127\.0", text.text()) and "详情：https://a.example/1" in text.text()
    tags = parse(text.html()).css("body *")
    assert {each.tag for each in tags} == {"section", "p", "strong", "span"}
    assert {name for each in tags for name in each.attributes} == {"style"}


def test_what_is_beyond_a_limit_is_counted(local_portal, monkeypatch):
    for day in range(10, 25):
        add(local_portal.database, f"第{day}届围棋赛", day)
    monkeypatch.setattr(selection, "MAX_CONTESTS", 13)
    text = written(local_portal.database)
    assert "另有 2 项未列出" in text.text() and "另有 2 项未列出" in text.html() and "第23届" not in text.text()
    messages = text.messages(lambda _, body: body.count("围棋赛（") < 2)
    assert len(messages) == MAX_MESSAGES and messages[-1][0].endswith("（10/10）") and "另有 5 项" in messages[-1][1]


def test_a_chat_gets_it_in_parts_and_a_mailbox_as_html_and_nothing_is_new_twice(local_portal, servers):
    (hook, mail), database = servers, local_portal.database
    for number in range(1, 13):
        publish(database, crawl(database, f"第{number}届全国大学生桥梁设计大赛", 30, eligibility="本科生" * 20).race_id)
    office = Office(roundup_to=(ROBOTS["wecom"], f"mailto://{mail.address}?from=a@p.example&to=b@p.example"))
    hook.code = 93000
    (failed, why), (is_well, _) = send_roundup(database, office, load_lexicon())
    assert (failed, is_well) == (False, True) and "round-up was not sent to address 1 (WeCom Bot)" in why
    hook.code = 0
    said = [said for _, said in send_roundup(database, office, load_lexicon())]
    assert said[0] == "Sent to address 1 (WeCom Bot)." and "nothing was sent to address 2" in said[1]
    assert len(hook.messages) > 1 and re.findall(r"(?m)^(\d+)\. ", "\n".join(hook.messages)) == [
        *map(str, range(1, 13))
    ]
    (letter,) = mail.messages
    assert letter.get_body(["html"]).get_content().count("<strong>第") == 12 and "竞赛速递" in letter["Subject"]


@pytest.mark.slow
def test_the_command_prints_and_sends(racecrawl, local_portal, servers):
    database, hook = local_portal.database, servers[0]
    publish(database, crawl(database, "机器人大赛", 30).race_id)
    database.write(save_office, language="en", roundup_to=[f"json://{hook.address}/hook"])
    assert "1. 机器人大赛 (New)" in racecrawl.ok("roundup").stdout
    assert "级别未注明</p>" in racecrawl.ok("roundup", "--format", "html", "--by", "level", "--lang", "zh").stdout
    hook.status = 500
    assert "it answered HTTP 500" in racecrawl.refused("roundup", "--send")
    hook.status = 200
    racecrawl.ok("roundup", "--send")
    assert "机器人大赛" in hook.messages[0]
