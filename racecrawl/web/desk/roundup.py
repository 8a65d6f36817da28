"""The students' round-up, to copy into a group chat or an article."""

from datetime import timedelta

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from racecrawl.exchange.roundup import GROUPINGS, NEW_FOR, make_roundup
from racecrawl.exchange.roundup.text import RoundupText
from racecrawl.operations.office import save_office
from racecrawl.store.sql import utc_now
from racecrawl.web.context import now, office, site
from racecrawl.web.languages import LANGUAGES
from racecrawl.web.security import allow_style_attributes

pages = Blueprint("roundup", __name__)

_DAYS = ("1", "3", "7", "14", "30")


def _chosen(name: str, choices: tuple[str, ...], default: str) -> str:
    return value if (value := request.values.get(name, "")) in choices else default


@pages.get("/roundup")
def show() -> Response:
    chosen = {
        "by": _chosen("by", GROUPINGS, office().roundup_by),
        "days": _chosen("days", _DAYS, str(NEW_FOR.days)),
        "words": _chosen("words", LANGUAGES, office().language),
        "form": _chosen("form", ("text", "html"), "text"),
    }
    period = utc_now() - timedelta(days=int(chosen["days"])), utc_now() + timedelta(seconds=1)
    roundup = site().database.read(make_roundup, *period, now(), site().lexicon, chosen["by"])
    text = RoundupText(roundup, site().name, site().url, chosen["words"])
    page = render_template("desk/roundup.html", roundup=text, chosen=chosen, days=_DAYS, office=office())
    return allow_style_attributes(Response(page))


@pages.post("/roundup")
def keep_grouping() -> ResponseReturnValue:
    site().database.write(save_office, roundup_by=_chosen("by", GROUPINGS, office().roundup_by))
    flash(_("From now on the round-up is grouped this way."), "good")
    return redirect(url_for(".show"), 303)
