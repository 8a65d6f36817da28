"""Crawled text that stays text in a chat."""

import re
import string
from urllib.parse import quote

# Chat services read @all and <at ...> even in plain text, and some show [words](url) as a link.
_INERT = str.maketrans("<>[]", "＜＞［］")
_OF_A_WORD = string.ascii_letters + string.digits + string.punctuation
_UNSEEN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")
_MENTION = re.compile(r"(?<![A-Za-z0-9_.+-])@|@(?!(?!all\b)[A-Za-z0-9-]+\.[A-Za-z0-9])")  # not an e-mail address


def plain(text: str, longest: int = 120) -> str:
    text = _MENTION.sub("＠", _UNSEEN.sub(" ", text).strip()).translate(_INERT)
    if len(text) <= longest:
        return text
    kept = text[: longest - 1]
    if text[longest - 1] in _OF_A_WORD:  # half an address would lead elsewhere
        kept = kept.rstrip(_OF_A_WORD) or kept
    return kept + "…"


def plain_link(url: str) -> str:
    return quote(url, safe="%/:?=&#+,;~!$", errors="replace")
