"""Says in plain words why a download failed."""

from dataclasses import dataclass
from http import HTTPStatus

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

_PLAIN: dict[type, str] = {
    CannotResolveHostError: "the host name does not resolve",
    DownloadConnectionRefusedError: "the server refused the connection",
    DownloadTimeoutError: "the server did not answer in time",
    ResponseDataLossError: "the server's answer was cut short",
    DownloadFailedError: "the connection failed, or was closed before an answer came",
}
_MEANINGS = {each.value: f" ({each.phrase})" for each in HTTPStatus}
# The reasons for a skip that are a source's state too.
_STATES = ("robots", "unreachable", "tls", "browser")


class NotStored(DropItem):
    """A notice could not be read or stored, so its page is tried again."""


@dataclass(frozen=True)
class Trouble:
    state: str
    reason: str


def explain_status(status: int) -> Trouble:
    return Trouble("error", f"the server answered HTTP {status}{_MEANINGS.get(status, '')}")


def explain(error: BaseException) -> Trouble:
    if isinstance(error, Skipped):
        return Trouble(error.reason if error.reason in _STATES else "blocked", error.detail)
    if isinstance(error, HttpError):
        return explain_status(error.response.status)
    if isinstance(error, DownloadCancelledError):
        return Trouble("error", "it is larger than the size limit")
    if any(sign in str(error) for sign in ("OpenSSL", "VerificationError", "net::ERR_CERT", "net::ERR_SSL")):
        return Trouble("tls", "the TLS certificate could not be verified, or the handshake failed")
    return Trouble("unreachable", _PLAIN.get(type(error)) or f"the download failed ({type(error).__name__})")


def is_transient(failure: Exception | int) -> bool:
    """Whether another try may get past this error, or HTTP status."""
    if isinstance(failure, int):
        return failure >= 500 or failure in (408, 429)
    if isinstance(failure, Skipped):
        return failure.reason == "unreachable"
    return not isinstance(failure, IgnoreRequest | DownloadCancelledError)
