"""Answers that break HTTP's rules in ways that browsers accept."""

import re
import zlib

_STATUS = re.compile(rb"HTTP(?:/(\d)(?:\.(\d))?)?\s+(\d{3})\s*(.*)", re.I)
_TOKEN = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_LENGTH = re.compile(rb"\d+(?:\s*,\s*\d+)*")
_LAST_TAG = re.compile(rb"</(?:html|rss|feed|urlset|sitemapindex)>\s*$", re.I)
_STEP = 1024  # of packed bytes, each of which unpacks to a thousand at most


def tidy_status(line: bytes) -> bytes:
    found = _STATUS.search(line[:1024])
    return b"HTTP/%s.%s %s %s" % (found[1] or b"1", found[2] or b"0", found[3], found[4]) if found else line


def tidy_header(name: bytes, value: bytes) -> tuple[bytes, bytes] | None:
    """None for one that is passed over."""
    name = name.strip().lower()
    if name == b"transfer-encoding":
        return (name, b"chunked") if b"chunked" in value.lower() else None
    is_sound = _TOKEN.fullmatch(name) and (name != b"content-length" or _LENGTH.fullmatch(value))
    return (name, value) if is_sound else None


def is_whole(body: bytes) -> bool:
    """Whether a body that is shorter than was announced shows its own end: a gzip checksum, or a last tag."""
    if not body.startswith(b"\x1f\x8b"):
        return bool(_LAST_TAG.search(body[-256:]))
    stream = zlib.decompressobj(wbits=31)
    try:
        for start in range(0, len(body), _STEP):
            stream.decompress(body[start : start + _STEP])
            if stream.eof:
                return True
    except zlib.error:
        pass
    return False
