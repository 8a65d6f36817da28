import json
import re
import time
from datetime import date, timedelta

import pytest

from racecrawl.catalog.editing import review
from racecrawl.exchange.digest import Digest, make_digest
from racecrawl.exchange.digest.notify import recipients
from racecrawl.exchange.digest.text import DigestText
from racecrawl.items import InputError, Notice
from racecrawl.store.sql import utc_now
from racecrawl.store.tables import notices, race
from tests.later import pairs
from tests.later.test_arrivals import EXTENDED, arrive
from tests.store.test_merging import post
from tests.support.days import today

TODAY = today()


def notice(number, title, days):
    deadline = TODAY + timedelta(days=days)
    return Notice(
        f"http://a.example/{number}", kind="contest", title=title, text=f"截止：{deadline}", deadline=deadline
    )


def test_what_a_digest_holds(portal):
    portal.crawl(notice(1, "青松杯程序设计大赛", 20), notice(2, "湖畔摄影比赛", 3), notice(3, "校园歌手大赛", 2))
    for table in (notices, race):
        portal.database.write(lambda c, t=table: c.execute(t.update().values(created_at=utc_now() - timedelta(days=5))))
    ids = dict(portal.contests("title", "id"))
    portal.database.write(review.set_status, "li", "publish", [ids["湖畔摄影比赛"]])
    portal.database.write(review.set_status, "li", "reject", [ids["校园歌手大赛"]])
    portal.crawl(notice(1, "青松杯程序设计大赛", 25), notice(4, "云杉英语演讲比赛", 40), notice(5, "旧日征文比赛", -9))
    portal.crawl(notice(1, "青松杯程序设计大赛", 30))
    period = (utc_now() - timedelta(days=1), utc_now() + timedelta(seconds=1))
    digest = portal.database.read(make_digest, *period, TODAY, "https://portal.example/")
    assert ([each["title"] for each in digest.new], digest.new_but_closed) == (["云杉英语演讲比赛"], 1)
    assert [each["link"] for each in digest.closing] == [f"https://portal.example/contests/{ids['湖畔摄影比赛']}"]
    moved = f"青松杯程序设计大赛 | deadline {TODAY + timedelta(days=20)} → {TODAY + timedelta(days=30)}"
    assert f"Changed (1)\n- {moved}\n" in DigestText(digest, "Portal", "en").body()


def test_each_contest_stands_once_with_all_that_there_is_to_say(local_portal):
    database, photos = local_portal.database, "2031年春季校园摄影大赛"
    basketball, debate = (pairs.call(f"关于举办2031年“新生杯”{each}的通知") for each in ("篮球赛", "辩论赛"))
    chess, choir = post("2031年围棋赛", "go.example", due=4), post("2031年合唱比赛", "sing.example", due=25)
    saved = arrive(database, post(f"{photos}通知", due=5), chess, choir, basketball, debate)
    database.write(review.set_status, "li", "publish", [each.race_id for each in saved[:3]])
    for table in (notices, race):
        database.write(lambda c, t=table: c.execute(t.update().values(created_at=utc_now() - timedelta(days=5))))
    unclear = pairs.page("“新生杯”报名延期通知", EXTENDED)
    moved, new = post(chess.title, "go.example", due=6), post("2031年书法比赛", "ink.example", due=3)
    *_, asked = arrive(database, post(f"关于取消{photos}的通知", day=9), moved, new, unclear)
    arrive(database, post(choir.title, "sing.example", due=26))

    def lines(since, lang):
        digest = database.read(make_digest, since, utc_now() + timedelta(1), date(2031, 5, 1), "https://p.example")
        return [each for each in DigestText(digest, "P", lang).body().splitlines() if each]

    assert [each for each in lines(utc_now() - timedelta(1), "en") if not each.startswith(" ")] == [
        "Cancelled (1)",
        f"- {photos}通知 | waits for Accept",
        "New (1)",
        "- 2031年书法比赛 | due 2031-05-03, within 7 days",
        "Changed (2)",
        "- 2031年围棋赛 | deadline 2031-05-04 → 2031-05-06 | due 2031-05-04, within 7 days | waits for Accept",
        "- 2031年合唱比赛 | deadline 2031-05-25 → 2031-05-26 | waits for Accept",
        "Later notices that wait for their contest (1)",
        "- “新生杯”报名延期通知",
    ]
    next_day = lines(utc_now() + timedelta(seconds=2), "zh")
    assert next_day[0] == "等待确认更新（3）" and f"  https://p.example/admin/contests/{saved[1].race_id}" in next_day
    assert f"  https://p.example/admin/later/{asked.id}" in next_day
    assert not re.search("[a-z]", "".join(each for each in next_day if not each.startswith(" ")))


def test_a_broken_source_is_reported(racecrawl, site):
    racecrawl("crawl", "race", "-a", f"seeds={site.url('/gone/')}", "-s", "DOWNLOAD_DELAY=0")
    (broken,) = json.loads(racecrawl.ok("digest", "--json", "--days", 2).stdout)["broken"]
    assert broken["source"] == site.url("/gone/") and "404" in broken["reason"]
    printed = racecrawl.ok("digest", "--since", "2020/1/1").stdout
    (why,) = re.findall(r"来源故障（1）\n- (.*)", printed)
    assert "404" in why and not re.search("[a-z]{2}", why)


def test_a_doubtful_reading_is_marked_until_it_is_published(local_portal):
    calls = [notice(1, "青松杯程序设计大赛", 20), notice(2, "湖畔摄影比赛", 21), notice(3, "合唱比赛", 22)]
    calls[0].is_sure, calls[1].doubts, calls[2].doubts = True, ["year"], ["year"]
    local_portal.crawl(*calls)
    local_portal.database.write(review.set_status, "editor", "publish", [3])
    period = utc_now() - timedelta(1), utc_now() + timedelta(1)
    digest = local_portal.database.read(make_digest, *period, TODAY, None)
    certainty = [(True, []), (False, ["year"]), (False, ["year"])]
    assert [(each["is_sure"], each["doubts"]) for each in digest.new] == certainty
    assert local_portal.contests("is_sure", "doubts") == certainty
    assert re.findall(r"- (\w+) .*to be checked", DigestText(digest, "P", "en").body()) == ["湖畔摄影比赛"]


def test_a_long_digest_is_cut_and_crawled_text_stays_text():
    title = '@all <at user_id="all">\n[点](http://b.example)\x1b' + "赛" * 500
    entry = {"title": title, "deadline": None, "deadline_time": None, "link": "http://a.example/<at>@all"}
    broken = {"name": "教务处", "source": "http://a.example/", "reason": "it answers 404"}
    body = DigestText(Digest(utc_now(), utc_now(), [entry] * 300, 0, [], [], [broken]), "P", "en").body(2000)
    assert 1500 < len(body.encode()) <= 2000 and "教务处 | it answers 404" in body
    assert f"... and {300 - body.count('＠all')} more" in body
    assert not re.search(r"[@<\[\x1b]", body)


def test_each_recipient_hears_everything_once(racecrawl, local_portal, servers):
    hook, mailbox = servers
    mail = f"mailto://{mailbox.address}?from=robot@portal.example&to=desk@portal.example"
    racecrawl.env["RACECRAWL_NOTIFY"] = f"json://li:s3cret@{hook.address}/t0ken, {mail}"
    local_portal.crawl(notice(1, "青松杯程序设计大赛", 20))
    time.sleep(1)  # the current second is left to the next digest
    hook.status = 500
    failure = racecrawl.refused("digest", "--send", "-s", "LOG_ENABLED=True", "-L", "DEBUG")
    assert "address 1 (JSON): it answered HTTP 500" in failure and not re.search("s3cret|t0ken", failure)
    hook.status = 200
    local_portal.crawl(notice(2, "湖畔摄影比赛", 30))
    time.sleep(1)
    racecrawl.ok("digest", "--send")
    racecrawl.ok("digest", "--send")
    mails = [each.get_body(["plain"]).get_content() for each in mailbox.messages]
    assert [re.findall("青松|湖畔", each) for each in mails] == [["青松"], ["湖畔"], []]
    assert [re.findall("青松|湖畔", each) for each in hook.messages] == [["青松", "湖畔"], []]
    assert "竞赛简报" in mailbox.messages[0]["Subject"]


def test_the_documented_addresses_parse():
    urls = [
        "mailtos://robot:secret@example.edu?smtp=smtp.example.edu&to=a@example.edu,b@example.edu",
        "mailtos://robot:secret@example.edu:465?smtp=smtp.example.edu&mode=ssl&to=a@example.edu",
        "dingtalk://abc123",
        "dingtalk://SECabc@abc123",
        "feishu://0a1b-2c3d",
        "wecombot://0a1b-2c3d",
    ]
    found = [each.service for each in recipients([",".join(urls)])]
    names = [str(each.service_name) for each in found]
    assert names == ["E-Mail", "E-Mail", "DingTalk", "DingTalk", "Feishu", "WeCom Bot"]
    assert (len(found[0].targets), found[1].port, found[3].secret) == (2, 465, "SECabc")


def test_a_wrong_address_is_not_echoed():
    with pytest.raises(InputError, match="Address 2") as error:
        recipients(["feishu://abc nonesuch://s3cret@host"])
    assert "s3cret" not in str(error.value)
