"""Finds the request that a spider makes for a URL, with the body, callback and row that only the spider knows."""

import inspect
import logging
from collections import deque
from collections.abc import AsyncIterable, Iterable
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.utils.misc import arg_to_iter

from racecrawl.crawl.paging import is_marked
from racecrawl.crawl.record import record_of
from racecrawl.crawl.sources import scope_of
from racecrawl.items import InputError
from racecrawl.scope.urls import identity
from racecrawl.spiders.base import NoticeSpider

logger = logging.getLogger(__name__)

_MAX_PAGES = 10


async def outputs_of(response: Response, spider: Spider | None = None) -> list[Any]:
    """Of its request's callback. Requests are given their source, as in a crawl."""
    assert response.request
    callback, arguments = response.request.callback or getattr(spider, "parse", None), response.request.cb_kwargs
    assert callback
    try:
        inspect.signature(callback).bind(response, **arguments)
    except TypeError as error:
        advice = "Save the list that leads to this page first, or give --cbkwargs."
        raise InputError(f"Cannot call {callback.__name__}: {error}. {advice}") from None
    result = callback(response, **arguments)
    if inspect.isawaitable(result):
        result = await result
    outputs = [each async for each in result] if isinstance(result, AsyncIterable) else list(arg_to_iter(result))
    for record in (record_of(each) for each in outputs if isinstance(each, Request)):
        record.source = record.source or record_of(response).source
    return outputs


async def find_request(spider: Spider, kind: type[Spider], typed: Request, known: list[Request]) -> Request | None:
    """Among the start requests of the class `kind`, then the `known` ones, then on the first few pages of the site."""
    starts = [each async for each in kind.start(spider) if isinstance(each, Request)]
    for request in starts:
        record_of(request).source = record_of(request).source or request.url
        scope_of(spider).add_seed(request.url)
    found = _match(typed, starts) or _match(typed, known)
    waiting = deque(starts if _reads_its_own_lists(spider, kind) else ())
    for _ in range(_MAX_PAGES):
        if found or not waiting:
            break
        request = waiting.popleft()
        try:
            response = await spider.crawler.engine.download_async(request.copy())
            links = [each for each in await outputs_of(response, spider) if isinstance(each, Request)]
        except Exception as error:
            logger.error("Could not look for the page on %s: %r", request.url, error)
            continue
        found = _match(typed, links)
        waiting += [each for each in links if is_marked(each) or record_of(each).role == "next"] or links
    return found


def _match(typed: Request, requests: Iterable[Request]) -> Request | None:
    same_url = (each for each in requests if identity(each.url) == identity(typed.url))
    return next((each for each in same_url if typed.method == "GET" or each.body == typed.body), None)


def _reads_its_own_lists(spider: Spider, kind: type[Spider]) -> bool:
    """Otherwise its articles need nothing of their rows, and the site is spared the search."""
    is_stock = all(getattr(kind, name) is getattr(NoticeSpider, name) for name in ("start", "parse"))
    return not (is_stock and isinstance(spider, NoticeSpider) and not spider.rules.json_fields)
