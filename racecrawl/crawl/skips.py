"""A request that a rule keeps from being sent is counted and announced, so that nothing is dropped in silence."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from racecrawl import signals
from racecrawl.reasons import Reason

# The site was closed to us, through no rule about this page.
TRANSIENT = ("unreachable", "tls", "browser")
# The operator or the developer wants no notice of these.
UNWANTED = ("directive", "filter")


class Skipped(IgnoreRequest):
    """A rule kept a request from being sent. `reason` is counted, and `detail` is for a person."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail

    @classmethod
    def because(cls, code: str, /, **arguments: object) -> Self:
        return cls(code.partition("/")[0], Reason(code, **arguments))


def report_skip(crawler: Crawler, url: str, skip: Skipped, request: Request | None = None) -> Skipped:
    crawler.stats.inc_value(f"racecrawl/skipped/{skip.reason}")
    crawler.signals.send_catch_log(
        signals.url_skipped, url=url, reason=skip.reason, detail=skip.detail, request=request
    )
    return skip
