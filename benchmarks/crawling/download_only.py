"""The limit: Scrapy fetching the same articles, with no parsing and no storing."""

from pathlib import Path

from scrapy import Request, Spider


class DownloadOnlySpider(Spider):
    name = "download_only"

    async def start(self):
        each, seeds = int(self.each), Path(self.seeds).read_text().split()[::-1]
        for number in range(each):
            for host, seed in enumerate(seeds):
                yield Request(seed.replace("board/1", f"article/{host * each + number}"))

    def parse(self, response):
        pass
