"""Watches where a row redirects: to a login page, the home page or a list, or to the article's new address."""

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.utils.response import get_meta_refresh

from racecrawl.crawl.component import Component
from racecrawl.crawl.filtering import UrlRules
from racecrawl.crawl.record import record_of
from racecrawl.crawl.rows import is_same_site, leads_home
from racecrawl.crawl.skips import Skipped, report_skip
from racecrawl.discover import survey
from racecrawl.extract.markup import parse
from racecrawl.scope.filters import is_login, is_wechat
from racecrawl.scope.urls import identity, resolve


class WallMiddleware(Component):
    def process_response(self, request: Request, response: Response) -> Response:
        location = response.headers.get("Location") if 300 <= response.status < 400 and _is_row(request) else None
        if location and (target := resolve(request.url, location.decode("latin-1"))):
            self._check_target(request, target)
        return response

    def _check_target(self, request: Request, target: str) -> None:
        skip = UrlRules.of(self.crawler).objection(request.replace(url=target)) if is_wechat(target) else None
        is_offsite = skip and skip.reason == "offsite"
        if record_of(request).row_title and (is_offsite or (is_login(target) and not is_login(request.url))):
            record_of(request).wall = "wechat" if skip else "login"
            raise IgnoreRequest
        if leads_home(_first_url(request), target):
            raise self._dead_end(request, "dead end/home")
        # The scheduler would drop a target that it has seen, with no errback. Each row must see the login page that it
        # leads to, and the store must learn that an old address and a new one are one notice.
        request.dont_filter = True

    def _dead_end(self, request: Request, code: str) -> Skipped:
        return report_skip(self.crawler, _first_url(request), Skipped.because(code), request)


class LandingMiddleware(WallMiddleware):
    """What only a page's body tells, which is still compressed where HTTP redirects are seen."""

    def process_response(self, request: Request, response: Response) -> Response:
        if not _is_row(request) or not isinstance(response, HtmlResponse):
            return response
        settings, first = self.crawler.settings, _first_url(request)
        seconds, target = get_meta_refresh(response, settings.getlist("METAREFRESH_IGNORE_TAGS"))
        has_left = identity(first) != identity(request.url) and is_same_site(first, request.url)
        if target and (seconds or 0) < settings.getint("METAREFRESH_MAXDELAY"):
            self._check_target(request, target)
        elif has_left and response.status == 200 and _is_other_list(response, record_of(request).row_title):
            raise self._dead_end(request, "dead end/list")
        return response


def _is_row(request: Request) -> bool:
    return bool(record_of(request).row_title) or record_of(request).role == "row"


def _first_url(request: Request) -> str:
    return (record_of(request).former_urls or [request.url])[0]


def _is_other_list(response: HtmlResponse, row_title: str | None) -> bool:
    """A poster beside a sidebar can look like a list, but it bears its row's title outside any link."""
    found = survey(response.text, response.url, response.encoding)
    if not found.is_list or found.is_article:
        return False
    tree = parse(response.text)
    tree.strip_tags(["a", "script"])
    return not row_title or row_title[:8] not in tree.text()
