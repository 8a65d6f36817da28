"""Hanweb's JPaaS leaves a column's page empty, and names the units whose HTML a script then fetches as JSON."""

import json
import re
from math import ceil
from urllib.parse import parse_qsl, quote, urlencode

from racecrawl.discover.anchors import find_anchors
from racecrawl.discover.frames import MAX_FRAMES
from racecrawl.discover.labels import is_pager_label
from racecrawl.discover.queries import with_parameters
from racecrawl.discover.rows import declared_rows, find_boards
from racecrawl.discover.survey import Survey
from racecrawl.extract.markup import parse
from racecrawl.scope.urls import resolve

_UNIT = "/page/build/unit"
_PAIR = re.compile(r"""['"]?(\w++)['"]?\s*+:\s*+(?:'([^']*+)'|"([^"]*+)"|([\w.-]++))""")
_FURNITURE = re.compile(
    r"导航|菜单|位置|面包屑|[头顶底尾]部|页[头眉脚尾]|名称|左侧|链接|版权|nav|menu|head|foot|crumb", re.I
)
_LIST = re.compile(r"列表|分页|list", re.I)
_PAGING = re.compile(r'"(pageNo|pageSize)"\s*+:\s*+"?(\d{1,6})')


def list_units(html: str, base: str) -> list[str]:
    """The addresses of the units that may hold the rows."""
    if _UNIT not in html:
        return []
    units: dict[str, int] = {}
    for script in parse(html).css(f"script[url*='{_UNIT}'][querydata]"):
        fields = {name: "".join(value) for name, *value in _PAIR.findall(script.attributes["querydata"] or "")}
        name = fields.get("tagId", "")
        if address := resolve(base, script.attributes["url"] or ""):
            query = urlencode(fields, quote_via=quote, errors="replace")
            rank = bool(_LIST.search(name)) - 2 * bool(_FURNITURE.search(name))
            units[f"{address}{'&' if '?' in address else '?'}{query}"] = rank
    best = max([0, *units.values()])
    return [url for url, rank in units.items() if rank == best][:MAX_FRAMES]


def read_unit(body: bytes, url: str) -> Survey | None:
    """None if it is no unit's reply."""
    if _UNIT not in url:
        return None
    try:
        html = json.loads(body)["data"]["html"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    tree = parse(html if isinstance(html, str) else "")
    tree.strip_tags(["script", "style"])
    anchors = [each for each in find_anchors(tree, url, "utf-8") if not is_pager_label(each.text)]
    rows = [row for board in find_boards(anchors, url) for row in board.rows] or declared_rows(anchors, url)
    asked = {
        name: int(value) for name, value in _PAGING.findall(dict(parse_qsl(url.partition("?")[2])).get("paramJson", ""))
    }
    pager = tree.css_first("[count][rows], [count][pageno]")
    stated = {
        name: int(value)
        for name, value in (pager.attributes if pager else {}).items()
        if value and value.isdecimal() and len(value) < 9
    }
    number, size = asked.get("pageNo", 1), asked.get("pageSize") or stated.get("rows") or len(rows)
    found = Survey(rows=rows, is_list=True, is_later_page=number > 1, keeps_referer=True, page_number=number)
    if (total := stated.get("count")) and size:
        found.row_count, found.page_count = total, ceil(total / size)
        found.has_more = number < found.page_count
    else:
        found.is_next_guessed = 0 < size <= len(rows)
    if rows and (found.has_more or found.is_next_guessed):
        paging = json.dumps({"pageNo": number + 1, "pageSize": size}, separators=(",", ":"))
        found.next_pages = [with_parameters(url, {"paramJson": quote(paging)})]
    return found
