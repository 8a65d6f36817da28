"""Keeps a row from being lost at the end of a redirect, where the scheduler would drop it with no errback."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from racecrawl.component import Component
from racecrawl.scope.filters import is_login, is_wechat
from racecrawl.scope.urls import identity, resolve
from racecrawl.skips import UrlRules


class WallMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._rules = UrlRules(crawler)
        self._targets: set[int] = set()

    def process_response(self, request: Request, response: Response) -> Response:
        location = response.headers.get("Location") if 300 <= response.status < 400 else None
        target = location and request.meta.get("row_title") and resolve(request.url, location.decode("latin-1"))
        if not target:
            return response
        skip = self._rules.objection(request.replace(url=target)) if is_wechat(target) else None
        if (skip and skip.reason == "offsite") or (is_login(target) and not is_login(request.url)):
            request.meta["wall"] = "wechat" if skip else "login"
            raise IgnoreRequest
        # A page that several rows lead to may be a wall, which each of them must see.
        request.dont_filter |= hash(identity(target)) in self._targets
        self._targets.add(hash(identity(target)))
        return response
