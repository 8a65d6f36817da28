"""Sends the digest."""

from collections.abc import Callable
from datetime import datetime, tzinfo
from functools import cache

from apprise import NotifyBase

from racecrawl.exchange.delivery import Recipient, begin_sending, last_sent, outcomes_of, recipients, tell
from racecrawl.exchange.delivery.services import deliver, fits
from racecrawl.exchange.digest import make_digest
from racecrawl.exchange.digest.text import DigestText
from racecrawl.extract.dates.instants import now_in
from racecrawl.operations.office import Office
from racecrawl.store.database import Database

__all__ = ["Recipient", "begin_sending", "last_sent", "recipients", "send_digest", "send_digests"]


def send_digests(
    database: Database, office: Office, *, since: datetime | None = None, zone: tzinfo | None = None
) -> list[tuple[bool, str]]:
    """To the office's addresses. For each, whether all went well, and a Reason that says what happened."""
    everyone = recipients(office.digest_to)
    until = database.write(begin_sending, everyone)

    @cache  # most mailboxes begin at the same moment
    def write(start: datetime) -> DigestText:
        digest = database.read(make_digest, start, until, now_in(office.zone), office.url)
        return DigestText(digest, office.name or "racecrawl", office.language, zone)

    def send(recipient: Recipient) -> bool:
        send_digest(database, recipient, since, until, write)
        return True

    return outcomes_of(everyone, send)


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
