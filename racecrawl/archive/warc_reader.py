"""Reads WARC files. warcio parses a record; finding the next one after a damaged one is done here."""

import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile, SpooledTemporaryFile
from typing import IO, Any

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeadersParser

from racecrawl.archive.bodies import GZIP_MAGIC, unwrap
from racecrawl.archive.files import MAX_BODY, Damaged
from racecrawl.archive.warc_writer import sha1_digest
from racecrawl.scope.urls import is_http, resolve
from racecrawl.store.scratch import Capture

_MAGIC = b"WARC/"
_FIRST_LINE = re.compile(rb"WARC/1\.\d\r\n")
_CHUNK = 64 * 1024
_GZIP = 16 + zlib.MAX_WBITS
_RECORDS = ArcWarcRecordLoader()
_HTTP = StatusAndHeadersParser([], verify=False)

Report = Callable[[str], None]


@dataclass
class _Record:
    fields: Any
    block: bytes | None  # None if it is too large to be a page, a picture or a document

    def __getitem__(self, name: str) -> str:
        return str(self.fields.get_header(f"WARC-{name}") or "")


def is_warc(path: Path) -> bool:
    if path.name.lower().endswith((".warc", ".warc.gz", ".warc.gz.open", ".warc.open")):
        return True
    with path.open("rb") as file:
        head = file.read(4096)
    try:
        return _MAGIC in (head[:5], head.startswith(GZIP_MAGIC) and zlib.decompressobj(_GZIP).decompress(head, 5))
    except zlib.error:
        return False


def read_warc(path: Path, scratch: Path, report: Report) -> Iterator[Capture]:
    """`scratch` takes the unpacked copy of a file that was gzipped as a whole, in which no record can be sought."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        is_packed = _is_packed(file)
        offset, is_lost = 0, False
        while offset < size:
            file.seek(offset)
            end = None
            record: _Record | None
            try:
                if is_packed:
                    with _unpacked() as member:
                        is_whole = _inflate(file, member)
                        end = file.tell() if is_whole else None
                        record = _parse(member)
                        if member.read(len(_MAGIC)) == _MAGIC:
                            yield from read_warc(_keep(member, scratch), scratch, report)
                            record = None
                    if not is_whole:
                        raise Damaged("it is cut short or corrupt")
                else:
                    record = _parse(file)
                    end = file.tell()
                is_lost = False
                if record and (capture := _capture(record, path, offset)):
                    yield capture
            except Damaged as damage:
                if not is_lost:  # on the way to the next record, much only looks like one
                    report(f"the record at byte {offset} is skipped: {damage}")
                is_lost = end is None
                end = end if is_packed else None  # a plain record's length may be what is wrong
            offset = end or _find(file, GZIP_MAGIC if is_packed else _MAGIC + b"1.", offset + 1) or size


def load_body(capture: Capture) -> bytes:
    with open(capture.path, "rb") as file:  # noqa: PTH123
        file.seek(capture.offset)
        is_plain = file.read(len(_MAGIC)) == _MAGIC
        file.seek(capture.offset)
        with _unpacked() as member:
            if not is_plain:
                _inflate(file, member)
            block = BytesIO(_parse(file if is_plain else member).block or b"")
    head = _HTTP.parse(block)
    return unwrap(block.read(), head.get_header("Content-Encoding"))


def _is_packed(file: IO[bytes]) -> bool:
    """By the first thing that looks like a record, since the very start may be damaged."""
    head = file.read(16 * _CHUNK)
    return GZIP_MAGIC in head.partition(_MAGIC)[0]


def _unpacked() -> IO[bytes]:
    return SpooledTemporaryFile(8 * 1024 * 1024)


def _inflate(file: IO[bytes], member: IO[bytes]) -> bool:
    """Unpacks one gzip member as far as it goes. True if it is whole, and `file` then stands after it."""
    inflater = zlib.decompressobj(_GZIP)
    try:
        while not inflater.eof and (data := file.read(_CHUNK // 4)):
            member.write(inflater.decompress(data))
    except zlib.error:
        return False
    finally:
        member.seek(0)
    file.seek(-len(inflater.unused_data), os.SEEK_CUR)
    return inflater.eof


def _keep(member: IO[bytes], scratch: Path) -> Path:
    member.seek(0)
    with NamedTemporaryFile(dir=scratch, delete=False) as copy:
        shutil.copyfileobj(member, copy)
    return Path(copy.name)


def _parse(file: IO[bytes]) -> _Record:
    """Leaves `file` at the next record."""
    start = file.tell()
    head = BytesIO(file.read(_CHUNK))
    try:
        parsed = _RECORDS.parse_record_stream(head, known_format="warc", no_record_parse=True)
    except (ArchiveLoadFailed, EOFError):
        raise Damaged("it is corrupt, or no WARC record") from None
    if _FIRST_LINE.search(head.getvalue(), 1, head.tell()):
        raise Damaged("it is cut short")  # and what was read as its fields is the next record's
    file.seek(start + head.tell())
    length = min(parsed.length or 0, 2**40)
    record = _Record(parsed.rec_headers, file.read(length) if length <= MAX_BODY else None)
    end = file.seek(start + head.tell() + length)
    after = file.read(64)
    following = after.lstrip(b"\r\n")
    has_loose_end = len(following) < len(after) and _MAGIC.startswith(following[: len(_MAGIC)])
    if not (after.startswith(b"\r\n\r\n") or has_loose_end):
        raise Damaged(f"{record['Target-URI'] or 'it'} is cut short")
    file.seek(end + len(after) - len(following))
    return record


def _find(file: IO[bytes], marker: bytes, start: int) -> int | None:
    while True:
        file.seek(start)
        data = file.read(_CHUNK)
        if (place := data.find(marker)) >= 0:
            return start + place
        if len(data) < _CHUNK:
            return None
        start += _CHUNK - len(marker)


def _capture(record: _Record, path: Path, offset: int) -> Capture | None:
    url, digest = record["Target-URI"], record["Payload-Digest"] or None
    if record["Type"] not in ("response", "revisit") or not is_http(url) or record.block is None:
        return None
    try:
        time = datetime.fromisoformat(record["Date"]).replace(tzinfo=UTC).timestamp()
    except ValueError:
        raise Damaged(f"{url} has no date") from None
    if not (address := resolve(url, url)):
        raise Damaged(f"{url[:200]} is not a URL")
    if record["Type"] == "revisit":
        return Capture(address, time, "revisit", digest=digest)
    promised, actual = record["Block-Digest"], sha1_digest(record.block)
    if promised.startswith("sha1:") and len(promised) == len(actual) and promised != actual:
        raise Damaged(f"{url} does not match its digest")
    block = BytesIO(record.block)
    head = _HTTP.parse(block) if record.block else None
    if not head or not (code := head.get_statuscode()).isdecimal() or len(code) != 3:
        raise Damaged(f"{url} has no HTTP response")
    size, length = len(record.block) - block.tell(), head.get_header("Content-Length") or ""
    is_short = length.isdecimal() and len(length) < 20 and size < int(length)
    is_recoded = head.get_header("Content-Encoding") or head.get_header("Transfer-Encoding")
    if code == "200" and (record["Truncated"] or (is_short and not is_recoded)):
        raise Damaged(f"{url} was cut short when it was captured")
    if code == "200" and not size:
        return None
    location = head.get_header("Location") if code.startswith("3") else None
    target = resolve(address, location) if location else None
    content_type = head.get_header("Content-Type")
    return Capture(address, time, "warc", os.fsencode(path), offset, int(code), target, content_type, digest)
