"""Records as the rows of a spreadsheet."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from itertools import chain
from typing import IO, Any, TextIO

from racecrawl.catalog.editing.fields import LEVEL_LABELS
from racecrawl.exchange.columns import (
    COLUMNS,
    CONTEST_NAMES,
    KIND_LABELS,
    NOTICE_NAMES,
    STATUS_LABELS,
    YES,
    record_key,
)
from racecrawl.extract.facts.category import category_labels
from racecrawl.extract.lexicon import Lexicon
from racecrawl.sheets import write_csv
from racecrawl.sheets.excel import Value, fit_cell, write_xlsx


class ExportSheet:
    def __init__(self, records: Iterable[dict[str, Any]], lexicon: Lexicon, lang: str, *, of_notices: bool) -> None:
        self.cut = 0  # cells that were too long
        self._records = records
        self._side = int(lang == "en")
        self._names = NOTICE_NAMES if of_notices else CONTEST_NAMES
        self._name = (("通知", "Notices") if of_notices else ("竞赛", "Contests"))[self._side]
        self._headings = [COLUMNS[name].en if self._side else COLUMNS[name].zh for name in self._names]
        self._labels = {
            "category": category_labels(lexicon),
            "level": LEVEL_LABELS,
            "status": STATUS_LABELS,
            "kind": KIND_LABELS,
        }

    def write_csv(self, file: TextIO) -> None:
        write_csv(file, chain([self._headings], ([str(value or "") for value in row] for row in self._rows())))

    def write_xlsx(self, file: IO[bytes]) -> None:
        widths = [COLUMNS[name].width for name in self._names]
        write_xlsx(file, self._name, list(zip(self._headings, widths, strict=True)), self._rows())

    def _rows(self) -> Iterator[list[Value]]:
        return ([self._fit(self._value(record, name)) for name in self._names] for record in self._records)

    def _fit(self, value: Value) -> Value:
        if isinstance(value, str):
            value, is_cut = fit_cell(value)
            self.cut += is_cut
        return value

    def _value(self, record: dict[str, Any], name: str) -> Value:
        if name == "record_key":
            return record_key(record["id"], datetime.fromisoformat(record["created_at"]), record["title"])
        if not (value := record[name]):
            return None
        if name in self._labels:
            return self._labels[name].get(value, (str(value), str(value)))[self._side]
        if value is True:
            return YES[self._side]
        if name in ("deadline", "published"):
            return date.fromisoformat(value)
        if name == "organizers":
            return "; ".join(value)
        if name == "images":
            return "\n".join(each["url"] for each in value)
        if name == "attachments":
            return "\n".join(" ".join([*each["name"].split(), each["url"]]) for each in value)
        return "\n".join(value) if isinstance(value, list) else value if isinstance(value, int) else str(value)
