"""What templates use to put a contest's fields and a crawl's reasons into words."""

import re
from datetime import date, datetime
from urllib.parse import urlencode

from flask import Flask, request
from flask_babel import format_date, gettext

from racecrawl.catalog import closing
from racecrawl.catalog.editing.fields import LEVEL_LABELS
from racecrawl.catalog.later import standing
from racecrawl.extract.dates.instants import in_zone, instant, zone_label
from racecrawl.extract.facts.category import category_labels
from racecrawl.items import Contest, LevelDeadline
from racecrawl.operations import times
from racecrawl.reasons import in_words
from racecrawl.scope.urls import host_of, is_http
from racecrawl.store.browse import CLOSING_WITHIN
from racecrawl.web.context import now, site
from racecrawl.web.languages import language


def site_title() -> str:
    return site().name or str(gettext("Contest Board"))


def categories() -> dict[str, str]:
    is_english = language() == "en"
    return {key: names[is_english] for key, names in category_labels(site().lexicon).items()}


def levels() -> dict[str, str]:
    is_english = language() == "en"
    return {key: names[is_english] for key, names in LEVEL_LABELS.items()}


def day(value: date | None) -> str:
    return str(format_date(value, "y年M月d日" if language() == "zh" else "d MMM y")) if value else ""


def month(value: date, *, with_year: bool = True) -> str:
    patterns = ("y年M月", "MMMM y") if with_year else ("M月", "MMM")
    return str(format_date(value, patterns[language() == "en"]))


def weekday(value: date) -> str:
    return str(format_date(value, "EEE"))


def in_site_zone(moment: datetime | str) -> datetime:
    """Of a time in UTC. The site's zone is that of the daily crawl, and need not be this machine's."""
    return times.from_utc(moment, now().tzinfo)


def local_time(moment: datetime | str | None) -> str | None:
    return times.local_time(moment, now().tzinfo)


def zone_words(value: date, time: str | None, zone: str | None) -> str:
    """The zone that a notice names, and the same moment in the site's own."""
    if not zone:
        return ""
    label = zone_label(zone, value, time)
    if not time:
        return label
    local = in_zone(instant(value, time, zone), site().zone)
    own = zone_label(site().zone, local.date(), f"{local:%H:%M}")
    return label if own == label else f"{label} ({day(local.date())} {local:%H:%M} {own})"


def reason(why: object) -> str:
    """A Reason, an exception or plain text, to stand on its own."""
    words = in_words(str(why or ""), "zh" if language() == "zh" else "desk")
    return re.sub(r"(?m)^(?:it|its|the|no|not|only)\b", lambda word: word[0].title(), words)


def next_deadline(contest: Contest) -> LevelDeadline | None:
    """The first that has not passed, or else the last."""
    return closing.upcoming_deadline(contest, now()) or next(reversed(closing.deadlines_of(contest)), None)


def deadline_label(level: str | None) -> str:
    return str(gettext("%(level)s deadline", level=levels()[level]) if level in levels() else gettext("Deadline"))


def days_until(value: date, time: str | None = None, zone: str | None = None) -> int | None:
    return closing.days_left(value, time, zone, now())


def here(**changes: object) -> str:
    """This page with other parameters. None removes one."""
    parameters = {name: value for name, value in (request.args.to_dict() | changes).items() if value not in (None, "")}
    return f"?{urlencode(parameters)}"


def install(app: Flask) -> None:
    app.jinja_env.globals |= {
        "site": site,
        "site_title": site_title,
        "next_deadline": next_deadline,
        "categories": categories,
        "levels": levels,
        "here": here,
        "zone_words": zone_words,
        "today": lambda: now().date(),
        "days_until": days_until,
        "deadlines_of": closing.deadlines_of,
        "moves_to": standing.moves_to,
        "cancellation_of": standing.cancellation_of,
        "deadline_label": deadline_label,
        "closing_days": CLOSING_WITHIN.days,
    }
    app.jinja_env.filters |= {"day": day, "month": month, "weekday": weekday, "host": host_of, "reason": reason}
    app.jinja_env.filters |= {"in_site_zone": in_site_zone, "local_time": local_time}
    app.jinja_env.tests["open"] = lambda contest: closing.is_open(contest, now())
    app.jinja_env.tests["web_address"] = lambda url: bool(url) and is_http(url)
