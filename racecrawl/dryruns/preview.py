"""A crawl of a source's first page and first notices, which stores nothing."""

from collections.abc import Iterator, Mapping
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response, TextResponse
from scrapy.settings import Settings

from racecrawl.cli.terminal import print_table, printable
from racecrawl.crawl.failures import explain
from racecrawl.crawl.record import record_of
from racecrawl.crawl.running import run_crawl
from racecrawl.discover import Survey
from racecrawl.discover.columns import read_outline
from racecrawl.discover.finder import is_front_page
from racecrawl.dryruns import remarks
from racecrawl.extensions.outcome import outcome_of
from racecrawl.items import Notice, Rules, to_record
from racecrawl.reasons import Reason, pack
from racecrawl.scope.rules import rules_for
from racecrawl.scope.seeds import Seed, parse_line
from racecrawl.spiders.base import NoticeSpider
from racecrawl.store.sql import utc_now

NOTICES = 5
_LINKS = 3

_SETTINGS: dict[str, Any] = {
    "RACECRAWL_STORE": False,
    "RACECRAWL_START_PAUSED": False,
    "RACECRAWL_MIRROR_DIR": None,
    "RACECRAWL_WARC_DIR": None,
    "FEEDS": {},
}
# Somebody is waiting.
_IMPATIENCE = {"DOWNLOAD_TIMEOUT": 20, "RETRY_TIMES": 0, "CLOSESPIDER_TIMEOUT": 90}
_FIELDS = ("url", "kind", "title", "published", "deadline", "deadline_time", "deadline_evidence", "category", "flags")


def preview(settings: Settings, spider_class: type[NoticeSpider], seed: Seed, lines: list[str]) -> dict[str, Any]:
    """`lines` are the saved + and - lines. Twisted's reactor allows one call in a process."""
    report: dict[str, Any] = {"source": seed.url, "rules": seed.rules or {}, "state": "ok", "reason": None}
    report |= {"url": None, "rows": [], "next_page": None, "links": 0, "notices": [], "failures": []}

    first: list[Response] = []  # the page that the report describes
    pages: list[str] = []

    class FirstPages(spider_class):  # type: ignore[valid-type,misc]
        turns_pages = False

        def __init__(self, **arguments: Any) -> None:
            super().__init__(**arguments)
            self.seeds = seed.url
            self.entries = [*filter(None, map(parse_line, lines)), Seed(seed.url)]

        def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
            outputs = list(super().parse(response, **kwargs))
            yield from _first_outputs(response, outputs, report)
            if report["url"] == response.url and record_of(response).role != "row":
                first[:] = [response]

        def failed(self, failure: Any) -> Iterator[Notice]:
            if record_of(failure.request).role == "row":
                report["failures"].append({"url": failure.request.url, "reason": explain(failure.value).reason})
            yield from super().failed(failure)

    def keep(item: Any) -> None:
        if isinstance(item, Notice):
            report["notices"].append({name: to_record(getattr(item, name)) for name in _FIELDS})
            if item.page and item.page.html:
                pages.append(item.page.html)

    process = AsyncCrawlerProcess(dry_settings(settings))
    crawler = process.create_crawler(FirstPages)
    crawler.signals.connect(keep, signals.item_scraped)
    run_crawl(process, crawler, report["rules"], "The preview was interrupted.")
    order = {row["url"]: place for place, row in enumerate(report["rows"])}
    report["notices"].sort(key=lambda notice: order.get(notice["url"], len(order)))
    if trouble := outcome_of(crawler).broken.get(seed.url):
        report |= {"state": trouble.state, "reason": trouble.reason}
    elif not report["notices"]:
        report |= {"state": "empty", "reason": _why_nothing(report)}
    rules, today = rules_for(crawler.spider, seed.url), utc_now().date()
    found = record_of(first[0]).survey if first else None
    report["reach"] = list(remarks.reach(report, found, rules, today))
    report["is_home_page"] = bool(first and found and _is_front(first[0], found, rules))
    report["warnings"] = list(remarks.warnings(report, report["is_home_page"], pages, rules, today))
    return report | {"coded": pack({name: report[name] for name in ("reason", "failures", "reach", "warnings")})}


def _is_front(response: Response, found: Survey, rules: Rules) -> bool:
    if not isinstance(response, TextResponse) or rules.notices or (found.is_article and not found.is_list):
        return False
    return is_front_page(response.url, found, read_outline(response.text, response.url, response.encoding, found))


def dry_settings(settings: Settings) -> Settings:
    settings = settings.copy()
    settings.setdict(_SETTINGS, priority="cmdline")
    settings.setdict(_IMPATIENCE, priority="project")
    settings["ITEM_PIPELINES"].set("racecrawl.pipelines.pictures.PicturesPipeline", None, priority="cmdline")
    return settings


def _first_outputs(response: Response, outputs: list[Any], report: dict[str, Any]) -> list[Any]:
    """Leaves out the requests for other lists and later rows, and notes them in `report`."""
    role, found = record_of(response).role, record_of(response).survey
    by_role: dict[str | None, list[Any]] = {"row": [], "next": [], "link": [], "seed": [], None: []}
    for output in outputs:
        by_role[(record_of(output).role or "link") if isinstance(output, Request) else None].append(output)
    if role != "seed" and (role != "link" or report["rows"] or not by_role["row"]):
        is_on_its_way = found and (found.redirect or found.first_part)
        return by_role[None] + (by_role["row"][:1] if is_on_its_way else [])
    order = {url: place for place, url in enumerate(found.links if found else [])}
    report["url"], report["links"] = response.url, len(by_role["link"])
    report["next_page"] = next((request.url for request in by_role["next"]), None)
    report["rows"] = [
        {"url": request.url, "title": record_of(request).row_title, "date": record_of(request).row_date}
        for request in sorted(by_role["row"], key=lambda request: order.get(request.url, 0))
    ]
    onward = by_role["row"][:NOTICES] or by_role["link"][:_LINKS]  # a home page may lead to a list
    return by_role[None][:NOTICES] + by_role["seed"] + onward


def _why_nothing(report: Mapping[str, Any]) -> str:
    if report["url"] is None:
        return Reason("preview/late")
    if report["failures"]:
        return Reason("preview/rows failed", why=report["failures"][0]["reason"])
    if report["rows"]:
        return Reason("preview/no notice")
    if report["rules"].get("notices"):
        return Reason("preview/no match")
    return Reason("preview/no rows")


def print_preview(report: Mapping[str, Any]) -> None:
    if report["rows"]:
        following = f", and the next page is {report['next_page']}" if report["next_page"] else ""
        print(f"{len(report['rows'])} rows on {report['url']}{following}")
        print_table(["Date", "Title", "URL"], ([row["date"], row["title"], row["url"]] for row in report["rows"]))
    elif report["links"]:
        print(f"{report['url']} is no list. A crawl would follow {report['links']} of its links.")
    if report["notices"]:
        print("\nFirst notices:")
        rows = ([each["kind"], each["deadline"], each["title"], ", ".join(each["flags"])] for each in report["notices"])
        print_table(["Kind", "Deadline", "Title", "Flags"], rows)
    for failure in report["failures"]:
        print(printable(f"Failed {failure['url']}: {failure['reason']}"))
    if report["reach"]:
        print("\n" + " ".join(report["reach"]))
    for warning in report["warnings"]:
        print(printable(f"Note: {warning}"))
    if report["is_home_page"]:
        print(printable(f"To list its boards: racecrawl sources find {report['source']}"))
