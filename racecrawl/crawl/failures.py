"""Says in plain words why a download failed."""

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


class NotStored(DropItem):
    """A notice could not be read or stored, so its page is tried again."""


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
    if any(sign in str(error) for sign in ("OpenSSL", "VerificationError", "net::ERR_CERT", "net::ERR_SSL")):
        return Trouble("tls", Reason("download/tls"))
    return Trouble("unreachable", _PLAIN.get(type(error)) or Reason("download/failed", error=type(error).__name__))


def is_transient(failure: Exception | int) -> bool:
    """Whether another try may get past this error, or HTTP status."""
    if isinstance(failure, int):
        return failure >= 500 or failure in (408, 429)
    if isinstance(failure, Skipped):
        return failure.reason == "unreachable"
    return not isinstance(failure, IgnoreRequest | DownloadCancelledError)
