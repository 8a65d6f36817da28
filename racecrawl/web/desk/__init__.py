"""The review desk, at /admin.

Each module here that has a `pages` Blueprint is part of it, and needs a login and, to write, a CSRF token.
"""

import pkgutil
import secrets
from datetime import timedelta
from importlib import import_module
from urllib.parse import urlsplit

from flask import Blueprint, Flask, Response, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import LoginManager, current_user
from flask_wtf.csrf import CSRFError, CSRFProtect

from racecrawl.operations.users import new_setup_token
from racecrawl.store.database import Database
from racecrawl.store.values import first_value
from racecrawl.web.context import Site
from racecrawl.web.desk import kept, runs, sources
from racecrawl.web.desk.jobs import Jobs
from racecrawl.web.desk.login import HOME, desk_page, load_user

MAX_REQUEST_BYTES = 32 * 1024 * 1024

_OPEN = {"desk.login.log_in", "desk.login.set_up", "desk.guide.show", "desk.guide.picture"}
_MAX_OPEN_BYTES = 64 * 1024


def install(app: Flask) -> None:
    site: Site = app.extensions["racecrawl"]
    app.config.update(
        SECRET_KEY=site.database.write(first_value, "cookie key", secrets.token_hex(32)),
        SESSION_COOKIE_NAME="racecrawl_desk",
        SESSION_COOKIE_PATH=urlsplit(site.url or "").path.rstrip("/") + HOME,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=(site.url or "").lower().startswith("https:"),
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=14),
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES,
        MAX_FORM_PARTS=5000,  # each row of a schedule is ten
        WTF_CSRF_CHECK_DEFAULT=False,  # `guard` checks, after the login
        WTF_CSRF_TIME_LIMIT=None,  # a form left open over lunch still saves
        WTF_CSRF_SSL_STRICT=False,  # a proxy may pass on another Host than the browser's
    )
    app.extensions["crawls"] = Jobs(site.environment, runs.MAX_CRAWLS, runs.MAX_CRAWL_SECONDS)
    app.extensions["rereadings"] = Jobs(site.environment, 1, runs.MAX_CRAWL_SECONDS)
    app.extensions["previews"] = Jobs(site.environment, sources.MAX_PREVIEWS, sources.MAX_PREVIEW_SECONDS)
    app.extensions["searches"] = Jobs(site.environment, sources.MAX_PREVIEWS, sources.MAX_SEARCH_SECONDS)
    logins = LoginManager(app, add_context_processor=False)
    logins.session_protection = None
    logins.user_loader(load_user)
    app.jinja_env.globals["current_user"] = current_user
    csrf = CSRFProtect(app)
    desk = Blueprint("desk", __name__, url_prefix=HOME)

    @desk.before_request
    def guard() -> ResponseReturnValue | None:
        if request.endpoint in _OPEN:
            request.max_content_length = _MAX_OPEN_BYTES
        elif not current_user.is_authenticated:
            wanted = request.full_path.rstrip("?") if request.method == "GET" else None
            if request.method == "POST" and (wanted := kept.keep()):
                flash(
                    _("You were logged out, so nothing is saved yet. Log in, and what you typed will be back."), "warn"
                )
            elif request.method == "POST":
                flash(_("You were logged out, so nothing was changed."), "warn")
            return redirect(url_for("desk.login.log_in", next=wanted), 303)
        try:
            csrf.protect()
        except CSRFError:
            if request.endpoint not in _OPEN and (wanted := kept.keep()):  # logged in again in another tab
                return redirect(desk_page(wanted), 303)
            abort(400, _("This form is out of date, so nothing was changed. Go back, reload the page and try again."))
        return None

    @desk.after_request
    def forbid_caching(response: Response) -> Response:
        response.headers["Cache-Control"] = "no-store"
        return response

    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        if isinstance(pages := getattr(import_module(module.name), "pages", None), Blueprint):
            desk.register_blueprint(pages)
    app.register_blueprint(desk)


def setup_link(app: Flask, base_url: str) -> str | None:
    return new_setup_link(app.extensions["racecrawl"].database, base_url)


def new_setup_link(database: Database, base_url: str) -> str | None:
    """Where to create the administrator, while there is no user. Each call ends the link before it."""
    token = database.write(new_setup_token)
    return f"{base_url.rstrip('/')}{HOME}/setup/{token}" if token else None
