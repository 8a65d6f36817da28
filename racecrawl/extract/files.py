"""Which attached files are worth reading, and what a file says of itself."""

import re
from datetime import date

from racecrawl.extract.dates import find_full_date
from racecrawl.extract.facts.kind import looks_like_contest
from racecrawl.extract.flags import is_thin
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.items import Attachment, Notice
from racecrawl.scope.filters import DEFAULT_DROPPED_SUFFIXES, DOCUMENT_SUFFIXES
from racecrawl.scope.urls import is_http, suffix_of

_HEAD_LINES = 8
_LONGEST_TITLE = 150
_SIGNATURE_DATE = re.compile(r"[\d〇○零一二三四五六七八九十年月日 ./-]{8,18}")


def files_to_read(notice: Notice, lexicon: Lexicon) -> list[Attachment]:
    """Best first. None unless the page is a call for entries or nearly empty, and gives no deadline."""
    if notice.deadline or not (notice.kind == "contest" or is_thin(notice.text)):
        return []
    ranked = []
    for attachment in notice.attachments:
        name = fold(attachment.name).strip()
        suffixes = {suffix_of(attachment.url), name[name.rfind(".") :]} & (DEFAULT_DROPPED_SUFFIXES | {".txt"})
        is_telling = bool(lexicon.words("files", "telling").search(name))
        is_form = not is_telling and lexicon.words("files", "forms").search(name)
        if is_http(attachment.url) and suffixes <= set(DOCUMENT_SUFFIXES) and not is_form:
            ranked.append(((bool(suffixes & {".doc", ".wps"}), not is_telling), attachment))
    return [attachment for _, attachment in sorted(ranked, key=lambda each: each[0])]


def headline_of(text: str, lexicon: Lexicon) -> str | None:
    """It may stand under a letterhead and a file number, and run over several lines."""
    lines = [line for line in text.split("\n")[:_HEAD_LINES] if 0 < len(line) <= _LONGEST_TITLE and "。" not in line]
    for end, line in enumerate(lines):
        if lexicon.words("files", "headline_ends", "{}$").search(fold(line)):
            start = next((n for n in range(end, max(end - 3, -1), -1) if "关于" in fold(lines[n])), end)
            return "".join(lines[start : end + 1])
    return next((line for line in lines if looks_like_contest(line, lexicon)), lines[0] if lines else None)


def signature_date(text: str) -> date | None:
    """An official letter ends with its date, alone on a line under the sender's name."""
    *before, last = text.rsplit("\n", 2)
    is_signed = before and _SIGNATURE_DATE.fullmatch(last) and not before[-1].endswith((":", "：", "时间", "日期"))
    return find_full_date(last) if is_signed else None


def notice_from_text(text: str, url: str | None = None) -> Notice:
    """The first line is the title, unless it is a sentence."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    has_title = len(lines) > 1 and len(lines[0]) <= 150 and not lines[0].endswith(("。", "：", ":"))
    return Notice(url, title=lines[0] if has_title else None, text="\n".join(lines[has_title:]))
