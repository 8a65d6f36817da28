"""Writes a crawl as WARC 1.0, each record a gzip member of its own."""

import base64
import hashlib
import uuid
from datetime import datetime
from http.client import responses
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from racecrawl import __version__
from racecrawl.archive.exchange import Exchange
from racecrawl.archive.files import Ledger

ROLL_AT = 1_000_000_000
_PROFILE = "http://netpreserve.org/warc/1.0/revisit/"
_SECRET = ("authorization", "proxy-authorization", "cookie", "set-cookie")
_FRAMING = ("transfer-encoding", "content-length")  # the body is kept without its chunks


def sha1_digest(data: bytes) -> str:
    return f"sha1:{base64.b32encode(hashlib.sha1(data, usedforsecurity=False).digest()).decode()}"


class WarcWriter:
    """The ledger names the last full record of each URL, which a revisit record refers to."""

    def __init__(self, folder: Path, roll_at: int = ROLL_AT) -> None:
        self.folder = folder
        self._roll_at = roll_at
        self._ledger = Ledger(folder, ".racecrawl-warc")
        self._token = uuid.uuid4().hex[:8]
        self._serial = 0
        self._file: BinaryIO | None = None

    def holds(self, url: str) -> bool:
        return bool(self._original(url))

    def _original(self, url: str) -> dict[str, Any]:
        """Nothing, once its file has been moved away."""
        entry = self._ledger.get(url)
        return entry if entry and (self.folder / entry["file"]).is_file() else {}

    def write(self, exchange: Exchange) -> str | None:
        """Returns a word to count it under."""
        file = self._file or self._begin(exchange.time)
        url, digest = exchange.url, sha1_digest(exchange.body)
        is_get = exchange.method == "GET"
        original = self._original(url) if is_get else {}
        is_identical = exchange.status == 200 and original.get("digest") == digest
        kind = "revisit" if is_identical or exchange.status == 304 else "response"
        date, record_id = f"{exchange.time:%Y-%m-%dT%H:%M:%SZ}", f"<urn:uuid:{uuid.uuid4()}>"
        fields = {"WARC-Date": date, "WARC-Record-ID": record_id}
        if kind == "revisit":
            fields |= _revisit_fields("identical-payload-digest" if is_identical else "server-not-modified", original)
        writer = BufferWARCWriter()
        writer.write_record(_request_record(writer, exchange, {"WARC-Date": date, "WARC-Concurrent-To": record_id}))
        body = exchange.body if kind == "response" else b""
        writer.write_record(_record(writer, url, kind, fields, _response_head(exchange), body))
        self._append(file, writer)
        if kind == "response" and exchange.status == 200 and is_get:
            self._ledger.put(url, digest=digest, date=date, id=record_id, file=Path(file.name).name)
        if file.tell() >= self._roll_at:
            self.close()
        return kind

    def _begin(self, time: datetime) -> BinaryIO:
        # A record's date has whole seconds, so the order of the names tells apart two runs within one.
        name = f"racecrawl-{time:%Y%m%d%H%M%S}{time.microsecond // 1000:03}-{self._token}-{self._serial:05}.warc.gz"
        self._serial += 1
        self.folder.mkdir(parents=True, exist_ok=True)
        self._file = (self.folder / name).open("xb")
        writer = BufferWARCWriter()
        info = {"software": f"racecrawl/{__version__}", "format": "WARC File Format 1.0"}
        writer.write_record(writer.create_warcinfo_record(name, info))
        self._append(self._file, writer)
        return self._file

    @staticmethod
    def _append(file: BinaryIO, writer: Any) -> None:
        """Whole records at once, so that a kill leaves a file that can be read."""
        file.write(writer.get_contents())
        file.flush()

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()


def _revisit_fields(profile: str, original: dict[str, Any]) -> dict[str, str]:
    names = {"Payload-Digest": "digest", "Refers-To": "id", "Refers-To-Target-URI": "url", "Refers-To-Date": "date"}
    known = {f"WARC-{name}": original[key] for name, key in names.items() if key in original}
    return {"WARC-Profile": _PROFILE + profile, **known}


def _response_head(exchange: Exchange) -> Any:
    headers = [(name, value) for name, value in exchange.headers if name.lower() not in _SECRET + _FRAMING]
    if exchange.status != 304:
        headers.append(("Content-Length", str(len(exchange.body))))
    return StatusAndHeaders(f"{exchange.status} {responses.get(exchange.status, 'Unknown')}", headers, "HTTP/1.1")


def _request_record(writer: Any, exchange: Exchange, fields: dict[str, str]) -> Any:
    parts = urlsplit(exchange.url)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    headers = [(name, value) for name, value in exchange.request_headers if name.lower() not in (*_SECRET, "host")]
    head = StatusAndHeaders(f"{target} HTTP/1.1", [("Host", parts.netloc), *headers], exchange.method)
    return _record(writer, exchange.url, "request", fields, head, exchange.request_body)


def _record(writer: Any, url: str, kind: str, fields: dict[str, str], head: Any, body: bytes) -> Any:
    return writer.create_warc_record(url, kind, BytesIO(body), len(body), warc_headers_dict=fields, http_headers=head)
