"""What a Scrapy developer would write in an afternoon. Run with `scrapy runspider`, outside this project."""

import sqlite3
from pathlib import Path

from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class StockSpider(CrawlSpider):
    """With `-a follow=1` it also looks for links on articles, as racecrawl does."""

    name = "stock"
    custom_settings = {"ROBOTSTXT_OBEY": True, "ITEM_PIPELINES": {f"{__name__}.StorePipeline": 1}}

    def __init__(self, seeds: str, follow: str = "", **arguments: str) -> None:
        self.start_urls = Path(seeds).read_text().split()
        articles = LinkExtractor(allow=r"/article/\d+\.htm$")
        self.rules = [Rule(LinkExtractor(allow=r"/board/\d+\.htm$")), Rule(articles, "read", follow=bool(follow))]
        super().__init__(**arguments)

    def read(self, response):
        import trafilatura

        found = trafilatura.bare_extraction(response.text, url=response.url, with_metadata=True)
        yield {"url": response.url, **{name: getattr(found, name, None) for name in ("title", "date", "text")}}


class StorePipeline:
    def open_spider(self) -> None:
        self.database = sqlite3.connect("stock.db")
        self.database.execute("PRAGMA journal_mode=WAL")  # as racecrawl's
        self.database.execute("PRAGMA synchronous=NORMAL")
        self.database.execute("CREATE TABLE notices (url PRIMARY KEY, title, date, text)")

    def process_item(self, item: dict) -> dict:
        with self.database:
            self.database.execute("INSERT OR REPLACE INTO notices VALUES (:url, :title, :date, :text)", item)
        return item
