"""Pictures in a crawl. The quick tests store what OCR would find, and the slow ones run it."""

import json
from datetime import date

import pytest
import zxingcpp
from PIL import Image
from sqlalchemy import func, select

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing.review import set_status
from racecrawl.extract import read
from racecrawl.extract.scans.embedded import pictures_in
from racecrawl.store.notices import delete_notices_of
from racecrawl.store.scans import save_scan
from racecrawl.store.tables import images, race, scans
from tests.support.cli import IMPATIENT
from tests.support.pages import article, board, picture, subject_title
from tests.support.posters import CALL, docx_with, drawn, saved, scan_of
from tests.support.waiting import wait_for

OCR = {"env": {"RACECRAWL_OCR": "1"}}
AGAIN = ("-a", "revisit=all")
BINARY = {"content_type": "application/octet-stream"}


def page_with(number, extra):
    return article(subject_title(number), deadline="见下", extra=extra)


def list_of(site, urls):
    return site.add("/notices/", board([(url, subject_title(number)) for number, url in enumerate(urls)]))


def count(database, table):
    return database.read(lambda connection: connection.scalar(select(func.count()).select_from(table)))


def versions(racecrawl, urls):
    notices = racecrawl.notices()
    return [(notices[url]["deadline"], notices[url]["revision"]) for url in urls]


def test_what_pictures_add_is_no_revision_stays_and_waits_for_the_editor(racecrawl, site, new_database, database_url):
    def store_scan(data, day):
        database.write(save_scan, scan_of(pictures_in(data, 1)[0].data, (f"报名截止：2031年5月{day}日", 50, 300)))

    def public():
        contests = database.read(load_contests, ids, with_text=True)
        listed = database.read(lambda connection: connection.scalars(select(race.c.deadline)).all())
        return [each for each in listed if each], [each.deadline for each in contests if "5月" in (each.text or "")]

    racecrawl.use_database(database_url)
    poster, scanned = picture("red"), saved(drawn(), "PDF")
    site.add("/a.png", poster, **BINARY)
    urls = [site.add("/info/1.htm", page_with(0, '<img src="/a.png">')), site.add("/2.pdf", scanned, **BINARY)]
    seed = list_of(site, urls)
    with new_database(database_url) as database:
        racecrawl.crawl(seed)
        assert versions(racecrawl, urls) == [(None, 1)] * 2
        ids = [each["id"] for each in racecrawl.contests()]
        database.write(set_status, "editor", "publish", ids)
        store_scan(poster, 20)
        store_scan(scanned, 21)
        racecrawl.crawl(seed, *AGAIN, **OCR)
        assert public() == ([], [])
        assert [each["is_changed"] for each in racecrawl.contests()] == [True, True]
        database.write(set_status, "editor", "publish", ids)
        assert sorted(public()[0]) == sorted(public()[1]) == [date(2031, 5, 20), date(2031, 5, 21)]

        racecrawl.crawl(seed, *AGAIN)
        assert "0 differ" in racecrawl.ok("reextract").stdout
        assert versions(racecrawl, urls) == [("2031-05-20", 1), ("2031-05-21", 1)]
        assert [each["is_changed"] for each in racecrawl.contests()] == [False, False]

        site.add("/2.pdf", replaced := saved(drawn(CALL[:1]), "PDF"), **BINARY)
        store_scan(replaced, 28)
        racecrawl.crawl(seed, *AGAIN, **OCR)
        assert versions(racecrawl, urls) == [("2031-05-20", 1), ("2031-05-28", 2)]
        assert date(2031, 5, 28) not in public()[0]
        database.write(delete_notices_of, seed)
        assert (count(database, images), count(database, scans)) == (1, 1)  # the replaced file's


@pytest.mark.slow
def test_extract_reads_every_shape(racecrawl):
    with_code = drawn([*CALL, ("Scan to register", 600, 520, 26)])
    code = zxingcpp.create_barcode("https://example.edu/enter", zxingcpp.BarcodeFormat.QRCode)
    with_code.paste(Image.fromarray(zxingcpp.write_barcode_to_image(code, scale=6)), (600, 310))
    long = drawn([CALL[0], ("Registration deadline: 20 May 2031", 60, 2985, 24)], (800, 4200))  # where a strip ends
    files = {f"{turn}.png": saved(drawn().rotate(turn, expand=True)) for turn in (90, 180, 270)}
    files |= {"long.png": saved(long), "scan.pdf": saved(drawn(), "PDF"), "word.docx": docx_with([saved(drawn())])}
    files |= {"broken.png": saved(drawn())[:200], "code.jpg": saved(with_code, "JPEG")}
    for name, data in files.items():
        (racecrawl.folder / name).write_bytes(data)
    found = dict(zip(files, map(json.loads, racecrawl.ok("extract", *files, **OCR).stdout.splitlines()), strict=True))
    assert found.pop("broken.png")["flags"] == ["poster"]
    readings = {name: (each["title"], each["kind"], each["deadline"]) for name, each in found.items()}
    assert readings == dict.fromkeys(found, ("Robot Design Contest", "contest", "2031-05-20"))
    assert found["long.png"]["text"].count("20 May") == 1
    assert found["code.jpg"]["registration_url"] == "https://example.edu/enter"
    assert [read(files["90.png"], ocr=ocr).deadline for ocr in (True, False)] == [date(2031, 5, 20), None]


@pytest.mark.slow
def test_a_killed_crawl_s_pictures_are_taken_up_and_each_is_read_once(racecrawl, site, new_database):
    site.add("/a.png", saved(drawn()), **BINARY)
    site.add("/b.png", picture("blue"), **BINARY)
    site.add("/c.docx", docx_with([saved(drawn(size=(880, 600)))]), **BINARY)
    urls = [
        site.add("/info/0.htm", page_with(0, '<img src="/a.png">')),
        site.add("/1.png", saved(drawn()), **BINARY),
        site.add("/info/2.htm", page_with(2, '<a href="/c.docx">比赛通知.docx</a>')),
        site.add("/info/5.htm", article(subject_title(3), "见附件", '附件：<a href="/a.png">比赛海报</a>')),
        site.add("/3.pdf", saved(drawn(), "PDF"), **BINARY),
        site.add("/info/4.htm", article(subject_title(5), extra='<img src="/b.png">')),
    ]
    seed = list_of(site, urls)
    with new_database(racecrawl.database_url) as database:
        process = racecrawl.start("crawl", "race", "-a", f"seeds={seed}", *IMPATIENT, **OCR)
        wait_for(lambda: count(database, scans))
        process.kill()
        process.communicate()
        before, hits = count(database, scans), len(site.hits)
        assert before < 3
        log = racecrawl.crawl(seed, **OCR).stderr
        assert f"'racecrawl/scans/read': {3 - before}" in log
        assert count(database, scans) == 3
    assert set(site.log[hits:]) <= {"/robots.txt", "/notices/"}
    assert versions(racecrawl, urls) == [("2031-05-20", 1)] * 6


@pytest.mark.slow
def test_the_sample_s_poster_passes_a_time_limit_and_reextract_reads_it(racecrawl):
    assert "too large or slow" in racecrawl.crawl(None, "-s", "RACECRAWL_OCR_TIMEOUT=0.01", **OCR).stderr
    assert "Reading the pictures" not in racecrawl.crawl(**OCR).stderr
    assert "Pictures: 1 read, 0 unreadable, 1 deadlines found." in racecrawl.ok("reextract", **OCR).stdout
    (notice,) = (each for each in racecrawl.notices().values() if "picture" in each["doubts"])
    assert (date.fromisoformat(notice["deadline"]) - date.today().replace(day=1)).days == 75
    assert (notice["organizers"], notice["flags"], notice["revision"]) == (["Qinglan Film Society"], [], 1)
