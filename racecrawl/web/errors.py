"""Errors as plain pages, or as JSON for the API, never as tracebacks."""

from flask import Flask, Response, abort, jsonify, render_template, request
from flask_babel import gettext as _
from werkzeug.exceptions import HTTPException
from werkzeug.routing import IntegerConverter

from racecrawl.items import InputError
from racecrawl.store.database import StoreError


class _Id(IntegerConverter):
    regex = r"[0-9]{1,18}"  # a longer number would overflow the database's integers


def _words(status: int) -> tuple[str, str]:
    known = {
        403: (_("Not allowed"), _("You may not open this page.")),
        404: (_("Not found"), _("There is no such page. It may have been withdrawn.")),
        413: (_("Too large"), _("What you sent is too large.")),
        429: (_("Too many attempts"), _("Please try again in a few minutes.")),
        500: (_("Something went wrong"), _("The fault is ours, and it has been logged.")),
        503: (_("Briefly unavailable"), _("The database cannot be reached. Please try again in a few minutes.")),
    }
    return known.get(status, (_("That did not work"), _("The request could not be understood.")))


def _answer(status: int, message: str | None = None) -> Response:
    heading, usual = _words(status)
    if request.path.startswith("/api/"):
        response = jsonify(error=message or usual)
    else:
        response = Response(render_template("error.html", status=status, heading=heading, message=message or usual))
    response.status_code = status
    return response


def install(app: Flask) -> None:
    app.url_map.converters["int"] = _Id

    @app.before_request
    def refuse_nul() -> None:
        if any("\0" in text for text in (request.path, *request.args.values())):
            abort(400)

    @app.errorhandler(HTTPException)  # Flask logs any other exception, and then brings it here as a 500
    def refused(error: HTTPException) -> Response:
        response = _answer(error.code or 500, vars(error).get("description"))
        response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
        return response

    @app.errorhandler(InputError)
    def mistaken(error: InputError) -> Response:
        return _answer(400, _(str(error)))

    @app.errorhandler(StoreError)
    def unavailable(error: StoreError) -> Response:
        app.logger.error("%s", error)  # it names the database, so visitors do not see it
        return _answer(503 if error.outage else 500)
