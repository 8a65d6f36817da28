"""From a page to a phone: the calendar's subscription, and QR codes."""

from io import BytesIO

import segno
from flask import Blueprint, Response, abort, render_template, url_for
from flask_babel import gettext as _

from racecrawl.scope.addresses import is_this_machine
from racecrawl.scope.urls import host_of
from racecrawl.web.languages import language
from racecrawl.web.public.feeds import conditional, page_url
from racecrawl.web.public.query import absolute, filtered_url, listing, published, read_filters

blueprint = Blueprint("sharing", __name__)


def _with_choices(endpoint: str) -> str:
    """A calendar app sends no cookie, so the language is in the address beside the filters."""
    return absolute(filtered_url(endpoint, lang=language()))


@blueprint.app_template_global()
def webcal_url() -> str:
    """A calendar app subscribes to this, where it would only import the file at an http address."""
    return "webcal://" + _with_choices("feeds.ics").partition("://")[2]


@blueprint.app_template_global()
def is_only_here() -> bool:
    return is_this_machine(host_of(absolute(url_for("public.index"))))


@blueprint.get("/subscribe")
def subscribe() -> str:
    filters = read_filters()
    series = next((each.series for each in listing(filters, 1).contests), None) if filters.series_id else None
    return render_template("public/subscribe.html", filters=filters, series=series, address=_with_choices("feeds.ics"))


@blueprint.get("/subscribe/qr.png")
def subscription_code() -> Response:
    """Of the page, which every scanner opens. Not all know webcal."""
    read_filters()
    return _qr_code(_with_choices(".subscribe"))


@blueprint.get("/contests/<int:contest_id>/qr.png")
def contest_code(contest_id: int) -> Response:
    return _qr_code(page_url(published(contest_id)))


def _qr_code(url: str) -> Response:
    picture = BytesIO()
    try:
        segno.make_qr(url, error="m").save(picture, kind="png", scale=8)
    except segno.DataOverflowError:
        abort(400, _("This address is too long for a QR code."))
    return conditional(Response(picture.getvalue(), content_type="image/png"))
