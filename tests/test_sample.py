import os
import subprocess
import sys
import zipfile
from datetime import date
from pathlib import Path

import pytest

from racecrawl import sample
from racecrawl.extract import complete
from racecrawl.items import Notice, Page
from racecrawl.sample.pages import LOGO, html_pages


def notices_on(today):
    for path, html in html_pages(today).items():
        if "/article/" in path:
            notice = Notice(f"http://{sample.HOST}{path}")
            notice.page = Page(notice.url, html)
            complete(notice)
            yield notice


@pytest.mark.parametrize("today", [date(2027, 1, 1), date(2028, 2, 29), date(2031, 7, 31), date(2040, 12, 31)])
def test_most_contests_are_open_on_any_day(today):
    notices = list(notices_on(today))
    deadlines = [notice.deadline for notice in notices if notice.kind == "contest" and notice.text]
    assert sum(deadline >= today for deadline in deadlines) >= 8
    assert min(deadlines) < today
    assert all(notice.published <= today for notice in notices)


def test_the_site_stays_the_same_for_a_month():
    for path in [*html_pages(date(2027, 3, 1)), "/posters/hackathon.png", LOGO]:
        first = sample.respond(path, date(2027, 3, 1))
        assert first[0] == 200
        assert first == sample.respond(path, date(2027, 3, 31))


@pytest.mark.parametrize("path", ["/robots.txt", "/notices/list_3.html", "/posters/library-hours.png"])
def test_other_paths_are_not_found(path):
    assert sample.respond(path, date(2027, 3, 1))[0] == 404


@pytest.mark.parametrize("spider", ["race", "example"])
def test_a_crawl_finds_all_of_it(racecrawl, spider):
    racecrawl.crawl(spider=spider)
    notices = racecrawl.notices().values()
    assert sorted(notice["kind"] for notice in notices) == ["contest"] * 11 + ["other", "result"]
    contests = [notice for notice in notices if notice["kind"] == "contest"]
    assert [each["flags"] for each in contests if not (each["deadline"] and each["organizers"])] == [["poster"]]
    assert len({contest["category"] for contest in contests}) == 8
    pictures = [picture for notice in notices for picture in notice["images"]]
    assert len({picture["sha256"] for picture in pictures}) == len(pictures) == 11
    assert [each["name"] for notice in notices for each in notice["attachments"]] == ["报名表及练习题.zip"]


def test_it_is_served_from_a_zipped_egg(tmp_path):
    package = Path(sample.__file__).parent
    egg = tmp_path / "racecrawl.egg"
    with zipfile.ZipFile(egg, "w") as archive:
        for path in [*package.parent.glob("*.py"), *package.glob("*.*"), *package.glob("templates/*")]:
            archive.write(path, path.relative_to(package.parent.parent))
    script = (
        "import datetime; from racecrawl import sample; "
        "print(sample.respond('/posters/singing.png', datetime.date.today())[0], sample.__file__)"
    )
    env = os.environ | {"PYTHONPATH": str(egg)}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env, text=True)
    assert output.startswith(f"200 {egg}")
