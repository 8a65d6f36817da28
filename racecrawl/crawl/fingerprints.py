"""Tells Scrapy which requests are the same."""

import hashlib
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from racecrawl.scope.urls import identity


def url_fingerprint(url: str) -> bytes:
    return hashlib.sha256(identity(url).encode()).digest()[:16]


class ArticleFingerprinter:
    """URLs that differ only in scheme, session id or tracking parameters are one request."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls()

    def fingerprint(self, request: Request) -> bytes:
        page = url_fingerprint(request.url)
        if request.method == "GET" and not request.body:
            return page
        return hashlib.sha256(page + request.method.encode() + request.body).digest()[:16]
