"""Who a digest or a round-up goes to, and how far each of them has been told."""

import logging
import re
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta

from apprise import Apprise, NotifyBase
from apprise.plugins.email import NotifyEmail
from sqlalchemy import Connection

from racecrawl.exchange.delivery.services import Refusal
from racecrawl.items import InputError
from racecrawl.reasons import Reason, wordings
from racecrawl.store.contests import lock_catalog
from racecrawl.store.database import Database
from racecrawl.store.sql import key_of, utc_now
from racecrawl.store.values import first_value, get_value, set_value

_FIRST_COVERS = {"digest": timedelta(days=1), "roundup": timedelta(days=7)}
_BETWEEN_URLS = re.compile(r"[\s,;，；]+(?=[A-Za-z][\w+.-]*://)")


@dataclass
class Recipient:
    label: str  # for messages: its URL holds a password or a token
    key: str  # begins with the kind of message
    service: NotifyBase

    @property
    def kind(self) -> str:
        return self.key.split()[0]


def split_urls(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(url for text in texts for url in _BETWEEN_URLS.split(text.strip(" \n,;\"'")) if url))


def recipients(texts: Iterable[str], kind: str = "digest") -> list[Recipient]:
    # Apprise and urllib3 log URLs, at any level that the user asks for.
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).propagate = False
    if not (urls := split_urls(texts)):
        raise InputError(Reason(f"send/no address for {kind}"))
    found = []
    for number, url in enumerate(urls, 1):
        if (service := Apprise.instantiate(url)) is None:
            raise InputError(Reason("send/bad address", number=number))
        name = f"service/{service.service_name}"
        label = Reason(
            "send/address", number=number, service=Reason(name) if name in wordings() else service.service_name
        )
        found.append(Recipient(label, f"{kind} {key_of(url)}", service))
    return found


def last_sent(connection: Connection, kind: str = "digest") -> datetime:
    moment = get_value(connection, kind)
    return datetime.fromisoformat(moment) if moment else utc_now() - _FIRST_COVERS[kind]


def begin_sending(connection: Connection, everyone: list[Recipient]) -> datetime:
    """The moment that these messages end with. The lock waits for a crawl that is adding contests just now."""
    lock_catalog(connection)
    for recipient in everyone:
        first_value(connection, recipient.key, last_sent(connection, recipient.kind).isoformat())
    return utc_now()


def tell(
    database: Database,
    recipient: Recipient,
    since: datetime | None,
    until: datetime,
    send: Callable[[NotifyBase, datetime], object],
) -> None:
    """Without `since`, each mailbox begins where its last message ended. One that is refused holds up no other."""
    failures = []
    for each in _mailboxes(recipient):
        told = datetime.fromisoformat(database.read(get_value, each.key) or database.read(get_value, recipient.key))
        try:
            send(each.service, since or told)
        except Refusal as refusal:
            failures.append(Reason("send/failure", label=each.label, cause=refusal))
            continue
        if (since or told) <= told:  # else the time between them is still to be told
            database.write(_mark_sent, each, until)
    if failures:
        causes = failures[0]
        for failure in failures[1:]:
            causes = Reason("send/and", first=causes, second=failure)
        raise InputError(Reason(f"send/{recipient.kind} not sent", causes=causes))


def outcomes_of(everyone: list[Recipient], send: Callable[[Recipient], bool]) -> list[tuple[bool, str]]:
    """For each, whether all went well, and a Reason that says what happened. `send` says if it had anything to send."""
    outcomes: list[tuple[bool, str]] = []
    for recipient in everyone:
        try:
            outcomes.append((True, Reason("send/sent" if send(recipient) else "send/nothing", label=recipient.label)))
        except InputError as error:
            outcomes.append((False, str(error)))
    return outcomes


def _mailboxes(recipient: Recipient) -> list[Recipient]:
    """Apprise says only whether all of them took a message, so each is written to on its own."""
    service = recipient.service
    if not isinstance(service, NotifyEmail):
        return [recipient]
    names = {address: name for name, address in service.targets}
    names |= {address: False for address in sorted(service.cc | service.bcc) if address not in names}
    if len(names) < 2:
        return [recipient]
    found = []
    for address, name in names.items():
        alone = copy(service)
        alone.targets, alone.cc, alone.bcc = [(name, address)], set(), set()
        label = Reason("send/mailbox", label=recipient.label, mailbox=address)
        found.append(Recipient(label, f"{recipient.kind} {key_of(recipient.key + address)}", alone))
    return found


def _mark_sent(connection: Connection, recipient: Recipient, until: datetime) -> None:
    for name in (recipient.kind, recipient.key):
        set_value(connection, name, until.isoformat())
