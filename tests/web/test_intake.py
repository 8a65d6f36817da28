"""“Add a contest” from a pasted text, a link or files."""

import base64
from datetime import date, datetime
from io import BytesIO
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from racecrawl.catalog.editing import review
from racecrawl.catalog.reextract import reextract
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.operations.sources import add_source
from racecrawl.scope.seeds import Seed
from racecrawl.store.browse import Filters, find_contests
from racecrawl.store.contests import members_of
from racecrawl.web.desk import intake
from tests.support.documents import docx, pdf
from tests.support.pages import article, board, picture
from tests.support.waiting import wait_for
from tests.web.accounts import NAME as EDITOR
from tests.web.accounts import PASSWORD, csrf_token, log_in, make_user, try_login
from tests.web.desk_forms import contest, crawl, png, texts, undo, values_of

NAME = "第五届校园机器人大赛"
SENTENCE = "报名截止时间：2031年5月20日17:00"
CALL = f"关于举办{NAME}的通知\n各学院：\n参赛对象：全校本科生。\n{SENTENCE}。\n主办单位：教务处"
NEW = "/admin/contests/new"


@pytest.fixture
def editor(app, client):
    site = app.extensions["racecrawl"]
    site.clock = lambda zone: datetime(2031, 5, 1, 9, tzinfo=ZoneInfo(zone))
    site.environment["RACECRAWL_OCR"] = "0"
    site.environment["RACECRAWL_AUTO_RENDER"] = "0"
    return log_in(client)


def bring(editor, text="", **files):
    data = values_of(editor.get(NEW), "#intake") | {"pasted": text}
    data["files"] = [(BytesIO(body), name.replace("_", ".")) for name, body in files.items()]
    page = editor.post("/admin/contests/read", data=data)
    if page.status_code != 303:
        return page
    wait_for(lambda: all(job.is_done for job in editor.application.extensions["readings"].all()))
    return editor.get(page.location)


def save(editor, page, **changes):
    return editor.post(NEW, data=values_of(page) | changes, follow_redirects=True)


def choose(editor, page, **chosen):
    return editor.post("/admin/contests/read/attach", data=values_of(page, ".likes") | chosen, follow_redirects=True)


def all_ids(database):
    return database.read(find_contests, Filters(date(2031, 5, 1)), "id")


def test_a_pasted_text_fills_the_form_and_stays_with_its_contest(database, editor):
    page = bring(editor, f"@所有人\n{CALL}\n<script>alert(1)</script>")
    form = values_of(page)
    assert (form["name"], form["deadline"], form["deadline_time"]) == (NAME, "2031-05-20", "17:00")
    assert (form["organizers"], form["url"]) == ("教务处", "")
    assert SENTENCE in texts(page, ".evidence q")[0] and SENTENCE in texts(page, "mark")[0]
    assert "<script>alert" not in page.text and not all_ids(database)

    saved = save(editor, page, do="save", text="改写过的正文", place="体育馆")
    found = contest(database, 1)
    assert (found.status, found.edited, found.deadline) == ("new", ["place", "text"], date(2031, 5, 20))
    assert SENTENCE in texts(saved, ".originals")[0] and editor.get("/contests/1").status_code == 404
    assert reextract(database, load_lexicon()).counts["differ"] == 0
    undo(editor, saved)
    assert not all_ids(database)


def test_a_title_that_is_taken_from_a_sentence_says_so(editor):
    page = bring(editor, f"各位同学：学校将举办“{NAME}”，{SENTENCE}。")
    assert values_of(page)["title"] == NAME and "no title of its own" in texts(page, ".remark")[0]
    assert not texts(bring(editor, CALL), ".remark")


def test_a_text_with_no_address_shows_none_in_public(database, editor):
    save(editor, bring(editor, CALL), do="publish")
    assert contest(database, 1).urls == []
    for path in ("/contests/1", "/api/contests/1", "/admin/contests/1"):
        page = editor.get(path)
        assert SENTENCE in page.text and "urn:" not in page.text


def test_a_text_under_the_link_of_a_notice_that_was_set_aside_takes_that_link(database, editor):
    url = crawl(database, "通知", kind="other", url="https://example.edu/1.htm").notice.url
    save(editor, bring(editor, f"{url}\n{CALL}"), do="publish")
    assert (contest(database, 1).url, contest(database, 1).name) == (url, NAME)
    assert texts(editor.get("/admin/why", query_string={"q": url}), ".told")[0].startswith("It is published")


def test_a_refused_or_interrupted_form_keeps_the_reading(database, editor):
    refused = save(editor, bring(editor, CALL), deadline_time="noon", fee="免费")
    assert refused.status_code == 400 and SENTENCE in texts(refused, ".originals")[0]
    editor.post("/admin/logout", data={"csrf_token": csrf_token(editor, NEW)})
    assert "/admin/login" in save(editor, refused, deadline_time="12:00").request.path
    try_login(editor)
    save(editor, editor.get(NEW))
    found = contest(database, 1)
    assert (found.fee, found.deadline_time, found.organizers) == ("免费", "12:00", ["教务处"])
    assert save(editor, refused, reading="forged").status_code == 400


def test_a_likely_duplicate_is_shown_and_can_take_the_text(database, editor):
    first = crawl(database, f"关于举办{NAME}的通知", deadline=date(2031, 5, 20)).race_id
    crawl(database, "第二届书法大赛")
    page = bring(editor, CALL)
    assert texts(page, ".candidates a") == [f"#{first} 关于举办{NAME}的通知"]
    choose(editor, page, contest=first)
    assert len(database.read(members_of, [first])[first]) == 2 and len(all_ids(database)) == 2
    assert "Possible duplicate" in save(editor, page, do="save").text


def test_a_notice_that_is_crawled_later_is_matched_with_the_pasted_one(database, editor):
    save(editor, bring(editor, CALL), do="save")
    crawl(database, f"关于举办{NAME}的通知", deadline=date(2031, 5, 20))
    assert "Possible duplicate" in editor.get("/admin/contests/1").text  # any school may hold a contest of this name
    wide = "第九届全国大学生书法大赛"
    save(editor, bring(editor, CALL.replace(NAME, wide)), do="save")
    assert crawl(database, f"关于举办{wide}的通知", deadline=date(2031, 5, 20)).race_id == 3


@pytest.mark.parametrize(
    ("text", "word", "after"),
    [
        (f"@所有人 {NAME}报名截止时间延长至5月28日，请相互转告。", "an extension", (date(2031, 5, 28), False)),
        (f"关于取消{NAME}的通知\n因故决定取消本届比赛。", "a cancellation", (date(2031, 5, 20), True)),
    ],
)
def test_a_later_notice_points_to_its_contest_and_waits_to_be_accepted(database, editor, text, word, after):
    crawl(database, "第二届书法大赛")
    save(editor, bring(editor, CALL), do="publish")
    page = bring(editor, text)
    assert word in texts(page, ".likes h2")[0] and texts(page, ".candidates a") == [f"#2 关于举办{NAME}的通知"]
    choose(editor, page, contest=2)
    assert (contest(database, 2).deadline, contest(database, 2).is_cancelled) == (date(2031, 5, 20), False)
    database.write(review.set_status, EDITOR, "publish", [2])
    assert (contest(database, 2).deadline, contest(database, 2).is_cancelled) == after
    assert "urn:" not in editor.get("/contests/2").text + editor.get("/api/contests/2").text


def test_an_extension_finds_its_contest_by_a_short_name_or_is_kept_for_a_search(database, editor):
    crawl(database, "关于组织参加第二十二届蓝桥杯全国软件和信息技术专业人才大赛的通知")
    assert len(texts(bring(editor, "蓝桥杯报名截止时间延长至5月28日。"), ".candidates a")) == 1
    page = bring(editor, "第九届合唱比赛报名截止时间延长至5月28日。")
    assert not texts(page, ".candidates a")
    assert choose(editor, page).request.path == "/admin/later/2"


def test_what_cannot_be_read_is_named_and_the_text_is_kept(editor):
    assert "Paste a text or a link" in texts(bring(editor, " \n[图片]"), ".notice.bad")[0]
    long = bring(editor, "赛" * (intake.MAX_PASTED + 1))
    assert long.status_code == 400 and len(values_of(long, "#intake")["pasted"]) > intake.MAX_PASTED
    assert "At most 10 files" in texts(bring(editor, **{f"f{n}_txt": b"x" for n in range(11)}), ".notice.bad")[0]
    assert bring(editor, "http://user:secret@example.edu/").status_code == 400
    assert "no longer kept" in editor.get("/admin/contests/read?job=1", follow_redirects=True).text


@pytest.mark.slow
def test_files_are_read_together_and_a_poster_becomes_the_picture(database, editor):
    files = {
        "call_docx": docx(*CALL.split("\n")),
        "poster_png": png("red"),
        "cut_pdf": pdf(["x"])[:40],
        "none_pdf": b"",
    }
    page = bring(editor, "请各班转发", **files)
    assert [each.split()[0] for each in texts(page, ".remark")] == ["cut.pdf", "none.pdf"]
    save(editor, page, do="publish")
    found = contest(database, 1)
    assert (found.name, found.deadline) == (NAME, date(2031, 5, 20)) and "请各班转发" in found.text
    assert found.images[0].sha256 in editor.get("/contests/1").text
    assert editor.get(f"/admin/pictures/{found.images[0].sha256}").data == png("red")


@pytest.mark.slow
def test_a_saved_page_keeps_its_address_and_pictures(editor):
    parts = [
        ("text/html", "https://example.edu/info/1.htm", article(extra='<img src="/p.png">').encode()),
        ("image/png", "https://example.edu/p.png", picture(size=(300, 420))),
    ]
    saved = 'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n' + "".join(
        f"--b\r\nContent-Type: {kind}\r\nContent-Transfer-Encoding: base64\r\nContent-Location: {url}\r\n\r\n"
        f"{base64.b64encode(body).decode()}\r\n"
        for kind, url, body in parts
    )
    form = values_of(bring(editor, page_mhtml=f"{saved}--b--".encode()))
    assert (form["url"], form["deadline"], len(form["poster"])) == (parts[0][1], "2031-05-20", 64)


@pytest.mark.slow
def test_a_link_is_fetched_under_the_rules_of_a_crawl(database, editor, site, make_site):
    def refusal(url):
        page = bring(editor, url)
        assert page.status_code == 400 and values_of(page, "#intake")["pasted"].strip() == url
        return texts(page, ".notice.bad")[0]

    site.add("/robots.txt", "User-agent: *\nDisallow: /closed/", content_type="text/plain")
    site.add("/info/1.htm", article(extra='<img src="/p.png">'))
    site.add("/p.png", picture(size=(300, 420)), content_type="image/png")
    site.add("/list.htm", board([(f"/info/{n}.htm", f"关于举办第{n}届大赛的通知", "2031-04-01") for n in range(1, 9)]))
    assert "private address" in refusal(site.url("/info/1.htm")) and not site.log

    database.write(add_source, Seed(site.url("/list.htm"), rules={"delay": 0}))
    page = bring(editor, site.url("/info/1.htm"))
    assert (values_of(page)["deadline"], len(values_of(page)["poster"])) == ("2031-05-20", 64) and not all_ids(database)
    save(editor, page, do="save")
    assert contest(database, 1).url == site.url("/info/1.htm")

    assert "robots.txt forbids it" in (told := refusal(site.url("/closed/1.htm"))) and "paste its text" in told
    site.add("/call.docx", docx(*CALL.split("\n")), content_type="application/octet-stream")
    assert values_of(bring(editor, site.url("/call.docx")))["name"] == NAME
    assert "HTTP 404" in refusal(site.url("/info/2.htm"))
    assert "list of notices" in refusal(site.url("/list.htm"))
    other = make_site()
    site.redirect("/away.htm", other.url("/1.htm").replace("127.0.0.1", "localhost"))
    assert "private address" in refusal(site.url("/away.htm")) and not other.log


@pytest.mark.slow
def test_files_are_dropped_and_pasted_in_a_browser(database, serve, page):
    make_user(database)
    page.goto(f"{serve(env={'RACECRAWL_OCR': '0'}).url}{NEW}")
    page.fill("[name=name]", EDITOR)
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_selector("#intake")
    page.wait_for_load_state()
    for event, name, data in [("drop", "通知.txt", CALL.encode()), ("paste", "image.png", png("red"))]:
        page.evaluate(
            """([type, name, bytes]) => {
                const data = new DataTransfer();
                data.items.add(new File([new Uint8Array(bytes)], name));
                const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
                const event = new (type === "drop" ? DragEvent : ClipboardEvent)(type, options);
                document.querySelector("[name=pasted]").dispatchEvent(event);
            }""",
            [event, name, list(data)],
        )
    page.click("#intake .primary")
    expect(page.locator("#field-deadline")).to_have_value("2031-05-20")
    page.click("[value=publish]")
    expect(page.locator("h1")).to_contain_text(NAME)
    assert (contest(database, 1).status, len(contest(database, 1).images)) == ("published", 1)
