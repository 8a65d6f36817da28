"""The sample site's HTML, written from notices.toml and templates/."""

import re
import tomllib
from datetime import date, timedelta
from functools import cache
from importlib.resources import files
from typing import Any

Entry = dict[str, Any]

BOARD = "/notices/"
LOGO = "/static/logo.png"
_ROWS_PER_PAGE = 7


@cache
def entries() -> list[Entry]:
    notices: list[Entry] = tomllib.loads((files(__package__) / "notices.toml").read_text("utf-8"))["notice"]
    return notices


def poster_path(entry: Entry) -> str:
    return f"/posters/{entry['slug']}.png"


def posters_of(today: date) -> dict[str, Entry]:
    """What each shows, by its path."""
    notices = (_dated(entry, today.replace(day=1)) for entry in entries() if "poster" in entry)
    return {each["poster_path"]: each["poster"] for each in notices}


def html_pages(today: date) -> dict[str, str]:
    """By path. They change only on the first of a month, so a second crawl finds nothing new."""
    notices = [_dated(entry, today.replace(day=1)) for entry in entries()]
    pages = {each["path"]: _template("article.html").render(each) for each in notices}
    starts = range(0, len(notices), _ROWS_PER_PAGE)
    paths = {number: f"{BOARD}list_{number}.html" for number, _ in enumerate(starts, 1)} | {1: BOARD}
    for number, start in enumerate(starts, 1):
        pager = {"number": number, "previous": paths.get(number - 1), "following": paths.get(number + 1)}
        pages[paths[number]] = _template("list.html").render(pager, rows=notices[start : start + _ROWS_PER_PAGE])
    return pages


@cache
def _template(name: str) -> Any:
    from jinja2 import Environment, PackageLoader  # which other crawls need not wait for

    loader = PackageLoader("racecrawl.sample")
    jinja = Environment(loader=loader, autoescape=True, trim_blocks=True, keep_trailing_newline=True)
    return jinja.get_template(name, globals={"board": BOARD, "logo": LOGO})


def _dated(entry: Entry, anchor: date) -> Entry:
    language = entry.get("language", "zh")

    def with_days(text: str) -> str:
        return re.sub(r"\{(-?\d+)\}", lambda days: _spell(anchor + timedelta(int(days[1])), language), text)

    paths = {"path": f"{BOARD}article/{entry['slug']}.html", "poster_path": poster_path(entry)}
    if rows := entry.get("poster", {}).get("rows"):  # a picture is fetched once, so new dates need a new address
        paths["poster_path"] = f"/posters/{entry['slug']}-{anchor:%Y-%m}.png"
        entry = entry | {"poster": entry["poster"] | {"rows": [(label, with_days(value)) for label, value in rows]}}
    return entry | paths | {"body": with_days(entry["body"]), "day": anchor + timedelta(entry["published"])}


def _spell(day: date, language: str) -> str:
    return f"{day.day} {day:%B %Y}" if language == "en" else f"{day.year}年{day.month}月{day.day}日"
