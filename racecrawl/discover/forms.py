"""A page's forms, as a browser would send them."""

from functools import cached_property
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser, LexborNode

from racecrawl.discover.listcalls import Call
from racecrawl.extract.markup import parse, text_of
from racecrawl.scope.urls import resolve

_UNSENT = ("submit", "button", "image", "reset", "file")
_MAX_FORMS = 40


def option_value(option: LexborNode) -> str:
    attributes = option.attributes
    return attributes["value"] or "" if "value" in attributes else text_of(option)


def _value(field: LexborNode) -> str:
    if field.tag == "select":
        chosen = field.css_first("option[selected]") or field.css_first("option")
        return option_value(chosen) if chosen else ""
    return field.text() if field.tag == "textarea" else field.attributes.get("value") or ""


def _is_sent(field: LexborNode) -> bool:
    attributes = field.attributes
    kind = (attributes.get("type") or "").lower()
    is_unticked = kind in ("checkbox", "radio") and "checked" not in attributes
    return not (kind in _UNSENT or is_unticked or "disabled" in attributes)


class Form:
    def __init__(self, node: LexborNode, action: str | None, encoding: str) -> None:
        self._action, self._encoding = action, encoding
        self.name = node.attributes.get("id") or node.attributes.get("name")
        self._is_posted = (node.attributes.get("method") or "").lower() == "post"
        # The parser leaves a form empty if it opens between a table's rows, though a browser still sends its fields.
        holder = node.parent if node.child is None and node.parent else node
        controls = [
            (str(each.attributes["name"]), each) for each in holder.css(":is(input, select, textarea, button)[name]")
        ]
        self.names = {each.attributes.get("id") or name: name for name, each in controls}  # by id, and by name
        self.names |= {name: name for name, _ in controls}
        self.has_text_box = holder.css_first("input:is(:not([type]), [type=text i], [type=search i])") is not None
        self._fields = [(name, _value(each)) for name, each in controls if each.tag != "button" and _is_sent(each)]

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        """Encoded once: a view state is long, and each link of the pager sends it."""
        return [(name, self._encode(name, value)) for name, value in self._fields]

    def _encode(self, name: str, value: str) -> str:
        return urlencode({name: value}, encoding=self._encoding, errors="xmlcharrefreplace")

    def send(self, changed: dict[str, str], action: str | None = None) -> Call | None:
        new = {name: self._encode(name, value) for key, value in changed.items() for name in [self.names.get(key, key)]}
        pairs = [new.pop(name, pair) for name, pair in self._pairs]
        query = "&".join([*pairs, *new.values()])
        action = action or self._action
        url = action if self._is_posted or not action else resolve(action, f"?{query}")
        return Call(url, query if self._is_posted else None) if url else None


class Forms:
    """The page is parsed again, with its drop-down lists, but only if something asks."""

    def __init__(self, html: str, url: str, base: str, encoding: str) -> None:
        self._html, self._url, self._base, self._encoding = html, url, base, encoding

    @cached_property
    def tree(self) -> LexborHTMLParser:
        return parse(self._html)

    @cached_property
    def all(self) -> list[Form]:
        return [
            Form(each, resolve(self._base, each.attributes.get("action") or self._url, self._encoding), self._encoding)
            for each in self.tree.css("form")[:_MAX_FORMS]
        ]

    def having(self, *fields: str) -> Form | None:
        """The form with most of these ids or names."""
        best = max(self.all, key=lambda form: len(form.names.keys() & fields), default=None)
        return best if best and best.names.keys() & fields else None
