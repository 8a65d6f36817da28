"""The last check before a request leaves: pages, pictures, robots.txt and every redirect pass here."""

from urllib.request import getproxies

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError
from twisted.internet.error import TimeoutError as LookupTimeout

from racecrawl import sample
from racecrawl.crawl.component import Component
from racecrawl.crawl.filtering import UrlRules
from racecrawl.crawl.record import record_of
from racecrawl.crawl.skips import Skipped, report_skip
from racecrawl.crawl.sources import scope_of
from racecrawl.scope.addresses import is_fake_ip, is_private_address, is_public_name
from racecrawl.scope.rules import rules_for
from racecrawl.scope.urls import host_of


class GuardMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._rules = UrlRules.of(crawler)
        self._insecure_hosts: set[str] = set()

    async def process_request(self, request: Request) -> None:
        # Scrapy would keep a redirect in its first host's slot, where the new host's delay does not hold.
        if (earlier := record_of(request).redirect_urls) and request.meta.get("download_slot") == host_of(earlier[-1]):
            del request.meta["download_slot"]
        if skip := self._rules.objection(request) or await self.address_objection(request.url):
            raise report_skip(self.crawler, request.url, skip, request)
        self._mark_insecure(request)

    def _mark_insecure(self, request: Request) -> None:
        """By host, since pictures and robots.txt carry no source, and anew for each step of a redirect."""
        record = record_of(request)
        if record.source and rules_for(self.crawler.spider, record.source).insecure:
            self._insecure_hosts.add(host_of(record.source))
        if record.insecure or self._insecure_hosts:
            record.insecure = host_of(request.url) in self._insecure_hosts

    async def address_objection(self, url: str) -> Skipped | None:
        host = host_of(url)
        if host == sample.HOST or scope_of(self.crawler.spider).names_host(host):
            return None
        address = await _address_of(host)
        if not address or not is_private_address(address):
            return None
        if is_fake_ip(address) and is_public_name(host) and await _fakes_every_name():
            return None
        return Skipped.because("private address", host=host)


async def _fakes_every_name() -> bool:
    """Whether a proxy answers for the DNS. A link's own name server cannot bring that about."""
    try:
        return is_fake_ip(await _address_of("example.com"))
    except CannotResolveHostError:
        return False


async def _address_of(host: str) -> str | None:
    """Asks Scrapy's own resolver, whose cache then gives the connection the address that was checked."""
    from twisted.internet import reactor

    if ":" in host:
        return host.strip("[]")
    try:
        return str(await maybe_deferred_to_future(reactor.resolve(host)))  # type: ignore[arg-type]
    except (DNSLookupError, LookupTimeout, UnicodeError):
        if getproxies().keys() & {"http", "https"}:
            return None  # only the proxy knows outside names
        raise CannotResolveHostError(host) from None
