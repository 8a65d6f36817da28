"""Logging in and out, creating the administrator, and changing one's password."""

import math
import re
import secrets
from collections.abc import Hashable
from datetime import timedelta
from typing import Any

from flask import Blueprint, abort, current_app, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import UserMixin, current_user, login_user
from itsdangerous import URLSafeSerializer
from sqlalchemy import Row
from werkzeug.exceptions import TooManyRequests

from racecrawl.items import InputError
from racecrawl.operations import first_run, users
from racecrawl.web.context import site
from racecrawl.web.desk.throttle import Throttle

HOME = "/admin"
# Wrong passwords within the throttle's window.
TRIES_PER_PERSON = 5
TRIES_PER_ADDRESS = 20
TRIES_PER_ACCOUNT = 20

_BROWSER_COOKIE = "racecrawl_browser"
_DESK_PAGE = re.compile(rf"{HOME}(?:/[\w-]+)*/?(?:\?[^\x00-\x1f\x7f]*)?")

pages = Blueprint("login", __name__)
pages.record_once(lambda state: state.app.extensions.update(throttle=Throttle()))


class User(UserMixin):  # type: ignore[misc]
    def __init__(self, row: Row[Any], login: str) -> None:
        self.id, self.name, self.number, self.login = f"{row.session_key} {login}", row.name, row.id, login


def desk_page(wanted: str) -> str:
    """A redirect never leaves the desk."""
    return request.script_root + (wanted if _DESK_PAGE.fullmatch(wanted) else HOME)


def load_user(identity: str) -> User | None:
    session_key, _space, login = identity.partition(" ")
    row = site().database.read(users.logged_in_user, session_key, login)
    return User(row, login) if row else None


@pages.route("/login", methods=["GET", "POST"])
def log_in() -> ResponseReturnValue:
    target = desk_page(request.args.get("next", ""))
    if request.method != "POST":
        return redirect(target) if current_user.is_authenticated else _form("login")
    try:
        user = _check(request.form.get("name", ""), request.form.get("password", ""))
    except TooManyRequests as refusal:
        return _form("login", refusal)
    return _enter(user, target) if user else _form("login", _("The user name or the password is wrong."))


@pages.post("/logout")
def log_out() -> ResponseReturnValue:
    site().database.write(users.end_login, current_user.number, current_user.login)
    session.clear()
    return redirect(url_for(".log_in"), 303)


@pages.route("/setup/<token>", methods=["GET", "POST"])
def set_up(token: str) -> ResponseReturnValue:
    database = site().database
    if not database.read(users.is_setup_token, token):
        return render_template("desk/setup_used.html"), 404
    if request.method != "POST":
        return _form("setup")
    try:
        name = users.read_name(request.form.get("name", ""))
    except InputError:
        return _form("setup", _("A user name is letters or digits, with no spaces. It may hold . _ - + or @."))
    if problem := _password_problem():
        return _form("setup", problem)
    if not (user := database.write(users.add_first_user, token, name, users.hash_password(request.form["password"]))):
        abort(404)
    database.write(first_run.go_to, first_run.STEPS[0])
    return _enter(user, url_for("desk.first_run.name"))


@pages.route("/password", methods=["GET", "POST"])
def change_password() -> ResponseReturnValue:
    if request.method != "POST":
        return _form("password")
    if problem := _password_problem():
        return _form("password", problem)
    name = current_user.name
    try:
        if not _check(name, request.form.get("current", "")):
            return _form("password", _("The current password is wrong."))
    except TooManyRequests as refusal:
        return _form("password", refusal)
    user = site().database.write(users.set_password, name, users.hash_password(request.form["password"]), name)
    response = _enter(user, url_for(".change_password"))
    flash(_("Your password is changed, and your other browsers are logged out."), "good")
    return response


def _form(name: str, problem: str | TooManyRequests | None = None) -> ResponseReturnValue:
    status, headers = 400 if problem else 200, {}
    if isinstance(problem, TooManyRequests):
        status, headers, problem = 429, {"Retry-After": str(problem.retry_after)}, problem.description
    return render_template(f"desk/{name}.html", problem=problem, least=users.MIN_PASSWORD), status, headers


def _password_problem() -> str | None:
    password, least, most = request.form.get("password", ""), users.MIN_PASSWORD, users.MAX_PASSWORD
    if not least <= len(password) <= most:
        return str(_("A password has %(least)s to %(most)s characters.", least=least, most=most))
    return None if password == request.form.get("again") else str(_("The two passwords differ."))


def _check(name: str, password: str) -> Row[Any] | None:
    throttle: Throttle = current_app.extensions["throttle"]
    limits = _limits(users.plain_name(name))
    if wait := throttle.admit(limits):
        words = _("Too many wrong passwords. Try again in %(minutes)s min.", minutes=math.ceil(wait / 60))
        raise TooManyRequests(words, retry_after=wait)
    if user := users.authenticate(site().database, name, password):
        throttle.forgive(limits)
    return user


def _limits(name: str) -> dict[Hashable, int]:
    """A browser in which this user has logged in before has its own count, which no stranger can use up."""
    is_signed, mark = _signer().loads_unsafe(request.cookies.get(_BROWSER_COOKIE, ""))
    if is_signed and mark[0] == name:
        return {("browser", mark[1]): TRIES_PER_PERSON}
    return {
        ("person", name, request.remote_addr): TRIES_PER_PERSON,
        ("address", request.remote_addr): TRIES_PER_ADDRESS,
        ("account", name): TRIES_PER_ACCOUNT,
    }


def _signer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt=_BROWSER_COOKIE)


def _enter(user: Row[Any], target: str) -> ResponseReturnValue:
    session.clear()
    session.permanent = True
    login_user(User(user, site().database.write(users.begin_login, user.id)))
    response = redirect(target, 303)
    response.set_cookie(
        _BROWSER_COOKIE,
        _signer().dumps([user.name, secrets.token_hex(8)]),
        max_age=timedelta(days=365),
        path=current_app.config["SESSION_COOKIE_PATH"],
        secure=current_app.config["SESSION_COOKIE_SECURE"],
        httponly=True,
        samesite="Lax",
    )
    return response
