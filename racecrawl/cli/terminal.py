"""Crawled text on a terminal, where it must not act as markup or as an escape sequence."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(value: object) -> str:
    return "–" if value is None else _CONTROL.sub("", str(value))


def plain_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    cells = [[Text(printable(value)) for value in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, header in enumerate(headers):
        is_short = all(row[index].cell_len <= 20 for row in cells)
        table.add_column(header, overflow="fold", no_wrap=is_short)
    for row in cells:
        table.add_row(*row)
    return table


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    Console(width=None if sys.stdout.isatty() else 400).print(plain_table(headers, rows))


def print_records(names: Sequence[str], records: Iterable[Mapping[str, object]]) -> None:
    print_table([name.title() for name in names], ([each[name] for name in names] for each in records))


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))
