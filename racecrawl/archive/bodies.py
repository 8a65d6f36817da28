"""From a body as it was sent to the bytes that it stands for."""

import re
from contextlib import suppress
from io import BytesIO

from scrapy.utils.gz import gunzip
from urllib3 import HTTPResponse
from warcio.bufferedreaders import ChunkedDataReader

from racecrawl.archive.files import MAX_BODY, Damaged

GZIP_MAGIC = b"\x1f\x8b\x08"

_FIRST_CHUNK = re.compile(rb"[0-9a-fA-F]{1,8} *(?:;[^\r\n]{0,200})?\r\n")
_LAST_CHUNK = re.compile(rb"\r\n0+ *\r\n(?:[\w-]+:[^\r\n]*\r\n)*(?:\r\n)?$")


def unwrap(body: bytes, content_encoding: str | None = None) -> bytes:
    """Chunks and gzip are told from the bytes: a mirror has no headers, and a WARC's may no longer be true."""
    if _FIRST_CHUNK.match(body) and _LAST_CHUNK.search(body[-1024:]):
        body = ChunkedDataReader(BytesIO(body)).read()
    encoding = (content_encoding or "").strip().lower()
    with suppress(Exception):  # each library has errors of its own
        if body.startswith(GZIP_MAGIC):
            return gunzip(body, max_size=MAX_BODY)
        if encoding not in ("deflate", "br", "zstd"):
            return body
        response = HTTPResponse(BytesIO(body), {"Content-Encoding": encoding}, preload_content=False)
        if len(body := response.read(MAX_BODY + 1)) <= MAX_BODY:
            return body
    raise Damaged(f"its compression is broken, or it unpacks to more than {MAX_BODY >> 20} MiB")
