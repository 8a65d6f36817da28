"""Keeps the log readable: a notice is named, not printed whole."""

import logging
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.logformatter import LogFormatter, LogFormatterResult
from twisted.python.failure import Failure

from racecrawl.items import Notice


def _brief(item: Any) -> Any:
    return f"<Notice {item.url} {item.title!r}>" if isinstance(item, Notice) else item


def _is_debugging(spider: Spider) -> bool:
    """Scrapy would build a record for every page, and only then throw it away."""
    return spider.settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG)


class BriefLogFormatter(LogFormatter):
    def crawled(self, request: Request, response: Response, spider: Spider) -> Any:
        return super().crawled(request, response, spider) if _is_debugging(spider) else None

    def scraped(self, item: Any, response: Response | Failure | None, spider: Spider) -> Any:
        return super().scraped(_brief(item), response, spider) if _is_debugging(spider) else None

    def dropped(
        self, item: Any, exception: BaseException, response: Response | Failure | None, spider: Spider
    ) -> LogFormatterResult:
        return super().dropped(_brief(item), exception, response, spider)

    def item_error(
        self, item: Any, exception: BaseException, response: Response | Failure | None, spider: Spider
    ) -> LogFormatterResult:
        return super().item_error(_brief(item), exception, response, spider)
