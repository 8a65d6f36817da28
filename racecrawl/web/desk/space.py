"""The database's size, and freeing the pictures of old notices that are no contests."""

from datetime import date

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user

from racecrawl.items import InputError
from racecrawl.scope.rules import earliest_day
from racecrawl.store import space
from racecrawl.store.actions import record_action
from racecrawl.store.database import StoreError
from racecrawl.web.context import now, site
from racecrawl.web.wording import reason

AGES = (1, 3, 6, 12, 24)  # in months
_USUAL_AGE = 6
_WORTH_COMPACTING = 1024 * 1024

pages = Blueprint("space", __name__)


@pages.app_template_filter()
def byte_size(size: int) -> str:
    """In the units that Windows shows."""
    unit, shift = ("GB", 30) if size >> 30 else ("MB", 20) if size >> 20 else ("KB", 10)
    return f"{size / (1 << shift):.1f} {unit}"


def _age() -> tuple[int, date]:
    asked = request.values.get("months", _USUAL_AGE, type=int)
    months = asked if asked in AGES else _USUAL_AGE
    return months, earliest_day(months, now().date()) or date.min


@pages.get("/space")
def show() -> str:
    months, before = _age()
    with site().database.reading() as connection:
        usage, spare = space.usage(connection), space.spare_pictures(connection, before)
    shown = {"ages": AGES, "months": months, "before": before, "has_unused": usage.unused >= _WORTH_COMPACTING}
    return render_template("desk/space.html", usage=usage, spare=spare, **shown)


@pages.post("/space")
def free() -> ResponseReturnValue:
    months, before = _age()
    try:
        _free(before)
    except InputError as error:
        flash(reason(error), "bad")
    return redirect(url_for(".show", months=months), 303)


def _free(before: date) -> None:
    database = site().database
    was = database.read(space.database_size)
    if (freed := database.write(space.free_pictures, before)).sizes:
        subject = f"{len(freed.sizes)} ({byte_size(freed.size)})"
        database.write(record_action, current_user.name, "pictures freed", {"subject": subject})
        flash(_("Pictures freed: %(count)s.", count=len(freed.sizes)), "good")
    try:
        space.compact(database)
    except StoreError as error:
        advice = _("The database could not be made smaller. Is the disk full? It will use the empty space itself.")
        flash(f"{advice} ({error})", "warn")
    else:
        sizes = {"before": byte_size(was), "after": byte_size(database.read(space.database_size))}
        flash(_("The database went from %(before)s to %(after)s.", **sizes), "good")
