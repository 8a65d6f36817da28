"""`genspider` and `fixture`, run in a project of the test's own."""

import json
import os

import pytest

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
