"""The files that `extract` takes, as notices with their blanks still open."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from scrapy.settings import BaseSettings

from racecrawl.crawl.workers.files import pictures_in_child, read_in_child
from racecrawl.crawl.workers.scans import Scanner, can_scan
from racecrawl.extract.dates import find_full_date
from racecrawl.extract.files import notice_from_text as notice_from_text
from racecrawl.extract.inputs import open_notice
from racecrawl.extract.inputs import page_from_bytes as page_from_bytes
from racecrawl.extract.scans import is_worth_scanning
from racecrawl.items import InputError, Notice, Scan
from racecrawl.scope import text_files

MAX_BYTES = 64 * 1024 * 1024


def read_file(path: Path, url: str | None = None) -> Notice:
    return open_notice(text_files.read_file(path, MAX_BYTES), url, str(path), path.suffix.lower(), read_in_child)


def scan_file(notice: Notice, scanner: Scanner, settings: BaseSettings) -> list[Scan]:
    data = notice.page and notice.page.documents and notice.page.documents[0].data
    if not (data and is_worth_scanning(notice) and can_scan(settings)):
        return []
    limits = settings.getint("RACECRAWL_OCR_PAGES"), settings.getfloat("RACECRAWL_DOCUMENT_TIMEOUT")
    return [scanner.scan(each) for each in pictures_in_child(data, *limits) or ()]


def read_input(path: Path) -> Iterator[Notice | InputError]:
    """One notice or one error for each job, so that the output keeps in step with the input."""
    try:
        if path.suffix.lower() not in (".jsonl", ".ndjson"):
            yield read_file(path)
            return
        text = text_files.decode(text_files.read_file(path, MAX_BYTES), str(path))
    except InputError as error:
        yield error
        return
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            if line.strip():
                yield _read_job(json.loads(line), path.parent)
        except (InputError, ValueError, RecursionError) as error:
            yield InputError(f"{path}, line {number}: {error}")


def _read_job(job: object, folder: Path) -> Notice:
    names = ("file", "url", "title", "text", "published")
    if not isinstance(job, dict) or not job.keys() & {"file", "title", "text"}:
        raise InputError('a job is {"file", "url"} or {"title", "text", "published"}')
    if wrong := [name for name in names if not isinstance(job.get(name), str | None)]:
        raise InputError(f"{wrong[0]} must be text or null")
    if job.get("file"):
        path = Path(job["file"])
        return read_file(path if path.exists() else folder / path, job.get("url"))
    published = find_full_date(job.get("published") or "")
    if job.get("published") and not published:
        raise InputError(f"published is {job['published']!r}; write it as YYYY-MM-DD")
    return Notice(job.get("url"), title=job.get("title"), text=job.get("text"), published=published)
