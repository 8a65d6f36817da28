"""Headers that hold even if crawled HTML should get past the sanitiser."""

import mimetypes

from flask import Flask, Response

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
# Python asks the registry of Windows, which may say text/plain. With nosniff, a browser then refuses the file.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def allow_style_attributes(response: Response) -> Response:
    """For a page that holds no crawled HTML."""
    policy = "Content-Security-Policy"
    response.headers[policy] = f"{_HEADERS[policy]}; style-src-attr 'unsafe-inline'"
    return response


def install(app: Flask) -> None:
    for suffix, media_type in _TYPES.items():
        mimetypes.add_type(media_type, suffix)

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response
