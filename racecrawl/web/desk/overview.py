"""The four answers above the queue, for its template."""

from flask import Blueprint

from racecrawl.operations.overview import Overview, overview
from racecrawl.web.context import now, office, site

pages = Blueprint("overview", __name__)


@pages.app_template_global()
def at_a_glance() -> Overview:
    return site().database.read(overview, office(), now())
