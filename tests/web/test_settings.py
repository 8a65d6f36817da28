"""The settings page, and the addresses that it takes."""

import json
import logging
from dataclasses import replace
from io import StringIO

import pytest
from apprise import Apprise
from sqlalchemy import select

from racecrawl.exchange.delivery import recipients
from racecrawl.exchange.delivery.addresses import mail_urls, robot_url
from racecrawl.extract.markup import parse
from racecrawl.items import InputError
from racecrawl.operations.office import Office, read_office, save_office
from racecrawl.reasons import in_words
from racecrawl.store import tables
from racecrawl.web import create_app
from tests.web.accounts import NAME, PASSWORD, csrf_token, log_in, make_user

PAGE = "/admin/settings"
SECRET = "hush0hush"


@pytest.fixture
def desk(client):
    return log_in(client)


def saved(database):
    return database.read(read_office, {})


def keys(desk):
    return [each.attributes["value"] for each in parse(desk.get(PAGE).text).css("input[name=address]")]


def test_what_is_saved_holds_at_once(desk, database):
    form = {"name": " 青岚<b>赛事 ", "url": "https://Contests.example.edu/", "zone": "Europe/Berlin"}
    assert desk.post(PAGE, data=form | {"daily": "yes", "schedule": "6:30"}).status_code == 303
    assert saved(database) == Office(
        name="青岚<b>赛事", url="https://contests.example.edu", zone="Europe/Berlin", schedule="06:30"
    )
    assert "青岚&lt;b&gt;赛事" in desk.get("/").text
    assert "https://contests.example.edu/" in desk.get("/feed.atom").text
    assert parse(desk.get(PAGE).text).css_first("[name=zone] [selected]").text().endswith(" Berlin")
    desk.post(PAGE, data={"name": "", "url": "", "schedule": "06:30", "roundup_weekday": "4", "language": "en"})
    assert saved(database) == Office(zone="Europe/Berlin", schedule="off", roundup_weekday=4, language="en")
    assert "is not ticked, so nothing will be crawled" in desk.get(PAGE).text
    assert "changed the settings" in desk.get("/admin/activity").text


def test_one_mistake_saves_nothing_and_keeps_what_was_typed(desk, database):
    mistakes = {
        "url": "example.edu/races",
        "zone": "Mars",
        "schedule": "25:00",
        "roundup_weekday": "7",
        "name": "长" * 61,
    }
    for name, typed in mistakes.items():
        answer = desk.post(PAGE, data={"name": "青岚", "daily": "yes", "language": "en", name: typed})
        assert (answer.status_code, len(parse(answer.text).css(".field [role=alert]"))) == (400, 1), name
        assert name == "name" or 'value="青岚"' in answer.text
    assert saved(database) == Office()


def test_the_environment_wins_and_the_page_says_so(app, database):
    database.write(save_office, name="桌面", zone="UTC", digest_to=["json://127.0.0.1/saved"])
    given = {
        "SITE_NAME": "环境",
        "TIMEZONE": "Asia/Shanghai",
        "SCHEDULE": "0 7 * * 1",
        "NOTIFY": f"feishu://{SECRET} wecombot://{SECRET}",
    }
    environment = {f"RACECRAWL_{name}": value for name, value in given.items()}
    desk = log_in(create_app(replace(app.extensions["racecrawl"], environment=environment)).test_client())
    page = desk.get(f"{PAGE}?lang=en").text
    assert (page.count("wins over this page"), len(keys(desk)), SECRET in page, "桌面" in page) == (4, 2, False, False)
    assert parse(page).css_first("[name=zone][disabled] [selected]").text() == "UTC+8 Beijing time"
    desk.post(PAGE, data={"name": "别的", "url": "http://10.0.0.5:8000"})
    assert desk.post(f"{PAGE}/digest_to/robot", data={"webhook": "feishu://abc"}).status_code == 403
    assert (saved(database).name, saved(database).url) == ("桌面", "http://10.0.0.5:8000")


@pytest.mark.parametrize(("origin", "is_secure"), [("http://localhost", False), ("https://localhost", True)])
def test_a_mistyped_address_locks_nobody_out(app, database, origin, is_secure):
    database.write(save_office, url="https://localhost")
    make_user(database)
    client = create_app(app.extensions["racecrawl"]).test_client()
    form = {"name": NAME, "password": PASSWORD, "csrf_token": csrf_token(client)}
    assert client.post("/admin/login", data=form, headers={"Origin": origin}).location == "/admin"
    assert client.get_cookie("racecrawl_desk", path="/admin").secure == is_secure


def test_an_address_is_added_tested_and_removed_and_never_shown(desk, database, site, caplog, monkeypatch):
    # `caplog.text` would also hold what is kept from the root logger, and so from every log.
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log := StringIO())])
    site.add(f"/{SECRET}")
    answers = [
        desk.post(f"{PAGE}/digest_to/{kind}", data=form, follow_redirects=True)
        for kind, form in [
            ("robot", {"webhook": site.url(f"/{SECRET}").replace("http", "json"), "note": "竞赛办 <群>"}),
            ("robot", {"webhook": site.url(f"/{SECRET}/gone").replace("http", "json")}),
            ("mail", {"to": "a@example.edu，b@example.edu", "sender": "c@example.edu", "password": SECRET}),
            ("robot", {"webhook": f"https://example.edu/{SECRET}", "secret": SECRET}),
            ("mail", {"to": "nobody", "sender": "c@example.edu", "password": SECRET}),
        ]
    ]
    assert [each.status_code for each in answers] == [200, 200, 200, 400, 400]
    assert all(each in answers[2].text for each in ("竞赛办 &lt;群&gt;", "b@example.edu"))
    good, gone, *mailboxes = keys(desk)
    for step, key, words in [("test", good, "was sent"), ("test", gone, "HTTP 404"), ("remove", gone, "Nothing more")]:
        answers.append(desk.post(f"{PAGE}/digest_to/{step}", data={"address": key}, follow_redirects=True))
        assert words in answers[-1].text
    assert "This is a test" in json.loads(site.hits[0].body)["message"]
    assert (keys(desk), len(mailboxes), saved(database).roundup_to) == ([good, *mailboxes], 2, ())
    assert desk.post(f"{PAGE}/digest_to/remove", data={"address": gone}).status_code == 404
    actions = database.read(lambda connection: connection.execute(select(tables.actions)).all())
    shown = [each.text for each in (*answers, desk.get("/admin/activity"))]
    assert SECRET not in str([shown, actions, saved(database), log.getvalue()])


@pytest.mark.parametrize(
    ("pasted", "secret", "expected"),
    [
        ("https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=693a-7xxx\u200b\n", "", {"key": "693a-7xxx"}),
        ("https://oapi.dingtalk.com/robot/send?access_token=ab12", " SECf00", {"token": "ab12", "secret": "SECf00"}),
        ("https：//oapi.dingtalk.com/robot/send？access_token=ab12", "", {"token": "ab12", "secret": None}),
        ("https://open.feishu.cn/open-apis/bot/v2/hook/0a1b-2c3d", "", {"token": "0a1b-2c3d"}),
    ],
)
def test_a_webhook_is_taken_as_its_service_gives_it(pasted, secret, expected):
    assert vars(Apprise.instantiate(robot_url(pasted, secret, "教务处 & key=1 https://x"))).items() >= expected.items()


def test_messages_name_a_service_in_chinese():
    urls = ["wecombot://a", "dingtalk://a", "feishu://a", *mail_urls("a@example.edu", "b@example.edu", "x")]
    assert [in_words(each.label, "zh") for each in recipients(urls)] == [
        f"第 {number} 个地址（{name}）" for number, name in enumerate(["企业微信", "钉钉", "飞书", "邮箱"], 1)
    ]


@pytest.mark.parametrize("password", ["p@ss:w/o?r#d&%41+ =", "a, b://c"])
def test_a_mailbox_takes_any_password(password):
    (url,) = mail_urls("a+b@example.edu", "10001@qq.com", password)
    mail = Apprise.instantiate(url)
    assert (mail.user, mail.password, mail.from_addr[1]) == ("10001@qq.com", password, "10001@qq.com")
    assert (mail.smtp_host, mail.port, mail.secure_mode, mail.targets) == (
        "smtp.qq.com",
        465,
        "ssl",
        [(False, "a+b@example.edu")],
    )
    relay = Apprise.instantiate(*mail_urls("a@example.edu", "b@example.edu", "", "10.0.0.5:2525", mode="insecure"))
    assert (relay.smtp_host, relay.port, relay.secure, relay.user) == ("10.0.0.5", 2525, False, None)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"sender": "me"}, "to send from"),
        ({"server": "a/b"}, "server"),
        ({"port": "0"}, "port"),
        ({"password": "密码"}, "Latin"),
    ],
)
def test_a_mistake_in_a_mailbox_is_named(typed, words):
    with pytest.raises(InputError, match=words):
        mail_urls(**{"to": "a@example.edu", "sender": "b@example.edu", "password": "x"} | typed)


@pytest.mark.slow
def test_commands_use_what_was_saved(database, racecrawl, site):
    database.write(
        save_office,
        name="Qinglan",
        language="en",
        zone="Europe/Berlin",
        digest_to=[site.add("/").replace("http", "json")],
    )
    racecrawl.ok("digest", "--send")
    assert json.loads(site.hits[0].body)["title"].startswith("Qinglan: contests since")
    calendar = racecrawl.ok("export", "--format", "ics", "-s", "RACECRAWL_SITE_NAME=Given").stdout
    assert ("Given" in calendar, "Europe/Berlin" in calendar) == (True, True)
