"""Sends the digest through Apprise, and remembers how far each recipient has been told."""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from apprise import Apprise, NotifyBase, NotifyFormat
from sqlalchemy import Connection

from racecrawl.exchange.digest.text import DigestText
from racecrawl.items import InputError
from racecrawl.store.contests import lock_catalog
from racecrawl.store.database import Database
from racecrawl.store.sql import key_of, utc_now
from racecrawl.store.values import first_value, get_value, set_value

_LAST_SENT = "digest"
_FIRST_COVERS = timedelta(days=1)
_BETWEEN_URLS = re.compile(r"[\s,;，；]+(?=[A-Za-z][\w+.-]*://)")
_LINE_BREAKS = 8  # bytes that a service may put between title and body


@dataclass
class Recipient:
    label: str  # for messages: its URL holds a password or a token
    key: str
    service: NotifyBase


def recipients(texts: Iterable[str]) -> list[Recipient]:
    # Apprise and urllib3 log URLs, at any level that the user asks for.
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).propagate = False
    urls = dict.fromkeys(url for text in texts for url in _BETWEEN_URLS.split(text.strip(" \n,;\"'")) if url)
    if not urls:
        raise InputError("There is nobody to send to. Set RACECRAWL_NOTIFY, or give --to URL.")
    found = []
    for number, url in enumerate(urls, 1):
        if (service := Apprise.instantiate(url)) is None:
            raise InputError(f"Address {number} is no Apprise URL. See docs/daily-run.md. Nothing was sent.")
        found.append(Recipient(f"address {number} ({service.service_name})", f"{_LAST_SENT} {key_of(url)}", service))
    return found


def last_sent(connection: Connection) -> datetime:
    moment = get_value(connection, _LAST_SENT)
    return datetime.fromisoformat(moment) if moment else utc_now() - _FIRST_COVERS


def send_digest(
    database: Database,
    recipient: Recipient,
    since: datetime | None,
    until: datetime,
    write: Callable[[datetime], DigestText],
) -> None:
    """Without `since`, it begins where this recipient's last digest ended."""
    told = datetime.fromisoformat(database.read(get_value, recipient.key))
    text, service = write(since or told), recipient.service
    shares_title = service.overflow_amalgamate_title or not service.title_maxlen
    room = service.body_maxlen - (len(text.title.encode()) + _LINE_BREAKS if shares_title else 0)
    result = Apprise(service).notify(text.body(room), text.title, body_format=NotifyFormat.TEXT)
    if not result:
        # Only the number is passed on, since a service's own words may quote the token.
        code = re.search(r"error=(\d{3})\b", " ".join(each.message for each in result.logs()))
        cause = f"it answered HTTP {code[1]}" if code else "it cannot be reached, or refused the login or the message"
        raise InputError(f"The digest was not sent to {recipient.label}: {cause}. The next one will cover this time.")
    if (since or told) <= told:  # else the time between them is still to be told
        database.write(_mark_sent, recipient, until)


def begin_sending(connection: Connection, everyone: list[Recipient]) -> datetime:
    """The moment that these digests end with. The lock waits for a crawl that is adding contests just now."""
    lock_catalog(connection)
    for recipient in everyone:
        first_value(connection, recipient.key, last_sent(connection).isoformat())
    return utc_now()


def _mark_sent(connection: Connection, recipient: Recipient, until: datetime) -> None:
    for name in (_LAST_SENT, recipient.key):
        set_value(connection, name, until.isoformat())
