"""Downloads what belongs to a page, as part of that page's own work."""

import logging
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from racecrawl.crawl.failures import explain, explain_status
from racecrawl.crawl.skips import Skipped
from racecrawl.items import Page

logger = logging.getLogger(__name__)


def may_pass(failure: Exception | int) -> bool:
    """Whether another try may get past this error, or HTTP status."""
    if isinstance(failure, int):
        return failure >= 500 or failure in (408, 429)
    if isinstance(failure, Skipped):
        return explain(failure).state == "unreachable"
    return not isinstance(failure, IgnoreRequest | DownloadCancelledError)


async def fetch_for(crawler: Crawler, page: Page, url: str, meta: dict[str, Any]) -> Response | None:
    """Marks the page as partial where a failure may pass. None if there was no answer."""
    request = Request(url, NO_CALLBACK, headers={"Referer": page.url}, meta=meta)
    try:
        response = await crawler.engine.download_async(request)
    except Exception as error:
        page.is_partial |= may_pass(error)
        logger.info("Failed %s, which belongs to %s: %s", url, page.url, explain(error).reason)
        return None
    if response.status != 200:
        page.is_partial |= may_pass(response.status)
        logger.info("Failed %s, which belongs to %s: %s", url, page.url, explain_status(response.status).reason)
    return response
