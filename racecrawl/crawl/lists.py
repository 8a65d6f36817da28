"""Between Scrapy's responses and requests, and the pure readers of lists."""

from datetime import datetime
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.http import Response, TextResponse

from racecrawl.crawl.record import record_of
from racecrawl.discover import Survey, survey
from racecrawl.discover.feeds import read_feed
from racecrawl.discover.jsonlists import read_json_list
from racecrawl.discover.jsonvalues import CHINA
from racecrawl.discover.listcalls import Call, content_type, first_call
from racecrawl.items import Notice, Rules

# What SurveyMiddleware has had a worker make of a page before its callback runs: the survey, and a row's notice.
read_ahead: WeakKeyDictionary[Response, tuple[Survey, Notice | None]] = WeakKeyDictionary()


def survey_of(response: Response, rules: Rules, of_page: Survey | None) -> Survey | None:
    """By its content, since servers label feeds and JSON as anything. None if it is no page either.

    `of_page` is its survey as a page, where a worker has made that already.
    """
    role, url = record_of(response).role or "seed", response.url
    declared = (response.headers.get("Content-Type") or b"").decode("latin-1")
    if found := read_feed(response.body, url, declared):
        return found
    may_be_json = role in ("seed", "next") or (role == "link" and rules.json_fields)
    if may_be_json and (found := read_json_list(response.body, declared, url, rules.json_fields)):
        return found
    if not isinstance(response, TextResponse) or b"<" not in response.body[:4096]:
        return None
    return of_page or survey(*survey_arguments(response, rules))


def survey_arguments(response: TextResponse, rules: Rules) -> tuple[str, str, str, str | None, int | None, bool]:
    record = record_of(response)
    rows_css = None if record.role == "row" else rules.rows_css
    return response.text, response.url, response.encoding, rows_css, record.counts_from, record.role in (None, "seed")


def as_first_page(request: Request, rules: Rules) -> Request:
    """A source's request as its rules have it: by POST, and for this month."""
    return _as_call(request, first_call(request.url, rules.post, datetime.now(CHINA).date()))


def _as_call(request: Request, call: Call) -> Request:
    if call.body is None:
        return request if call.url == request.url else request.replace(url=call.url)
    return request.replace(
        url=call.url, method="POST", body=call.body, headers={"Content-Type": content_type(call.body)}
    )


def as_next_page(request: Request, response: Response, found: Survey) -> Request:
    if found.counts_from is not None:
        record_of(request).counts_from = found.counts_from
    form = found.next_form
    if found.repeats_form and response.request and response.request.method == "POST":
        form = response.request.body.decode()
    return _as_call(request, Call(request.url, form))
