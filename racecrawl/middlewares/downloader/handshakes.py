"""Gets past the failed TLS handshakes that a browser gets past, with verification kept on."""

import asyncio
import logging
from contextlib import suppress

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL import crypto
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from racecrawl.crawl.component import Component
from racecrawl.crawl.failures import SMALL_DH_KEY, CertificateRefused, HandshakeFailed, explain, tls_fault
from racecrawl.crawl.internals import download_aside
from racecrawl.crawl.record import record_of
from racecrawl.downloads.tls import TlsPolicy
from racecrawl.scope.urls import host_of, is_http, origin_of

logger = logging.getLogger(__name__)

_MAX_DEPTH = 3
_MAX_ADDRESSES = 2  # of one certificate's issuer
_MAX_ISSUERS = 10  # in one file
_META = {
    "is_certificate": True,
    "download_maxsize": 64 * 1024,
    "download_timeout": 15,
    "max_retry_times": 1,
    "allow_offsite": True,
    # It is part of a handshake, and robots.txt itself may be waiting for it.
    "dont_obey_robotstxt": True,
}


class HandshakeMiddleware(Component):
    """It sees a failure after the host's turn has ended, so that the issuer may lie on the same host."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._policy = TlsPolicy.of(crawler)
        self._chains: dict[str, asyncio.Task[bool]] = {}

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        fault, host, origin = tls_fault(exception), host_of(request.url), origin_of(request.url)
        if fault is None or record_of(request).is_certificate:
            return None
        if isinstance(fault, CertificateRefused) and fault.orphan:
            if origin not in self._chains:
                self._chains[origin] = asyncio.create_task(self._complete(fault.orphan))
            return _once_more(request, f"chain {origin}") if await self._chains[origin] else None
        if fault.args[0] == SMALL_DH_KEY:  # browsers do not offer DHE, and so are given another cipher
            self._policy.without_dhe.add(host)
            return _once_more(request, f"dhe {origin}")
        if isinstance(fault, HandshakeFailed) and host in self._policy.without_dhe:
            raise HandshakeFailed(SMALL_DH_KEY)
        return None

    async def _complete(self, orphan: crypto.X509) -> bool:
        """Follows the certificates' Authority Information Access up to a root."""
        issuers: list[x509.Certificate] = []
        last = orphan
        for _ in range(_MAX_DEPTH):
            if not (found := await self._issuers_of(last)):
                break
            issuers += found
            if self._policy.complete(orphan, [crypto.X509.from_cryptography(each) for each in issuers]):
                self.crawler.stats.inc_value("racecrawl/certificates/completed")
                return True
            subjects = {each.subject for each in found}
            top = next((each for each in found if each.issuer not in subjects), found[0])
            last = crypto.X509.from_cryptography(top)
        return False

    async def _issuers_of(self, certificate: crypto.X509) -> list[x509.Certificate]:
        for url in _issuer_urls(certificate)[:_MAX_ADDRESSES]:
            try:
                response = await download_aside(self.crawler, Request(url, NO_CALLBACK, meta=_META))
            except Exception as error:
                logger.info("Failed the certificate at %s: %s", url, explain(error).reason)
                continue
            if found := _read_certificates(response.body):
                return found[:_MAX_ISSUERS]
            logger.info("Found no certificate at %s", url)
        return []


def _once_more(request: Request, repair: str) -> Request | None:
    if repair in (tried := record_of(request).tls_repairs):
        return None
    again = request.replace(dont_filter=True)
    record_of(again).tls_repairs = [*tried, repair]
    return again


def _issuer_urls(certificate: crypto.X509) -> list[str]:
    try:
        access = certificate.to_cryptography().extensions.get_extension_for_class(x509.AuthorityInformationAccess)
    except (x509.ExtensionNotFound, x509.DuplicateExtension, ValueError):
        return []
    issuers = AuthorityInformationAccessOID.CA_ISSUERS
    places = (each.access_location.value for each in access.value if each.access_method == issuers)
    return [place for place in places if isinstance(place, str) and is_http(place)]


def _read_certificates(data: bytes) -> list[x509.Certificate]:
    """Authorities publish DER, PEM and PKCS #7, under any type."""
    with suppress(ValueError, x509.InvalidVersion):
        return [x509.load_der_x509_certificate(data)]
    for read in (x509.load_pem_x509_certificates, pkcs7.load_der_pkcs7_certificates, pkcs7.load_pem_pkcs7_certificates):
        with suppress(ValueError, x509.InvalidVersion, UnsupportedAlgorithm):
            return read(data)
    return []
