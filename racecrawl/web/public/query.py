"""The parameters that every public list takes, and the only two ways in which public views reach contests."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NoReturn

from flask import abort, redirect, request, url_for
from flask_babel import gettext as _

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing.fields import FieldError, clean_fields
from racecrawl.catalog.series.editing import clean_grade
from racecrawl.catalog.series.finding import grade_rank
from racecrawl.catalog.series.known import all_series, series_index
from racecrawl.items import Contest
from racecrawl.store.browse import MAX_QUERY, STATES, Filters, page_of_contests
from racecrawl.store.series import grades_in_use
from racecrawl.web.context import now, site
from racecrawl.web.paging import MAX_PAGE, last_page
from racecrawl.web.search import searched
from racecrawl.web.wording import categories, here, levels

_FILTERS = ("q", "category", "level", "grade", "series", "state", "from", "until")
_ORDERS = ("urgent", "best", "latest", "id")
_MAX_SERIES = 999_999_999


@dataclass
class Listing:
    contests: list[Contest]
    total: int
    page: int
    size: int

    @property
    def last_page(self) -> int:
        return last_page(self.total, self.size)

    @property
    def has_next(self) -> bool:
        return self.page * self.size < self.total


def _given(name: str) -> str:
    return request.args.get(name, "").strip()


def _refuse_choice(name: str, choices: Collection[str]) -> NoReturn:
    abort(400, _("“%(name)s” must be one of: %(choices)s.", name=name, choices=", ".join(choices)))


def _choice(name: str, choices: Collection[str]) -> str | None:
    if (value := _given(name).lower()) and value not in choices:
        _refuse_choice(name, choices)
    return value or None


def _field(name: str, field: str, choices: Collection[str] = ()) -> Any:
    """Read as the desk reads that field, so a label or another spelling of a date serves too."""
    try:
        return clean_fields({field: _given(name)}, site().lexicon)[field]
    except FieldError:
        if choices:
            _refuse_choice(name, choices)
        abort(400, _("“%(name)s” must be a date, such as 2026-05-20.", name=name))


def number(name: str, default: int, most: int) -> int:
    value = _given(name) or str(default)
    if not (value.isdecimal() and len(value) < 10 and 1 <= int(value) <= most):
        abort(400, _("“%(name)s” must be a number from 1 to %(most)s.", name=name, most=most))
    return int(value)


def _series_id() -> int | None:
    if not (given := _given("series")):
        return None
    if given.isdecimal():
        series_id = number("series", 1, _MAX_SERIES)
        home = site().database.read(series_index).get(series_id)  # a subscription outlasts a join
        return home.id if home else series_id
    with site().database.reading() as connection:
        named = (each for each in all_series(connection) if each.name == given)
        found = next(named, None) or series_index(connection).match(given[:MAX_QUERY])
    if not found:
        abort(400, _("“series” must be the number or the name of one series."))
    return found.id


def grade_choices(filters: Filters) -> dict[str, str]:
    """Those of published contests, and the one in force."""
    found = [*site().database.read(grades_in_use, filters.statuses), *filter(None, [filters.grade])]
    return {each: each for each in sorted(found, key=grade_rank)}


def read_filters() -> Filters:
    state = _choice("state", (*STATES, "all"))
    filters = Filters.at(
        now(),
        query=_given("q") or None,
        category=_field("category", "category", categories()),
        level=_field("level", "level", levels()),
        state=None if state == "all" else state,
        due_from=_field("from", "deadline"),
        due_until=_field("until", "deadline"),
        statuses=("published",),
        series_id=_series_id(),
        grade=clean_grade(_given("grade")) or None,
    )
    return searched(filters)


def filtered_url(endpoint: str, **changes: Any) -> str:
    """Another view with this one's filters. None removes one."""
    given = set(request.args)
    values: dict[str, Any] = {name: _given(name) if name in given else None for name in _FILTERS} | changes
    return url_for(endpoint, **{name: value for name, value in values.items() if value})


def absolute(path: str) -> str:
    return (site().url or request.host_url.rstrip("/")) + path


def listing(filters: Filters, size: int, *, order: str = "urgent", with_text: bool = False) -> Listing:
    page, order = number("page", 1, MAX_PAGE), _choice("order", _ORDERS) or order
    with site().database.reading() as connection:
        ids, total = page_of_contests(connection, filters, order, (page - 1) * size, size)
        contests = load_contests(connection, ids, with_text=with_text)
    # An editor may have withdrawn one between the two queries.
    return Listing([each for each in contests if each.status == "published"], total, page, size)


def published(contest_id: int, *, with_text: bool = False) -> Contest:
    """Otherwise the request ends: with a redirect if it was merged into a published contest, or else as not found."""
    wanted, seen = contest_id, set()
    with site().database.reading() as connection:
        while (found := load_contests(connection, [wanted], with_text=with_text)) and found[0].status == "merged":
            seen.add(wanted)
            if (wanted := found[0].merged_into or 0) in seen:
                break
    if not found or found[0].status != "published":
        abort(404)
    if wanted != contest_id:  # not for good, since a merge can be undone
        path = url_for(str(request.endpoint), **{**(request.view_args or {}), "contest_id": wanted})
        abort(redirect(path + here().rstrip("?")))
    return found[0]
