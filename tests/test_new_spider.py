"""`genspider` and `fixture`, run in a project of the test's own."""

import json
import os
import re
from urllib.parse import parse_qs

import pytest

from tests.support.cli import IMPATIENT
from tests.support.pages import add_board, contest_title
from tests.support.processes import ROOT
from tests.support.sites import Reply

LIST = '<ul><li><a href="/board/1.htm">关于举办机器人大赛的通知</a></li></ul>'
ARTICLE = """<h1>关于举办机器人大赛的通知</h1><p>发布时间：2025-03-01</p>
<div><p>学校决定举办机器人大赛，欢迎全体同学组队参赛，每队不超过四人。</p><p>报名截止时间：2025年4月18日。</p></div>"""
PLAIN_SPIDER = """
import datetime, scrapy

class Plain(scrapy.Spider):
    name = "plain"

    async def parse_heading(self, response):
        yield {"heading": response.css("h1::text").get(), "tag": self.tag, "day": datetime.date(2025, 1, 2)}
        yield response.follow("/more")
"""


@pytest.fixture
def project(racecrawl, tmp_path):
    (tmp_path / "own_spiders").mkdir()
    (tmp_path / "own_spiders/__init__.py").touch()
    (tmp_path / "own_settings.py").write_text(
        "from racecrawl.settings import *\n"
        "NEWSPIDER_MODULE = 'own_spiders'\nSPIDER_MODULES = [*SPIDER_MODULES, 'own_spiders']\nDOWNLOAD_DELAY = 0\n"
    )
    search_path = os.pathsep.join(filter(None, [str(tmp_path), racecrawl.env.get("PYTHONPATH")]))
    racecrawl.env |= {"SCRAPY_SETTINGS_MODULE": "own_settings", "PYTHONPATH": search_path}
    return racecrawl


def only_fixture(project):
    [path] = project.folder.glob("tests/fixtures/*/*.json")
    return path, json.loads(path.read_bytes())


def test_a_generated_spider_is_short_and_crawls_unedited(project, site):
    article = site.add("/board/1.htm", ARTICLE)
    project.ok("genspider", "my_college", site.add("/board/", LIST))
    assert len((project.folder / "own_spiders/my_college.py").read_text().splitlines()) <= 12
    project.crawl(spider="my_college")
    assert project.notices()[article]["deadline"] == "2025-04-18"


def test_fixture_saves_the_page_as_served_and_updates_offline(project, site):
    body = ARTICLE.encode("gbk")
    article = site.add("/board/1.htm", body, content_type="text/html; charset=gbk")
    project.ok("genspider", "college", site.url("/board/"))
    project.ok("fixture", "college", site.redirect("/go", article))
    path, saved = only_fixture(project)
    [item] = saved["expected"]["items"]
    assert (item["url"], item["title"], item["deadline"]) == (article, "关于举办机器人大赛的通知", "2025-04-18")
    assert path.with_suffix(".html").read_bytes() == body
    assert not (project.folder / "data").exists()

    path.with_suffix(".html").write_bytes(body.replace(b"18", b"25"))
    path.with_name("broken.json").write_text("{")
    assert "broken.json is not a fixture" in project.refused("fixture", "--update")
    assert json.loads(path.read_bytes())["expected"]["items"][0]["deadline"] == "2025-04-25"
    assert site.log == ["/robots.txt", "/go", "/board/1.htm"]


def test_fixture_takes_a_plain_spider_with_its_own_callback_and_arguments(project, site):
    (project.folder / "own_spiders/plain.py").write_text(PLAIN_SPIDER)
    project.ok("fixture", "plain", site.add("/", "<h1>Hello</h1>"), "-c", "parse_heading", "-a", "tag=a=b")
    assert only_fixture(project)[1]["expected"] == {
        "items": [{"heading": "Hello", "tag": "a=b", "day": "2025-01-02"}],
        "requests": [site.url("/more")],
    }


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["race", "{origin}/missing"], "HTTP 404"),
        (["race", "{origin}/private/1.htm"], "robots.txt"),
        (["race", "{origin}/form.zip"], "file type"),
        (["race", "mailto:office@college.example"], "http or https"),
        (["rice", "{origin}/"], "no spider named 'rice'"),
        (["race", "{origin}/", "-c", "absent"], "no callback named 'absent'"),
        (["--update", "race"], "no fixtures"),
    ],
)
def test_fixture_says_why_it_saved_nothing(project, site, args, message):
    site.add("/robots.txt", "User-agent: *\nDisallow: /private/", content_type="text/plain")
    assert message in project.refused("fixture", *(each.format(origin=site.origin) for each in args))
    assert not (project.folder / "tests").exists()


def write_spider(project, name, code):
    (project.folder / f"own_spiders/{name}.py").write_text(code, "utf-8")


@pytest.fixture
def portal(project, site):
    """The guide's POST spider, and its site. Returns the rows' numbers, the newest first, for the test to change."""
    guide = (ROOT / "docs/add-a-spider.md").read_text("utf-8")
    [code] = [each for each in re.findall(r"```python\n(.*?)```", guide, re.S) if "PortalSpider" in each]
    write_spider(project, "portal", code.replace("https://portal.example.edu", site.origin))
    numbers = list(range(9, 0, -1))

    def answer(hit):
        if hit.method != "POST":
            return Reply(status=405)
        first = 3 * (int(parse_qs(hit.body.decode())["page"][0]) - 1)
        rows = [{"id": each, "name": contest_title(each), "level": "国家级"} for each in numbers[first : first + 3]]
        return Reply(json.dumps({"rows": rows}), content_type="application/json")

    site.add("/api/list", answer)
    detail = json.dumps({"content": "<p>欢迎同学们组队参赛。</p><p>报名截止时间：2031年5月20日。</p>"})
    for number in range(1, 14):
        site.add(f"/api/detail/{number}", detail, content_type="application/json")
    return numbers


def test_the_guides_post_spider_pages_as_far_as_rows_are_new(project, site, portal):
    project.crawl(spider="portal")
    portal[:0] = [13, 12, 11, 10]
    site.hits.clear()
    project.crawl(spider="portal")
    assert [hit.body for hit in site.hits if hit.method == "POST"] == [b"page=1", b"page=2", b"page=3"]
    assert {each["title"]: (each["kind"], each["level"], each["deadline"]) for each in project.notices().values()} == {
        contest_title(number): ("contest", "national", "2031-05-20") for number in range(1, 14)
    }
    [source] = json.loads(project.ok("status", "--json").stdout)
    assert (source["spider"], source["state"], source["notices"]) == ("portal", "ok", 13)


def test_fixture_asks_for_a_page_as_its_spider_does(project, site, portal):
    def save(path, *options):
        line = project.ok("fixture", "portal", site.url(path), *options).stdout
        return json.loads((project.folder / line.rpartition(": ")[0]).read_bytes())

    [item] = save("/api/detail/5")["expected"]["items"]  # its row is on the second page
    assert (item["title"], item["level"], item["deadline"]) == (contest_title(5), "national", "2031-05-20")
    first = save("/api/list")
    assert (first["method"], first["callback"], first["expected"]["bodies"]) == ("POST", "parse_list", ["page=2"])
    site.hits.clear()
    assert save("/api/list", "-d", "page=2")["expected"]["requests"][0] == site.url("/api/detail/6")
    assert site.log == ["/robots.txt", "/api/list"]

    saved = {path: path.read_bytes() for path in project.folder.glob("tests/fixtures/portal/*.json")}
    project.ok("fixture", "--update")
    assert (len(saved), saved) == (3, {path: path.read_bytes() for path in saved})
    assert "--cbkwargs" in project.refused("fixture", "portal", site.url("/api/detail/13"), "-c", "parse_detail")


MISTAKEN = """
from racecrawl.items import Notice
from racecrawl.spiders.base import NoticeSpider

class Mistaken(NoticeSpider):
    name = "mistaken"
    start_urls = [{url!r}]

    def parse(self, response):
        yield Notice("/good", title="关于举办征文比赛的通知")
        yield Notice("/bad", {mistake})
"""


@pytest.mark.parametrize(("mistake", "named"), [("deadline=20310520", "`deadline`"), ("dedline=1", "'dedline'")])
def test_a_run_that_loses_an_item_fails_and_names_the_field(project, site, mistake, named):
    write_spider(project, "mistaken", MISTAKEN.format(url=site.add("/", "<p>通知</p>"), mistake=mistake))
    result = project("crawl", "mistaken", "--nolog")
    assert (result.returncode, list(project.notices())) == (1, [site.url("/good")])
    assert named in result.stderr


def test_the_daily_run_takes_every_spider_with_start_urls_but_the_example(project, site, make_site):
    other = make_site("127.0.0.2")
    own, saved = add_board(site, 1), add_board(other, 1, first=2)
    project.ok("genspider", "zoology", own)
    project.ok("sources", "add", saved)
    project.crawl()
    assert site.log == []

    write_spider(project, "mistaken", MISTAKEN.format(url=other.add("/", "<p>通知</p>"), mistake="title=[1]"))
    assert "`title`" in project.refused("crawl", "--all", *IMPATIENT)
    status = {each["source"]: each for each in json.loads(project.ok("status", "--json").stdout)}
    assert sorted(each["spider"] for each in status.values()) == ["mistaken", "race", "zoology"]
    assert (status[own]["state"], status[own]["notices"]) == ("ok", 1)

    project.ok("sources", "pause", own, other.url("/"))
    site.hits.clear()
    project.ok("crawl", "--all", *IMPATIENT)
    assert site.log == []
