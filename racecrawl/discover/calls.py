"""Where a link such as `javascript:goPage(2)` or `onclick="show(17)"` leads."""

import re

from selectolax.lexbor import LexborHTMLParser

from racecrawl.discover.anchors import Anchor
from racecrawl.discover.forms import Forms
from racecrawl.discover.labels import LAST, NEXT, NUMBER, is_pager_label, label_of
from racecrawl.discover.listcalls import Call
from racecrawl.discover.queries import is_page_name, page_parameter, with_parameters
from racecrawl.discover.scripts import ARGUMENTS, SUM, Scripts, assignments, evaluate, evaluate_all, simplified
from racecrawl.scope.urls import resolve, split

_CALL = re.compile(rf"(?<![\w$])([\w$]++)\s*+{ARGUMENTS}")
_GOES_TO = re.compile(
    rf"(?:location(?:\.href)?\s*+=|(?:location\.(?:replace|assign)|open|navigate)\s*+\()\s*+({SUM})\s*+(?![.(\[+*-])"
)
_SETS_FIELD = re.compile(
    rf"""(?<![\w$])([\w$]++(?:\.(?!value|val\()[\w$]++)*+)['"\])]*+(?:\[0\])?"""
    rf"""\.(?:value\s*+=(?!=)|val\(|attr\(['"]value['"],)\s*+({SUM})"""
)
_SETS_ACTION = re.compile(rf"""(?:\.action\s*+=|attr\(['"]action['"],)\s*+({SUM})\s*+(?![.(\[+*-])""")
_POSTBACK = re.compile(
    rf"""(?:__doPostBack|WebForm_PostBackOptions)\(\s*+\\?['"]([^'"\\]*+)\\?['"]\s*+,\s*+(?:\\'\\'|({SUM}))"""
)
_MAX_CALLS = 1000
_MAX_STEPS = 4 * _MAX_CALLS  # functions that call each other would multiply them
_MAX_TARGETS = 8
_MAX_FORMS = 40  # links that send one


class Clicks:
    """What a page's scripts would ask for."""

    def __init__(self, scripts: Scripts, url: str, base: str, encoding: str) -> None:
        self.scripts, self.forms = scripts, Forms(scripts.html, url, base, encoding)
        self.url, self._base, self._encoding = url, base, encoding
        self._steps = 0

    def resolve(self, href: str) -> str | None:
        return resolve(self._base, href, self._encoding)

    def follow(self, code: str, given: dict[str, str], may_submit: bool = True, depth: int = 2) -> Call | None:
        """The request that `code` makes, itself or through a function of the page, with these variables."""
        self._steps += 1
        if self._steps > _MAX_STEPS:
            return None
        code = simplified(code)
        if may_submit and (postback := _POSTBACK.search(code)):
            form = self.forms.having("__VIEWSTATE", "__EVENTTARGET")
            argument = evaluate(postback[2] or "''", given)
            fields = {"__EVENTTARGET": postback[1], "__EVENTARGUMENT": argument or ""}
            return form.send(fields) if form and argument is not None else None
        goes_to, submits = _GOES_TO.findall(code)[-_MAX_TARGETS:], may_submit and "submit" in code
        if goes_to or submits:
            known = {"$path": split(self.url)[3], **self.scripts.variables}
            variables, otherwise = assignments(code, known, given)
            # Of several, the last that uses an argument: the others are special cases, such as the first page.
            for each in reversed(goes_to):
                target = evaluate(each, variables)
                if target and (not given or target != evaluate(each, otherwise)) and (url := self.resolve(target)):
                    return Call(url)
            if submits and (call := self._submit(code, variables)):
                return call
        for name, arguments in _CALL.findall(code)[:_MAX_TARGETS] if depth else ():
            if function := self.scripts.function(name):
                values = evaluate_all(arguments, self.scripts.variables | given)
                passed = {name: value for name, value in zip(function[0], values, strict=False) if value is not None}
                if (passed or not arguments) and (call := self.follow(function[1], passed, may_submit, depth - 1)):
                    return call
        return None

    def _submit(self, code: str, variables: dict[str, str]) -> Call | None:
        changed = {}
        for path, expression in _SETS_FIELD.findall(code):
            if (value := evaluate(expression, variables)) is not None:
                changed[path if self.forms.having(path) else path.rpartition(".")[2]] = value
        action = next(filter(None, (evaluate(each, variables) for each in _SETS_ACTION.findall(code))), None)
        form = self.forms.having(*changed)
        if not form and action:
            form = next((each for each in self.forms.all if each.name and each.name in code), None)
            form = form or next(iter(self.forms.all), None)
        kept = {name: value for name, value in changed.items() if form and name in form.names}
        return form.send(kept, action and self.resolve(action)) if form else None

    def press(self, anchor: Anchor) -> Call | None:
        """A button that sends its form."""
        attributes = anchor.node.attributes
        name, kind = attributes.get("name"), (attributes.get("type") or "").lower()
        is_button = kind in ("submit", "image") or (anchor.node.tag == "button" and not kind)
        if not (is_button and name and (form := self.forms.having(name))):
            return None
        return form.send(
            {f"{name}.x": "1", f"{name}.y": "1"} if kind == "image" else {name: attributes.get("value") or ""}
        )

    def guess(self, number: str, is_next: bool) -> Call | None:
        """What a function in another file most likely does with a page's number."""
        if name := page_parameter(self.url):
            return Call(with_parameters(self.url, {name: number}))
        if not is_next:
            return None
        for form in self.forms.all:  # one with a box to type in is mostly the site's search
            if not form.has_text_box and (name := next(filter(is_page_name, form.names), None)):
                return form.send({name: number})
        return Call(with_parameters(self.url, {"page": number}))


def resolve_calls(
    tree: LexborHTMLParser, anchors: list[Anchor], scripts: Scripts, url: str, base: str, encoding: str
) -> Clicks:
    """Give such links their `url`, and their `form` if they post one. Returns what has been read of the page."""
    clicks = Clicks(scripts, url, base, encoding)
    scripted = [each for each in anchors if each.script and _may_act(each)]
    ends = (_number_in(each.script) for each in scripted if LAST.fullmatch(each.text))
    last = max(filter(None, ends), default=0)
    forms_left = _MAX_FORMS if scripted and tree.css_first("form") else 0
    for anchor in sorted(scripted[:_MAX_CALLS], key=lambda each: bool(NUMBER.fullmatch(each.text))):
        label = label_of(anchor.node) if len(anchor.text) <= 16 else ""
        turns_page, is_next = is_pager_label(label), bool(NEXT.fullmatch(label))
        number = _number_in(anchor.script) if turns_page else None
        if (anchor.url and not turns_page) or (last and number and number > last):
            continue
        may_submit = turns_page and (forms_left := forms_left - 1) >= 0
        call = clicks.follow(anchor.script, {}, may_submit) or (clicks.press(anchor) if may_submit else None)
        if not call and not anchor.url and number and (called := _call_in(anchor.script)):
            call = clicks.guess(str(number), is_next and not clicks.scripts.function(called[1]))
            anchor.is_guessed = call is not None
        if call:
            anchor.url, anchor.form = call
    return clicks


def _may_act(anchor: Anchor) -> bool:
    return anchor.node.tag in ("input", "button") or "location" in anchor.script or bool(_call_in(anchor.script))


def _call_in(script: str) -> re.Match[str] | None:
    return next((call for call in _CALL.finditer(script) if call[1] != "void"), None)


def _number_in(script: str) -> int | None:
    """A call's first argument, if that is a number."""
    values = evaluate_all(call[2], {}) if (call := _call_in(script)) else []
    return int(values[0]) if values and values[0] and values[0].isdecimal() and len(values[0]) < 9 else None
