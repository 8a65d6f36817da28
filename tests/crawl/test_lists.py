import json
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from racecrawl.settings import DOWNLOADER_MIDDLEWARES
from tests.support.pages import article, board, contest_title
from tests.support.sites import Reply

SHELL = '<html><body><div id="app"></div><script src="/app.js"></script></body></html>'
MAPPING = "json_fields=items=data.races,url=/competition/{id},title=label,published=since,deadline=sign.until,page=n"


def serve_json(site, pages, past_the_end):
    def answer(hit):
        number = int(parse_qs(urlsplit(hit.path).query)["n"][0])
        races = pages[number - 1] if number <= len(pages) else past_the_end
        return Reply(json.dumps({"data": {"races": races}}), content_type="application/octet-stream")

    return site.add("/api/races", answer) + "?n=1"


def race(number, until="2031-07-01 18:00:00"):
    return {"id": number, "label": contest_title(number), "since": 1930000000, "sign": {"until": until}}


def test_mapped_values_win_and_stand_in_for_a_page_that_tells_nothing(racecrawl, site):
    site.add("/robots.txt", "User-agent: *\nDisallow: /competition/5", content_type="text/plain")
    site.add("/competition/1", article("另一个标题"))
    site.add("/competition/2", SHELL)
    site.add("/competition/3", status=500)
    site.add("/competition/6", '{"id": 6}', content_type="application/json")
    site.redirect("/competition/7", "/")
    site.add("/", SHELL)
    pages = [[race(1), race(2), race(3)], [race(4), race(5), race(6), race(7)]]
    seed = serve_json(site, pages, [])
    racecrawl.crawl(seed, "-a", MAPPING, "-s", "RETRY_ENABLED=0")
    notices = racecrawl.notices()
    names = ("title", "kind", "published", "deadline", "deadline_time", "source")
    assert {url: [each[name] for name in names] for url, each in notices.items()} == {
        site.url(f"/competition/{n}"): [contest_title(n), "contest", "2031-02-28", "2031-07-01", "18:00", seed]
        for n in range(1, 8)
    }
    assert "青禾大学教务处" in notices[site.url("/competition/1")]["text"]
    assert [path for path in site.log if "api" in path] == [f"/api/races?n={n}" for n in (1, 2, 3)]

    pages[0][1] = race(2, "2031年7月15日")
    site.add("/competition/1", status=503)
    racecrawl.crawl(seed, "-a", MAPPING, "-s", "RETRY_ENABLED=0")
    later = racecrawl.notices()
    assert later[site.url("/competition/2")]["deadline"] == "2031-07-15"
    assert later[site.url("/competition/1")] == notices[site.url("/competition/1")]


def test_paging_stops_where_a_page_repeats(racecrawl, make_site):
    pages = [[race(1), race(2)], [race(3)]]
    sticks, wraps = make_site(), make_site()
    racecrawl.crawl(f"{serve_json(sticks, pages, pages[1])},{serve_json(wraps, pages, pages[0])}", "-a", MAPPING)
    assert len(racecrawl.notices()) == 6
    for site in (sticks, wraps):
        assert [path for path in site.log if "api" in path] == [f"/api/races?n={n}" for n in (1, 2, 3)]


def test_feeds_and_obvious_json_need_only_their_url(racecrawl, make_site):
    site, other = make_site(), make_site("127.0.0.2")
    urls = [other.add(f"/post/{n}", article(contest_title(n))) for n in range(3)]
    rss = f"""<?xml version="1.0" encoding="gb2312"?><rss><channel><title>镕</title>
    <item><title>{contest_title(0)}</title><link>{urls[0]}</link></item></channel></rss>"""
    atom = f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="{urls[1]}"/></entry></feed>'
    items = [{"name": contest_title(2), "link": urls[2], "summary": "简介"}]
    items += [
        {"name": contest_title(n), "link": f"/app#/race/{n}", "summary": "截止时间：2031年5月20日"} for n in (3, 4)
    ]
    site.add("/app", SHELL)
    seeds = [
        site.add("/rss", rss.encode("gbk"), content_type="application/rss+xml"),
        site.add("/atom", atom, content_type="application/atom+xml"),
        site.add("/list.json", json.dumps({"result": items}), content_type="application/json"),
        other.add("/none.json", '{"races": [{"id": 1}]}', content_type="application/json"),
        site.add("/shell/", SHELL),
        site.add("/emptied/", board([])),
    ]
    log = racecrawl.crawl(",".join(seeds)).stderr
    urls += [site.url(f"/app?route=/race/{n}#/race/{n}") for n in (3, 4)]
    assert {url: (each["title"], each["deadline"]) for url, each in racecrawl.notices().items()} == {
        url: (contest_title(n), "2031-05-20") for n, url in enumerate(urls)
    }
    assert "none.json: its JSON has no list of items" in log


def test_rows_css_takes_one_block_of_a_home_page(racecrawl, site):
    wanted = [site.add(f"/c/{n}.htm", article(contest_title(n))) for n in (1, 2)]
    block = """<div id="races"><a href="/c/">更多</a>
    <p><a href="/c/1.htm">数模</a></p><p><a href="/c/2.htm">辩论</a></p></div>"""
    seed = site.add("/", board([(f"/news/{n}.htm", contest_title(n)) for n in range(5)], extra=block))
    racecrawl.crawl(seed, "-a", "rows_css=#races")
    assert sorted(racecrawl.notices()) == wanted
    assert sorted(site.log) == ["/", "/c/1.htm", "/c/2.htm", "/robots.txt"]


def test_wechat_is_read_where_robots_txt_allows_and_otherwise_flagged(racecrawl, site):
    urls = [f"https://mp.weixin.qq.com/s/{name}" for name in ("open", "closed", "checked")]
    seed = site.add("/notices/", board([(url, contest_title(n)) for n, url in enumerate(urls)]))
    # A host that a seed line names is not looked up.
    (racecrawl.folder / "seeds.txt").write_text(f"{seed}\n+mp.weixin.qq.com\n")
    middlewares = json.dumps(DOWNLOADER_MIDDLEWARES | {"tests.crawl.wechat.StandIn": 951})
    root = {"PYTHONPATH": str(Path(__file__).parents[2])}
    racecrawl.crawl("seeds.txt", "-s", f"DOWNLOADER_MIDDLEWARES={middlewares}", env=root)
    notices = racecrawl.notices()
    assert [(notices[url]["deadline"], notices[url]["flags"]) for url in urls] == [
        ("2031-06-02", []),
        (None, ["wechat"]),
        (None, ["wechat"]),
    ]
    assert notices[urls[1]]["title"] == contest_title(1)
