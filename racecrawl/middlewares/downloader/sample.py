"""Answers requests for the sample site from the package, with no network."""

from datetime import date

from scrapy import Request
from scrapy.http import Response
from scrapy.responsetypes import responsetypes
from scrapy.utils.httpobj import urlparse_cached

from racecrawl import sample


class SampleSiteMiddleware:
    def process_request(self, request: Request) -> Response | None:
        url = urlparse_cached(request)
        if url.hostname != sample.HOST:
            return None
        status, content_type, body = sample.respond(url.path, date.today())
        response_class = responsetypes.from_content_type(content_type)
        return response_class(request.url, status=status, headers={"Content-Type": content_type}, body=body)
