"""What travels with a request. Each field lies in `meta` under its own name, where spiders and the frontier find it."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar, cast

from scrapy import Request
from scrapy.http import Response

from racecrawl.discover import Survey
from racecrawl.discover.shortfalls import Paging

T = TypeVar("T")

# The keys that belong to one try or one run, and that the frontier does not store. These are Scrapy's.
UNSTORED = {"retry_times", "download_slot", "download_latency"}


class _Field(Generic[T]):
    def __init__(self, default: T, *, is_stored: bool = True) -> None:
        self._default, self._is_stored = default, is_stored

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name
        if not self._is_stored:
            UNSTORED.add(name)

    def __get__(self, record: "Record", owner: type) -> T:
        return record.meta.get(self._name, self._default)  # type: ignore[no-any-return]

    def __set__(self, record: "Record", value: T) -> None:
        record.meta[self._name] = value


class Record:
    __slots__ = ("meta",)

    # Where it comes from.
    source = _Field[str | None](None)
    home = _Field[str | None](None)  # where its seed has moved to, which then sets the scope
    via = _Field[str | None](None)  # the page that links to it
    role = _Field[str | None](None)  # seed, row, next or link. A plain spider's requests have none
    next_page = _Field(False)  # a callback's mark on the request for its list's next page
    is_start_request = _Field(False)
    earlier_urls = _Field[Sequence[str]](())  # that redirected to it by script
    redirect_urls = _Field[Sequence[str]](())  # and by HTTP or a meta tag

    # What its list says.
    row_title = _Field[str | None](None)
    row_date = _Field[str | None](None)
    row_fields = _Field[dict[str, Any] | None](None)  # of a JSON list
    counts_from = _Field[int | None](None)  # see discover.Survey
    paging = _Field[Paging | None](None)  # of the pages before it
    listed = _Field[list[str] | None](None, is_stored=False)  # the rows beside a link to another list page

    # For the filter and the traps.
    allowed_suffixes = _Field[Sequence[str]](())
    allow_traps = _Field(False)
    hops = _Field(0)
    query_growth = _Field(0)

    # For the downloader.
    download_maxsize = _Field(0)
    insecure = _Field(False)
    is_conditional = _Field(False)
    reads_robots = _Field(False)
    is_certificate = _Field(False)  # one that a server left out of its chain
    tls_repairs = _Field[Sequence[str]]((), is_stored=False)  # after which it was sent again
    for_browser = _Field(False)  # a script or a call of a page that is being rendered

    # What became of it: see results.py.
    ticket = _Field("", is_stored=False)  # its key and not itself, since spiders copy `meta`
    parent = _Field("", is_stored=False)  # the ticket of `via`
    wall = _Field[str | None](None)  # the flag for the login or WeChat page to which it redirects
    survey = _Field[Survey | None](None, is_stored=False)
    found = _Field[str | None](None, is_stored=False)  # list, later list or page
    rendered_html = _Field[str | None](None, is_stored=False)  # of a seed that was rendered unasked
    source_failed = _Field(False)  # its source's failure is recorded already

    # In an import: see archive/plan.py.
    capture = _Field[Any](None)
    record = _Field[dict[str, Any] | None](None)  # a whole notice
    captured_at = _Field(0.0)
    is_dated = _Field(False)

    def __init__(self, meta: Mapping[str, Any]) -> None:
        self.meta = cast(dict[str, Any], meta)

    @property
    def former_urls(self) -> list[str]:
        """All that redirected to it, in order."""
        return [*self.earlier_urls, *self.redirect_urls]

    @property
    def row_age(self) -> str | None:
        """The day by which its row is too old or not. A contest that is still open may have been listed long ago."""
        return self.row_date and max(self.row_date, (self.row_fields or {}).get("deadline", ""))

    def take_listed(self) -> list[str] | None:
        """Once the frontier has judged by them, they must not pass to a retry or a redirect."""
        listed: list[str] | None = self.meta.pop("listed", None)
        return listed

    def only(self, *names: str) -> dict[str, Any]:
        return {name: self.meta[name] for name in names if name in self.meta}


def record_of(message: Request | Response | None) -> Record:
    request = message.request if isinstance(message, Response) else message
    return Record({} if request is None else request.meta)
