"""Which attached files are worth reading, and what a file says of itself."""

import re
from datetime import date

from racecrawl.extract.dates import find_full_date
from racecrawl.extract.facts.kind import looks_like_contest
from racecrawl.extract.flags import is_thin
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.markup import parse
from racecrawl.items import Attachment, Document, Notice
from racecrawl.scope.filters import DEFAULT_DROPPED_SUFFIXES, DOCUMENT_SUFFIXES
from racecrawl.scope.urls import host_of, is_http, suffix_of

_HEAD_LINES = 8
_LONGEST_TITLE = 150
_SIGNATURE_DATE = re.compile(r"[\d〇○零一二三四五六七八九十年月日 ./-]{8,18}")


def files_to_read(notice: Notice, lexicon: Lexicon) -> list[Attachment]:
    """Best first. None unless the page is a call for entries or nearly empty, and gives no deadline."""
    if not _needs_files(notice):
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


def links_to_try(notice: Notice, lexicon: Lexicon) -> list[str]:
    """Where a page points to an attachment: its site's links that are named like one, and may be a file or a page."""
    if not (_needs_files(notice) and notice.url and notice.html and "<a " in notice.html):
        return []
    pointers, telling, forms = (lexicon.words("files", name) for name in ("pointers", "telling", "forms"))
    if not pointers.search(fold(notice.text or "")):
        return []
    found, known = [], {notice.url, *(each.url for each in notice.attachments)}
    for link in parse(notice.html).css("a[href]"):
        name, url = fold(link.text()), link.attributes["href"] or ""
        is_named = telling.search(name) or (pointers.search(name) and not forms.search(name))
        if is_named and url not in known and host_of(url) == host_of(notice.url) and _may_be_file(url):
            found.append(url)
    return list(dict.fromkeys(found))


def proven_files(links: list[tuple[str, str]], known: list[Attachment], read: list[Document]) -> list[Attachment]:
    """The links that were tried, and led to a file."""
    urls = {each.url for each in read} - {each.url for each in known}
    return list({url: Attachment(text[:300], url) for text, url in links if url in urls}.values())


def _needs_files(notice: Notice) -> bool:
    return not notice.deadline and (notice.kind == "contest" or is_thin(notice.text))


def _may_be_file(url: str) -> bool:
    is_page = url.endswith("/") or suffix_of(url) in (".htm", ".html", ".shtml")
    return "?" in url or not is_page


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
