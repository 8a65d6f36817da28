"""The one place that touches the private parts of Scrapy's engine. requirements.txt caps Scrapy for it."""

from scrapy import Request
from scrapy.crawler import Crawler


def unfinished_requests(crawler: Crawler) -> set[Request]:
    """Only this set tells when a request's callbacks, errbacks and pipelines are all done."""
    assert crawler.engine._slot
    return crawler.engine._slot.inprogress


def wake(crawler: Crawler) -> None:
    """Left alone, the engine asks the scheduler again only after five seconds."""
    if (slot := crawler.engine._slot) and not slot.closing:
        slot.nextcall.schedule()


def is_closing(crawler: Crawler) -> bool:
    """True from Ctrl-C or CloseSpider on, while the requests under way are still awaited."""
    return bool((slot := crawler.engine._slot) and slot.closing)
