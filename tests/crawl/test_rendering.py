"""Pages that scripts build, in real Chromium."""

import json
import socket
import time
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from racecrawl.downloads.browser import system_browser
from tests.support.cli import IMPATIENT
from tests.support.pages import add_board, article, board, contest_title
from tests.support.sites import Reply

APP = """fetch("/api" + location.pathname).then(reply => reply.json()).then(data => setTimeout(() => {
    document.body.innerHTML = data.html;
    history.replaceState(null, "", "/app/#/home");
}, 800));"""


@pytest.fixture(scope="module")
def chromium():
    if not system_browser():
        with sync_playwright() as playwright:
            if not Path(playwright.chromium.executable_path).exists():
                pytest.skip("needs Chromium: apt install chromium, or: playwright install chromium")


def shell(script="", body=""):
    return (
        f'<html><head><title>青禾</title></head><body><div id="app"></div>{body}<script>{script}</script></body></html>'
    )


def built(html):
    return f"document.querySelector('#app').innerHTML = {json.dumps(html, ensure_ascii=False)};"


def add_app_page(site, path, html):
    def api(hit):
        is_let_in = "visit=1" in hit.headers.get("Cookie", "") and "script=2" in hit.headers["Cookie"]
        return Reply(json.dumps({"html": html if is_let_in else ""}), content_type="application/json")

    site.add(f"/api{path}", api)
    page = shell(body='<script>document.cookie = "script=2; path=/"</script><script src="/app.js"></script>')
    return site.add(path, page, headers={"ETag": '"shell"', "Set-Cookie": "visit=1; Path=/"})


@pytest.mark.slow
def test_a_change_behind_an_unchanged_shell_is_seen(racecrawl, site, chromium):
    site.add("/app.js", APP, content_type="text/javascript")
    for deadline, day in [("2031年5月20日", "2031-05-20"), ("2031年6月1日", "2031-06-01")]:
        seed = add_app_page(site, "/info/1.htm", article(deadline=deadline))
        racecrawl.crawl(seed, "-a", "render=1")
        assert racecrawl.notices()[seed]["deadline"] == day


@pytest.mark.slow
def test_a_board_built_by_scripts_is_crawled(racecrawl, site, chromium):
    site.add("/app.js", APP, content_type="text/javascript")
    rows = [(f"/info/{number}.htm", contest_title(number)) for number in (1, 2, 3)]
    seed = add_app_page(site, "/notices/", board(rows))
    add_app_page(site, "/info/1.htm", article(contest_title(1)))
    site.add(
        "/info/2.htm", shell(built(article(contest_title(2)))).encode("gbk"), content_type="text/html; charset=gbk"
    )
    site.add("/info/3.htm", shell('location.href = "/old/" + 3'))
    site.redirect("/old/3", "/new/3.htm")
    site.add("/new/3.htm", shell(body='<script src="text.js"></script>'))
    site.add("/new/text.js", built(article(contest_title(3))), content_type="text/javascript")
    item = f"<item><title>{contest_title(4)}</title><link>{site.add('/4.htm', article(contest_title(4)))}</link></item>"
    feed = site.add("/feed", f'<?xml version="1.0"?><rss version="2.0"><channel>{item}</channel></rss>')

    racecrawl.crawl(f"{seed},{feed}", "-a", "render=1")
    paths = ["/info/1.htm", "/info/2.htm", "/new/3.htm", "/4.htm"]
    assert {url: (each["title"], each["deadline"]) for url, each in racecrawl.notices().items()} == {
        site.url(path): (contest_title(number), "2031-05-20") for number, path in enumerate(paths, 1)
    }
    assert site.log.count("/app.js") == site.log.count("/notices/") == 1
    assert all(hit.headers["User-Agent"].startswith("racecrawl/") for hit in site.hits)


def test_all_that_a_page_asks_for_obeys_the_rules(racecrawl, make_site, chromium):
    site, unnamed = make_site(), make_site("127.0.0.2")
    site.add("/robots.txt", "User-agent: *\nDisallow: /private/\n", content_type="text/plain")
    site.redirect("/bounce", unnamed.url("/bounced"))
    site.add(
        "/worker.js", f'fetch("{unnamed.origin}/worker"); fetch("/private/worker")', content_type="text/javascript"
    )
    site.add("/frame.htm", shell(f'fetch("{unnamed.origin}/framed"); fetch("/allowed")'))
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.2", 0))
        udp.setblocking(False)
        script = f"""{built(article())}
        for (const base of ["{unnamed.origin}", "{site.origin}/private"]) {{
            fetch(base + "/fetch"); navigator.sendBeacon(base + "/beacon"); new EventSource(base + "/events");
            new WebSocket(base.replace("http", "ws") + "/socket"); window.open(base + "/popup");
        }}
        fetch("/bounce"); new Worker("/worker.js"); new SharedWorker("/worker.js");
        navigator.serviceWorker.register("/worker.js");
        const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:127.0.0.2:{udp.getsockname()[1]}"}}]}});
        peer.createDataChannel(""); peer.setLocalDescription();
        setTimeout(() => location.href = "{unnamed.origin}/" + "away", 1000);"""
        body = f"""<script src="{unnamed.origin}/a.js"></script><iframe src="{unnamed.origin}/frame"></iframe>
        <iframe src="/frame.htm"></iframe><link rel="prefetch" href="{unnamed.origin}/prefetch">
        <video src="/media/film" autoplay></video><style>@font-face {{font-family: f; src: url(/media/font)}}
        body {{font-family: f; background: url(/media/picture)}}</style>"""
        seed = site.add("/info/1.htm", shell(script, body))
        racecrawl.crawl(seed, "-a", "render=1")
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert racecrawl.notices()[seed]["deadline"] == "2031-05-20"
    assert {"/allowed", "/bounce"} <= set(site.log)
    assert unnamed.log == []
    assert not [path for path in site.log if path.startswith(("/private/", "/media/"))]


@pytest.mark.slow
def test_a_page_that_never_rests_costs_bounded_time(racecrawl, site, chromium):
    site.add("/stuck.js", delay=30)
    restless = built(article()) + "setInterval(() => document.body.append(document.createElement('i')), 20)"
    kept = site.add("/a/1.htm", shell(restless, '<script async src="/stuck.js"></script>'))
    seeds = f"{site.add('/b/1.htm', shell('while (true);'))},{kept}"
    log = racecrawl.crawl(seeds, "-a", "render=1", "-s", "RACECRAWL_RENDER_WAIT=2", "-s", "DOWNLOAD_TIMEOUT=5").stderr
    assert "kept the browser busy" in log
    assert racecrawl.notices().keys() == {kept}


PLAIN_SPIDER = """
from scrapy import Request, Spider
from scrapy_playwright.page import PageMethod

class Plain(Spider):
    name = "plain"

    async def start(self):
        methods = [PageMethod("click", "button")]
        meta = {"playwright": True, "playwright_page_methods": methods, "playwright_include_page": True}
        yield Request(self.url, meta=meta)

    async def parse(self, response):
        page = response.meta["playwright_page"]
        print(response.css("#app::text").get(), await page.title())
        await page.close()
"""


def test_a_plain_spider_uses_scrapy_playwrights_own_keys(racecrawl, site, chromium):
    url = site.add("/", shell(body="<button onclick=\"app.textContent = 'clicked'\">more</button>"))
    (racecrawl.folder / "plain.py").write_text(PLAIN_SPIDER)
    assert "clicked 青禾" in racecrawl.ok("runspider", "plain.py", "-a", f"url={url}", *IMPATIENT).stdout


def processes_with(variable):
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [path] * (variable.encode() in path.read_bytes())
        except OSError:
            continue
    return found


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="finds processes through /proc")
def test_the_browser_dies_with_a_killed_crawl(racecrawl, site, chromium):
    site.add("/stuck", delay=30)
    seed, mark = site.add("/", shell('fetch("/stuck")')), f"{racecrawl.folder}/mark"
    process = racecrawl.start("crawl", "race", "-a", f"seeds={seed}", "-a", "render=1", *IMPATIENT, env={"MARK": mark})
    while "/stuck" not in site.log and process.poll() is None:
        time.sleep(0.05)
    assert len(processes_with(mark)) > 2
    process.kill()
    deadline = time.monotonic() + 60
    while processes_with(mark) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not processes_with(mark)


def test_a_missing_browser_is_named_once(racecrawl, make_site):
    seeds = ",".join(add_board(make_site(), 1) for _ in range(2))
    arguments = ["crawl", "race", "-a", f"seeds={seeds}", "-a", "render=1", *IMPATIENT]
    log = racecrawl.refused(*arguments, env={"RACECRAWL_BROWSER": str(racecrawl.folder / "none")})
    assert log.count("Cannot render") == 1
    assert "apt install chromium" in log
    assert "'racecrawl/skipped/browser': 2" in log


def test_playwright_is_not_imported_unless_a_page_needs_it(racecrawl, site):
    imports = racecrawl.crawl(add_board(site, 1), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "scrapy.crawler" in imports
    assert "playwright." not in imports
