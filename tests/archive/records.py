"""Made-up WARC records, and what a crawl and an import must agree on."""

import gzip

from racecrawl.archive.warc_writer import sha1_digest


def record(url, body="", day="2024-01-01", status=200, headers="", kind="response"):
    payload = body.encode() if isinstance(body, str) else body
    head = f"HTTP/1.1 {status} X\r\nContent-Type: text/html; charset=utf-8\r\n{headers}\r\n".encode()
    block = head + payload if kind == "response" else b""
    fields = f"WARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: {day}T00:00:00Z\r\n"
    digests = f"WARC-Payload-Digest: {sha1_digest(payload)}\r\nWARC-Block-Digest: {sha1_digest(block)}\r\n"
    return f"WARC/1.0\r\n{fields}{digests}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def packed(*records):
    return b"".join(gzip.compress(each, mtime=0) for each in records)


def chunked(data):
    pieces = [data[start : start + 100] for start in range(0, len(data), 100)]
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces) + b"0\r\n\r\n"


def content(notices):
    return {url: notice | {"source": None, "updated_at": None} for url, notice in notices.items()}


def save(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
