"""Sends the digest."""

from collections.abc import Callable
from datetime import datetime

from apprise import NotifyBase

from racecrawl.exchange.delivery import Recipient, begin_sending, last_sent, recipients, tell
from racecrawl.exchange.delivery.services import deliver, fits
from racecrawl.exchange.digest.text import DigestText
from racecrawl.store.database import Database

__all__ = ["Recipient", "begin_sending", "last_sent", "recipients", "send_digest"]


def send_digest(
    database: Database,
    recipient: Recipient,
    since: datetime | None,
    until: datetime,
    write: Callable[[datetime], DigestText],
) -> None:
    """Without `since`, it begins where this recipient's last digest ended."""

    def send(service: NotifyBase, start: datetime) -> None:
        text = write(start)
        deliver(service, text.title, text.fitted(lambda body: fits(service, text.title, body)))

    tell(database, recipient, since, until, send)
