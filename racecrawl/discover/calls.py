"""Where a link such as `javascript:goPage(2)` or `onclick="show(17)"` leads."""

import re
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser

from racecrawl.discover.anchors import Anchor
from racecrawl.discover.pagers import LAST, is_pager_label
from racecrawl.discover.queries import page_parameter, with_parameters
from racecrawl.discover.scripts import ARGUMENTS, SUM, Scripts, evaluate, evaluate_all, variables_of
from racecrawl.scope.urls import resolve

_CALL = re.compile(rf"(?<![\w$])([\w$]++)\s*+{ARGUMENTS}")
_GOES_TO = re.compile(
    rf"(?:location(?:\.href)?\s*+=|(?:location\.(?:replace|assign)|open)\s*+\()\s*+({SUM})\s*+(?![.(\[+*-])"
)
_SETS_FIELD = re.compile(r"""(?<![\w$])([\w$]++)['"\])]*+\.(?:value\s*+=|val\()\s*+([\w$]++)""")
_INPUTS = "input[name]:is(:not([type]), [type=hidden i], [type=text i], [checked])"
_MAX_CALLS = 1000
_MAX_TARGETS = 8
_MAX_FORMS = 40


def resolve_calls(
    tree: LexborHTMLParser, anchors: list[Anchor], scripts: Scripts, url: str, base: str, encoding: str
) -> None:
    """Give such links their `url`, and their `form` if they post one."""
    calls = [(each, call) for each in anchors if each.script and (call := _call_in(each.script))][:_MAX_CALLS]
    ends = (call[2].strip("'\" ") for each, call in calls if LAST.fullmatch(each.text))
    last = next((int(each) for each in ends if each.isdecimal() and len(each) < 9), None)
    forms_left = _MAX_FORMS
    for anchor, call in calls:
        values = evaluate_all(call[2], {})
        turns_page = is_pager_label(anchor.text or anchor.title)
        number = values[0] if values and values[0] and values[0].isdecimal() and len(values[0]) < 9 else None
        if turns_page and last and number and int(number) > last:
            continue
        parameters, body = scripts.function(call[1]) or ([], anchor.script)
        given = {name: value for name, value in zip(parameters, values, strict=False) if value is not None}
        if target := _target(body, given, scripts):
            anchor.url = resolve(base, target, encoding)
        elif turns_page and "submit" in body and (forms_left := forms_left - 1) >= 0:
            _submit(anchor, tree, body, given, url, base, encoding)
        elif turns_page and number and int(number) and (name := page_parameter(url)):
            anchor.url = with_parameters(url, {name: number})


def _call_in(script: str) -> re.Match[str] | None:
    return next((call for call in _CALL.finditer(script) if call[2] and call[1] != "void"), None)


def _target(body: str, given: dict[str, str], scripts: Scripts) -> str | None:
    """Of several, the last that uses an argument: earlier ones are special cases, such as the first page."""
    if not (expressions := _GOES_TO.findall(body)[-_MAX_TARGETS:]):
        return None
    variables = scripts.variables | variables_of(body, given)
    targets = [target for each in expressions if (target := evaluate(each, variables))]
    own = [target for target in targets if not given or any(value and value in target for value in given.values())]
    return own[-1] if own else None


def _submit(
    anchor: Anchor, tree: LexborHTMLParser, body: str, given: dict[str, str], url: str, base: str, encoding: str
) -> None:
    changed = {field: given[name] for field, name in _SETS_FIELD.findall(body) if name in given}
    for form in tree.css("form")[:_MAX_FORMS]:
        inputs = [each.attributes for each in form.css(_INPUTS)]
        if not any(each.get("id") in changed or each["name"] in changed for each in inputs):
            continue
        by_id = [(each["name"], changed.get(each.get("id") or "", each.get("value") or "")) for each in inputs]
        fields = [(str(name), changed.get(name or "", value)) for name, value in by_id]
        query = urlencode(fields, encoding=encoding, errors="xmlcharrefreplace")
        action = resolve(base, form.attributes.get("action") or url, encoding)
        if (form.attributes.get("method") or "").lower() == "post":
            anchor.url, anchor.form = action, query
        else:
            anchor.url = action and resolve(action, f"?{query}")
        return
