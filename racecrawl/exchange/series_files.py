"""An office's list of graded contests, from a sheet as it is kept. docs/desk.md lists what is read."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from racecrawl.catalog.editing.fields import FieldError
from racecrawl.catalog.series.editing import clean_grade, clean_series
from racecrawl.catalog.series.importing import SeriesImport, SeriesRow, import_rows
from racecrawl.exchange.contest_rows import FOOTER
from racecrawl.extract.lexicon import fold
from racecrawl.items import InputError
from racecrawl.reasons import Reason
from racecrawl.scope.urls import is_http
from racecrawl.sheets import Cell, Columns, Sheet, SheetRow, read_sheets
from racecrawl.store.database import Database

MAX_ROWS = 5000

# The surest first. An office may keep its grade under any of several headings, and the level under another.
_HEADINGS = {
    "name": """竞赛名称 赛事名称 比赛名称 大赛名称 竞赛项目名称 学科竞赛名称 竞赛全称 競賽名稱 比賽名稱 竞赛项目
        项目名称 系列名称 赛项名称 contest_name competition_name 名称 名稱 竞赛 赛事 系列 series contest competition
        title""",
    "grade": """等级 竞赛等级 认定等级 赛事等级 学校认定等级 等級 競賽等級 认定类别 认定级别 竞赛类别 赛事类别
        项目类别 类别 類別 竞赛分类 分类 档次 竞赛级别 赛事级别 级别 級別 层次 class tier rank category level""",
    "aliases": "简称 竞赛简称 别名 曾用名 簡稱 別名 alias short_name short_names",
    "site": "官网 竞赛官网 官方网站 官网地址 竞赛网址 网址 网站 链接 官網 網址 website official_site url link",
    "note": "备注 说明 備註 notes remark remarks comment",
    "number": "序号 编号 序號 no no. # id",
}
_COLUMNS = Columns({name: headings.split() for name, headings in _HEADINGS.items()}, key="name")
_GRADE_COLUMN = Columns({"grade": _HEADINGS["grade"].split()}, key="grade")
_MARK = r"(?:[A-EＡ-Ｅ][1-3]?[+＋-]?|[Ⅰ-Ⅴ]|I{1,3}|[一二三四五甲乙丙丁])"
_GRADE = re.compile(rf"(?<![A-Za-z]){_MARK}{{1,2}} ?[类類级級档]|^{_MARK}$")
_LISTED = re.compile(r"\s*(?:$|[(（:：]|学科|竞赛|競賽|赛事|比赛|项目)")
_NOT_GIVEN = re.compile(r"[-–—/\\]*|暂?无|待定|n/?a|none|null", re.IGNORECASE)
_AS_ABOVE = ("同上", "〃", '"')
_LINE_BREAK = re.compile(r"(?<=[^\x00-\x7f])\s*\n\s*|\s*\n\s*(?=[^\x00-\x7f])")


def import_series(database: Database, data: bytes, origin: str, user: str) -> SeriesImport:
    """`origin` is the file's name, for messages. Raises InputError where nothing can be read."""
    result = SeriesImport()
    sheets = read_sheets(data, origin, _COLUMNS, fills_merged=True)
    if not any(sheet.columns for sheet in sheets):
        raise InputError(Reason("series/no header", file=origin))
    rows: list[SeriesRow] = []
    for sheet in sheets:
        if sheet.columns:
            rows += _read(sheet, result)
        elif next(sheet.rows, None):
            result.warnings.append(Reason("series/no header", file=sheet.origin))
        if len(rows) > MAX_ROWS:
            raise InputError(Reason("series/too many", file=origin, most=MAX_ROWS))
    if not rows and not result.refused:
        raise InputError(Reason("series/empty", file=origin))
    return database.write(import_rows, user, origin, rows, result)


def _read(sheet: Sheet, result: SeriesImport) -> Iterator[SeriesRow]:
    rows = _named_rows(sheet, result)
    _fill_grades(sheet, rows, result)
    for row in rows:
        place = Reason("series/line", file=sheet.origin, line=row.number)
        typed = {name: cell.text for name, cell in row.named.items() if not _NOT_GIVEN.fullmatch(cell.text)}
        if row.is_too_wide:
            result.refused.append(Reason("series/too wide", place=place))
            continue
        typed["name"] = _LINE_BREAK.sub("", typed.get("name", ""))
        if (link := row.named.get("site", row.named.get("name", Cell())).link) and is_http(link):
            typed["site"] = link
        values: dict[str, Any] = {}
        for name, text in typed.items():
            try:
                values |= clean_series({name: text})
            except FieldError:
                code = "series/bad name" if name == "name" else "series/bad cell"
                (result.refused if name == "name" else result.warnings).append(
                    Reason(code, place=place, text=text[:60])
                )
        if "name" in values:
            yield SeriesRow(sheet.origin, row.number, values)


def _named_rows(sheet: Sheet, result: SeriesImport) -> list[SheetRow]:
    """One for each contest. Where a row has no grade, a heading above it, such as 一、A类竞赛, gives one."""
    rows, header = list(sheet.rows), sheet.header
    if rows and "name" not in rows[0].named and _GRADE_COLUMN.find(rows[0].cells):  # a header of two lines
        lower = rows.pop(0)
        header = [_cell(lower, at) or cell for at, cell in enumerate([*header, *lower.cells[len(header) :]])]
    places = _COLUMNS.find(header)
    # A list for print may stand in several blocks side by side.
    shifts = [at - places["name"] for at, cell in enumerate(header) if cell == header[places["name"]]]
    columns = [at for at, cell in enumerate(header) if _GRADE_COLUMN.find([cell])]
    columns = [at for at in columns if header.index(header[at]) == at]
    if columns:
        graded = {at: sum(bool(_GRADE.search(_cell(row, at).text)) for row in rows) for at in columns}
        places["grade"] = max(columns, key=lambda at: (graded[at], at == places["grade"]))
    read = {at + shift for at in places.values() for shift in shifts}
    if unread := [cell.text[:30] for at, cell in enumerate(header) if cell and at not in read]:
        result.warnings.append(Reason("series/unread columns", file=sheet.origin, columns=", ".join(unread)))
    above = [" ".join(cell.text for cell in cells) for cells in sheet.titles]
    section = next(filter(None, map(_section_grade if columns else _grade_in, [*reversed(above), sheet.name])), None)
    found = []
    for row in rows:
        filled = [cell.text for cell in row.cells if cell]
        is_alone = len(filled) == 1 or "name" not in row.named
        has_grade = places.get("grade") and _cell(row, places["grade"])
        if not (has_grade or filled[2:]) and (grade := _section_grade(filled[-1])):
            section = grade
        elif not (FOOTER.match(fold(filled[0][:20])) and (is_alone or not filled[2:])):
            for shift in shifts:
                named = {name: cell for name, at in places.items() if (cell := _cell(row, at + shift))}
                named.pop("number", None)
                if named and section:
                    named.setdefault("grade", Cell(section))
                if named or (not shift and "number" not in row.named) or (is_alone and len(filled[0]) > 4):
                    found.append((shift, SheetRow(row.number, row.cells, named, row.is_too_wide)))
    if not any("grade" in row.named for _, row in found):
        result.warnings.append(Reason("series/no grades", file=sheet.origin))
    return [row for _, row in sorted(found, key=lambda pair: pair[0])]


def _cell(row: SheetRow, at: int) -> Cell:
    return row.cells[at] if at < len(row.cells) else Cell()


def _grade_in(text: str) -> str | None:
    """None in a title such as A类、B类竞赛目录."""
    found = {clean_grade(each) for each in _GRADE.findall(text)}
    return found.pop() if len(found) == 1 and not re.search(f"{_MARK}[、/,，和及]{_MARK}[类類]", text[2:]) else None


def _section_grade(text: str) -> str | None:
    """A contest's own name may hold such a word too, as 一级方程式大赛 does."""
    found = _GRADE.search(text)
    is_heading = found and not re.search("[赛賽杯注]", text[: found.start()]) and _LISTED.match(text, found.end())
    return _grade_in(text) if is_heading else None


def _fill_grades(sheet: Sheet, rows: list[SheetRow], result: SeriesImport) -> None:
    """Saved as CSV, merged cells leave a grade on its first row only. A list that repeats a grade has none merged."""
    for earlier, row in pairwise(rows):
        if row.named.get("grade", Cell()).text in _AS_ABOVE:
            row.named["grade"] = earlier.named.get("grade", Cell())
    grades = [row.named["grade"] for row in rows if "grade" in row.named]
    blank = [row for row in rows if "grade" not in row.named and "name" in row.named]
    if not (grades and blank):
        return
    is_merged = not sheet.name and "grade" in rows[0].named and len(blank) > 1 and len(set(grades)) == len(grades)
    code = "series/grades filled" if is_merged else "series/grades blank"
    result.warnings.append(Reason(code, file=sheet.origin, line=blank[0].number, count=len(blank)))
    for earlier, row in pairwise(rows if is_merged else []):
        row.named.setdefault("grade", earlier.named["grade"])
