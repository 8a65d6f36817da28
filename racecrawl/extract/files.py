"""Which attached files are worth reading, and what a file says of itself."""

import re
from datetime import date
from itertools import takewhile

from racecrawl.extract import pictures
from racecrawl.extract.dates import find_full_date
from racecrawl.extract.facts.kind import looks_like_contest
from racecrawl.extract.facts.names import is_body
from racecrawl.extract.flags import is_thin
from racecrawl.extract.lexicon import Lexicon, fold, load_lexicon
from racecrawl.extract.markup import parse
from racecrawl.items import Attachment, Document, Notice
from racecrawl.scope.filters import DEFAULT_DROPPED_SUFFIXES, DOCUMENT_SUFFIXES
from racecrawl.scope.urls import host_of, is_http, suffix_of

_HEAD_LINES = 14
_NAME_LINES = 5  # a title with no telling end is believed only this near the top
_LONGEST_TITLE = 150
_SHORT_PART = 10
_ASIDE = r"\([^()]{1,14}\)"
_FILE_NUMBER = re.compile(r"[^\s《(]{0,12} ?[〔\[(【﹝] ?\d{4} ?[〕\])】﹞] ?第? ?\d{1,4} ?号(?: ?签发人:\S*)?(?=$| )")
_LETTERHEAD = re.compile(
    r"附 ?[件录表] ?[\d一二三四五六七八九十-]{0,3}:?|.{2,40}文 ?件|.{0,12}字第 ?\d+ ?号|[\W\d]+|特急|加急"
)
_FIRST_SECTION = re.compile(r"[一壹] ?[、.]|第一[章条]|各.{1,40}:$")
_IS_FIELD = re.compile(r"^[^\x00-\x7f]{1,8}:|:$| \| |^[\d 年月日./-]+$|[^\x00-\x7f],|www\.|://|@")
_OPENS_TITLE = re.compile(r"\d{4}|第.{1,4}届")
_UNFINISHED = re.compile(r"(?:\b(?:of|for|the|and|in|on|annual)|[&届年度暨的—]|杯[”」]?|大学生|全国)$")
_DATED_LINE = re.compile(
    r"^(?P<signer>[^\n\d]{0,30}?)"
    r"(?P<date>[\d〇○零一二三四五六七八九十][\d〇○O零一二三四五六七八九十年月日 ./-]{7,19})$",
    re.M,
)
_SEAL = re.compile(r"\(.{0,6}章\)| ")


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
        if is_http(attachment.url) and suffixes <= {*DOCUMENT_SUFFIXES, *pictures.SUFFIXES} and not is_form:
            ranked.append(((not suffixes.isdisjoint(pictures.SUFFIXES), not is_telling), attachment))
    return [attachment for _, attachment in sorted(ranked, key=lambda each: each[0])]


def links_to_try(notice: Notice, lexicon: Lexicon) -> list[str]:
    """Where a page points to an attachment: its site's links that are named like one, and may be a file or a page."""
    if not (_needs_files(notice) and notice.url and notice.html and "<a " in notice.html):
        return []
    pointers, telling, forms = (lexicon.words("files", name) for name in ("pointers", "telling", "forms"))
    if not pointers.search(fold(notice.text or "")):
        return []
    found, known = [], {notice.url, *(each.url for each in notice.attachments), *(each.url for each in notice.images)}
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
    lines = _head(text, lexicon)
    ends = lexicon.words("files", "headline_ends", rf"{{}}(?: ?{_ASIDE})?(?=$| \S+:$)")
    for end, line in enumerate(lines):
        if ending := ends.search(fold(line)):
            above = list(takewhile(lambda each: _may_go_on(each, lexicon), reversed(lines[max(end - 3, 0) : end])))
            parts = [*reversed(above), line[: ending.end()]]
            about = next((n for n, part in enumerate(parts) if "关于" in fold(part)), None)
            if about is None and len(parts[-1]) > _SHORT_PART and _OPENS_TITLE.match(fold(line)):
                about = len(above)
            aside = [each for each in lines[end + 1 : end + 2] if re.fullmatch(_ASIDE, fold(each))]
            return _joined(parts[about or 0 :] + aside)
    lines = [line for line in lines[:_NAME_LINES] if not _IS_FIELD.search(fold(line))]
    names = [line for line in lines if not _is_sender(line, lexicon)] or lines
    at = next((n for n, line in enumerate(names) if looks_like_contest(line, lexicon)), 0)
    start = at - 1 if at and _is_unfinished(names[at - 1]) else at
    return _joined(names[start : at + 1 + _is_unfinished(names[at])]) if names else None


def _head(text: str, lexicon: Lexicon) -> list[str]:
    """The short lines at the top, up to the first section, without the letterhead."""
    lines: list[str] = []
    for line in filter(None, map(str.strip, text.split("\n", _HEAD_LINES)[:_HEAD_LINES])):
        folded = fold(line)
        if lines and (_FIRST_SECTION.match(folded) or "。" in line):
            break
        if lines and _IS_FIELD.search(fold(lines[-1])) and any(looks_like_contest(each, lexicon) for each in lines):
            break  # what follows are headings
        if number := _FILE_NUMBER.match(folded):
            lines = [each for each in lines if not _is_sender(each, lexicon)]
            line = line[number.end() :].strip()
        if 0 < len(line) <= _LONGEST_TITLE and "。" not in line and not _LETTERHEAD.fullmatch(folded):
            lines.append(line)
    return lines


def _is_sender(line: str, lexicon: Lexicon) -> bool:
    folded = fold(line)
    if line.isascii():
        return bool(lexicon.words("organizers", "english_bodies").search(folded)) and not looks_like_contest(
            line, lexicon
        )
    return is_body(folded.replace(" ", ""), lexicon)


def _may_go_on(line: str, lexicon: Lexicon) -> bool:
    folded = fold(line)
    return "关于" in folded or not (_IS_FIELD.search(folded) or _is_sender(line, lexicon))


def _is_unfinished(line: str) -> bool:
    return bool(_UNFINISHED.search(fold(line)))


def _joined(parts: list[str]) -> str:
    return (" " if all(part.isascii() for part in parts) else "").join(parts)


def signature_date(text: str, lexicon: Lexicon | None = None) -> date | None:
    """An official letter ends with its date, under or beside the sender's name. Its attachments may follow."""
    lexicon = lexicon or load_lexicon()
    for line in _DATED_LINE.finditer(text):
        above = fold(text[max(line.start() - 40, 0) : line.start()]).rstrip().rpartition("\n")[2]
        signer = re.split("[。;]", fold(line["signer"]).strip() or above)[-1]
        is_last = line.end() == len(text) and above and not line["signer"] and not above.endswith((":", "时间", "日期"))
        is_signed = ":" not in signer and "|" not in signer and is_body(_SEAL.sub("", signer)[-12:], lexicon)
        is_listed = _DATED_LINE.match(text, line.end() + 1) and not is_last  # a row of a timetable
        if (is_last or is_signed) and not is_listed and (day := find_full_date(line["date"])):
            return day
    return None


def notice_from_text(text: str, url: str | None = None) -> Notice:
    """The first line is the title, unless it is a sentence."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    has_title = len(lines) > 1 and len(lines[0]) <= 150 and not lines[0].endswith(("。", "：", ":"))
    return Notice(url, title=lines[0] if has_title else None, text="\n".join(lines[has_title:]))
