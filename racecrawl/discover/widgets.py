"""Pagers with no links: one that a plug-in draws from its options, and a drop-down list of pages."""

import re
from collections.abc import Callable
from math import ceil
from urllib.parse import parse_qsl

from selectolax.lexbor import LexborNode

from racecrawl.discover.calls import Clicks
from racecrawl.discover.forms import option_value
from racecrawl.discover.listcalls import Call
from racecrawl.discover.pagers import Pager
from racecrawl.discover.scripts import SUM, evaluate, simplified
from racecrawl.extract.markup import text_of

_PLUGIN_NAME = r"(?:[pP]ag(?:inat(?:ion|or)|ing|er?)|laypage\.render|laypage|generPageHtml|[pP]age\.init)"
_HAS_PLUGIN = re.compile(r"ag(?:inat(?:ion|or)|ing|er?|e\.render|e\.init|eHtml)\s*+\([^(){}]{0,40}+\{")
_PLUGIN = re.compile(rf"{_PLUGIN_NAME}\s*+\(\s*+(?:({SUM})\s*+,\s*+)?\{{")
_OPTION = re.compile(rf"""(?<![\w$])([\w$]++)['"]?\s*+:\s*+({SUM})\s*+(?=[,}}])""")
_CALLBACK = re.compile(r"(?:function\s*+|(?:jump|callback)\s*+)\(([\w$,\s]*+)\)\s*+\{|\(?([\w$, ]{1,40}+)\)?\s*+=>")
_PAGE_OF = re.compile(r"[\w$]++\.(?:curr(?:ent)?(?:Page)?|page(?:No|Num|Number|Index)?|getCurrent\(\))(?![\w$(])")
_PAGES = ("totalpage", "totalpages", "pagecount", "pages", "pagetotal", "maxpage", "countpage", "allpage")
_ROWS = ("count", "totalcount", "totaldata", "totalrecords", "totalrecord", "totalsize", "totalrows", "recordcount")
_SIZE = ("limit", "pagesize", "showdata", "itemsperpage", "itemsonpage", "perpage")
_CURRENT = ("curr", "current", "currentpage", "curpage", "pageno", "pno", "page", "startpage", "initpageno")
_CHOSEN = re.compile(r"[\w$]++\.options\[[^\]]*+\]\.value|\bthis\.value|\$\(this\)\.val\(\)")
_PAGE_OPTION = re.compile(r"第? ?(\d{1,5})(?: ?/ ?\d+)? ?[页頁]?")
_PAGER_WORDS = re.compile(r"[页頁]|[转轉]到|pag|jump", re.I)
_MAX_OPTIONS = 2500  # characters


def read_widgets(html: str, clicks: Clicks, pager: Pager) -> None:
    if not pager.next and _HAS_PLUGIN.search(html):
        _read_plugin(clicks, pager)
    if not pager.next and not pager.count and ("<select" in html or "<SELECT" in html) and _has_numbered_options(html):
        for select in clicks.forms.tree.css("select")[:20]:
            if _read_dropdown(select, clicks, pager):
                break


def _has_numbered_options(html: str) -> bool:
    return re.search(r">\s*+(?:第\s*+)?1(?:\s*+/\s*+\d++)?\s*+[页頁]?\s*+</?(?i:option)", html) is not None


def _turn(pager: Pager, number: int, count: int | None, following: Call | None) -> None:
    pager.number, pager.count, pager.is_later_page = number, count, number > 1
    if following and (count is None or number < count):
        pager.next, pager.form, pager.is_guessed = following.url, following.body, count is None
        pager.links.add(following.url)


def _read_plugin(clicks: Clicks, pager: Pager) -> None:
    code, variables = clicks.scripts.code, clicks.scripts.variables
    for plugin in list(_PLUGIN.finditer(code))[:8]:
        written = simplified(code[plugin.end() : plugin.end() + _MAX_OPTIONS])
        options = {name.lower().replace("_", ""): value for name, value in reversed(_OPTION.findall(written))}
        numbers = {
            name: int(value)
            for name, each in [*options.items(), ("first", plugin[1] or "")]
            if (value := evaluate(each, variables) or "").isdecimal() and len(value) < 9
        }
        pages, size, current = (
            next((numbers[n] for n in names if n in numbers), None) for names in (_PAGES, _SIZE, _CURRENT)
        )
        rows = next(
            (numbers[name] for name in (*_ROWS, *(("total", "items", "first") if size else ())) if name in numbers),
            None,
        )
        size = size or (10 if "laypage" in plugin[0] else None)
        count = pages or (ceil(rows / size) if rows and size else None)
        callback = _callback(clicks, written, options)
        if not (callback or count):
            continue
        first = 0 if "itemsperpage" in options else 1  # as the callback numbers the first page
        index = _own_index(clicks.url, callback) if callback else None
        index = index if index is not None else current if current is not None and current >= first else first
        _turn(pager, index - first + 1, count, callback(index + 1) if callback else None)
        pager.row_count = rows
        return


def _callback(clicks: Clicks, written: str, options: dict[str, str]) -> Callable[[int], Call | None] | None:
    """From a page's number to its request."""
    inline = [
        ((each[1] or each[2] or "").replace(",", " ").split(), written[each.end() :])
        for each in _CALLBACK.finditer(written)
    ]
    named = filter(None, map(clicks.scripts.function, options.values()))
    for parameters, body in [*named, *inline][:4]:
        # A script's own idea of the current page is a member of the callback's argument, or the argument itself.
        code, names = _PAGE_OF.sub("$page", body), ["$page", *parameters]

        def request(number: int, code: str = code, names: list[str] = names) -> Call | None:
            return clicks.follow(code, dict.fromkeys(names, str(number)))

        if (second := request(2)) and second != request(3):
            return request
    return None


def _own_index(url: str, callback: Callable[[int], Call | None]) -> int | None:
    """The number for which the callback opens this very page, as templates often leave their own at 1."""
    near = {int(each) + step for each in re.findall(r"(?<!\d)\d{1,5}(?!\d)", url)[-6:] for step in (-1, 0, 1)}
    calls = ((number, callback(number)) for number in sorted(near - {-1}))
    return next((number for number, call in calls if call and call.body is None and _is_same(call.url, url)), None)


def _is_same(url: str, other: str) -> bool:
    (path, _, query), (other_path, _, other_query) = url.partition("?"), other.partition("?")
    return path == other_path and sorted(parse_qsl(query)) == sorted(parse_qsl(other_query))


def _read_dropdown(select: LexborNode, clicks: Clicks, pager: Pager) -> bool:
    """False unless its options are the pages from 1 on. Those of a month or a page's size are not."""
    options, attributes = select.css("option"), select.attributes
    options = [each for each in options if _PAGE_OPTION.fullmatch(text_of(each))]
    numbers = [int(match[1]) for each in options if (match := _PAGE_OPTION.fullmatch(text_of(each)))]
    around = text_of(select.parent) if select.parent else ""
    hints = f"{attributes} {around if len(around) < 150 + len(text_of(select)) else text_of(select)}"
    if not numbers or numbers != list(range(1, len(numbers) + 1)) or not _PAGER_WORDS.search(hints):
        return False

    def request(number: int) -> Call | None:
        return _choose(select, option_value(options[number - 1]), clicks) if 0 < number <= len(options) else None

    selected = next((n for n, each in enumerate(options, 1) if "selected" in each.attributes), pager.number or 1)
    number = _own_index(clicks.url, request) or selected
    _turn(pager, number, len(options), request(number + 1))
    return True


def _choose(select: LexborNode, value: str, clicks: Clicks) -> Call | None:
    name, script = select.attributes.get("name") or "", select.attributes.get("onchange") or ""
    if re.search(r"[./?]", value):
        return Call(url) if (url := clicks.resolve(value)) else None
    form = clicks.forms.having(name)
    if form and "__doPostBack" in script:
        return form.send({name: value, "__EVENTTARGET": name, "__EVENTARGUMENT": ""})
    call = clicks.follow(_CHOSEN.sub("$value", script), {"$value": value})
    if not call and (function := clicks.scripts.function(script.removeprefix("javascript:").partition("(")[0].strip())):
        chosen = re.sub(r"[\w$]++\.value(?!\s*+=[^=])", "$value", _CHOSEN.sub("$value", function[1]))
        call = clicks.follow(chosen, {"$value": value})
    return call or (form.send({name: value}) if form and "submit" in script else None)
