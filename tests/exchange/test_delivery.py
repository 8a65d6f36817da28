"""The digest on its way to stand-ins for the chat robots and a mail server."""

import base64
import hmac
import re
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest

from racecrawl.exchange.delivery.plain import plain
from racecrawl.exchange.digest import Digest, make_digest
from racecrawl.exchange.digest.notify import begin_sending, last_sent, recipients, send_digest
from racecrawl.exchange.digest.text import DigestText
from racecrawl.items import InputError
from racecrawl.reasons import in_words
from racecrawl.store.sql import utc_now
from racecrawl.store.tables import race
from tests.exchange.stand_ins import ROBOTS
from tests.exchange.test_digest import TODAY, notice


def send(database, url, count=1):
    """Returns the moment that the digest ends with."""
    title = '关于举办第{}届"挑战杯"全国大学生课外学术科技作品竞赛校内选拔赛的通知'
    usual = {"deadline": "2031-05-20", "deadline_time": "17:00", "link": "https://contests.example.edu/contests/1"}
    new = [{"id": number, "title": title.format(number), **usual} for number in range(count)]
    (recipient,) = recipients([url])
    until = database.write(begin_sending, [recipient])
    send_digest(
        database, recipient, None, until, lambda at: DigestText(Digest(at, until, new, 0, [], [], []), "P", "zh")
    )
    return until


def test_ninety_items_reach_dingtalk_whole_and_signed(local_portal, servers):
    send(local_portal.database, "dingtalk://SECabc@t0ken", 90)
    assert servers[0].messages[0].count("挑战杯") == 90
    query = parse_qs(urlsplit(servers[0].paths[0]).query)
    signature = hmac.digest(b"SECabc", f"{query['timestamp'][0]}\nSECabc".encode(), "sha256")
    assert (query["access_token"], query["sign"]) == (["t0ken"], [base64.b64encode(signature).decode()])


@pytest.mark.parametrize(("robot", "least"), [("dingtalk", 19_000), ("feishu", 19_000), ("wecom", 1_800)])
def test_a_longer_digest_is_cut_to_what_the_robot_takes(local_portal, servers, robot, least):
    send(local_portal.database, ROBOTS[robot], 300)
    (message,) = servers[0].messages
    assert len(message.encode()) > least and message.endswith(f"另有 {300 - message.count('挑战杯')} 条")


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_refusal_inside_http_200_is_a_failure(local_portal, servers, robot):
    database, servers[0].code = local_portal.database, 310000
    with pytest.raises(InputError, match="refused the message, with the code 310000") as error:
        send(database, ROBOTS[robot])
    assert "t0ken" not in str(error.value) and "拒收了消息（错误码 310000）" in in_words(error.value.args[0], "zh")
    assert database.read(last_sent) < utc_now() - timedelta(hours=23)
    servers[0].code = 0
    assert send(database, ROBOTS[robot]) == database.read(last_sent)


def test_a_login_page_in_place_of_the_robot_is_a_failure(local_portal, servers):
    servers[0].page = b"<html>Log in to the campus network</html>"
    with pytest.raises(InputError, match="not the robot"):
        send(local_portal.database, ROBOTS["wecom"])


@pytest.mark.parametrize("others", ["to=b@p.example,a@p.example", "to=a@p.example&cc=b@p.example"])
def test_when_one_mailbox_is_refused_the_other_gets_each_digest_once(local_portal, servers, others):
    database, mail, start = local_portal.database, servers[1], utc_now() - timedelta(hours=12)
    (recipient,) = recipients([f"mailto://{mail.address}?from=robot@p.example&{others}"])
    database.write(begin_sending, [recipient])

    def morning(hour, title):
        local_portal.crawl(notice(hour, title, 20))
        added, until = start + timedelta(hours=hour), start + timedelta(hours=hour + 1)
        database.write(lambda c: c.execute(race.update().where(race.c.title == title).values(created_at=added)))

        def write(since):
            return DigestText(database.read(make_digest, since, until, TODAY, None), "P", "zh")

        send_digest(database, recipient, None, until, write)

    mail.refused = ["b@p.example"]
    for hour, title in ((1, "青松杯程序设计大赛"), (3, "湖畔摄影比赛")):
        with pytest.raises(InputError, match=r"not sent to b@p\.example at address 1"):
            morning(hour, title)
    mail.refused = []
    morning(5, "云杉英语演讲比赛")
    got = [(each["To"], re.findall("青松|湖畔|云杉", each.get_body(["plain"]).get_content())) for each in mail.messages]
    assert [names for to, names in got if to == "a@p.example"] == [["青松"], ["湖畔"], ["云杉"]]
    assert [names for to, names in got if to == "b@p.example"] == [["青松", "湖畔", "云杉"]]


def test_an_at_sign_is_kept_only_in_a_mail_address():
    said = plain("发至 cup_1@example.edu @all x@all x@all.x 请@张三 @13800000000")
    assert said == "发至 cup_1@example.edu ＠all x＠all x＠all.x 请＠张三 ＠13800000000"
