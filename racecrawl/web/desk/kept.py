"""Keeps a form that arrives after its session has ended, until its editor opens that page again.

Nothing is saved from it: the page shows it, and the editor sends it anew.
"""

import threading
from dataclasses import dataclass
from io import BytesIO

from flask import Blueprint, current_app, request
from flask_login import current_user
from itsdangerous import URLSafeSerializer
from werkzeug.datastructures import FileStorage, MultiDict

from racecrawl.store.users import find_user
from racecrawl.web.context import site

MAX_FORMS = 100
MAX_BYTES = 128 * 1024 * 1024
_PAGES = {"desk.contests.save", "desk.contests.add"}


@dataclass
class Sent:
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


def keep() -> bool:
    """Returns whether this request was such a form."""
    if request.endpoint not in _PAGES or request.method != "POST":
        return False
    is_signed, name = _signer().loads_unsafe(request.form.get("typist", ""))
    if not (is_signed and site().database.read(find_user, name=name)):
        return False
    files = [(field, BytesIO(each.read()), each.filename) for field, each in request.files.items(multi=True)]
    size = sum(len(data.getbuffer()) for _, data, _ in files) + sum(
        len(each) for values in request.form.listvalues() for each in values
    )
    sent = Sent(request.form.copy(), MultiDict((field, FileStorage(data, title)) for field, data, title in files))
    current_app.extensions["shelf"].put((name, request.path), size, sent)
    return True


def take() -> Sent | None:
    shelf: Shelf = current_app.extensions["shelf"]
    return shelf.take((current_user.name, request.path)) if request.method == "GET" else None


def _signer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="typist")
