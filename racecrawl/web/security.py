"""Headers that hold even if crawled HTML should get past the sanitiser, and a login cookie that keeps to HTTPS."""

import mimetypes

from flask import Flask, Response, request, session
from flask.sessions import SecureCookieSessionInterface

from racecrawl.web.context import site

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


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return super().get_cookie_secure(app) or bool(session.get("is_https"))


def install(app: Flask) -> None:
    for suffix, media_type in _TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.session_interface = _Sessions()

    @app.after_request
    def note_https(response: Response) -> Response:
        # An address saved at the desk may be mistyped, and a Secure cookie would then lock the editor out. So it
        # counts only once this browser has sent a form from there.
        if (request.origin or "").startswith("https:") and request.origin == site().url and session:
            session.setdefault("is_https", True)
        return response

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response
