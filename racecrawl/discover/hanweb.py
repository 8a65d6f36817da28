"""Hanweb's jpage keeps a list's rows as CDATA records, and fetches further ones from `dataproxy.jsp`."""

import re
from urllib.parse import parse_qsl, urlencode

from racecrawl.discover.anchors import find_anchors
from racecrawl.discover.queries import number_in, with_parameters
from racecrawl.discover.rows import declared_rows
from racecrawl.discover.scripts import SUM, evaluate
from racecrawl.discover.survey import Survey
from racecrawl.extract.markup import parse
from racecrawl.scope.urls import resolve

_RECORD = re.compile(r"<record>\s*+<!\[CDATA\[((?:[^\]]++|\](?!\]>))*+)(?:\]\]>|\Z)")
_NEXT_GROUP = re.compile(r"""<nextgroup>\s*+<!\[CDATA\[\s*+<a\s++href=["']([^"'<>]++)""")
_TOTAL = re.compile(r"""totalrecord["']?\s*+[>:]\s*+["']?(\d{1,9})""", re.I)
_TOTAL_PAGES = re.compile(r"<totalpage>\s*+(\d{1,9})")
_PER_PAGE = re.compile(r"""perPage["']?\s*+:\s*+["']?([1-9]\d{0,3})""")
_PROXY = re.compile(r"""["']([\w:/.-]{0,200}dataproxy\.jsp)["'?]""")
_FORM_FIELDS = "col|appid|webid|path|columnid|sourceContentType|unitid|webname|permissiontype"
_FIELD = re.compile(rf"""[{{,]\s*+["']?({_FORM_FIELDS})["']?\s*+:\s*+({SUM})""")
_PAGES_IN_GROUP = 3


def read_datastores(html: str, url: str, encoding: str) -> Survey | None:
    """The rows and next group of a column's page or of the proxy's reply. None if there is no datastore."""
    if "<datastore" not in html:
        return None
    stores = [each.partition("</datastore>")[0] for each in html.split("<datastore")[1:]]
    found = Survey(is_list=True)
    for records in map(_RECORD.findall, stores):
        markup = "".join(records)
        tree = parse(f"<table>{markup}</table>" if markup.lstrip()[:3].lower() == "<tr" else f"<div>{markup}</div>")
        found.rows += declared_rows(find_anchors(tree, url, encoding), url)
    store = max(stores, key=len)
    count = len(_RECORD.findall(store))
    total = _number(_TOTAL, store) or max(map(int, _TOTAL.findall(html)), default=0)
    link = _NEXT_GROUP.search(store)
    group = resolve(url, link[1].replace("&amp;", "&"), encoding) if link else None
    start, page = number_in(url, "startrecord"), number_in(url, "page")
    found.is_later_page = (start or page or 1) > 1
    found.row_count = total or None
    if not count or (total and (start or 1) - 1 + count * (page or 1) >= total):
        return found
    if start is not None:
        size = max((number_in(url, "endrecord") or 0) - start + 1, count)
        found.next_pages = [with_parameters(url, _records(start + count, size))]
        found.repeats_form = True
    elif page is None and (post := _post(html, url, group, count)):
        found.next_pages, found.next_form = [post[0]], post[1]
    elif not (page and page >= (_number(_TOTAL_PAGES, store) or page + 1)):
        following = with_parameters(url, {"page": page + 1}) if page and (group or total) else group
        found.next_pages = [following] if following else []
    found.has_more = bool(total or found.next_pages)
    return found


def _number(pattern: re.Pattern[str], text: str) -> int | None:
    return int(match[1]) if (match := pattern.search(text)) else None


def _records(start: int, size: int) -> dict[str, object]:
    return {"startrecord": start, "endrecord": start + size - 1}


def _post(html: str, url: str, group: str | None, count: int) -> tuple[str, str] | None:
    """The request that the page's own script would send."""
    fields = {name: value for name, written in _FIELD.findall(html) if (value := evaluate(written, {})) is not None}
    address, _, query = (group or "").partition("?")
    named = _PROXY.search(html)
    proxy = address or (named and resolve(url, named[1]))
    if "unitid" not in fields or not proxy:
        return None
    fields |= {name: value for name, value in parse_qsl(query) if name != "page"}  # of this very datastore
    per_page = _number(_PER_PAGE, html) or count
    records = _records(count + 1, per_page * _PAGES_IN_GROUP)
    return with_parameters(proxy, {**records, "perpage": per_page}), urlencode(fields, errors="replace")
