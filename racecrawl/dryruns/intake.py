"""The process that reads a link or files for "Add a contest". It stores their pictures, and nothing else."""

import re
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import date
from email import message_from_bytes
from functools import partial
from pathlib import Path
from typing import Any

from scrapy.settings import Settings

from racecrawl.catalog.intake import read_notice
from racecrawl.crawl.workers.files import pictures_in_child, read_in_child
from racecrawl.crawl.workers.scans import NoEngine, Scanner, can_scan
from racecrawl.extract import complete
from racecrawl.extract.brought import Reading
from racecrawl.extract.documents import file_type
from racecrawl.extract.facts.kind import looks_like_contest
from racecrawl.extract.flags import set_pictures
from racecrawl.extract.inputs import open_notice
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.pasted import notice_from_message, read_message
from racecrawl.extract.pictures import is_icon, read_image
from racecrawl.items import Image, InputError, Notice, Picture, Scan
from racecrawl.operations.sources import DEFAULT_SPIDER
from racecrawl.reasons import Reason
from racecrawl.scope.urls import host_of, is_http, resolve
from racecrawl.store.database import Database
from racecrawl.store.images import kept_url, save_images
from racecrawl.store.sources import iter_sources, saved_directives

_SAVED_FROM = re.compile(rb"<!-- saved from url=\(\d{4}\)(https?://\S+) -->")
_SCANNING_SECONDS = 120  # for one picture, and before the last is begun, so that the desk's limit is not met
_WAY_IN = ("insecure", "render", "delay")  # a source's rules that hold for any page of its site


@dataclass
class _Parts:
    notices: list[Notice] = field(default_factory=list)  # with their blanks still open
    images: dict[str, Image] = field(default_factory=dict)  # by the address that a notice knows them under
    own: list[Picture] = field(default_factory=list)  # those that are files, or pages of one
    remarks: list[str] = field(default_factory=list)

    def add_pictures(self, images: list[Image]) -> None:
        self.images |= {kept_url(each.sha256): each for each in images}
        self.own += [Picture(kept_url(each.sha256), each.sha256) for each in images]


def read_order(
    settings: Settings, database: Database, lexicon: Lexicon, folder: Path, order: dict[str, Any]
) -> Reading:
    """`order` has the `link` or the `text`, `today`, and the names of the `files`, which lie in `folder` by number."""
    parts, message = _Parts(), read_message(order["text"] if not order["link"] else "")
    if message.text:
        parts.notices.append(notice_from_message(message.text, message.url, lexicon))
    for number, name in enumerate(order["files"]):
        try:
            _open_file(parts, (folder / str(number)).read_bytes(), name, settings, lexicon)
        except InputError as error:
            parts.remarks.append(str(error))
    if order["link"]:
        try:
            _fetch(parts, order["link"], settings, database)
        except InputError as error:
            parts.remarks.append(str(error))
    if not (parts.notices or parts.own):
        return Reading(Notice(), remarks=parts.remarks or [Reason("intake/nothing")])
    blank, today = _joined(parts, lexicon), message.sent or date.fromisoformat(order["today"])
    blank.url = blank.url or order["link"]
    reading = read_notice(blank, today, lexicon)
    if not reading.notice.deadline and parts.images:
        for scans in _scans(parts, settings):
            reading = read_notice(blank, today, lexicon, scans)
            if reading.notice.deadline and not parts.own:  # a page's other pictures are seldom worth the wait
                break
    if not reading.notice.title:
        names = (Path(each).stem for each in order["files"])
        reading.notice.title = next((each for each in names if looks_like_contest(each, lexicon)), None)
        parts.remarks.append(Reason("intake/no title"))
    database.write(save_images, [(kept_url(each.sha256), each) for each in parts.images.values()])
    reading.remarks = parts.remarks
    return reading


def _open_file(parts: _Parts, data: bytes, name: str, settings: Settings, lexicon: Lexicon) -> None:
    seconds = settings.getfloat("RACECRAWL_DOCUMENT_TIMEOUT")
    if not data.strip():
        raise InputError(Reason("intake/empty", file=name))
    if file_type(data) == "picture":
        if not (image := read_image(data)):
            raise InputError(Reason("intake/unreadable", file=name))
        return parts.add_pictures([image])
    saved = _SAVED_FROM.search(data[:4096])
    url = resolve(saved[1].decode(errors="replace"), "") if saved else None
    try:
        notice = open_notice(data, url, name, Path(name).suffix.lower(), partial(read_in_child, seconds=seconds))
    except InputError as error:
        is_binary = getattr(error.args[0], "code", "") == "file/not text"
        raise InputError(Reason("intake/unreadable", file=name) if is_binary else error.args[0]) from None
    if notice.page and notice.page.documents:
        return _add_document(parts, notice, name, settings)
    if not notice.page:  # a text file, which may have been saved from a chat
        message = read_message("\n".join(filter(None, [notice.title, notice.text])))
        return parts.notices.append(notice_from_message(message.text, None, lexicon))
    parts.notices.append(notice)
    if b"multipart/related" in data[:4096].lower():
        for part in message_from_bytes(data.removeprefix(b"\xef\xbb\xbf")).walk():
            if isinstance(body := part.get_payload(decode=True), bytes) and (image := read_image(body)):
                parts.images["".join(str(part.get("Content-Location", "")).split())] = image
    return None


def _add_document(parts: _Parts, notice: Notice, name: str, settings: Settings) -> None:
    assert notice.page
    document = notice.page.documents[0]
    if document.flag == "scan" and document.data:
        limits = settings.getint("RACECRAWL_OCR_PAGES"), settings.getfloat("RACECRAWL_DOCUMENT_TIMEOUT")
        if pages := pictures_in_child(document.data, *limits):
            return parts.add_pictures(pages)
    if not document.text:
        raise InputError(Reason("intake/old doc" if document.flag == "old_doc" else "intake/unreadable", file=name))
    document.data = None
    return parts.notices.append(notice)


def _fetch(parts: _Parts, url: str, settings: Settings, database: Database) -> None:
    from racecrawl.dryruns.link import fetch_link

    with database.reading() as connection:
        sources, lines = list(iter_sources(connection)), saved_directives(connection, DEFAULT_SPIDER)
    own = [each.rules or {} for each in sources if host_of(each.url) == host_of(url)]
    rules = {name: each[name] for each in own for name in _WAY_IN if name in each}
    fetched, images = fetch_link(settings, url, [each.url for each in sources], lines, rules)
    notice = Notice(fetched.url)
    notice.page = fetched.page
    if notice.page and notice.page.documents and not notice.page.html:
        data = notice.page.documents[0].data
        if data and (image := read_image(data)):
            return parts.add_pictures([image])
        return _add_document(parts, notice, url, settings)
    by_hash = {each.sha256: each for each in images}
    parts.images |= {each.url: by_hash[each.sha256] for each in fetched.images if each.sha256}
    notice.images = fetched.images
    return parts.notices.insert(0, notice)


def _joined(parts: _Parts, lexicon: Lexicon) -> Notice:
    """One notice with the words of all, and its pictures."""
    read = deepcopy(parts.notices)
    for each in read:
        complete(each, lexicon)
    blank = parts.notices[0] if parts.notices else Notice()
    if len(read) > 1:  # a few words in a chat often come with the official file
        lead = max(read, key=lambda each: (bool(each.title), each.kind == "contest", len(each.text or "")))
        texts = [text for each in read for text in (each.title if each is not lead else None, each.text) if text]
        blank = Notice(next(filter(None, (each.url for each in read)), None), title=lead.title, text="\n".join(texts))
        blank.published, blank.attachments = lead.published, [file for each in read for file in each.attachments]
    known = {each.url: parts.images.get(each.url) for notice in read for each in notice.images}
    inside = [
        Picture(url, image.sha256 if image else None)
        for url, image in known.items()
        if (not is_icon(image) if image else is_http(url))
    ]
    set_pictures(blank, list({each.url: each for each in parts.own + inside}.values()))
    parts.images = {each.url: parts.images[each.url] for each in blank.images if each.sha256}
    return blank


def _scans(parts: _Parts, settings: Settings) -> Iterator[list[Scan]]:
    """Those made so far, after each picture."""
    images, scans = list(parts.images.values()), list[Scan]()
    until = time.monotonic() + _SCANNING_SECONDS
    with suppress(NoEngine), closing(Scanner(_SCANNING_SECONDS)) as scanner:
        for image in images[: settings.getint("RACECRAWL_OCR_PAGES")] if can_scan(settings) else ():
            scans.append(scanner.scan(image))
            yield scans
            if time.monotonic() > until:
                break
    if not scans:
        parts.remarks.append(Reason("intake/no ocr"))
    elif len(scans) < len(images):
        parts.remarks.append(Reason("intake/first pictures", count=len(scans)))
