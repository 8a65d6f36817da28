"""Says in plain words why a download failed."""

import re

from OpenSSL import SSL, crypto
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    DropItem,
    IgnoreRequest,
    ResponseDataLossError,
)
from scrapy.spidermiddlewares.httperror import HttpError

from racecrawl.crawl.skips import Skipped
from racecrawl.discover.health import Trouble as Trouble
from racecrawl.discover.health import explain_status as explain_status
from racecrawl.discover.health import skip_trouble
from racecrawl.reasons import Reason

_PLAIN: dict[type, Reason] = {
    CannotResolveHostError: Reason("download/dns"),
    DownloadConnectionRefusedError: Reason("download/refused"),
    DownloadTimeoutError: Reason("download/timeout"),
    ResponseDataLossError: Reason("download/cut short"),
    DownloadFailedError: Reason("download/closed"),
}
SMALL_DH_KEY = Reason("handshake/small key")
# By OpenSSL's words.
_HANDSHAKES = {
    "dh key too small|modulus too small": SMALL_DH_KEY,
    "unsupported protocol|protocol version|wrong ssl version": Reason("handshake/version"),
    "handshake failure|cipher|insufficient security": Reason("handshake/ciphers"),
    "wrong version number|packet length too long|record layer failure": Reason("handshake/no tls"),
}


class CertificateRefused(Exception):
    """Its argument is the Reason."""

    orphan: crypto.X509 | None = None  # the certificate whose issuer is missing


class HandshakeFailed(Exception):
    """Its argument is the Reason. Not to verify would not help."""


class NotStored(DropItem):
    """A notice could not be read or stored, so its page is tried again."""


class BadNotice(NotStored):
    """The spider's own mistake, which fails the run."""


def is_too_large(error: BaseException) -> bool:
    """Of a body that passes the limit only when it is unpacked, Scrapy tells by its message alone."""
    return isinstance(error, DownloadCancelledError) or (type(error) is IgnoreRequest and "MAXSIZE" in str(error))


def explain(error: BaseException) -> Trouble:
    if isinstance(error, Skipped):
        return skip_trouble(error.reason, error.detail)
    if isinstance(error, HttpError):
        return explain_status(error.response.status)
    if is_too_large(error):
        return Trouble("error", Reason("download/too large"))
    if fault := tls_fault(error):
        return Trouble("tls", fault.args[0])
    if any(sign in str(error) for sign in ("OpenSSL", "VerificationError", "net::ERR_CERT", "net::ERR_SSL")):
        return Trouble("tls", Reason("download/tls"))
    return Trouble("unreachable", _PLAIN.get(type(error)) or Reason("download/failed", error=type(error).__name__))


def tls_fault(error: BaseException | None) -> CertificateRefused | HandshakeFailed | None:
    """Scrapy wraps Twisted's error, which holds a list of failures."""
    if error is None or isinstance(error, CertificateRefused | HandshakeFailed):
        return error
    if isinstance(error, SSL.Error):
        named = (reason for words, reason in _HANDSHAKES.items() if re.search(words, str(error)))
        return HandshakeFailed(next(named, Reason("handshake/failed")))
    causes = [error.__cause__, *(failure.value for failure in getattr(error, "reasons", ()))]
    return next(filter(None, map(tls_fault, causes)), None)


def is_transient(failure: Exception | int) -> bool:
    """Whether another try may get past this error, or HTTP status."""
    if isinstance(failure, int):
        return failure >= 500 or failure in (408, 429)
    if isinstance(failure, Skipped):
        return failure.reason == "unreachable"
    return not isinstance(failure, IgnoreRequest | DownloadCancelledError)
