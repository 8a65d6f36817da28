from typing import Any

from scrapy.commands import parse
from scrapy.http import Response
from twisted.internet.defer import Deferred

from racecrawl.dryruns import inspection
from racecrawl.items import Notice


class Command(inspection.Inspecting, parse.Command):
    """Scrapy's own, without the database. It runs no spider middleware, so notices get their page here."""

    def run_callback(self, response: Response, *args: Any, **kwargs: Any) -> Deferred[Any]:
        from racecrawl.middlewares.spider.pages import attach_page

        def with_pages(outputs: Any) -> list[Any]:
            found = list(outputs)
            for notice in (each for each in found if isinstance(each, Notice)):
                attach_page(notice, response, self.pcrawler.spider)
            return found

        return super().run_callback(response, *args, **kwargs).addCallback(with_pages)
