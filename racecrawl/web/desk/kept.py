"""Keeps a form that arrives after its session has ended, if it has the hidden field `typist`.

Nothing is saved from it until its editor sends it anew: a contest's from its own page, and any other from /admin/kept.
"""

import threading
from dataclasses import dataclass
from io import BytesIO

from flask import Blueprint, current_app, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_login import current_user
from itsdangerous import URLSafeSerializer
from werkzeug.datastructures import FileStorage, MultiDict

from racecrawl.store.users import find_user
from racecrawl.web.context import site
from racecrawl.web.desk.login import HOME, desk_page

MAX_FORMS = 100
MAX_BYTES = 128 * 1024 * 1024
_OWN_PAGES = {"desk.contests.save", "desk.contests.add"}
_PAGE = f"{HOME}/kept"


@dataclass
class Sent:
    address: str
    form: "MultiDict[str, str]"
    files: "MultiDict[str, FileStorage]"


class Shelf:
    """In memory. The oldest form makes room for a new one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._forms: list[tuple[tuple[str, str], int, Sent]] = []

    def put(self, key: tuple[str, str], size: int, sent: Sent) -> None:
        with self._lock:
            self._forms.append((key, size, sent))
            while len(self._forms) > MAX_FORMS or sum(size for _, size, _ in self._forms) > MAX_BYTES:
                del self._forms[0]

    def take(self, key: tuple[str, str]) -> Sent | None:
        """The latest first."""
        with self._lock:
            places = [place for place, each in enumerate(self._forms) if each[0] == key]
            return self._forms.pop(places[-1])[2] if places else None


pages = Blueprint("kept", __name__)
pages.record_once(lambda state: state.app.extensions.update(shelf=Shelf()))


@pages.app_template_global()
def typist() -> str:
    """For a form's hidden field. It proves that the form was shown to this user, so a stranger can leave nothing."""
    return _signer().dumps(current_user.name)


def keep() -> str | None:
    """Returns the desk's page that will show this request's form, if it is one to keep."""
    is_signed, name = _signer().loads_unsafe(request.form.get("typist", ""))
    if not (is_signed and site().database.read(find_user, name=name)):
        return None
    files = [(field, each.read(), each.filename) for field, each in request.files.items(multi=True)]
    size = sum(len(data) for _, data, _ in files)
    size += sum(len(field) + len(text) for field, text in request.form.items(multi=True))
    copies = MultiDict((field, FileStorage(BytesIO(data), title)) for field, data, title in files)
    address, has_page = request.full_path.rstrip("?"), request.endpoint in _OWN_PAGES
    sent = Sent(desk_page(address), request.form.copy(), copies)
    current_app.extensions["shelf"].put((name, request.path if has_page else _PAGE), size, sent)
    return address if has_page else _PAGE


@pages.get("/kept")
def show() -> ResponseReturnValue:
    return render_template("desk/kept.html", sent=sent) if (sent := take()) else redirect(desk_page(""), 303)


def take() -> Sent | None:
    shelf: Shelf = current_app.extensions["shelf"]
    return shelf.take((current_user.name, request.path)) if request.method == "GET" else None


def _signer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="typist")
