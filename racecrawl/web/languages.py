"""Chinese and English. The .po files are read at start, so there is nothing to compile."""

from functools import cache
from importlib.resources import files
from io import BytesIO

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import NullTranslations, Translations
from flask import Flask, Response, g, request
from flask_babel import Babel, Domain

LANGUAGES = ("zh", "en")
_YEAR = 365 * 24 * 3600


def language() -> str:
    if not (found := g.get("language")):  # a page asks thousands of times
        chosen = request.args.get("lang") or request.cookies.get("lang")
        found = g.language = chosen if chosen in LANGUAGES else request.accept_languages.best_match(LANGUAGES, "zh")
    return str(found)


@cache
def chinese() -> Translations:
    merged = Translations()
    for file in sorted((files("racecrawl.web") / "translations").iterdir(), key=str):
        compiled = BytesIO()
        write_mo(compiled, read_po(BytesIO(file.read_bytes()), locale="zh"))
        merged.merge(Translations(BytesIO(compiled.getvalue())))
    merged.plural = lambda count: 0
    return merged


class _Catalogues(Domain):  # type: ignore[misc]
    def get_translations(self) -> NullTranslations:
        return chinese() if language() == "zh" else NullTranslations()


def install(app: Flask) -> None:
    Babel(app, locale_selector=language).domain_instance = _Catalogues()
    app.jinja_env.globals["language"] = language

    @app.after_request
    def remember(response: Response) -> Response:
        if request.args.get("lang") in LANGUAGES:
            response.set_cookie("lang", language(), max_age=_YEAR, samesite="Lax")
        if request.endpoint != "static":
            response.vary.update(["Accept-Language", "Cookie"])
        return response
