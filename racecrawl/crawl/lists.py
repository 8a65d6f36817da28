"""Between Scrapy's responses and requests, and the pure readers of lists."""

from collections.abc import Iterator
from datetime import datetime
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.http import Response, TextResponse

from racecrawl.crawl.record import record_of
from racecrawl.discover import Survey, survey
from racecrawl.discover.feeds import read_feed
from racecrawl.discover.jpaas import read_unit
from racecrawl.discover.jsonlists import read_json_list
from racecrawl.discover.jsonvalues import CHINA
from racecrawl.discover.listcalls import Call, content_type, first_call, other_months, place_of, with_number
from racecrawl.items import Notice, Rules

# What SurveyMiddleware has had a worker make of a page before its callback runs: the survey, and a row's notice.
read_ahead: WeakKeyDictionary[Response, tuple[Survey, Notice | None]] = WeakKeyDictionary()


def survey_of(response: Response, rules: Rules, of_page: Survey | None) -> Survey | None:
    """By its content, since servers label feeds and JSON as anything. None if it is no page either.

    `of_page` is its survey as a page, where a worker has made that already.
    """
    role, url = record_of(response).role or "seed", response.url
    declared = (response.headers.get("Content-Type") or b"").decode("latin-1")
    if found := read_feed(response.body, url, declared) or read_unit(response.body, url):
        return found
    may_be_json = role in ("seed", "next") or (role == "link" and rules.json_fields)
    if may_be_json and (found := _json_list(response, declared, rules)):
        return found
    if not isinstance(response, TextResponse) or b"<" not in response.body[:4096]:
        return None
    found = of_page or survey(*survey_arguments(response, rules))
    if role == "seed" and found.frames:  # the source's list is there, and so is the word on its health
        found.redirect = found.frames[0]
    if rules.post and found.rows and (body := _posted(response)) is not None:
        _turn_by_rule(found, Call(url, body), rules)
    return found


def _posted(response: Response) -> str | None:
    request = response.request
    return request.body.decode(errors="replace") if request and request.method == "POST" else None


def _json_list(response: Response, declared: str, rules: Rules) -> Survey | None:
    record = record_of(response)
    found = read_json_list(
        response.body, declared, response.url, rules.json_fields, _posted(response), record.counts_from
    )
    if found and other_months(record.source or "", rules.post, datetime.now(CHINA).date()):
        found.row_count = found.page_count = None  # they are one month's
        if getattr(found.problem, "code", None) == "json/none":
            found.problem, found.may_be_empty = None, True
    return found


def _turn_by_rule(found: Survey, call: Call, rules: Rules) -> None:
    """A POST may be answered in HTML, whose pager then only calls a script that sends it again."""
    if place := place_of(call, rules.json_fields):
        following = with_number(call, place.name, place.following(len(found.rows)))
        found.next_pages, found.next_form, found.repeats_form = [following.url], following.body, False
        found.is_next_guessed, found.is_later_page = not found.has_more, place.is_later(None)


def survey_arguments(response: TextResponse, rules: Rules) -> tuple[str, str, str, str | None, int | None, bool]:
    record = record_of(response)
    rows_css = None if record.role == "row" else rules.rows_css
    return response.text, response.url, response.encoding, rows_css, record.counts_from, record.role in (None, "seed")


def as_first_page(request: Request, rules: Rules) -> Request:
    """A source's request as its rules have it: by POST, and for this month."""
    return _as_call(request, first_call(request.url, rules.post, datetime.now(CHINA).date()))


def as_other_months(request: Request, rules: Rules) -> Iterator[Request]:
    """From a request for the source's own address. Each is asked for whatever this month's page held."""
    record = record_of(request)
    record.listed, record.allow_traps = [], True
    for call in other_months(request.url, rules.post, datetime.now(CHINA).date()):
        yield _as_call(request, call)


def _as_call(request: Request, call: Call) -> Request:
    if call.body is None:
        return request if call.url == request.url else request.replace(url=call.url)
    return request.replace(
        url=call.url, method="POST", body=call.body, headers={"Content-Type": content_type(call.body)}
    )


def as_next_page(request: Request, response: Response, found: Survey) -> Request:
    if found.counts_from is not None:
        record_of(request).counts_from = found.counts_from
    if found.keeps_referer and response.request and (referer := response.request.headers.get("Referer")):
        request.headers["Referer"] = referer
    form = found.next_form
    if found.repeats_form and response.request and response.request.method == "POST":
        form = response.request.body.decode()
    return _as_call(request, Call(request.url, form))
