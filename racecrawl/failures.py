"""Says in plain words why a download failed."""

from dataclasses import dataclass

from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadTimeoutError,
    DropItem,
)
from scrapy.spidermiddlewares.httperror import HttpError

from racecrawl.skips import Skipped

_PLAIN: dict[type, str] = {
    CannotResolveHostError: "the host name does not resolve",
    DownloadConnectionRefusedError: "the server refused the connection",
    DownloadTimeoutError: "the server did not answer in time",
}


class NotStored(DropItem):
    """The database refused a notice, so its page is tried again."""


@dataclass(frozen=True)
class Trouble:
    state: str
    reason: str


def explain_status(status: int) -> Trouble:
    return Trouble("error", f"the server answered HTTP {status}")


def explain(error: BaseException) -> Trouble:
    if isinstance(error, Skipped):
        return Trouble(error.reason if error.reason in ("robots", "unreachable", "tls") else "blocked", error.detail)
    if isinstance(error, HttpError):
        return explain_status(error.response.status)
    if isinstance(error, DownloadCancelledError):
        return Trouble("error", "it is larger than the size limit")
    if "OpenSSL" in str(error) or "VerificationError" in str(error):
        return Trouble("tls", "the TLS certificate could not be verified, or the handshake failed")
    return Trouble("unreachable", _PLAIN.get(type(error)) or f"the download failed ({type(error).__name__})")
