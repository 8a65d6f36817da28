"""What several days' crawls make of edits, noise, failures and moves."""

import gzip
import json

from racecrawl import signals
from tests.support.pages import add_board, article, board, contest_title, picture

EVERYTHING = ("-a", "revisit=all")


class PrintChanges:
    @classmethod
    def from_crawler(cls, crawler):
        extension = cls()
        crawler.signals.connect(extension.changed, signals.notice_changed)
        return extension

    def changed(self, notice, previous):
        print(notice.url, previous.deadline, notice.deadline)


def noisy(number, day, **options):
    extra = f"""<p>点击：{day}07</p><p>当前时间：2031-04-0{day} 08:15:2{day}</p>{"<p>请各学院认真组织。</p>" * 5}
    <img src="/poster.png?t={day}"><p><a href="/form.docx;jsessionid=S{day}?sign={day}">报名表</a></p>"""
    after = f'<p>下一篇：<a href="/info/{day}.htm">{contest_title(day)}</a></p>'
    return article(contest_title(number), extra=extra, after=after, **options)


def test_three_days(racecrawl, site, pytestconfig):
    seed = add_board(site, 5)
    extended = site.url("/info/5.htm")
    listening = ("-s", "EXTENSIONS_BASE=" + json.dumps({f"{__name__}.PrintChanges": 0}))

    def crawl(day, broken):
        site.add("/poster.png", picture(), content_type="image/png", status=503 if day == 2 else 200)
        for number in range(1, 6):
            site.add(f"/info/{number}.htm", **{"body": noisy(number, day), **broken.get(number, {})})
        return racecrawl.crawl(seed, *listening, env={"PYTHONPATH": str(pytestconfig.rootpath)}).stdout

    crawl(1, {})
    first = racecrawl.notices()
    assert len(first) == 5
    assert all(each["images"][0]["sha256"] for each in first.values())
    assert not crawl(2, {2: {"status": 500}, 3: {"body": "<html></html>"}, 4: {"body": "<p>系统繁忙，请稍后再试</p>"}})
    assert racecrawl.notices() == first
    heard = crawl(3, {5: {"body": noisy(5, 3, deadline="2031年6月20日")}})
    assert heard == f"{extended} 2031-05-20 2031-06-20\n"
    third = racecrawl.notices()
    assert (third[extended]["revision"], third[extended]["deadline"]) == (2, "2031-06-20")
    assert third | {extended: first[extended]} == first

    shown = racecrawl.ok("history", f" {extended.removeprefix('http://')}?utm_source=mail#top").stdout
    assert "  deadline: 2031-05-20 → 2031-06-20\n" in shown
    assert [line for line in shown.split("\n") if line.startswith(("  -", "  +"))] == [
        "  - 报名截止时间：2031年5月20日。",
        "  + 报名截止时间：2031年6月20日。",
    ]
    old, new = json.loads(racecrawl.ok("history", extended, "--json").stdout)
    assert old == {**first[extended], "changes": None}
    assert new["changes"]["fields"] == [{"name": "deadline", "before": "2031-05-20", "after": "2031-06-20"}]
    assert "No notice is stored" in racecrawl.refused("history", site.url("/info/99.htm"))


def test_rows_that_lead_nowhere_make_no_notice_and_replace_none(racecrawl, site):
    site.add("/", f"<h1>青禾大学</h1><p>{'学校坐落于青禾江畔，风景优美。' * 30}</p>")
    site.add("/other/", board([(f"http://127.0.0.9/{n}.htm", f"第{n}周工作安排和会议纪要") for n in range(9)]))
    site.add("/oops.htm", "<title>提示</title><p>您访问的文章不存在。</p>")
    refresh = gzip.compress(b'<html><meta http-equiv="refresh" content="0;url=/index.htm"></html>')
    site.replies["/index.htm"] = site.replies["/"]
    ends = [
        {"status": 302, "headers": {"Location": "/"}},
        {"body": refresh, "headers": {"Content-Encoding": "gzip"}},
        {"body": "<script>location.href='/'</script>"},
        {"status": 302, "headers": {"Location": "/other/"}},
        {"status": 302, "headers": {"Location": "/notices/"}},
        {"status": 302, "headers": {"Location": "/oops.htm"}},
    ]
    seed = add_board(site, 12, per_page=12)
    for number, end in enumerate(ends, 1):
        site.add(f"/info/{number}.htm", **end)
    racecrawl.crawl(seed, "-s", "RACECRAWL_OFFSITE=0")
    first = racecrawl.notices()
    assert set(first) == {site.url(f"/info/{number}.htm") for number in range(6, 13)}
    flagged = first[site.url("/info/6.htm")]
    assert (flagged["title"], flagged["text"], flagged["flags"]) == (contest_title(6), None, ["unreadable"])

    add_board(site, 12, per_page=12)
    for number, end in enumerate(ends, 7):
        site.add(f"/info/{number}.htm", **end)
    racecrawl.crawl(seed, "-s", "RACECRAWL_OFFSITE=0", *EVERYTHING)
    assert [(each["revision"], each["deadline"]) for each in racecrawl.notices().values()] == [(1, "2031-05-20")] * 12


def test_moved_articles_stay_the_same_contests(racecrawl, site):
    seed = add_board(site, 4)
    racecrawl.crawl(seed)
    before = racecrawl.contests()
    for number in range(1, 5):
        site.add(f"/new/{number}.htm", article(contest_title(number)), headers={"ETag": '"1"'})
        site.redirect(f"/info/{number}.htm", f"/new/{number}.htm", 301)
    site.add("/info/2.htm", "<script>location.href='/new/2.htm'</script>")
    site.add("/notices/", board([(f"/{'new' if n > 2 else 'info'}/{n}.htm", contest_title(n)) for n in range(1, 5)]))
    racecrawl.crawl(seed)
    assert [{**each, "updated_at": None} for each in racecrawl.contests()] == [
        {**each, "updated_at": None} for each in json.loads(json.dumps(before).replace("/info/", "/new/"))
    ]
    site.add("/new/3.htm", article(contest_title(3), "2031年6月20日"))
    racecrawl.crawl(seed, *EVERYTHING)
    revisions = {url: each["revision"] for url, each in racecrawl.notices().items()}
    assert revisions == {site.url(f"/new/{n}.htm"): 2 if n == 3 else 1 for n in range(1, 5)}
