"""What an editor types about a mailbox or a group's robot, as an Apprise URL; and a URL without its secrets."""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import parse_qs, quote, urlencode

from racecrawl.items import InputError
from racecrawl.reasons import Reason

MAIL_PORTS = {"ssl": 465, "starttls": 587, "insecure": 25}

_WEBHOOKS = {
    "wecombot": r"qyapi\.weixin\.qq\.com/cgi-bin/webhook/send\?(?:\S*&)?key=([\w-]+)(?:&\S*)?",
    "dingtalk": r"oapi\.dingtalk\.com/robot/send\?(?:\S*&)?access_token=([a-z\d]+)(?:&\S*)?",
    "feishu": r"open\.feishu\.cn/open-apis/bot/v2/hook/([\w-]+)/?",
    "lark": r"open\.larksuite\.com/open-apis/bot/v2/hook/([a-z\d-]+)/?",
}
_KINDS = {
    "mailto": "mail",
    "mailtos": "mail",
    "json": "webhook",
    "jsons": "webhook",
    **{each: each for each in _WEBHOOKS},
}
_HOST = r"[a-z\d-]+(?:\.[a-z\d-]+)*"
_MAILBOX = re.compile(rf"[\w.+'-]+@[a-z\d-]+\.{_HOST}", re.ASCII | re.IGNORECASE)
_MAX_LENGTH = 1000
_NOTE = "note"  # a parameter that Apprise passes over


@dataclass(frozen=True)
class Address:
    kind: str  # mail, webhook, a key of _WEBHOOKS, or other
    label: str  # the mailbox, or the editor's name for the group


def describe(url: str) -> Address:
    kind, query = _KINDS.get(url.partition("://")[0].lower(), "other"), parse_qs(url.partition("?")[2])
    mailboxes = _MAILBOX.findall(" ".join(query.get("to", ()))) if kind == "mail" else []
    return Address(kind, ", ".join(mailboxes or query.get(_NOTE, [])))


def robot_url(webhook: str, secret: str = "", note: str = "") -> str:
    """Of the address as WeCom, DingTalk or Feishu give it, or of an Apprise URL for one of `_KINDS`."""
    webhook, secret = _plain(webhook), _plain(secret)
    if re.fullmatch(rf"(?i)(?:{'|'.join(_KINDS)})://[^\s#]+", webhook) and webhook.count("://") == 1:
        url = webhook
    else:
        url = _native(webhook)
    if secret and not (url.startswith("dingtalk://") and "@" not in url):
        raise InputError(Reason("address/needless secret"))
    if secret and not re.fullmatch(r"SEC[A-Za-z\d]+", secret):
        raise InputError(Reason("address/secret"))
    url = url.replace("://", f"://{secret}@") if secret else url
    note = " ".join(note.split())[:60]
    return url + ("&" if "?" in url else "?") + urlencode({_NOTE: note}, quote_via=quote) if note else url


def _native(webhook: str) -> str:
    for scheme, pattern in _WEBHOOKS.items():
        if match := re.fullmatch(rf"(?:https?://)?{pattern}", webhook, re.ASCII | re.IGNORECASE):
            return f"{scheme}://{match[1]}"
    raise InputError(Reason("address/webhook"))


def mail_urls(to: str, sender: str, password: str, server: str = "", port: str = "", mode: str = "") -> list[str]:
    """One for each mailbox, so that each can be tested and removed by itself."""
    mailboxes, sender = [each for each in re.split(r"[\s,;、]+", _plain(to)) if each], _plain(sender)
    if not mailboxes or not all(map(_MAILBOX.fullmatch, mailboxes)):
        raise InputError(Reason("address/mailboxes"))
    if not _MAILBOX.fullmatch(sender):
        raise InputError(Reason("address/sender"))
    domain, password, mode = sender.partition("@")[2].lower(), password.strip(), mode or "ssl"
    server, _, own_port = (_plain(server).lower() or f"smtp.{domain}").partition(":")
    port = _plain(port) or own_port or str(MAIL_PORTS.get(mode, ""))
    if not (
        mode in MAIL_PORTS
        and re.fullmatch(_HOST, server)
        and re.fullmatch("[0-9]{1,5}", port)
        and 0 < int(port) < 2**16
    ):
        raise InputError(Reason("address/server"))
    if not (password.isascii() and password.isprintable() and len(password) <= _MAX_LENGTH):  # smtplib sends only ASCII
        raise InputError(Reason("address/password"))
    login = f"{quote(sender, safe='')}:{quote(password, safe='')}@" if password else ""
    place = f"{'mailto' if mode == 'insecure' else 'mailtos'}://{login}{domain}:{int(port)}"
    common = {"smtp": server, "mode": mode, "from": sender}
    return [f"{place}?{urlencode(common | {'to': each}, quote_via=quote)}" for each in dict.fromkeys(mailboxes)]


def _plain(typed: str) -> str:
    """Without the full-width signs and the unseen characters that come from an input method or a chat."""
    if len(typed) > _MAX_LENGTH:
        raise InputError(Reason("address/long", count=_MAX_LENGTH))
    return "".join(each for each in unicodedata.normalize("NFKC", typed) if unicodedata.category(each) != "Cf").strip()
