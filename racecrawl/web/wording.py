"""What templates use to put a contest's fields into words."""

from datetime import date
from urllib.parse import urlencode

from flask import Flask, request
from flask_babel import format_date

from racecrawl.catalog.fields import LEVEL_LABELS
from racecrawl.extract.facts.category import category_labels
from racecrawl.store.browse import CLOSING_WITHIN
from racecrawl.web.context import site
from racecrawl.web.languages import language


def categories() -> dict[str, str]:
    return {key: names[language() == "en"] for key, names in category_labels(site().lexicon).items()}


def levels() -> dict[str, str]:
    return {key: names[language() == "en"] for key, names in LEVEL_LABELS.items()}


def day(value: date | None) -> str:
    return str(format_date(value, "y年M月d日" if language() == "zh" else "d MMM y")) if value else ""


def here(**changes: object) -> str:
    """This page with other parameters. None removes one."""
    parameters = {name: value for name, value in (request.args.to_dict() | changes).items() if value not in (None, "")}
    return f"?{urlencode(parameters)}"


def install(app: Flask) -> None:
    app.jinja_env.globals |= {
        "site": site,
        "categories": categories,
        "levels": levels,
        "here": here,
        "today": date.today,
        "closing_days": CLOSING_WITHIN.days,
    }
    app.jinja_env.filters["day"] = day
