import gzip
import json

from tests.archive.records import chunked, packed, record, save
from tests.support.pages import add_board, article, board, contest_title, picture

LOG = "2024-03-01T08:00:00.000Z {:5} 1234 {} {} {} text/html #001 20240301080000000+12 sha1:X - -\n"


def test_a_heritrix_job_is_read_with_and_without_its_log(racecrawl, tmp_path):
    site = "https://a.edu.cn:8443"
    rows = [(f"/view.php?aid={number}", contest_title(number)) for number in (1, 2, 3)]
    files = {
        "n/index.html": board(rows),
        "viewaid=1.php": gzip.compress(article(contest_title(1), extra='<img src="/p.php?f=1">').encode()),
        "viewaid=2.php": chunked(gzip.compress(article(contest_title(2)).encode())),
        "viewaid=3.php": chunked(article(contest_title(3), charset="gbk").encode("gbk")),
        "pf=1.php": picture(),
        "broken.htm": b"\x1f\x8b\x08" + b"\xff" * 50,
    }
    save(tmp_path / "job/mirror/a.edu.cn", files)
    (tmp_path / "private.htm").write_text(article("不应读取的大赛通知"))
    (tmp_path / "job/mirror/a.edu.cn/link.htm").symlink_to(tmp_path / "private.htm")
    (tmp_path / "job/mirror/a.edu.cn/up").symlink_to(tmp_path)
    result = racecrawl.ok("import", "job")
    assert "link.htm is skipped" in result.stderr and "broken.htm is skipped" in result.stderr
    assert {url: each["title"] for url, each in racecrawl.notices().items()} == {
        f"http://a.edu.cn{path}": title for path, title in rows
    }

    lines = [LOG.format(200, site + path, "L", "-") for path in ["/n/", "/p.php?f=1", *dict(rows)]]
    lines += [LOG.format(404, f"{site}/gone.htm", "L", "-"), LOG.format(1, "dns:a.edu.cn", "P", "-"), "cut sh"]
    save(tmp_path / "job", {"logs/crawl.log": "".join(lines), "mirror/a.edu.cn/gone.htm": article("页面不存在")})
    racecrawl.use_database("sqlite:///logged.db")
    racecrawl.ok("import", "job/mirror")
    notices = racecrawl.notices()
    assert notices.keys() == {site + path for path, _ in rows}
    first = notices[f"{site}/view.php?aid=1"]
    assert first["images"][0]["sha256"] and first["updated_at"] == "2024-03-01T08:00:00Z"


def test_only_a_newer_capture_replaces_a_version(site, racecrawl, database_url, tmp_path):
    racecrawl.use_database(database_url)
    seed, url = add_board(site, 3), site.url("/info/1.htm")
    poster = f'<img src="{site.add("/poster.png", picture(), content_type="image/png")}">'

    def page(month):
        return article(contest_title(1), f"2031年{month}月1日", poster)

    def after_import(name, data):
        save(tmp_path, {name: data})
        racecrawl.ok("import", name.partition("/")[0])
        notice = racecrawl.notices()[url]
        return int(notice["deadline"][5:7]), notice["revision"]

    wall = record(url, "<title>登录</title><p>请先登录</p>", "2024-06-02")
    assert after_import("a.warc", record(url, page(6), "2024-06-01") + wall) == (6, 1)
    assert after_import("b.warc", record(url, page(5), "2024-05-01")) == (6, 1)
    assert after_import("c.warc", record(url, page(7), "2024-07-01")) == (7, 2)
    assert not site.hits and json.loads(racecrawl.ok("status", "--json").stdout) == []

    site.add("/info/1.htm", page(9))
    racecrawl.crawl(seed)
    assert after_import("d.warc", record(url, page(8), "2024-08-01")) == (9, 3)
    assert after_import(f"copied/{site.origin[7:]}/info/1.htm", page(8)) == (9, 3)
    assert racecrawl.notices()[url]["images"][0]["sha256"]


def test_rows_that_lead_elsewhere_are_treated_as_in_a_crawl(racecrawl, tmp_path):
    site, wechat = "http://a.example", "https://mp.weixin.qq.com/s/AbC"
    links = [f"{site}/moved", f"{site}/closed", wechat, f"{site}/missing", f"{site}/removed"]
    records = [
        record(f"{site}/n/", board([(link, contest_title(n), "2031-03-09") for n, link in enumerate(links)])),
        record(links[0], status=301, headers="Location: /info/0.htm\r\n"),
        record(f"{site}/info/0.htm", article(contest_title(0)).replace("发布时间：2031-04-01", "")),
        record(links[1], status=302, headers="Location: /cas/login\r\n"),
        record(links[4], status=302, headers="Location: /\r\n"),
    ]
    save(tmp_path, {"a.warc.gz": packed(*records)})
    racecrawl.ok("import", "a.warc.gz")
    assert {url: (each["published"], each["flags"]) for url, each in racecrawl.notices().items()} == {
        f"{site}/info/0.htm": ("2031-03-09", []),
        links[1]: ("2031-03-09", ["login"]),
        wechat: ("2031-03-09", ["wechat"]),
    }


def test_a_saved_source_lends_its_selectors(racecrawl, tmp_path):
    racecrawl.ok("sources", "add", "http://a.example/n/", "--title-css", ".real")
    page = article(after='<p class="real">另一个大赛标题</p>')
    save(tmp_path, {"a.warc": record("http://a.example/1.htm", page)})
    racecrawl.ok("import", "a.warc")
    assert [each["title"] for each in racecrawl.notices().values()] == ["另一个大赛标题"]


def test_what_cannot_be_read_is_named_and_fails_the_command(racecrawl, tmp_path):
    save(tmp_path, {"pages/1.htm": article(), "notes.bin": b"\0\1", "bad.warc": "junk"})
    message = racecrawl.refused("import", "pages", "notes.bin", "bad.warc", "absent")
    assert all(each in message for each in ("--url", "notes.bin is neither", "bad.warc holds no", "read absent"))
