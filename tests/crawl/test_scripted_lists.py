"""Shells and pagers that need their scripts, in real Chromium, with no rule that asks for it."""

import json
from itertools import pairwise
from urllib.parse import parse_qsl

import pytest

from tests.crawl.test_rendering import built, chromium, shell  # noqa: F401
from tests.support.cli import IMPATIENT
from tests.support.pages import article, board, contest_title
from tests.support.sites import Reply

pytestmark = pytest.mark.usefixtures("chromium")

AUTO = {"RACECRAWL_AUTO_RENDER": "1"}
NO_BROWSER = AUTO | {"RACECRAWL_BROWSER": "/no/such/browser"}
GET = "fetch(`/api?size=3&page=${page}&_=${Date.now()}`)"
POST = """fetch("/api", {method: "POST", body: JSON.stringify({paging: {size: 3, offset: 3 * page - 3}})})"""
SIGNED = "fetch(`/api?page=${page}&token=t${Math.round(performance.now())}`)"
APP = """let page = 1, last = false;
async function show() {
    const {data} = await (await CALL).json();
    app.innerHTML = `<ul class="list">${data.rows.map(each =>
        `<li><a href="LINK">${each.name}</a><span>${each.day}</span></li>`).join("")}</ul><div class="pager">
        <button onclick="page++; show()" ${data.more ? "" : "disabled"}>下一页</button></div>`;
}
const opened = location.hash.match(/detail.(\\d+)/);
if (opened) fetch("/info/" + opened[1] + ".htm").then(reply => reply.text()).then(html => app.innerHTML = html);
else show();"""


class App:
    """A board of three rows a page that scripts fill from /api."""

    def __init__(self, site, count, call=GET, link="/info/${each.id}.htm"):
        self.site, self.count, self.broken_page = site, count, None
        self.url = site.add("/app/", shell(APP.replace("CALL", call).replace("LINK", link)), headers={"ETag": '"a"'})
        site.add("/api", self.api)
        for number in range(1, 30):
            site.add(f"/info/{number}.htm", article(contest_title(number)))

    @staticmethod
    def page_of(hit):
        if hit.body:
            return json.loads(hit.body)["paging"]["offset"] // 3 + 1
        return int(dict(parse_qsl(hit.path.partition("?")[2]))["page"])

    def api(self, hit):
        page = self.page_of(hit)
        numbers = range(self.count, 0, -1)[3 * page - 3 : 3 * page]
        rows = [{"id": each, "kind": 1, "name": contest_title(each), "day": "2031-04-01"} for each in numbers]
        reply = json.dumps({"data": {"rows": rows, "more": 3 * page < self.count}})
        return Reply(status=403) if page == self.broken_page else Reply(reply, content_type="application/json")

    def pages_asked(self):
        pages = [self.page_of(hit) for hit in self.site.hits if hit.path.startswith("/api")]
        self.site.hits.clear()
        return pages


def sources(racecrawl):
    return {each["source"]: each for each in json.loads(racecrawl("sources", "list", "--json").stdout)}


def states(racecrawl):
    report = json.loads(racecrawl("status", "--json").stdout)
    return {each["source"]: each for each in (report["sources"] if isinstance(report, dict) else report)}


def titles(racecrawl, app):
    return sorted(each["title"] for url, each in racecrawl.notices().items() if url.startswith(app.site.origin + "/"))


def first(count):
    return sorted(map(contest_title, range(1, count + 1)))


@pytest.mark.slow
def test_a_shell_is_clicked_through_once_and_then_read_by_its_call(racecrawl, make_site):
    apps = [App(make_site("127.0.0.2"), 7), App(make_site("127.0.0.3"), 7, POST)]
    racecrawl.crawl(",".join(app.url for app in apps), env=AUTO)
    assert [titles(racecrawl, app) for app in apps] == [first(7)] * 2
    get, post = (sources(racecrawl)[app.url] for app in apps)
    assert get["rules"] == {}
    assert get["learnt"]["call"]["url"] == apps[0].site.url("/api?size=3&page=1")
    assert post["learnt"]["call"]["post"] == '{"paging":{"size":3,"offset":0}}'

    for app in apps:
        app.count = 11
        app.pages_asked()
    assert "Cannot render" not in racecrawl.crawl(env=NO_BROWSER).stderr
    assert [(titles(racecrawl, app), app.pages_asked()) for app in apps] == [(first(11), [1, 2, 3])] * 2
    assert {each["revision"] for each in racecrawl.notices().values()} == {1}
    assert {each["state"] for each in states(racecrawl).values()} == {"ok"}

    moved = apps[0]
    moved.count = 12
    moved.site.add("/api", status=404)
    moved.site.add("/v2", moved.api)
    moved.site.add(
        "/app/", shell(APP.replace("CALL", GET.replace("api", "v2")).replace("LINK", "/info/${each.id}.htm"))
    )
    racecrawl.crawl(env=AUTO)
    assert titles(racecrawl, moved) == first(12)
    assert "/v2?" in racecrawl.ok("sources", "list").stdout

    racecrawl.ok("sources", "edit", moved.url, "--forget")
    assert not sources(racecrawl)[moved.url].get("learnt")


@pytest.mark.slow
def test_clicking_keeps_the_pace_carries_on_after_a_failure_and_stops_at_known_rows(racecrawl, site):
    app = App(site, 12, SIGNED)
    app.broken_page = 3
    assert (
        "did not bring page 3" in racecrawl("crawl", "race", "-a", f"seeds={app.url}", "-a", "delay=0", env=AUTO).stderr
    )
    assert (len(titles(racecrawl, app)), states(racecrawl)[app.url]["state"]) == (6, "partial")

    app.broken_page = None
    racecrawl.crawl(env=AUTO)
    assert titles(racecrawl, app) == first(12)
    assert "call" not in sources(racecrawl)[app.url]["learnt"]

    app.count = 13
    app.pages_asked()
    racecrawl.crawl(None, "-a", "delay=1.5", "-a", "revisit=new", env=AUTO)
    times = [hit.time for hit in site.hits if hit.path.startswith("/api")]
    assert all(later - earlier >= 1.5 for earlier, later in pairwise(times))
    assert (titles(racecrawl, app), app.pages_asked()) == (first(13), [1, 2])
    assert states(racecrawl)[app.url]["state"] == "ok"


@pytest.mark.slow
def test_rows_that_are_routes_are_rendered_and_keep_their_identity(racecrawl, site):
    app = App(site, 4, link="#/detail/${each.id}")
    racecrawl.crawl(f"{app.url}#/notice", env=AUTO)
    app.count = 5
    racecrawl.crawl(env=AUTO)
    assert {url.partition("#")[2]: (each["title"], each["deadline"]) for url, each in racecrawl.notices().items()} == {
        f"/detail/{number}": (contest_title(number), "2031-05-20") for number in range(1, 6)
    }
    [source] = sources(racecrawl).values()
    assert source["learnt"]["call"]["json_fields"]["url"] == f"{app.url}#/detail/{{id}}"


@pytest.mark.slow
def test_rows_without_links_and_pagers_without_addresses(racecrawl, make_site):
    unlinked, static, dead = (
        App(make_site("127.0.0.2"), 5),
        App(make_site("127.0.0.3"), 0),
        App(make_site("127.0.0.4"), 0),
    )
    opening = """<div data-do="window.open('/in' + 'fo/' + ${each.id} + '.htm')">${each.name}</div>"""
    script = APP.replace("CALL", GET).replace('<a href="LINK">${each.name}</a>', opening)
    unlinked.site.add("/app/", shell(script + "onclick = event => eval(event.target.dataset.do)"))
    rows = [(f"/info/{number}.htm", contest_title(number)) for number in range(12, 0, -1)]
    more = '<button id="more">加载更多</button><script src="/more.js"></script>'
    for app in (static, dead):
        app.site.add("/app/", board(rows[:9], extra=more))
    rest = "".join(f'<li><a href="{url}">{title}</a><span>2031-04-01</span></li>' for url, title in rows[9:])
    script = (
        f"more.onclick = () => {{ document.querySelector('.list').innerHTML += {json.dumps(rest)}; more.remove() }}"
    )
    static.site.add("/more.js", script, content_type="text/javascript")

    apps = unlinked, static, dead
    racecrawl("crawl", "race", "-a", f"seeds={','.join(app.url for app in apps)}", *IMPATIENT, env=AUTO)
    found = states(racecrawl)
    assert [(len(titles(racecrawl, app)), found[app.url]["state"]) for app in apps] == [
        (5, "ok"),
        (12, "ok"),
        (9, "partial"),
    ]
    assert found[unlinked.url]["learnt"]["call"]["json_fields"]["url"] == unlinked.site.url("/info/{id}.htm")


@pytest.mark.slow
def test_a_shell_of_an_article_is_rendered_and_a_bot_check_is_not(racecrawl, make_site):
    site, checked, unmarked = make_site(), make_site("127.0.0.2"), make_site("127.0.0.3")
    seed = site.add("/notices/", board([(f"/info/{number}.htm", contest_title(number)) for number in (1, 2, 3)]))
    for number in (1, 2, 3):
        page = article(contest_title(number))
        site.add(f"/info/{number}.htm", shell(built(page)) if number == 1 else page)
    walled = make_site("127.0.0.4").add("/", shell(built('<form>账号<input><input type="password"></form>')))
    checked.add("/", shell('fetch("/solve?__jsl_clearance")'))
    unmarked.add("/", shell('document.cookie = "pass=1"; location.reload()'))
    racecrawl.crawl(f"{seed},{checked.url()},{unmarked.url()},{walled}", env=AUTO)
    assert [each["deadline"] for each in racecrawl.notices().values()] == ["2031-05-20"] * 3
    assert checked.log == unmarked.log == ["/robots.txt", "/"]
    found = states(racecrawl)
    assert [found[url]["state"] for url in (checked.url(), unmarked.url(), walled)] == ["challenge", "empty", "login"]

    racecrawl.crawl(seed, "-a", "revisit=all", env=NO_BROWSER)
    assert [each["deadline"] for each in racecrawl.notices().values()] == ["2031-05-20"] * 3


def test_a_shell_that_never_finishes_loading_is_read(racecrawl, site):
    rows = [
        (site.add(f"/info/{number}.htm", article(contest_title(number))), contest_title(number)) for number in (1, 2, 3)
    ]
    # Leaving for a page that is not there stops the loading for good.
    racecrawl.crawl(site.add("/app/", shell(built(board(rows)) + 'location.assign("/go" + "ne")')), env=AUTO)
    assert racecrawl.notices().keys() == dict(rows).keys()


def test_without_a_browser_a_shell_says_what_to_install(racecrawl, site):
    app = App(site, 3)
    racecrawl.crawl(app.url, env=NO_BROWSER)
    source = states(racecrawl)[app.url]
    assert source["state"] == "render"
    assert "apt install chromium" in source["reason"]


WIDGET = """let page = 1, all;
const items = (from, to) => all.slice(from, to).map(each =>
    `<li><a href="/info/${each.id}.htm">${each.name}</a><span>2031-04-01</span></li>`).join("");
const show = () => app.innerHTML = `<ul class="list">${items(FROM, 3 * page)}</ul>CONTROL`;
const turn = () => page < 3 && (page++, show());
fetch("/all").then(reply => reply.json()).then(data => { all = data; show() });"""
CONTROLS = [
    '<div class="el-pagination"><button class="btn-next" onclick="turn()"><i>&nbsp;</i></button></div>',
    '<ul>${[1, 2, 3].map(number => `<li onclick="page = ${number}; show()">${number}</li>`).join("")}</ul>',
    '<div style="height: ${2000 * page}px"></div>',
]


@pytest.mark.slow
def test_icons_numbers_and_scrolling_turn_pages_within_the_limit(racecrawl, make_site):
    apps = [App(make_site(f"127.0.0.{number}"), 0) for number in (2, 3, 4)]
    for app, control in zip(apps, CONTROLS, strict=True):
        is_endless = "height" in control
        script = WIDGET.replace("CONTROL", control).replace("FROM", "0" if is_endless else "3 * page - 3")
        app.site.add("/app/", shell(script + "onscroll = turn" * is_endless))
        app.site.add("/all", json.dumps([{"id": each, "name": contest_title(each)} for each in range(9, 0, -1)]))
    arguments = ["-a", f"seeds={','.join(app.url for app in apps)}", "-s", "RACECRAWL_MAX_CLICKS=1", *IMPATIENT]
    racecrawl("crawl", "race", *arguments, env=AUTO)
    assert [len(titles(racecrawl, app)) for app in apps] == [6] * 3
    assert all("RACECRAWL_MAX_CLICKS" in each["reason"] for each in states(racecrawl).values())

    racecrawl.crawl(env=AUTO)
    assert [titles(racecrawl, app) for app in apps] == [first(9)] * 3
    assert [(each["state"], each["learnt"]["call"]["step"]) for each in states(racecrawl).values()] == [("ok", 0)] * 3


@pytest.mark.slow
def test_a_source_that_is_marked_for_rendering_is_clicked_too_and_a_preview_is_not(racecrawl, site):
    app = App(site, 7, SIGNED)
    report = json.loads(racecrawl.ok("sources", "add", app.url, "--preview", "--json", "--delay=0", env=AUTO).stdout)
    assert (report["state"], len(report["rows"]), app.pages_asked()) == ("ok", 3, [1])
    racecrawl.crawl(app.url, "-a", "render=1")
    assert titles(racecrawl, app) == first(7)


@pytest.mark.slow
def test_a_pager_whose_address_is_only_a_guess_is_clicked_or_reported(racecrawl, site):
    rows = [(site.add(f"/info/{n}.htm", article(contest_title(n))), contest_title(n)) for n in range(1, 13)]
    site.add(
        "/turn.js", "function goPage(n) { fetch('/more').then(r => r.text()).then(t => document.body.innerHTML = t) }"
    )
    site.add("/more", board(rows[9:]))
    pager = '<script src="/turn.js"></script><div><b>1</b> <a href="javascript:goPage(2)">下一页</a></div>'
    seed = site.add("/notices/list.jsp", board(rows[:9], extra=pager))
    for env, count, state in ((NO_BROWSER, 9, "partial"), (AUTO, 12, "ok")):
        racecrawl.crawl(seed, env=env)
        assert (len(racecrawl.notices()), json.loads(racecrawl.ok("status", "--json").stdout)[0]["state"]) == (
            count,
            state,
        )
