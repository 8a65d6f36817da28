"""CSV and its relatives, in and out."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TextIO

from racecrawl.items import InputError
from racecrawl.reasons import Reason
from racecrawl.sheets.cells import MAX_COLUMNS, Cell, Line

_DELIMITERS = "\t,;，；|"
_WHOLE_LINE = "\x1f"  # for a single column, whose commas are text
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)
# The mysql client quotes nothing, so a cell may begin with a quoted word and go on.
_UNQUOTED = re.compile(r'(?:^|\t)"[^"\t\r\n]+" *[^"\s]', re.MULTILINE)
_SAMPLE_CHARACTERS, _SAMPLE_LINES = 64 * 1024, 50
# A spreadsheet takes these for the start of a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
_INVISIBLE = "\ufeff\u200b\x1a"

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole page, and the file's size is bounded already


def read_delimited(text: str, origin: str, header_width: Callable[[list[Cell]], int]) -> Iterator[Line]:
    """`header_width` counts the known headings in a row."""
    if declared := _DECLARED.match(text):
        return islice(_lines(text, declared[1], origin), 1, None)
    return _lines(text, _delimiter(text[:_SAMPLE_CHARACTERS], header_width), origin)


def _delimiter(sample: str, header_width: Callable[[list[Cell]], int]) -> str:
    """The one that gives the fullest header. `csv.Sniffer` is misled by title rows and by commas in URLs."""

    def merit(delimiter: str) -> tuple[int, int]:
        lines = filter(any, (cells for _, cells in _lines(sample, delimiter, "", is_sample=True)))
        rows = list(islice(lines, _SAMPLE_LINES))
        if headers := [(width, len(cells)) for cells in rows if (width := header_width(cells))]:
            return max(headers)
        parted = sum(len(cells) > 1 for cells in rows)
        return 0, parted if 2 * parted >= len(rows) else 0

    return max(_WHOLE_LINE + _DELIMITERS, key=merit)


def _lines(text: str, delimiter: str, origin: str, *, is_sample: bool = False) -> Iterator[Line]:
    is_exhausted = False

    def physical_lines() -> Iterator[str]:
        nonlocal is_exhausted
        yield from io.StringIO(text, newline=None)
        is_exhausted = True

    quote = None if delimiter == "\t" and _UNQUOTED.search(text) else '"'
    reader = csv.reader(physical_lines(), delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    number = 1
    try:
        for values in reader:
            if is_exhausted and not is_sample:  # an open quotation mark has taken in every row after it
                raise csv.Error
            yield number, [Cell(_unescape(value)) for value in values[:MAX_COLUMNS]]
            number = reader.line_num + 1
    except csv.Error:
        raise InputError(Reason("file/open quote", file=origin, line=number)) from None


def _unescape(value: str) -> str:
    value = value.strip().strip(_INVISIBLE)
    return value[1:] if value.startswith("'") and _FORMULA.match(value) else value


def write_csv(file: TextIO, rows: Iterable[Sequence[str]]) -> None:
    """For a UTF-8 file opened with `newline=""`. Without the byte order mark, Excel garbles Chinese."""
    file.write("\ufeff")
    csv.writer(file).writerows([f"'{value}" if _FORMULA.match(value) else value for value in row] for row in rows)
