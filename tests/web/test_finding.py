"""From an address or a sheet to saved sources, in a browser."""

import json
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from racecrawl.operations.sources import source_records
from racecrawl.scope.rules import with_board_defaults
from racecrawl.scope.seeds import BadLine, parse_line
from tests.support.pages import add_board, article, board, contest_title
from tests.web.test_review_keys import enter

PATIENCE = 90_000


def home_page(site, links=0):
    add_board(site, 4, per_page=3)
    filler = "".join(f'<a href="/c{n}.htm">第{n}研究所</a>' for n in range(links))
    return site.add("/", f'<title>青禾大学</title><div class="nav"><a href="/notices/">通知公告</a>{filler}</div>')


def open_sources(page, database, serve):
    enter(page, database, serve)
    page.get_by_role("link", name="Sources", exact=True).first.click()
    return page.url


def test_find_keeps_to_sixty_requests_and_saves_nothing(racecrawl, site):
    home = home_page(site, 80)
    for n in range(80):
        site.redirect(f"/c{n}.htm", f"/d{n}.htm")
    (found,) = json.loads(racecrawl.ok("sources", "find", home, "--json", "--delay", "0").stdout)
    assert (found["url"], found["name"], found["rows"], found["contests"]) == (site.url("/notices/"), "通知公告", 3, 3)
    assert len(site.log) == 60
    assert "404" in racecrawl.refused("sources", "find", site.url("/gone/"), "--delay", "0")
    added = json.loads(racecrawl.ok("sources", "add", found["url"], "--board", "--months", "0", "--json").stdout)
    assert (added["id"], added["rules"]) == (1, {"board_only": True, "contest_pictures": True})


@pytest.mark.slow
def test_a_preview_says_what_an_address_is_and_a_home_page_leads_to_its_boards(page, database, serve, site):
    home, sources = home_page(site), open_sources(page, database, serve)
    page.get_by_label("Add a source").fill(site.url("/info/1.htm"))
    page.get_by_role("button", name="Preview").click()
    live = page.locator("#live")
    expect(live).to_contain_text("a single page, not a list", timeout=PATIENCE)

    def preview(url, *words):
        page.get_by_label("Address of the list").fill(url)
        with page.expect_navigation():
            page.get_by_role("button", name="Preview").click()
        for each in words:
            expect(live).to_contain_text(each, timeout=PATIENCE)

    page.get_by_text("Advanced: name and rules").click()
    page.get_by_label("Seconds between requests").fill("0")
    page.get_by_label("A notice’s text (CSS)").fill("#nothing")
    preview(site.url("/notices/"), "matches nothing on 3 of the 3", "It follows no other link", "Check this")
    preview(home, "looks like a home page")
    live.get_by_role("button", name="Find boards").click()
    page.get_by_label("通知公告").check(timeout=PATIENCE)
    found = page.url
    page.get_by_role("button", name="Add the ticked sources").first.click()
    expect(page).to_have_url(sources)
    (saved,) = database.read(source_records)
    assert (saved["name"], saved["rules"]) == ("青禾大学 通知公告", with_board_defaults())
    page.goto(f"{found}&lang=zh")
    expect(live).to_contain_text("3 条中有 3 条竞赛")
    expect(page.get_by_label("通知公告")).to_be_disabled()


def test_a_preview_warns_of_the_links_that_a_crawl_would_also_follow(racecrawl, site):

    url = site.add("/list.htm", board([(site.add(f"/{n}.htm", article()), contest_title(n)) for n in range(3)]))
    assert "would also follow 2 other links" in racecrawl.ok("sources", "add", url, "--preview", "--delay", "0").stdout


@pytest.mark.slow
def test_a_sheet_is_mended_or_named_and_a_second_import_undoes_no_edit(page, database, serve):
    sources, host = open_sources(page, database, serve), "http://127.0.0.1:9"
    rows = [
        f"甲,{host}/a.htm（需校内网）",
        f"乙,{host}/a.htm",
        f"丙,{host}/c.htm；{host}/b.htm",
        "丁,http//127.0.0.1:9/d.htm",
    ]
    rows += [f"戊,{host}/#/notice", f"己,{host}/#/contest"]

    def upload(rows):
        page.goto(f"{sources}/import")
        sheet = "\n".join(["名称,网址", *rows]).encode()
        page.set_input_files("[name=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": sheet})
        page.get_by_role("button", name="Import").click()
        expect(page.locator("td.danger")).to_contain_text(["line 2 has the same address", "more than one address"])
        return {each["name"]: each["source"].removeprefix(host) for each in database.read(source_records)}

    routes = {"戊": "/?route=/notice#/notice", "己": "/?route=/contest#/contest"}
    assert upload(rows) == {"甲": "/a.htm", "丁": "/d.htm", **routes}
    assert database.read(source_records)[0]["rules"] == with_board_defaults()
    page.goto(f"{sources}/1")
    page.get_by_label("Address of the list").fill(f"{host}/moved.htm")
    page.get_by_text("Advanced: name and rules").click()
    page.get_by_label("Name", exact=True).fill("教务处")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved: 教务处")).to_be_visible()
    rows[3] = rows[3].replace("丁", "团委")
    assert upload(rows) == {"教务处": "/moved.htm", "团委": "/d.htm", **routes}


def test_addresses_are_mended_only_where_their_meaning_is_plain():
    url = "http://a.example/a.htm"
    typed = [url + each for each in ("（需校内网）", "(需登录)", "【旧】。", "需校内网", "；", "#top")]
    typed += [f"{each}a.example/a.htm" for each in ("http//", "http:/", "http;//", "http：／／", "http://http://")]
    assert {parse_line(each).url for each in typed} == {url}
    for each in ("；b.htm", f",{url}", url, "、www.b.example"):
        assert isinstance(parse_line(url + each), BadLine)
    for each in ("/wiki/A_(竞赛)", "/通知（2031）", "/go?to=http://b.example/", "/list(2)", "/#/竞赛?page=1"):
        whole = parse_line(f"a.example{each}").url
        assert unquote(whole).endswith(each[1:])
        assert parse_line(whole).url == whole
