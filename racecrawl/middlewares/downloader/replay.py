"""In an import, answers come from the archive."""

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import HtmlResponse, Response

from racecrawl.archive.collection import Archive, looks_like_page
from racecrawl.crawl.component import Component
from racecrawl.crawl.record import record_of


class ReplayMiddleware(Component):
    """Answers every request, so that none reaches the network."""

    def process_request(self, request: Request) -> Response:
        record = record_of(request)
        if record.record is not None or record.wall:
            return Response(request.url)
        archive: Archive = vars(self.crawler.spider)["archive"]
        url, capture = (request.url, record.capture) if record.capture else archive.follow(request.url)
        if capture and capture.status != 200:
            return Response(url, status=capture.status)
        if not capture or capture.form == "text" or not (loaded := archive.load(capture)):
            return Response(url, status=504)  # as a cache answers offline: a failure that may pass
        body, content_type = loaded
        if 0 < record.download_maxsize < len(body):
            raise DownloadCancelledError
        kind = HtmlResponse if looks_like_page(body) else Response
        return kind(url, body=body, headers={"Content-Type": content_type or ""})
