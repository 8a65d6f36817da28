"""Scrapy's `fetch`, `view`, `shell` and `parse` only look: they store nothing, and judge no source."""

import argparse

from scrapy import Request
from scrapy.commands import ScrapyCommand
from scrapy.http.request import NO_CALLBACK

from racecrawl.crawl.component import Component
from racecrawl.crawl.sources import scope_of


class Inspecting(ScrapyCommand):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings
        self.settings.set("RACECRAWL_STORE", False, priority="cmdline")
        self.settings["SPIDER_MIDDLEWARES"]["racecrawl.middlewares.health.SourceRowsMiddleware"] = None


class TypedUrlMiddleware(Component):
    """A URL typed at the shell names its host, as a seed does."""

    def process_request(self, request: Request) -> None:
        if request.callback is not NO_CALLBACK and "redirect_urls" not in request.meta:
            scope_of(self.crawler.spider).add_seed(request.url)
