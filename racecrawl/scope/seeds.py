"""Seed files in Heritrix's grammar, without its quirks. docs/sources.md gives the grammar."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from racecrawl.items import InputError
from racecrawl.scope.prefixes import Directive, implied_prefix, surt_host
from racecrawl.scope.urls import MAX_LENGTH, host_of, is_http, resolve, split
from racecrawl.typed import decode

MAX_FILE_BYTES = 256 * 1024 * 1024

_COMMENT = re.compile(r"(?:^|\s)#.*")
_PASSWORD = re.compile(r"(:(?!//))\S*@")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("。"): ord(".")}
_SCHEME = re.compile(r"[a-z][a-z0-9_+-]*:(?!\d+(?:[/?]|$))", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)+\.?|localhost|\[[0-9a-f:.]+\]")
_FILE_NAME = re.compile(r"[.~/\\].*|[a-z]:[\\/].*|(?:[^./:]+[/\\])*[^/:]+\.(?:txt|csv|tsv|xlsx?|seeds|list|lst)", re.I)
# A comma parts two seeds only before something that begins like a URL or a file name.
_SEPARATOR = re.compile(r"[,，]\s*(?=[+-]?(?:https?://|[.~]*/|localhost\b|[\w/-]+(?:\.[\w-]+)+(?:[:/,，]|$))|$)", re.I)


@dataclass(frozen=True, slots=True)
class Seed:
    url: str


@dataclass(frozen=True, slots=True)
class BadLine:
    text: str
    reason: str
    origin: str = "seeds"
    number: int = 1

    def __str__(self) -> str:
        shown = _PASSWORD.sub(r"\1***@", self.text[:MAX_LENGTH])[:200]
        return f"{self.origin}, line {self.number}: {self.reason}: {shown!r}"


Entry = Seed | Directive | BadLine


def parse_line(line: str, origin: str = "seeds", number: int = 1) -> Entry | None:
    """None for a blank line or a comment."""
    text = _COMMENT.sub("", line.translate(_INVISIBLE).replace("＃", "#")).strip().strip('"')
    if not text:
        return None
    try:
        if len(text.split()) > 1:
            raise ValueError("a line holds one URL, with no spaces; start a comment with #")
        if text[0] in "+-＋－":
            return Directive(text[0] in "+＋", _prefix(text[1:]), text)
        return Seed(seed_url(text))
    except ValueError as error:
        return BadLine(line.strip(), str(error), origin, number)


def seed_url(text: str) -> str:
    """The URL that a person means, or ValueError."""
    if not text.isascii() and "/" not in text.replace("//", "", 1):
        text = text.translate(_FULL_WIDTH)  # typed with a Chinese keyboard
    text = text.replace("：//", "://", 1)
    has_scheme = _SCHEME.match(text)
    url = resolve("about:blank", text if has_scheme else f"http://{text.removeprefix('//')}")
    if url and not is_http(url):
        raise ValueError("only http and https can be crawled")
    if url and has_scheme and "@" in url.split("/")[2]:
        raise ValueError("a source's URL is shown and exported, so it cannot hold a user name or password")
    # A bare word or number is more likely a heading than a host, unless a scheme or port says otherwise.
    is_bare = not has_scheme and not re.search(r":\d|^\d+(?:\.\d+){3}|\.[^\W\d]|^localhost", text)
    is_email = not has_scheme and re.fullmatch(r"[^/:@]+@[^/]+", text)
    if (
        not url
        or is_bare
        or is_email
        or not (_HOST.fullmatch(host_of(url)) or re.fullmatch(r"[a-z][a-z0-9-]*", host_of(url)))
    ):
        raise ValueError("not a URL")
    return url


def _prefix(text: str) -> str:
    if "(" in text.partition("://")[2][:1] + text[:1]:
        return "http://(" + text.lower().partition("(")[2]
    url = seed_url(text)
    _, host, port, _, _ = split(url)
    has_path = "/" in text.split("://")[-1]
    return implied_prefix(url) if has_path or port else surt_host(host)


def read_seeds(argument: str) -> Iterator[Entry]:
    """The entries of `FILE_OR_URL[,…]`. Files are read at once, so a missing one fails early, but parsed lazily."""
    parts = [argument] if _is_file(argument) else [part.strip() for part in _SEPARATOR.split(argument)]
    if not any(parts):
        raise InputError("seeds is empty: give a URL or a seed file.")
    return chain.from_iterable([_read_part(part, number) for number, part in enumerate(parts, 1)])


def _is_file(text: str) -> bool:
    try:
        return "://" not in text and bool(text) and Path(text).expanduser().exists()
    except (OSError, RuntimeError, ValueError):
        return False


def _read_part(part: str, number: int) -> Iterator[Entry]:
    if _is_file(part):
        return read_seed_file(Path(part).expanduser())
    if _FILE_NAME.fullmatch(part) and not part.startswith("//"):
        raise InputError(f"There is no seed file {part}.")
    return filter(None, [parse_line(part, "seeds", number)])


def read_seed_file(path: Path) -> Iterator[Entry]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB. Split it.")
        text = decode(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"Cannot read the seed file {path}: {error.strerror}.") from None
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8")  # any line ending, a line at a time
    entries = filter(None, (parse_line(line, str(path), number) for number, line in enumerate(lines, 1)))
    if (first := next(entries, None)) is None:
        raise InputError(f"{path} holds no seeds. Give one URL a line.")
    return chain([first], entries)
