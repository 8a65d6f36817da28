"""Sends the round-up."""

from datetime import datetime
from functools import cache, partial

from apprise import NotifyBase

from racecrawl.exchange.delivery import Recipient, begin_sending, outcomes_of, recipients, tell
from racecrawl.exchange.delivery.services import deliver, fits, is_mail
from racecrawl.exchange.roundup import make_roundup
from racecrawl.exchange.roundup.text import RoundupText
from racecrawl.extract.dates.instants import now_in
from racecrawl.extract.lexicon import Lexicon
from racecrawl.operations.office import Office
from racecrawl.store.database import Database


def send_roundup(
    database: Database, office: Office, lexicon: Lexicon, *, since: datetime | None = None
) -> list[tuple[bool, str]]:
    """To the office's addresses. For each, whether all went well, and a Reason that says what happened.

    Without `since`, new is what was published since that address's last round-up. An empty one is not sent.
    Raises InputError if there is no address, or one that cannot be read.
    """
    everyone, now = recipients(office.roundup_to, "roundup"), now_in(office.zone)
    until = database.write(begin_sending, everyone)
    sent: list[NotifyBase] = []

    @cache  # most mailboxes begin at the same moment
    def write(start: datetime) -> RoundupText:
        roundup = database.read(make_roundup, start, until, now, lexicon, office.roundup_by)
        return RoundupText(roundup, office.name, office.url, office.language)

    def send(service: NotifyBase, start: datetime) -> None:
        if not (text := write(start)).entries:
            return
        if is_mail(service):
            deliver(service, text.title, text.html(), is_html=True)
        else:
            for title, body in text.messages(partial(fits, service)):
                deliver(service, title, body)
        sent.append(service)

    def send_to(recipient: Recipient) -> bool:
        sent.clear()
        tell(database, recipient, since, until, send)
        return bool(sent)

    return outcomes_of(everyone, send_to)
