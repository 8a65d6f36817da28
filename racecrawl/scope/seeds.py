"""Seed files in Heritrix's grammar, without its quirks, and sheets of sources. docs/sources.md gives the grammar."""

import io
import json
import logging
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from racecrawl.items import InputError
from racecrawl.reasons import Reason, without_stop
from racecrawl.scope.headings import SOURCE_COLUMNS
from racecrawl.scope.prefixes import Directive, implied_prefix, surt_host
from racecrawl.scope.rules import read_rules, read_switch
from racecrawl.scope.text_files import decode, read_file
from racecrawl.scope.urls import MAX_LENGTH, host_of, identity, is_http, resolve, route_of, split, with_route
from racecrawl.sheets import Cell, Sheet, SheetRow, is_sheet, read_sheets, read_text_sheet

logger = logging.getLogger(__name__)

MAX_FILE_BYTES = 256 * 1024 * 1024
MAX_NAME_LENGTH = 200
# Before a source's name and rules, as JSON. To Heritrix it is a comment.
DETAILS_MARK = " # racecrawl: "

_COMMENT = re.compile(r"(?:^|\s)#.*")
_PASSWORD = re.compile(r"(:(?!//))\S*@")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("。"): ord(".")}
_SCHEME = re.compile(r"[a-z][a-z0-9_+-]*:(?!\d+(?:[/?]|$))", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)+\.?|localhost|\[[0-9a-f:.]+\]")
_FILE_NAME = re.compile(r"[.~/\\].*|[a-z]:[\\/].*|(?:[^./:]+[/\\])*[^/:]+\.(?:txt|csv|tsv|xlsx?|seeds|list|lst)", re.I)
_MISTYPED_SCHEME = re.compile(
    r"^(?:https?[:：][/／]{2}(?=http))?(https?)(?:[:：;；][/／\\]*|[/／]{2})(?=[\w\[])(?!\d+(?:/|$))", re.I
)
# What a person writes after an address: a remark in brackets, words after the page's suffix, or a full stop.
_REMARK = re.compile(
    r"(?:(?<=[0-9a-z/])(?:[（【][^/]*[）】]|\([^/]*[一-鿿][^/]*\))|(?<=\.htm)[一-鿿][^/]*|(?<=\.html)[一-鿿][^/]*)?[。，；、;,]*$",
    re.I,
)
_SECOND_ADDRESS = re.compile(
    r"[；，、;,|和或）](?:https?[:：/]|www\.)|(?<=[0-9a-z/])[；，、][0-9a-z/]|\.s?html?https?:", re.I
)
# A comma parts two seeds only before something that begins like a URL or a file name.
_SEPARATOR = re.compile(r"[,，]\s*(?=[+-]?(?:https?://|[.~]*/|localhost\b|[\w/-]+(?:\.[\w-]+)+(?:[:/,，]|$))|$)", re.I)


@dataclass(frozen=True, slots=True)
class Seed:
    """None leaves a saved source's value as it is, and so does a rule that `rules` lacks."""

    url: str
    name: str | None = None
    rules: Mapping[str, Any] | None = None
    is_paused: bool | None = None


@dataclass(frozen=True, slots=True)
class BadLine:
    text: str
    reason: str
    origin: str = "seeds"
    number: int = 1

    def __str__(self) -> str:
        return f"{self.origin}, line {self.number}: {self.reason}: {quoted(self.text)}"


def quoted(text: str) -> str:
    """For a message: short, and without a password."""
    return repr(_PASSWORD.sub(r"\1***@", text[:MAX_LENGTH])[:200])


Entry = Seed | Directive | BadLine


def parse_line(line: str, origin: str = "seeds", number: int = 1) -> Entry | None:
    """None for a blank line or a comment."""
    text = _COMMENT.sub("", line.translate(_INVISIBLE).replace("＃", "#")).strip().strip('"')
    if not text:
        return None
    try:
        if len(text.split()) > 1:
            raise ValueError(Reason("input/spaces"))
        if text[0] in "+-＋－":
            return Directive(text[0] in "+＋", _prefix(text[1:]), text)
        if DETAILS_MARK in line:
            return described(seed_url(text), _details(line.partition(DETAILS_MARK)[2]))
        return Seed(seed_url(text))
    except (ValueError, InputError) as error:
        return BadLine(line.strip(), without_stop(str(error)), origin, number)


def _details(text: str) -> dict[str, Any]:
    try:
        return {**json.loads(text)}
    except (ValueError, TypeError, RecursionError):
        raise ValueError(f"what follows {DETAILS_MARK.strip()!r} is not a JSON object") from None


def described(url: str, values: Mapping[str, Any]) -> Seed:
    """With the `name`, `paused` and rules among `values`, as typed."""
    name, paused = values.get("name"), values.get("paused")
    if name is not None and len(name := " ".join(str(name).split())) > MAX_NAME_LENGTH:
        raise InputError(Reason("input/field", name="name", why=Reason("input/too long", limit=MAX_NAME_LENGTH)))
    return Seed(url, name, read_rules(values) or None, None if paused is None else read_switch(paused))


def seed_url(text: str) -> str:
    """The URL that a person means, or ValueError."""
    if not text.isascii() and "/" not in text.replace("//", "", 1):
        text = text.translate(_FULL_WIDTH)  # typed with a Chinese keyboard
    if len(text) > 2 * MAX_LENGTH:
        raise ValueError(Reason("input/not a url"))
    text = _REMARK.sub("", _MISTYPED_SCHEME.sub(r"\1://", text.replace("：//", "://", 1)), 1)
    if _SECOND_ADDRESS.search(text):
        raise ValueError(Reason("input/two urls"))
    has_scheme = _SCHEME.match(text)
    url = resolve("about:blank", text if has_scheme else f"http://{text.removeprefix('//')}")
    if url and not is_http(url):
        raise ValueError(Reason("input/scheme"))
    if url and has_scheme and "@" in url.split("/")[2]:
        raise ValueError(Reason("input/password"))
    # A bare word or number is more likely a heading than a host, unless a scheme or port says otherwise.
    is_bare = not has_scheme and not re.search(r":\d|^\d+(?:\.\d+){3}|\.[^\W\d]|^localhost", text)
    is_email = not has_scheme and re.fullmatch(r"[^/:@]+@[^/]+", text)
    if (
        not url
        or is_bare
        or is_email
        or host_of(url) in ("http", "https")
        or not (_HOST.fullmatch(host_of(url)) or re.fullmatch(r"[a-z][a-z0-9-]*", host_of(url)))
    ):
        raise ValueError(Reason("input/not a url"))
    return with_route(url, unquote(route)) if (route := route_of(text)) and route.strip("/!") else url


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


def read_seed_file(path: Path, warn: Callable[[str], None] = logger.warning) -> Iterator[Entry]:
    """A seed file or a sheet."""
    data, origin = read_file(path, MAX_FILE_BYTES), str(path)
    if is_sheet(path, data):
        entries = _sheet_entries(read_sheets(data, origin, SOURCE_COLUMNS), warn)
    elif _has_header(text := decode(data, origin)):  # Excel's "Unicode text"
        entries = _sheet_entries([read_text_sheet(text, origin, SOURCE_COLUMNS)], warn)
    else:
        lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8")  # any line ending, a line at a time
        entries = filter(None, (parse_line(line, origin, number) for number, line in enumerate(lines, 1)))
    if (first := next(entries, None)) is None:
        raise InputError(Reason("file/no seeds", file=path))
    return chain([first], entries)


def _has_header(text: str) -> bool:
    top = [line for line in text[:4096].splitlines() if not line.lstrip().startswith("#")]
    rows = ([Cell(each.strip('" ')) for each in re.split("[\t,;]", line)] for line in top if "://" not in line)
    return any(map(SOURCE_COLUMNS.find, rows))


def _sheet_entries(sheets: list[Sheet], warn: Callable[[str], None]) -> Iterator[Entry]:
    first_lines: dict[str, tuple[str, int]] = {}
    for sheet in sheets:
        if sheet.unknown:
            warn(Reason("file/columns", file=sheet.origin, names=", ".join(map(quoted, sheet.unknown))))
        is_in_title = not sheet.columns
        for row in sheet.rows:
            text = ", ".join(cell.text for cell in row.cells if cell)
            entry = None if text.startswith("#") else _row_entry(row, text, sheet)
            is_in_title = is_in_title and not isinstance(entry, Seed | Directive) and not re.search("[./]", text)
            if isinstance(entry, Seed):
                origin, number = first_lines.setdefault(identity(entry.url), (sheet.origin, row.number))
                if (origin, number) != (sheet.origin, row.number):
                    why = (
                        Reason("input/twice", number=number)
                        if origin == sheet.origin
                        else Reason("input/twice in book")
                    )
                    entry = BadLine(text, why, sheet.origin, row.number)
            if entry and not is_in_title:
                yield entry


def _row_entry(row: SheetRow, text: str, sheet: Sheet) -> Entry:
    if row.is_too_wide:
        reason = "it has more cells than the header; put a value that holds the separator in quotation marks"
        return BadLine(text, reason, sheet.origin, row.number)
    named = row.named if sheet.columns else _guess_columns(row.cells)
    cell = named.get("url") or named.get("name", Cell())
    entry = _cell_entry(cell) if "url" in named or cell.link else None
    if isinstance(entry, Directive):
        return entry
    if not isinstance(entry, Seed):
        return BadLine(text, entry.reason if entry else Reason("input/no url"), sheet.origin, row.number)
    values = {name: each.text for name, each in named.items()}
    if cell.text and not isinstance(parse_line(cell.text), Seed):
        values.setdefault("name", cell.text)  # the words of a link
    try:
        return described(entry.url, values)
    except InputError as error:
        return BadLine(text, without_stop(str(error)), sheet.origin, row.number)


def _cell_entry(cell: Cell) -> Entry | None:
    """A whole URL in sight wins over the cell's link, which stays behind when a person types over it."""
    entry = parse_line(cell.text)
    is_whole = isinstance(entry, Directive) or (isinstance(entry, Seed) and "://" in cell.text)
    return parse_line(cell.link.replace(" ", "%20")) if cell.link and not is_whole else entry


def _guess_columns(cells: list[Cell]) -> dict[str, Cell]:
    """Without a header: the cell most like a URL, and the first words beside it as its name."""
    urls = [cell for cell in cells if "://" in cell.text or cell.link]
    urls += [cell for cell in cells if cell.text.isascii() and isinstance(_cell_entry(cell), Seed | Directive)]
    names = [
        cell for cell in cells if cell not in urls and isinstance(cell.value, str) and re.search(r"[^\W\d]", cell.text)
    ]
    return {name: found[0] for name, found in (("url", urls), ("name", names)) if found}
