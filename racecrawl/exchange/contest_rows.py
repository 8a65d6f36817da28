"""A sheet's rows as the fields of contests. No database."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from datetime import date
from functools import cached_property, lru_cache
from html import unescape
from pathlib import Path
from typing import Any
from unicodedata import normalize

from racecrawl.catalog.editing.fields import FieldError, clean_fields
from racecrawl.exchange.cell_dates import possible_orders, read_clock, read_date
from racecrawl.exchange.columns import COLUMNS, CONTEST_COLUMNS, DERIVED_HEADINGS, STATUS_LABELS, title_key
from racecrawl.extract import MAX_HTML
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.page import read_page
from racecrawl.items import Attachment, InputError, Page, Rules
from racecrawl.reasons import Reason
from racecrawl.scope.headings import SOURCE_COLUMNS
from racecrawl.scope.seeds import quoted
from racecrawl.scope.text_files import read_file
from racecrawl.scope.urls import identity, is_http
from racecrawl.sheets import MAX_BYTES, SUFFIXES, Cell, Columns, Sheet, SheetRow, is_workbook, read_sheets
from racecrawl.store.sql import key_of

_DATES = ("published", "deadline")
_NULL = ("NULL", "\\N", "(NULL)", "(Null)", "null")
# In a column of dates, links or choices. A fee may well be 无.
_NOT_GIVEN = re.compile(
    r"[-–—/?]*|暂?无|待定|未定|未知|不详|另行通知|长期(?:有效)?|n/?a|none|tb[adc]|unknown|0000-00-00.*"
)
_CODED = (
    *(*_DATES, "deadline_time", "deadline_zone", "url", "registration_url"),
    *("category", "level", "images", "attachments"),
)
FOOTER = re.compile(
    r"\W+$|# |共 ?\d|(?:exported|generated) (?:on|at|by)"
    r"|(?:合计|总计|共计|注|备注|说明|制表人?|填表人|导出时间|total|notes?) ?(?:$|[:\d])"
)
_HTML = re.compile(r"</(?:p|div|span|font|t[dr]|li|h\d|a|b|strong|body)>|<(?:br|p) ?/?>|<img [^<>]*src=", re.I)
_DUMP_ESCAPES = {"n": "\n", "r": "", "t": "\t", "\\": "\\", '"': '"', "'": "'"}
_LEVELS = {"全国": "national", "全国级": "national", "省部级": "provincial", "院级": "campus", "校内": "campus"}
_CHOICES = {"category", "level", "is_cancelled"}
_IS_CANCELLED = {
    **dict.fromkeys(("是", "已取消", "取消", "yes", "y", "true", "1"), True),
    **dict.fromkeys(("否", "no", "n", "false", "0"), False),
}
_TIME_BESIDE_DATE = Columns({"deadline_time": ["截止时间", "截止時間", "报名截止时间"]}, key="deadline_time")


@dataclass(frozen=True)
class Refusal:
    """A row that is left out. `problem` is a Reason, or a FieldError's fixed sentence."""

    place: str
    title: str
    problem: str
    column: str | None = None
    text: str = ""  # in that column

    def __str__(self) -> str:
        cell = f"{COLUMNS[self.column].en}{f' {quoted(self.text)}' if self.text else ''}: " if self.column else ""
        return f"{self.place}: {cell}{self.problem}"


@dataclass
class ContestRow:
    place: str  # for messages
    values: dict[str, Any]
    pictures: list[str]  # URLs and paths
    record_key: str  # where the row is from our own export
    status: str | None
    has_deadline_column: bool
    _: KW_ONLY
    origin: str = ""
    line: int = 0

    @cached_property
    def link(self) -> str:
        return identity(self.values["url"]) if self.values.get("url") else ""

    @cached_property
    def key(self) -> str:
        """The same however the sheet spells the row."""
        day = self.values.get("deadline") or (None if self.link else self.values.get("published"))
        return key_of(f"{title_key(self.values['title'])}\n{self.link}\n{day}\n{self.record_key}")


class RowReader:
    def __init__(
        self, lexicon: Lexicon, order: str | None, warn: Callable[[str], None], fail: Callable[[str], None]
    ) -> None:
        self._lexicon, self._order, self._warn, self._fail = lexicon, order, warn, fail
        self.refused = 0
        self.refusals: list[Refusal] = []

    def read(self, path: Path) -> list[ContestRow]:
        return self.read_data(read_file(path, MAX_BYTES), str(path))

    def read_data(self, data: bytes, origin: str) -> list[ContestRow]:
        sheets = read_sheets(data, origin, CONTEST_COLUMNS)
        if not any(sheet.columns for sheet in sheets):
            if any(SOURCE_COLUMNS.find(row.cells) for sheet in sheets for row in sheet.rows):
                raise InputError(Reason("sheet/of sources", file=origin))
            raise InputError(Reason("sheet/no header", file=origin))
        return [row for sheet in sheets for row in self._read_sheet(sheet)]

    def _refuse(self, refusal: Refusal) -> None:
        self.refused += 1
        self.refusals.append(refusal)
        self._fail(str(refusal))

    def _read_sheet(self, sheet: Sheet) -> Iterator[ContestRow]:
        if not sheet.columns:
            if next(sheet.rows, None):
                self._warn(Reason("sheet/left out", file=sheet.origin))
            return
        _check_kind(sheet)
        rows = [row for row in sheet.rows if not _is_footer(row, sheet)]
        time_at = _time_column(sheet, rows)
        unknown = [each for each in sheet.unknown if not ("record_key" in sheet.columns and each in DERIVED_HEADINGS)]
        if unread := [each for each in unknown if time_at is None or each != sheet.header[time_at].text]:
            self._warn(Reason("file/columns", file=sheet.origin, names=", ".join(map(quoted, unread))))
        for row in rows:
            if time_at is not None and time_at < len(row.cells):
                row.named["deadline_time"] = row.cells[time_at]
            row.named = {name: cell for name, cell in row.named.items() if _is_given(name, cell)}
        orders = self._orders(rows)
        strange: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for row in rows:
            place = Reason("series/line", file=sheet.origin, line=row.number)
            texts = defaultdict(str, {name: cell.text for name, cell in row.named.items()})
            if row.is_too_wide:
                self._refuse(Refusal(place, texts["title"], Reason("sheet/too wide")))
                continue
            try:
                values = self._values(row, sheet, orders) | self._choices(row, strange)
            except FieldError as error:
                self._refuse(Refusal(place, texts["title"], error.problem, error.name, texts[error.name]))
                continue
            pictures = re.split(r"\s*[\n|；]\s*|[;,，\s]+(?=https?://)|(?<=\.\w{3})[;,]\s*", texts["images"])
            pictures += values.pop("images", [])
            status = next((key for key, each in STATUS_LABELS.items() if texts["status"] in (key, *each)), None)
            pictures = list(dict.fromkeys(filter(None, pictures)))
            key, is_dated = texts["record_key"], "deadline" in sheet.columns
            yield ContestRow(place, values, pictures, key, status, is_dated, origin=sheet.origin, line=row.number)
        for (name, text), lines in strange.items():
            place = Reason("series/line", file=sheet.origin, line=lines[0])
            place = Reason("sheet/and more", place=place, count=len(lines) - 1) if lines[1:] else place
            self._warn(Reason("sheet/unknown", place=place, what=Reason(f"sheet/{name}"), text=quoted(text)))

    def _orders(self, rows: list[SheetRow]) -> dict[str, frozenset[str]]:
        """Each column's own evidence, narrowed by the other's where they agree."""
        if self._order:
            return dict.fromkeys(_DATES, frozenset([self._order]))
        own = {name: possible_orders(row.named[name].value for row in rows if name in row.named) for name in _DATES}
        return {name: frozenset(set.intersection(*own.values()) or own[name]) for name in _DATES}

    def _values(self, row: SheetRow, sheet: Sheet, orders: dict[str, frozenset[str]]) -> dict[str, Any]:
        named = row.named
        typed: dict[str, str | date] = {name: cell.text for name, cell in named.items()}
        for name in (*_DATES, "deadline_time"):
            try:
                if name == "deadline_time" and name in named:
                    typed[name] = read_clock(named[name].value)
                elif name in named:
                    typed[name], time = _read_date(named[name].value, orders[name], is_end=name == "deadline")
                    typed |= {"deadline_time": time} if time and name == "deadline" else {}
            except ValueError as error:
                raise FieldError(name, str(error)) from None
        linked = {"url": named.get("url") or named.get("title"), "registration_url": named.get("registration_url")}
        typed |= {name: cell.link for name, cell in linked.items() if cell and cell.link and is_http(cell.link)}
        text = str(typed.pop("text", ""))
        is_dump = sheet.columns["title"] == "fname"
        if "title" in typed:
            typed["title"] = normalize("NFC", unescape(str(typed["title"])) if is_dump else str(typed["title"]))
        if is_dump and "\n" not in text:  # as the mysql client writes it
            text = re.sub(r"\\(.)", lambda escape: _DUMP_ESCAPES.get(escape[1], escape[0]), text)
        values = clean_fields({name: typed[name] for name in typed.keys() - _CHOICES}, self._lexicon)
        if not values.get("title"):
            raise FieldError("title", "It is blank.")
        lines = (line.strip().rpartition(" ") for line in str(typed.get("attachments", "")).splitlines())
        values["attachments"] = [Attachment(name or url, url) for name, _, url in lines if is_http(url)]
        if "record_key" not in named and _HTML.search(text):
            values |= _from_html(text, values, self._lexicon)
            text = values["text"]
        return values | clean_fields({"text": text}, self._lexicon)

    def _choices(self, row: SheetRow, strange: defaultdict[tuple[str, str], list[int]]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name in ("category", "level"):
            if cell := row.named.get(name):
                values |= _choice(name, cell.text, self._lexicon)
                if name not in values:
                    strange[name, cell.text].append(row.number)
        if cell := row.named.get("is_cancelled"):
            values["is_cancelled"] = _IS_CANCELLED.get(fold(cell.text))
            if values["is_cancelled"] is None:
                strange["is_cancelled", cell.text].append(row.number)
        return values


@lru_cache(maxsize=256)
def _choice(name: str, text: str, lexicon: Lexicon) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for spelling in (text, text + "级", text.removesuffix("类"), _LEVELS.get(text)):
        with suppress(FieldError):
            values |= clean_fields({name: spelling} if spelling else {}, lexicon)
    return values


_read_date = lru_cache(maxsize=8192)(read_date)  # a long sheet has each day many times


def has_header(path: Path) -> bool:
    try:
        return any(len(each.columns) > 1 for each in read_sheets(read_file(path, MAX_BYTES), "", CONTEST_COLUMNS))
    except InputError:
        return False


def _check_kind(sheet: Sheet) -> None:
    names = sheet.columns.keys() - {"id", "status", "source", "category"}
    if (
        sheet.columns["title"] in ("name", "名称", "名稱")
        and names <= {"title", "url"}
        and SOURCE_COLUMNS.find(sheet.header)
    ):
        raise InputError(Reason("sheet/of sources", file=sheet.origin))
    if {"kind", "revision"} <= names:
        raise InputError(Reason("sheet/of notices", file=sheet.origin))


def _time_column(sheet: Sheet, rows: list[SheetRow]) -> int | None:
    """截止时间 is the deadline where it stands alone, and its time of day beside 截止日期."""
    others = [cell if cell.text in sheet.unknown else Cell() for cell in sheet.header]
    is_open = "deadline_time" not in sheet.columns and sheet.columns.get("deadline", "").endswith("日期")
    if not is_open or (at := _TIME_BESIDE_DATE.find(others).get("deadline_time")) is None:
        return None
    holds_dates = any(re.search(r"20\d\d[-/.年]|月", cell.text) for row in rows for cell in row.cells[at : at + 1])
    return None if holds_dates else at


def _is_footer(row: SheetRow, sheet: Sheet) -> bool:
    first, *others = (cell.text for cell in row.cells if cell)
    is_bare = all(re.fullmatch(r"[\d.,]{1,7}", each) for each in others)
    return len(sheet.header) > 1 and is_bare and bool(FOOTER.match(fold(first[:20])))


def _is_given(name: str, cell: Cell) -> bool:
    is_placeholder = name in _CODED and _NOT_GIVEN.fullmatch(fold(cell.text))
    return bool(cell.link) or not (cell.text in _NULL or is_placeholder)


def _from_html(html: str, values: dict[str, Any], lexicon: Lexicon) -> dict[str, Any]:
    if len(html) > MAX_HTML:
        raise FieldError("text", "It is too long.")
    page = Page(values.get("url"), f"<article>{html}</article>", rules=Rules(body_css="article"))
    article = read_page(page, lexicon)
    return {
        "text": article.text,
        "html": article.html,
        "images": [each.url for each in article.pictures],
        "attachments": values["attachments"] or [each for each in article.attachments if is_http(each.url)],
    }


def holds_contests(path: Path) -> bool:
    """Excel saves "Unicode text" as .txt, so a text file is a sheet if it has a header."""
    suffix = path.suffix.lower()
    if suffix in SUFFIXES:
        return not path.is_dir()
    return path.is_file() and (is_workbook(path) or (suffix == ".txt" and has_header(path)))
