"""What simple scripts would do, read without running them: only strings, numbers, variables, `+` and `(n - 1)`."""

import re
from functools import cached_property

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_STEP = r"\(\s*+[\w$]++\s*+[+-]\s*+\d{1,6}+\s*+\)"
_TERM = rf"(?:{_STRING}|[\w$]++|{_STEP})"
SUM = rf"{_TERM}(?:\s*+\+\s*+{_TERM})*+"
ARGUMENTS = rf"\(\s*+((?:{SUM}\s*+,?\s*+){{0,12}}+)\)"

_SCRIPT = re.compile(r"<script\b[^<>]*+>((?:[^<]++|<(?!/script))*+)(?:</script\s*>|\Z)", re.I)
# A string left open runs to the end of its line, or each of its quotes would be tried in turn.
_COMMENT = re.compile(rf"({_STRING}|['\"][^\n]*+)|//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?")
_TERMS, _SUMS = re.compile(_TERM), re.compile(SUM)
_VARIABLE = re.compile(rf"(?<![\w$.])([\w$]++)\s*+=\s*+({SUM})[ \t]*+(?=[;,\r\n}}]|\Z)")
_WRITE = re.compile(rf"document\.write(?:ln)?\s*+(?:{ARGUMENTS})?")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_FUNCTION = re.compile(r"function\s++([\w$]++)\s*+\(([\w$,\s]*+)\)\s*+\{")
_DECLARATION = re.compile(r"function\s++([\w$]++)")
_CONVERSION = re.compile(
    r"\b(?:parseInt|Number|String|encodeURI(?:Component)?|escape)"
    r"\(\s*+([\w$.]++|'\d++'|\"\d++\")(?:,\s*+10)?\s*+\)"
)
_BARE_STEP = re.compile(r"((?:(?<![=!<>])=|(?<=\w)\()\s*+)([\w$]++\s*+[+-]\s*+1)(?=\s*+[;\n}]|\))")
_TEMPLATE = re.compile(r"`([^`'\n]{0,300}+)`")
_CHOICE = re.compile(rf"(?<![\w$.])([\w$.]++)\s*+=(?!=)[^;?'\"\n]{{1,60}}+\?\s*+({SUM})\s*+:\s*+({SUM})")
_MAX_VALUE = 20_000
_MAX_FUNCTION = 2000


def _unescape(escape: re.Match[str]) -> str:
    return chr(int(escape[1] or escape[2], 16)) if not escape[3] else " " if escape[3] in "nrt" else escape[3]


def evaluate(expression: str, variables: dict[str, str]) -> str | None:
    """None if it uses an unknown variable, or is other arithmetic."""
    terms = _TERMS.findall(expression)
    values, size = [], 0
    for term in terms:
        if term[0] in "'\"":
            values.append(_ESCAPE.sub(_unescape, term[1:-1]))
        elif term[0] == "(":
            name, sign, step = re.split(r"\s*([+-])\s*", term[1:-1].strip())
            if not (value := variables.get(name, name)).isdecimal() or len(value) > 9:
                return None
            values.append(str(int(value) + int(sign + step)))
        elif term.isdecimal() or term in variables:
            values.append(variables.get(term, term))
        else:
            return None
        if (size := size + len(values[-1])) > _MAX_VALUE:
            return None
    return None if len(terms) > 1 and values[0].isdecimal() and values[1].isdecimal() else "".join(values)


def evaluate_all(arguments: str, variables: dict[str, str]) -> list[str | None]:
    return [evaluate(each, variables) for each in _SUMS.findall(arguments)]


def simplified(code: str) -> str:
    """With other ways to join an address rewritten as sums. Both sides of a choice are assigned in turn."""
    code = _TEMPLATE.sub(lambda each: "'" + re.sub(r"\$\{([^{}]*+)\}", _placeholder, each[1]) + "'", code)
    code = _BARE_STEP.sub(r"\1(\2)", _CONVERSION.sub(r"\1", code))
    code = re.sub(r"(?:window\.|document\.)?location\.pathname", "$path", code)
    return _CHOICE.sub(r"\1=\2;\1=\3", code) if "?" in code else code


def _placeholder(match: re.Match[str]) -> str:
    return f"'+({match[1]})+'" if re.search("[+-]", match[1]) else f"'+{match[1]}+'"


def assignments(code: str, known: dict[str, str], given: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """A function's variables for the `given` arguments, and for others, which tells what depends on them.

    A variable takes a second value only if that depends on an argument: the rest are special cases.
    """
    variables = known | given
    otherwise = known | {name: f"{value}1" for name, value in given.items()}
    assigned = set(given)
    for name, expression in _VARIABLE.findall(code)[:200]:
        value, other = evaluate(expression, variables), evaluate(expression, otherwise)
        if value is not None and (name not in assigned or value != other):
            variables[name], otherwise[name] = value, other or ""
            assigned.add(name)
    return variables, otherwise


def variables_of(code: str, known: dict[str, str] | None = None) -> dict[str, str]:
    """Each variable's first value, since later ones mostly depend on a condition."""
    variables = dict(known or {})
    for name, expression in _VARIABLE.findall(code)[:200]:
        if name not in variables and (value := evaluate(expression, variables)) is not None:
            variables[name] = value
    return variables


def _without_comments(code: str) -> str:
    return "".join(filter(None, _COMMENT.split(code)))  # the pattern's group keeps the strings


def with_written_markup(html: str) -> str:
    """The page with what `document.write` would add, for each script whose every call can be read."""
    if "document.write" not in html:
        return html
    room = 2 * len(html)  # variables could otherwise multiply the page

    def expand(script: re.Match[str]) -> str:
        nonlocal room
        if "document.write" not in script[1] or "href" not in script[1] or "function" in script[1]:
            return script[0]
        code = _without_comments(script[1])
        variables, written = variables_of(code), []
        for arguments in _WRITE.findall(code):
            for value in evaluate_all(arguments, variables) or [None]:
                if value is None or (room := room - len(value)) < 0:
                    return script[0]
                written.append(value)
        markup = "".join(written)
        return script[0] if "<script" in markup.lower() else markup

    return _SCRIPT.sub(expand, html)


class Scripts:
    """A page's inline scripts, read only if something asks."""

    def __init__(self, html: str) -> None:
        self.html = html

    @cached_property
    def code(self) -> str:
        return "\n".join(map(_without_comments, _SCRIPT.findall(self.html)))

    @cached_property
    def variables(self) -> dict[str, str]:
        return variables_of(self.code)

    def function(self, name: str) -> tuple[list[str], str] | None:
        """Most calls are to a library in another file, and need no script of the page read."""
        return self._functions.get(name) if name in self._declared else None

    @cached_property
    def _declared(self) -> set[str]:
        return set(_DECLARATION.findall(self.html))

    @cached_property
    def _functions(self) -> dict[str, tuple[list[str], str]]:
        """Parameters and body, by name. A body is taken to end where the next function begins."""
        parts = _FUNCTION.split(self.code)
        return {
            name: (parameters.replace(",", " ").split(), body[:_MAX_FUNCTION])
            for name, parameters, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
        }
