"""The page on which a sheet is uploaded, and which then shows what became of it."""

from collections.abc import Callable, Mapping
from typing import Any

from flask import render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from racecrawl.items import InputError

_LONGEST_NAME = 100


def upload_page(template: str, read: Callable[[bytes, str], Mapping[str, Any]], **shown: Any) -> ResponseReturnValue:
    """`read` takes the file's bytes and name. The template gets what it returns, or else a `problem`."""
    if request.method != "POST":
        return render_template(template, **shown)
    if not (file := request.files.get("file")):
        return render_template(template, problem=_("Choose a file first."), **shown), 400
    try:
        outcome = read(file.read(), str(file.filename)[-_LONGEST_NAME:])
    except InputError as error:
        return render_template(template, problem=str(error), **shown), 400
    return render_template(template, **outcome, **shown)
