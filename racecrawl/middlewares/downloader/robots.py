"""robots.txt as RFC 9309 has it.

Scrapy's own middleware lets requests through that wait together for one file, allows everything when the file
cannot be read, and takes an error page for rules.
"""

import asyncio

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest, NotConfigured
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import build_from_crawler, load_object

from racecrawl import signals
from racecrawl.crawl.component import Component
from racecrawl.crawl.failures import explain
from racecrawl.crawl.internals import download_aside
from racecrawl.crawl.skips import Skipped, report_skip
from racecrawl.scope.urls import origin_of

_PARSED_BYTES = 512 * 1024


def agent_of(crawler: Crawler) -> str:
    return str(crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"])


class RobotsMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        super().__init__(crawler)
        self._agent = agent_of(crawler)
        # For each site: its rules, why it is closed for this run, or None where it has no rules.
        self._sites: dict[str, asyncio.Task[RobotParser | Skipped | None]] = {}

    async def process_request(self, request: Request) -> None:
        if not request.meta.get("dont_obey_robotstxt") and (skip := await self.objection(request)):
            raise report_skip(self.crawler, request.url, skip, request)

    async def objection(self, request: Request) -> Skipped | None:
        origin = origin_of(request.url)
        if origin not in self._sites:
            self._sites[origin] = asyncio.create_task(self._read(origin, request))
        rules = await self._sites[origin]
        if isinstance(rules, Skipped):
            return Skipped(rules.reason, rules.detail)
        if rules and not rules.allowed(request.url, self._agent):
            self.crawler.stats.inc_value("robotstxt/forbidden")
            return Skipped.because("robots")
        return None

    async def _read(self, origin: str, cause: Request) -> RobotParser | Skipped | None:
        status, rules = await self._fetch(origin)
        outcome = "closed" if isinstance(rules, Skipped) else "rules" if rules else "none"
        self.crawler.signals.send_catch_log(signals.robots_read, origin=origin, status=status, outcome=outcome)
        if isinstance(rules, RobotParser):
            await self.crawler.signals.send_catch_log_async(
                scrapy_signals.robots_parsed, robotparser=rules, request=cause
            )
        return rules

    async def _fetch(self, origin: str) -> tuple[int | None, RobotParser | Skipped | None]:
        meta = {"dont_obey_robotstxt": True, "reads_robots": True, "allow_offsite": True, "max_retry_times": 1}
        self.crawler.stats.inc_value("robotstxt/request_count")
        try:
            response = await download_aside(self.crawler, Request(f"{origin}/robots.txt", NO_CALLBACK, meta=meta))
        except Exception as error:
            trouble = explain(error)
            is_transient = isinstance(error, Skipped) and error.reason == "unreachable"
            if isinstance(error, IgnoreRequest | DownloadCancelledError) and not is_transient:
                return None, None  # it redirects for ever or where we may not go, or is too large to be rules
            return None, Skipped("tls" if trouble.state == "tls" else "unreachable", trouble.reason)
        if response.status >= 500 or response.status == 429:
            return response.status, Skipped.because("unreachable/robots", status=response.status)
        if response.status >= 300:
            return response.status, None
        parser_class = load_object(self.crawler.settings["ROBOTSTXT_PARSER"])
        # Rules are ASCII in practice. A comment in another encoding must not make the parser discard them all.
        body = response.body[:_PARSED_BYTES].decode("utf-8-sig", errors="replace").encode()
        parser: RobotParser = build_from_crawler(parser_class, self.crawler, body)
        return response.status, parser
