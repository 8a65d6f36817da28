import hashlib
import json

from racecrawl.store.database import Database
from racecrawl.store.images import load_image
from tests.support.pages import add_board, article, board, contest_title, picture


def test_a_paged_board_needs_only_its_url(racecrawl, site, database_url):
    racecrawl.use_database(database_url)
    seed = add_board(site, 25)
    site.add("/about.htm", article("部门简介"))
    log = racecrawl.crawl(seed).stderr
    notices = racecrawl.notices()
    assert notices.keys() == {site.url(f"/info/{number}.htm") for number in range(1, 26)}
    expected = {
        "source": seed,
        "kind": "contest",
        "title": contest_title(7),
        "published": "2031-04-01",
        "deadline": "2031-05-20",
        "organizers": ["青禾大学教务处"],
        "category": "technology",
        "revision": 1,
    }
    assert {name: notices[site.url("/info/7.htm")][name] for name in expected} == expected
    assert len(racecrawl.contests()) == 25
    assert "/about.htm" not in site.log
    assert "INFO: Spider opened" in log
    assert "Deprecat" not in log

    racecrawl.crawl()  # the source is remembered
    assert racecrawl.notices() == notices
    assert len(racecrawl.contests()) == 25


def test_contest_rows_are_fetched_first(racecrawl, site):
    rows = [(f"/info/{number}.htm", f"关于第{number}周停水停电的温馨提示") for number in range(6)]
    rows.append(("/info/9.htm", contest_title(9)))
    for path, title in rows:
        site.add(path, article(title))
    racecrawl.crawl(site.add("/notices/", board(rows)))
    assert site.log[:3] == ["/robots.txt", "/notices/", "/info/9.htm"]


def test_gbk_pages_and_rare_characters_come_back_intact(racecrawl, site, database_url):
    racecrawl.use_database(database_url)
    rows = [("/info/1.htm", "关于举办镕基杯辩论赛的通知"), ("/info/2.htm", "🏆𠮷野书法大赛报名通知")]
    site.add("/info/1.htm", article(rows[0][1], charset="gb2312").encode("gbk"), content_type="text/html")
    site.add("/info/2.htm", article(rows[1][1], extra="<p>奖杯🏆，𠮷。</p>"))
    racecrawl.crawl(site.add("/notices/", board(rows)))
    notices = racecrawl.notices()
    assert [notices[site.url(path)]["title"] for path, _ in rows] == [title for _, title in rows]
    assert "奖杯🏆，𠮷。" in notices[site.url("/info/2.htm")]["text"]


def test_pictures_are_stored_once_and_never_cost_the_notice(racecrawl, site, database_url):
    racecrawl.use_database(database_url)
    poster, lazy, moved = picture("red"), picture("green", kind="JPEG"), picture("blue")
    site.add("/show", poster, content_type="application/octet-stream")
    site.add("/copy.png", poster, content_type="image/png")
    site.add("/lazy.jpg", lazy, content_type="image/jpeg")
    site.redirect("/old.png", "/new.png")
    site.add("/new.png", moved, content_type="image/png")
    site.add("/tiny.png", picture(size=(16, 16)), content_type="image/png")
    site.add("/page.png", "<p>no picture</p>")
    tags = '<img src="/show?id=1"><img data-src="/lazy.jpg" src="/blank.gif"><img src="/old.png"><img src="/tiny.png">'
    seed = add_board(site, 3)
    site.add("/info/1.htm", article(extra=f'<p>{tags}<img src="/gone.png"><img src="/page.png"></p>'))
    site.add("/info/2.htm", article(extra='<p><img src="/show?id=1"><img src="/copy.png"></p>'))
    racecrawl.crawl(seed)
    notices = racecrawl.notices()
    hashes = [hashlib.sha256(data).hexdigest() for data in (poster, lazy, moved)]
    assert [each["sha256"] for each in notices[site.url("/info/1.htm")]["images"]] == [*hashes, None, None]
    assert {each["sha256"] for each in notices[site.url("/info/2.htm")]["images"]} == {hashes[0]}
    assert site.log.count("/show?id=1") == 1
    assert "/static/logo.png" not in site.log
    with Database(database_url) as database:
        assert [database.read(load_image, each).data for each in hashes] == [poster, lazy, moved]


def test_a_seed_file_with_a_bad_line_and_directives(racecrawl, make_site, tmp_path):
    first, second = make_site(), make_site("127.0.0.2")
    seeds = [add_board(first, 3), add_board(second, 3)]
    first.add("/info/old/4.htm", article())
    first.add("/notices/", board([(f"/info/{name}.htm", contest_title(1)) for name in (1, 2, 3, "old/4")]))
    text = f"# 来源\n{seeds[0].removeprefix('http://')}  # 教务处\nnot a url\n{seeds[1]}\n-{first.url('/info/old/')}\n"
    (tmp_path / "seeds.txt").write_text(text, encoding="utf-8")
    log = racecrawl.crawl("seeds.txt").stderr
    assert "seeds.txt, line 3" in log
    assert "not a url" in log
    assert sorted(each["source"] for each in racecrawl.notices().values()) == sorted(seeds * 3)
    racecrawl.crawl()
    assert "/info/old/4.htm" not in first.log
    assert (tmp_path / "seeds.txt").read_text(encoding="utf-8") == text


def test_patterns_replace_discovery(racecrawl, site):
    site.add("/more/2.htm", '<a href="/c/2.htm">2</a> <a href="/d/3.htm">3</a>')
    for path in ("/c/1.htm", "/c/2.htm", "/d/3.htm"):
        site.add(path, article())
    seed = site.add("/home/", '<a href="/c/1.htm">1</a> <a href="/more/2.htm">more</a>')
    racecrawl.crawl(seed, "-a", "follow=/more/", "-a", r"notices=/c/\d+")
    assert racecrawl.notices().keys() == {site.url("/c/1.htm"), site.url("/c/2.htm")}


def test_news_spider_reads_dated_paths_feeds_and_sitemaps(racecrawl, site):
    paths = ["/20310401/n123456.shtml", "/from-feed", "/from-sitemap"]
    for path in paths:
        site.add(path, article())
    site.add("/robots.txt", f"Sitemap: {site.url('/map.xml')}", content_type="text/plain")
    site.add("/map.xml", f"<urlset><url><loc>{site.url(paths[2])}</loc></url></urlset>", content_type="text/xml")
    site.add("/rss", f"<rss><channel><item><link>{site.url(paths[1])}</link></item></channel></rss>")
    home = f'<link rel="alternate" type="application/rss+xml" href="/rss"><a href="{paths[0]}">新闻</a>'
    racecrawl.crawl(site.add("/", home), spider="news")
    assert racecrawl.notices().keys() == set(map(site.url, paths))


def test_scrapys_own_feeds_work(racecrawl, site, tmp_path):
    racecrawl.crawl(add_board(site, 2), "-O", "notices.jsonl")
    records = [json.loads(line) for line in (tmp_path / "notices.jsonl").read_text(encoding="utf-8").splitlines()]
    assert [each["deadline"] for each in records] == ["2031-05-20"] * 2
    assert "page" not in records[0]
