"""The old system's layout: news/*.txt, and image/ with each picture named by the MD5 of its URL."""

import hashlib
import mimetypes
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from racecrawl.archive.files import write_if_changed
from racecrawl.extract.dates import find_full_date
from racecrawl.extract.files import notice_from_text
from racecrawl.items import Attachment, Image, Notice, Picture
from racecrawl.scope.urls import is_http, resolve

# For what names no URL of its own. Nothing is ever fetched from `.invalid`.
NOWHERE = "http://imported.racecrawl.invalid"

_LABELS = {
    "url": ["网址", "链接", "原文链接", "url", "link"],
    "title": ["标题", "title"],
    "published": ["发布时间", "发布日期", "时间", "日期", "date", "published"],
    "image": ["图片", "image"],
    "attachment": ["附件", "attachment"],
    "text": ["正文", "内容", "text", "content"],
}
_FIELDS = {label: name for name, labels in _LABELS.items() for label in labels}
_LABELLED = re.compile(rf"({'|'.join(_FIELDS)})\s*[:：]\s*(.*)", re.I)
_DATE_ALONE = re.compile(r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?(?:[ T]*\d\d?:\d\d(?::\d\d)?)?")
_MD5 = re.compile(r"(?<![0-9a-z])[0-9a-f]{32}(?![0-9a-z])", re.I)
_REFERENCE = re.compile(
    r"""<img\b[^<>]*?src=["']?([^"'\s<>]+)[^<>]*>|https?://[!#-&(-;=?-~]+|(?:\bimage[/\\])?\b[0-9a-f]{32}\.\w{3,4}\b""",
    re.I | re.A,
)


def md5_of(url: str) -> str:
    return hashlib.md5(url.encode(errors="replace"), usedforsecurity=False).hexdigest()


def picture_alias(url: str) -> bytes:
    """How the index knows the file in image/ that belongs to `url`."""
    named = _MD5.search(url) if url.startswith(NOWHERE) else None
    return f"md5:{named[0].lower() if named else md5_of(url)}".encode()


def picture_url(file_name: str) -> str | None:
    """A stand-in, since an MD5 does not give its URL back."""
    return f"{NOWHERE}/image/{match[0].lower()}" if (match := _MD5.search(file_name)) else None


def read_text(text: str, has_picture: Callable[[str], bool]) -> Notice | None:
    """A head of labelled lines, or of a bare URL, a title and a date in any order; then the notice's text."""
    notice = Notice()
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    start = 0
    while start < len(lines) and (taken := _take_head_line(notice, lines[start], lines[start + 1 : start + 2])):
        if taken == "text":
            lines[start] = _LABELLED.sub(r"\2", lines[start], count=1)
            break
        start += 1
    body = lines[start:]
    if not notice.images:
        body = [_take_pictures(notice, line, has_picture) for line in body]
    notice.text = "\n".join(filter(None, map(str.strip, body)))
    if not notice.title and not notice.text:
        return None
    notice.url = notice.url or f"{NOWHERE}/news/{md5_of(f'{notice.title} {notice.text}')}"
    return notice


def _take_head_line(notice: Notice, line: str, following: list[str]) -> str | None:
    """The field that the line gave, or None where the text begins."""
    if labelled := _LABELLED.fullmatch(line):
        name, value = _FIELDS[labelled[1].lower()], labelled[2]
        if notice.title and labelled[1] in ("时间", "日期") and not _DATE_ALONE.fullmatch(value):
            return None  # when the event is
    elif is_http(line) and len(line.split()) == 1:
        name, value = "url", line
    elif _DATE_ALONE.fullmatch(line):
        name, value = "published", line
    else:
        name, value = "title", notice_from_text("\n".join([line, *following])).title or ""
    link = value.rpartition(" ")[2]
    if name == "url" and not notice.url and is_http(value) and (url := resolve(value, value)):
        notice.url = url
    elif name == "title" and not notice.title and value:
        notice.title = value
    elif name == "published" and not notice.published and (day := find_full_date(value)):
        notice.published = day
    elif name == "image" and (url := value if is_http(value) else picture_url(value)):
        notice.images.append(Picture(url))
    elif name == "attachment" and is_http(link):
        notice.attachments.append(Attachment(value.removesuffix(link).strip() or link, link))
    elif name != "text":
        return None
    return name


def _take_pictures(notice: Notice, line: str, has_picture: Callable[[str], bool]) -> str:
    def take(reference: re.Match[str]) -> str:
        target = reference[1] or reference[0]
        choices = [target if is_http(target) else notice.url and resolve(notice.url, target), picture_url(target)]
        url = next((each for each in choices if each and has_picture(each)), reference[1] and choices[0])
        if url and Picture(url) not in notice.images:
            notice.images.append(Picture(url))
        return "" if url else reference[0]

    return _REFERENCE.sub(take, line)


def write_text(folder: Path, record: Mapping[str, Any]) -> None:
    head = [
        ("url", record["url"]),
        ("title", record["title"]),
        ("published", record["published"]),
        *(("image", each["url"]) for each in record["images"]),
        *(("attachment", f"{each['name']} {each['url']}") for each in record["attachments"]),
    ]
    lines = [f"{_LABELS[name][0]}：{' '.join(value.split())}" for name, value in head if value]
    content = "\n".join([*lines, f"{_LABELS['text'][0]}：", record["text"] or "", ""])
    write_if_changed(folder, f"news/{md5_of(record['url'])}.txt", content.encode(errors="replace"))


def write_picture(folder: Path, url: str, image: Image) -> None:
    suffix = mimetypes.guess_extension(image.media_type) or f".{image.media_type.partition('/')[2]}"
    write_if_changed(folder, f"image/{picture_alias(url).decode().removeprefix('md5:')}{suffix}", image.data)
