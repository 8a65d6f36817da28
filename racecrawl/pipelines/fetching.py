"""Downloads what belongs to a page, as part of that page's own work."""

import logging
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from racecrawl.failures import explain, explain_status
from racecrawl.items import Page

logger = logging.getLogger(__name__)


async def fetch_for(crawler: Crawler, page: Page, url: str, meta: dict[str, Any]) -> Response | None:
    """Marks the page as partial where a failure may pass. None if there was no answer."""
    request = Request(url, NO_CALLBACK, headers={"Referer": page.url}, meta=meta)
    try:
        response = await crawler.engine.download_async(request)
    except Exception as error:
        trouble = explain(error)
        page.is_partial |= not isinstance(error, IgnoreRequest | DownloadCancelledError) or (
            trouble.state == "unreachable"
        )
        logger.info("Failed %s, which belongs to %s: %s", url, page.url, trouble.reason)
        return None
    if response.status != 200:
        page.is_partial |= response.status >= 500 or response.status in (408, 429)
        logger.info("Failed %s, which belongs to %s: %s", url, page.url, explain_status(response.status).reason)
    return response
