"""One message to one service: whether it fits, and whether it was taken."""

import json
import re
from typing import Any

import requests
from apprise import Apprise, NotifyBase, NotifyFormat
from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.email import NotifyEmail
from apprise.plugins.feishu import NotifyFeishu
from apprise.plugins.lark import NotifyLark
from apprise.plugins.wecombot import NotifyWeComBot

from racecrawl.reasons import Reason

# These limit the whole request, not the text in it.
_LIMIT_THE_REQUEST = (NotifyDingTalk, NotifyFeishu, NotifyLark)
_MAX_REQUEST = 20_000
_ENVELOPE = 100  # bytes of JSON around the text
_LINE_BREAKS = 8  # bytes that a service may put between title and body


class Refusal(Exception):
    """Its Reason holds only numbers of the service's, whose own words may quote the token."""


def is_mail(service: NotifyBase) -> bool:
    return isinstance(service, NotifyEmail)


def fits(service: NotifyBase, title: str, body: str) -> bool:
    if isinstance(service, _LIMIT_THE_REQUEST):
        return len(_json([f"{title}\r\n{body}", getattr(service, "targets", [])])) + _ENVELOPE <= _MAX_REQUEST
    shares_title = service.overflow_amalgamate_title or not service.title_maxlen
    size = len(body.encode()) + (len(title.encode()) + _LINE_BREAKS if shares_title else 0)
    return size <= int(service.body_maxlen)


def deliver(service: NotifyBase, title: str, body: str, *, is_html: bool = False) -> None:
    """Raises Refusal. Apprise would miss that of a DingTalk or WeCom robot, which comes inside HTTP 200."""
    message: dict[str, Any] = {"msgtype": "text", "text": {"content": f"{title}\r\n{body}"}}
    if isinstance(service, NotifyDingTalk):
        signature = service.get_signature() if service.secret else ()  # type: ignore[no-untyped-call]
        message["at"] = {"atMobiles": service.targets, "isAtAll": False}
        # The signature is percent-encoded already.
        query = "".join(f"&{name}={value}" for name, value in zip(("timestamp", "sign"), signature, strict=False))
        _to_robot(service, service.notify_url.format(token=service.token) + query, message)
    elif isinstance(service, NotifyWeComBot):
        _to_robot(service, service.api_url, message)
    else:
        _through_apprise(service, title, body, NotifyFormat.HTML if is_html else NotifyFormat.TEXT)


def _through_apprise(service: NotifyBase, title: str, body: str, body_format: NotifyFormat) -> None:
    if result := Apprise(service).notify(body, title, body_format=body_format):
        return
    logged = " ".join(each.message for each in result.logs())
    if status := re.search(r"error=(\d{3})\b", logged):
        raise Refusal(Reason("send/status", status=status[1]))
    code = re.search(r"rejected our notification: code=(-?\d+)", logged)
    raise Refusal(Reason("send/refused", number=code[1]) if code else Reason("send/unreached"))


def _to_robot(service: NotifyBase, url: str, message: dict[str, Any]) -> None:
    try:
        response = requests.post(
            url,
            data=_json(message),
            headers={"Content-Type": "application/json; charset=utf-8"},
            verify=service.verify_certificate,
            timeout=service.request_timeout,
            allow_redirects=service.redirects,
        )
    except requests.RequestException:
        raise Refusal(Reason("send/unreached")) from None
    if response.status_code != requests.codes.ok:
        raise Refusal(Reason("send/status", status=response.status_code))
    try:
        code = int(response.json()["errcode"])
    except (ValueError, KeyError, TypeError):
        raise Refusal(Reason("send/no receipt")) from None
    if code:
        raise Refusal(Reason("send/refused", number=code))


def _json(value: object) -> bytes:
    """In UTF-8, where a Chinese character takes three bytes. An escape takes six."""
    return json.dumps(value, ensure_ascii=False).encode()
