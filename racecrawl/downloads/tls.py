"""The two changes that we make to how certificates are checked. Both reach into private parts."""

from typing import Any

from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from service_identity import CertificateError, VerificationError
from service_identity.hazmat import verify_service_identity
from twisted.internet import _sslverify


def unverified_handler(crawler: Crawler) -> HTTP11DownloadHandler:
    """It has its own connections, so that no other request reuses one that was never verified."""
    handler = HTTP11DownloadHandler(crawler)
    handler._contextFactory._verify_certificates = False
    return handler


def refuse_nameless_certificates() -> None:
    """Many self-signed certificates name no host. Twisted then prints a traceback and skips the check of the name."""
    _sslverify.verify_service_identity = _verify  # type: ignore[attr-defined]


def _verify(*args: Any, **kwargs: Any) -> Any:
    try:
        return verify_service_identity(*args, **kwargs)
    except CertificateError:
        raise VerificationError(errors=[]) from None
