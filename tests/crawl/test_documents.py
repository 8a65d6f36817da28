"""Notices that are files, lie behind walls, or run over several pages."""

from tests.support.documents import OLD_DOC, doc, docx, pdf
from tests.support.pages import article, board, contest_title, picture

LINES = ["学校决定举办本次比赛，欢迎同学们参加。", "报名截止时间：2031年6月18日。"]
BINARY = {"content_type": "application/octet-stream"}
WECHAT = "https://mp.weixin.qq.com/s/made-up"
NO_OFFSITE = ("-s", "RACECRAWL_OFFSITE=0")


def list_of(site, hrefs):
    return site.add("/notices/", board([(href, contest_title(number)) for number, href in enumerate(hrefs, 1)]))


def attaching(*links):
    return article(deadline="见附件", extra="".join(f'<p><a href="{href}">{name}</a></p>' for href, name in links))


def test_every_row_becomes_a_notice_with_a_deadline_or_a_flag(racecrawl, site):
    site.add("/info/wall.htm", "<title>系统提示</title><p>该内容仅限校内访问。</p>")
    expected = {
        site.add("/f/1.pdf", pdf(LINES), **BINARY): [],
        site.add("/f/download.jsp?id=2", docx(*LINES)): [],
        site.add("/f/2.wps", doc(*LINES), **BINARY): [],
        site.add("/f/3.pdf", pdf([]), **BINARY): ["scan"],
        site.add("/f/4.doc", OLD_DOC, **BINARY): ["old_doc"],
        site.add("/f/5.png", picture(), content_type="image/png"): ["poster"],
        site.add("/f/6.pdf", b"%PDF-1.4 broken", **BINARY): ["unreadable"],
        site.add("/f/7.pdf", pdf(LINES) + bytes(60_000), **BINARY): ["unreadable"],
        site.add("/info/8.htm", "", status=403): ["login"],
        site.redirect("/info/9.htm", "/cas/login"): ["login"],
        site.redirect("/info/10.htm", "/cas/login"): ["login"],
        site.redirect("/info/11.htm", "/info/wall.htm"): ["login"],
        site.redirect("/info/12.htm", "/info/wall.htm"): ["login"],
        site.redirect("/info/13.htm", f"{WECHAT}-too"): ["wechat"],
        WECHAT: ["wechat"],
    }
    seed = list_of(site, [*expected, "/f/gone.pdf"])
    racecrawl.crawl(seed, *NO_OFFSITE, "-s", "RACECRAWL_DOCUMENT_MAXSIZE=50000")
    notices = racecrawl.notices()
    assert {url: each["flags"] for url, each in notices.items()} == expected
    for number, (url, flags) in enumerate(expected.items(), 1):
        found = [notices[url][name] for name in ("title", "published", "kind", "source", "deadline")]
        assert found == [contest_title(number), "2031-04-01", "contest", seed, None if flags else "2031-06-18"]
    assert notices[site.url("/f/5.png")]["images"][0]["sha256"]


def test_a_file_that_only_its_answer_names_is_read(racecrawl, site):
    named = {"headers": {"Content-Disposition": "attachment; filename=notice.docx"}, **BINARY}
    links = {
        site.add("/getFile.do?id=7", docx(*LINES), **named): ("2031-06-18", 1, []),
        site.add("/resource/8f3a", docx(*LINES), **named): ("2031-06-18", 1, []),
        site.add("/view.do?id=9", pdf([]), **BINARY): (None, 1, ["scan"]),
        site.add("/view.do?id=10", article()): (None, 0, []),
        site.url("/last-year.htm"): (None, 0, []),
    }
    pages = [site.add(f"/info/{n}.htm", attaching((link, "竞赛通知"))) for n, link in enumerate(links)]
    racecrawl.crawl(list_of(site, pages))
    notices = racecrawl.notices()
    found = [(notices[url]["deadline"], len(notices[url]["attachments"]), notices[url]["flags"]) for url in pages]
    assert found == list(links.values())
    assert "/last-year.htm" not in site.log
    racecrawl.ok("reextract")
    assert racecrawl.notices() == notices


def test_files_are_read_only_for_a_missing_deadline_and_an_outage_loses_nothing(racecrawl, site):
    site.add("/f/rules.pdf", pdf(LINES), **BINARY)
    first = site.add(
        "/info/1.htm", attaching(("/f/form.docx", "报名表"), ("/f/2.pdf", "附件"), ("/f/rules.pdf", "章程"))
    )
    second = site.add("/info/2.htm", article(extra='<a href="/f/spare.pdf">章程</a>'))
    seed = list_of(site, [first, second])
    racecrawl.crawl(seed)
    before = racecrawl.notices()
    assert before[first]["deadline"] == "2031-06-18"
    assert [hit.headers["Referer"] for hit in site.hits if hit.path.startswith("/f/")] == [first]
    site.add("/f/rules.pdf", status=503)
    site.add("/info/2.htm", status=403)
    racecrawl.crawl(seed)
    assert racecrawl.notices() == before


def test_an_article_of_several_pages_is_one_notice(racecrawl, site):
    paths = ["/notices/7.html", "/notices/7_2.html", "/notices/7_3.html"]
    for n, path in enumerate(paths):
        pager = "".join(
            f'<a href="{each}">{m + 1}</a> ' if m != n else f"<b>{m + 1}</b> " for m, each in enumerate(paths)
        )
        html = article(deadline="2031年6月18日" if n == 2 else "另行说明", extra=f"<p>这是第{n + 1}部分的内容。</p>")
        site.add(path, html.replace('<div class="footer">', f'<div class="pages">{pager}</div><div class="footer">'))
    seed = site.add("/notices/", board([(paths[0], contest_title(3))], extra=f'<a href="{paths[1]}">续</a>'))
    racecrawl.crawl(seed)
    (notice,) = racecrawl.notices().values()
    assert (notice["url"], notice["deadline"]) == (site.url(paths[0]), "2031-06-18")
    assert [notice["text"].count(f"第{n}部分") for n in (1, 2, 3)] == [1, 1, 1]
    assert "RACECRAWL_MAX_ARTICLE_PAGES" in racecrawl.crawl(seed, "-s", "RACECRAWL_MAX_ARTICLE_PAGES=2").stderr
    assert "第3部分" not in racecrawl.notices()[notice["url"]]["text"]


def test_reextract_is_offline_and_no_change_at_the_source(racecrawl, site, database_url, tmp_path):
    racecrawl.use_database(database_url)
    site.add("/p/big.png", picture(), content_type="image/png")
    site.add("/p/small.png", picture(size=(16, 16)), content_type="image/png")
    extra = '<p>青禾小报每周出版</p><img src="/p/big.png"><img src="/p/small.png">'
    page, file = site.add("/info/1.htm", article(extra=extra)), site.add("/f/2.pdf", pdf(LINES), **BINARY)
    seed = list_of(site, [page, file])
    racecrawl.crawl(seed)
    before, hits = racecrawl.notices(), len(site.hits)
    (tmp_path / "words").mkdir()
    (tmp_path / "words/page.toml").write_text('boilerplate = ["青禾小报"]', "utf-8")
    words = ("-s", "RACECRAWL_WORDS_DIR=words")
    assert "2 read again, 1 differ" in racecrawl.ok("reextract", *words).stdout
    after = racecrawl.notices()
    assert len(site.hits) == hits
    assert "青禾小报" not in after[page]["text"]
    assert [bool(each["sha256"]) for each in after[page]["images"]] == [True]
    assert {**after[page], "text": "", "html": ""} == {**before[page], "text": "", "html": ""}
    assert after[file] == before[file]
    site.add("/info/1.htm", article(extra=extra) + "<!-- served anew -->")
    racecrawl.crawl(seed, *words)
    assert racecrawl.notices() == after
