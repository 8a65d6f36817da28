"""The sample site's HTML, written from notices.toml."""

import re
import tomllib
from datetime import date, timedelta
from functools import cache
from html import escape
from importlib.resources import files
from itertools import count
from typing import Any

Entry = dict[str, Any]

BOARD = "/notices/"
LOGO = "/static/logo.png"
_SITE_NAME = "青岚大学竞赛信息网"
_ROWS_PER_PAGE = 7
_LAYOUT = """<!DOCTYPE html>
<html lang="{language}">
<head><meta charset="utf-8"><title>{title} - {site}</title></head>
<body>
<header><img class="logo" src="{logo}" alt="{site}"><nav><a href="{board}">通知公告 Notices</a></nav></header>
<main>
{main}
</main>
<footer>版权所有 © {site} · A sample site. Its contests and organisers are invented.</footer>
</body>
</html>
"""


@cache
def entries() -> list[Entry]:
    notices: list[Entry] = tomllib.loads((files(__package__) / "notices.toml").read_text("utf-8"))["notice"]
    return notices


def poster_path(entry: Entry) -> str:
    return f"/posters/{entry['slug']}.png"


def html_pages(today: date) -> dict[str, str]:
    """By path. They change only on the first of a month, so a second crawl finds nothing new."""
    anchor = today.replace(day=1)
    articles = {_article_path(entry): _article(entry, anchor) for entry in entries()}
    return articles | {
        _list_path(number): _list(number, start, anchor)
        for number, start in zip(count(1), range(0, len(entries()), _ROWS_PER_PAGE))
    }


def _article_path(entry: Entry) -> str:
    return f"{BOARD}article/{entry['slug']}.html"


def _list_path(number: int) -> str:
    return BOARD if number == 1 else f"{BOARD}list_{number}.html"


def _layout(title: str, main: str, language: str = "zh") -> str:
    return _LAYOUT.format(language=language, title=escape(title), site=_SITE_NAME, logo=LOGO, board=BOARD, main=main)


def _list(number: int, start: int, anchor: date) -> str:
    stop = start + _ROWS_PER_PAGE
    rows = "".join(
        f'<li><a href="{_article_path(entry)}">{escape(entry["title"])}</a> '
        f"<span>{anchor + timedelta(entry['published'])}</span></li>\n"
        for entry in entries()[start:stop]
    )
    previous = f'<a href="{_list_path(number - 1)}">上一页</a>' if start else ""
    following = f'<a href="{_list_path(number + 1)}">下一页</a>' if stop < len(entries()) else ""
    pager = f'<div class="pager">{previous} 第{number}页 {following}</div>'
    return _layout("通知公告", f"<h1>通知公告</h1>\n<ul>\n{rows}</ul>\n{pager}")


def _article(entry: Entry, anchor: date) -> str:
    language = entry.get("language", "zh")
    body = re.sub(r"\{(-?\d+)\}", lambda days: _spell(anchor + timedelta(int(days[1])), language), entry["body"])
    blocks = [
        f"<h2>{line[2:]}</h2>" if line.startswith("# ") else f"<p>{line}</p>" for line in escape(body).splitlines()
    ]
    if "poster" in entry:
        blocks.insert(1, f'<p><img src="{poster_path(entry)}" alt="{escape(entry["title"])}"></p>')
    if attachment := entry.get("attachment"):
        blocks.append(f'<p>附件：<a href="{attachment["path"]}">{attachment["name"]}</a></p>')
    label = "Published: " if language == "en" else "发布时间："
    lines = [
        f"<h1>{escape(entry['title'])}</h1>",
        f'<p class="byline">{label}{anchor + timedelta(entry["published"])}</p>',
        '<div class="notice-body">',
        *blocks,
        "</div>",
    ]
    return _layout(entry["title"], "\n".join(lines), language)


def _spell(day: date, language: str) -> str:
    return f"{day.day} {day:%B %Y}" if language == "en" else f"{day.year}年{day.month}月{day.day}日"
