"""The base of our Scrapy components."""

from typing import Self

from scrapy.crawler import Crawler


class Component:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        """The one that a crawl's components share. No setting lists it, so none can leave it out."""
        shared: dict[type, Self] = vars(crawler).setdefault("racecrawl_shared", {})
        if cls not in shared:
            shared[cls] = cls(crawler)
        return shared[cls]
