"""What the queue and a contest's form show of series."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint

from racecrawl.catalog.editing.fields import as_typed
from racecrawl.catalog.editing.forms import Shown
from racecrawl.catalog.series.choosing import choice_of
from racecrawl.catalog.series.known import all_series
from racecrawl.catalog.series.offers import OFFERED, offers_for
from racecrawl.store.browse import Filters, count_contests
from racecrawl.web.context import now, site

pages = Blueprint("series_hints", __name__)


@pages.app_template_global()
def muted_count() -> int:
    """The new contests that muted series keep out of the queue."""
    return site().database.read(count_contests, Filters.at(now(), statuses=("new",), is_muted=True))


@pages.app_template_global()
def series_choices(shown: Shown) -> dict[str, Any]:
    with site().database.reading() as connection:
        known, offers = all_series(connection), offers_for(connection, shown.contest.id)
    own = next((each for each in known if each.id == shown.contest.series_id), None)
    return {
        "known": known,
        "own": own,
        "choice": choice_of(shown.edits, shown.contest.series_id),
        "offers": [(each, as_typed(each.value)) for each in offers],
    }


def offers_taken(sent: Mapping[str, str]) -> dict[str, str]:
    """An offer's button sends the whole form, as if its value had been typed."""
    names = [name for name in OFFERED if sent.get("offer") in (name, "all")]
    return {name: sent[f"offered-{name}"] for name in names if f"offered-{name}" in sent}
