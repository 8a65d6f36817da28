"""The settings page. A password or a robot's address goes in, and never comes out again."""

from collections.abc import Callable
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from babel.core import get_global
from babel.dates import get_day_names, get_timezone_location
from flask import Blueprint, abort, current_app, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import get_locale
from flask_babel import gettext as _
from flask_login import current_user
from sqlalchemy import Connection

from racecrawl.exchange.delivery import Recipient, addresses, recipients, split_urls
from racecrawl.exchange.delivery.plain import plain
from racecrawl.exchange.delivery.services import Refusal, deliver
from racecrawl.extract.dates.instants import DEFAULT_ZONE, clean_zone, in_zone, zone_label
from racecrawl.items import InputError
from racecrawl.operations.office import SETTINGS, change_office, clean_name, clean_url, saved_office
from racecrawl.operations.timer import routines
from racecrawl.operations.timer.schedule import OFF, clean_time, is_time
from racecrawl.reasons import Reason, in_words
from racecrawl.store.backups import backups_of
from racecrawl.store.sql import key_of
from racecrawl.web.context import now, office, site
from racecrawl.web.languages import LANGUAGES, language
from racecrawl.web.wording import reason

MAX_ADDRESSES = 30

_LIST = "<any(digest_to, roundup_to):name>"

pages = Blueprint("settings", __name__, url_prefix="/settings")


def _zone(typed: str) -> str:
    try:
        return clean_zone(typed.strip())
    except ValueError:
        raise InputError(Reason("settings/choice")) from None


def _one_of(*values: Any) -> Callable[[str], Any]:
    def read(typed: str) -> Any:
        if not (found := [value for value in values if str(value) == typed]):
            raise InputError(Reason("settings/choice"))
        return found[0]

    return read


_READERS: dict[str, Callable[[str], Any]] = {
    "name": clean_name,
    "url": clean_url,
    "zone": _zone,
    "schedule": lambda typed: clean_time(typed) if request.form.get("daily") else OFF,
    "language": _one_of(*LANGUAGES),
    "roundup_weekday": _one_of(*range(7)),
    "roundup_time": clean_time,
}


@pages.get("")
def show() -> str:
    return _page({})


@pages.post("")
def save() -> ResponseReturnValue:
    changes, problems = {}, {}
    for name in request.form.keys() & _READERS.keys() - office().given:
        try:
            changes[name] = _READERS[name](request.form[name])
        except InputError as error:
            problems[name] = reason(error)
    if problems:
        flash(_("Nothing was saved. Correct what is marked in red."), "bad")
        return _page(problems), 400
    site().database.write(change_office, current_user.name, **changes)
    flash(_("The settings are saved, and hold from now on."), "good")
    if changes.get("schedule") == OFF:
        flash(_("“Crawl by itself every day” is not ticked, so nothing will be crawled, sent or backed up."), "warn")
    return _back()


@pages.post(f"/{_LIST}/<any(robot, mail):kind>")
def add(name: str, kind: str) -> ResponseReturnValue:
    _refuse_given(name)
    typed = request.form.get
    try:
        if kind == "robot":
            urls = [addresses.robot_url(typed("webhook", ""), typed("secret", ""), typed("note", ""))]
        else:
            parts = (typed(part, "") for part in ("to", "sender", "password", "server", "port", "mode"))
            urls = addresses.mail_urls(*parts)
        _recipients(urls)
        site().database.write(_change_list, name, lambda saved: [*saved, *urls])
    except InputError as error:
        return _page({f"{name} {kind}": reason(error)}), 400
    flash(_("Added. Press “Send a test” to see whether messages arrive."), "good")
    return _back()


@pages.post(f"/{_LIST}/remove")
def remove(name: str) -> ResponseReturnValue:
    _refuse_given(name)
    url = _chosen(name)
    site().database.write(_change_list, name, lambda saved: [each for each in saved if each != url])
    flash(_("Nothing more will be sent to that address."), "good")
    return _back()


@pages.post(f"/{_LIST}/test")
def test(name: str) -> ResponseReturnValue:
    try:
        (recipient,) = _recipients([_chosen(name)])
        # Headed as the digest is, by the name that a robot may have as its keyword.
        deliver(
            recipient.service,
            plain(office().name or "racecrawl"),
            _("This is a test. Messages from this site will arrive here."),
        )
        flash(_("The test was sent. See whether it has arrived."), "good")
    except InputError as error:
        flash(reason(error), "bad")
    except Refusal as refusal:
        flash(_("The test was not sent: %(why)s.", why=in_words(str(refusal), language())), "bad")
    return _back()


def _recipients(urls: list[str]) -> list[Recipient]:
    try:
        return recipients(urls)
    except InputError:
        raise InputError(Reason("address/unusable")) from None


def _refuse_given(name: str) -> None:
    if name in office().given:
        abort(403)


def _urls(name: str) -> dict[str, str]:
    """By a key that gives nothing away, and that still means the same one after another editor's change."""
    return {key_of(f"{current_app.secret_key!s} {url}"): url for url in split_urls(getattr(office(), name))}


def _chosen(name: str) -> str:
    return _urls(name).get(request.form.get("address", "")) or abort(404, _("That address was removed already."))


def _change_list(connection: Connection, name: str, change: Callable[[tuple[str, ...]], list[str]]) -> None:
    urls = list(dict.fromkeys(change(getattr(saved_office(connection), name))))
    if len(urls) > MAX_ADDRESSES:
        raise InputError(Reason("address/too many", count=MAX_ADDRESSES))
    change_office(connection, current_user.name, **{name: urls})


def _back() -> ResponseReturnValue:
    return redirect(url_for(".show"), 303)


@cache
def _cities() -> list[str]:
    """Zones that both this machine and the translations know, each under one name."""
    known = available_timezones() & get_global("zone_territories").keys() - get_global("zone_aliases").keys()
    return sorted(zone for zone in known if not zone.startswith(("Etc/", "Antarctica/")) and "/" in zone)


def _zones() -> dict[str, str]:
    def label(zone: str) -> str:
        city = _("Beijing time") if zone == DEFAULT_ZONE else ""
        if not city and "/" in zone:
            city = get_timezone_location(zone, get_locale(), return_city=True)
        return f"{zone_label(zone, now().date())} {city}".strip()

    by_offset = sorted([*_cities(), "UTC"], key=lambda zone: in_zone(now(), zone).replace(tzinfo=None))
    return {zone: label(zone) for zone in dict.fromkeys([DEFAULT_ZONE, office().zone, *by_offset])}


def _page(problems: dict[str, str]) -> str:
    with site().database.reading() as connection:
        turns = {
            each.name: (routines.next_turn(connection, each, office(), now()), routines.last_turn(connection, each))
            for each in (routines.MORNING, routines.ROUNDUP)
        }
    lists = {
        name: {key: addresses.describe(url) for key, url in _urls(name).items()} for name in ("digest_to", "roundup_to")
    }
    return render_template(
        "desk/settings.html",
        office=office(),
        variables=SETTINGS,
        problems=problems,
        is_time=is_time(office().schedule),
        zones=_zones(),
        weekdays=dict(sorted(get_day_names(locale=get_locale()).items())),
        turns=turns,
        lists=lists,
        backups=backups_of(site().database, site().environment),
    )
