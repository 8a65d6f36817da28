"""One made-up site, crawled and archived in every way, must always give the same notices."""

import gzip
import hashlib
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.archive.records import content
from tests.support.cli import IMPATIENT, Racecrawl
from tests.support.documents import pdf
from tests.support.pages import article, board, contest_title, picture
from tests.support.sites import Reply, Site

ARCHIVES = {"RACECRAWL_MIRROR_DIR": "mirror", "RACECRAWL_WARC_DIR": "warc"}


def fill(site):
    site.add("/Pic/show.php?id=1", picture(), content_type="image/png")
    site.add("/info/1.htm", article(contest_title(1), extra='<p><img src="/Pic/show.php?id=1"></p>'))
    plain = article(contest_title(2)).replace('<meta charset="utf-8">', "").replace("发布时间：2031-04-01", "")
    site.add("/view.php?id=2", plain.encode("gbk"), content_type="text/html; charset=gbk")
    site.add("/info/3.htm", article(contest_title(3), "见下页", after='<a href="3_2.htm">下一页</a>'))
    site.add("/info/3_2.htm", article(contest_title(3), "2031年6月3日"))
    site.add("/post/four/", article(contest_title(4), "见附件", extra='<p><a href="/f/4.pdf">大赛通知.pdf</a></p>'))
    site.add("/f/4.pdf", pdf(["报名截止时间：2031年6月4日。"]), content_type="application/pdf")
    site.add("/f/5.pdf", pdf([contest_title(5), "报名截止时间：2031年6月5日。"]), content_type="application/pdf")
    paths = ["/info/1.htm", "/view.php?id=2", "/info/3.htm", "/post/four/", "/f/5.pdf"]
    rows = [(path, contest_title(number), "2031-03-09") for number, path in enumerate(paths, 1)]
    return site.add("/notices/", board(rows))


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    site, racecrawl = Site(), Racecrawl(tmp_path_factory.mktemp("crawled"))
    racecrawl.crawl(fill(site), env=ARCHIVES)
    notices = racecrawl.notices()
    assert sorted(each["deadline"][5:] for each in notices.values()) == ["05-20", "05-20", "06-03", "06-04", "06-05"]
    assert notices[site.url("/view.php?id=2")]["published"] == "2031-03-09"
    assert notices[site.url("/info/1.htm")]["images"][0]["sha256"]
    yield site, racecrawl, content(notices)
    site.close()


@pytest.mark.parametrize("folder", ["mirror", "warc"])
def test_our_archives_import_to_the_same_notices_offline(crawled, racecrawl, database_url, folder):
    site, first, expected = crawled
    racecrawl.use_database(database_url)
    hits = len(site.hits)
    assert "5 new" in racecrawl.ok("import", first.folder / folder).stdout
    notices = racecrawl.notices()
    assert content(notices) == expected
    assert "Notices: 0 new, 0 changed, 5 left" in racecrawl.ok("import", first.folder / folder).stdout
    assert racecrawl.notices() == notices
    assert len(site.hits) == hits


@pytest.mark.parametrize(
    ("options", "paths"),
    [
        ("--warc-file=site", ["site.warc.gz"]),
        ("", ["out"]),
        ("-E -k -K", ["out"]),
        ("-E -k --restrict-file-names=windows", ["out"]),
        ("-nH", ["out", "--url", "{origin}"]),
    ],
)
def test_what_wget_saves_imports_to_the_same_notices(crawled, racecrawl, tmp_path, options, paths):
    if not shutil.which("wget"):
        pytest.skip("Install wget, such as with: apt-get install wget")
    site, _, expected = crawled
    command = ["wget", "-q", "--no-config", "--no-proxy", "-r", "-p", "-P", "out", *options.split()]
    subprocess.run([*command, site.url("/notices/")], cwd=tmp_path, timeout=60)
    racecrawl.ok("import", *(each.format(origin=site.origin) for each in paths))
    assert content(racecrawl.notices()) == expected


def test_the_old_layout_is_written_and_read_back(crawled, racecrawl, tmp_path):
    site, first, expected = crawled
    assert "--output" in first.refused("export", "--format", "files")
    first.ok("export", "--format", "files", "-o", tmp_path / "old")
    name = hashlib.md5(site.url("/Pic/show.php?id=1").encode()).hexdigest()
    assert (tmp_path / f"old/image/{name}.png").read_bytes() == picture()
    for path, encoding in zip((tmp_path / "old/news").iterdir(), ["gbk", "utf-16", "utf-8-sig"], strict=False):
        path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    racecrawl.ok("import", "old")

    def brief(notices):
        names = ["title", "text", "published", "deadline", "kind", "images", "attachments"]
        return {url: [notice[name] for name in names] for url, notice in notices.items()}

    assert brief(racecrawl.notices()) == brief(expected)


def test_a_second_run_writes_only_what_changed(site, racecrawl, tmp_path):
    site.add("/info/1.htm", article(contest_title(1)), headers={"ETag": '"1"'})
    site.add("/info/2.htm", gzip.compress(article(contest_title(2)).encode()), headers={"Content-Encoding": "gzip"})
    changing = site.add("/info/3.htm", article(contest_title(3)))
    site.add("/info/4.htm", article(contest_title(4)))
    site.redirect("/go/4", "/info/4.htm")
    paths = ["/info/1.htm", "/info/2.htm", "/info/3.htm", "/go/4"]
    seed = site.add("/notices/", board([(path, contest_title(number)) for number, path in enumerate(paths, 1)]))
    racecrawl.crawl(seed)  # the archives begin later, and must still get the page that would answer 304
    racecrawl.crawl(seed, "-a", "revisit=all", env=ARCHIVES)
    before = {path: path.stat().st_ino for path in (tmp_path / "mirror").rglob("*.htm*")}
    first_files = set((tmp_path / "warc").glob("*.warc.gz"))
    assert len(before) == 5 and all(b"<html>" in path.read_bytes() for path in before)

    site.add("/info/3.htm", article(contest_title(3), "2031年7月1日"))
    site.replies["/info/4.htm"] = Reply("Gone", 404)
    racecrawl.crawl(seed, "-a", "revisit=all", env=ARCHIVES)
    assert [path.name for path, inode in before.items() if path.stat().st_ino != inode] == ["3.htm"]
    (second,) = set((tmp_path / "warc").glob("*.warc.gz")) - first_files
    with second.open("rb") as file:
        profiles = Counter(
            each.rec_headers.get_header("WARC-Profile", "").split("/")[-1] for each in ArchiveIterator(file)
        )
    assert (profiles["server-not-modified"], profiles["identical-payload-digest"]) == (1, 2)
    check = [sys.executable, "-c", "from warcio.cli import main; main()", "check", second, *first_files]
    assert subprocess.run(check).returncode == 0

    for folder in ("mirror", "warc"):
        racecrawl.use_database(f"sqlite:///{folder}.db")
        racecrawl.ok("import", folder)
        notices = racecrawl.notices()
        assert len(notices) == 4 and notices[changing]["deadline"] == "2031-07-01"


def test_a_failed_write_fails_the_run_and_loses_no_notice(crawled, racecrawl, tmp_path):
    site, _, expected = crawled
    for name in ARCHIVES.values():
        (tmp_path / name).write_text("a file, where a folder should be")
    message = racecrawl.refused("crawl", "race", "-a", f"seeds={site.url('/notices/')}", *IMPATIENT, env=ARCHIVES)
    assert all(f"racecrawl: Cannot write to {name}" in message for name in ARCHIVES)
    assert content(racecrawl.notices()) == expected
