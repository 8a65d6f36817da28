"""Makes one series of two, as when a contest has been renamed."""

from dataclasses import replace

from sqlalchemy import Connection

from racecrawl.catalog.editing.fields import FieldError
from racecrawl.catalog.editing.review import ReviewError
from racecrawl.catalog.matching.series import Series
from racecrawl.catalog.series.assign import columns_of
from racecrawl.catalog.series.editing import changes_to, clean_series, store_changes
from racecrawl.catalog.series.known import get_series
from racecrawl.catalog.series.upkeep import rematch
from racecrawl.store.actions import record_action
from racecrawl.store.contests import lock_catalog
from racecrawl.store.series import set_series_columns


def joined(kept: Series, other: Series) -> Series:
    """What `kept` becomes. It takes the other's names and note, and whatever it lacks."""
    # A formed series' name may be any school's, so it must not become one that titles are matched to.
    names = [*kept.aliases, *([] if other.is_formed else [other.name]), *other.aliases]
    notes = dict.fromkeys(filter(None, [kept.note, other.note]))
    try:
        both = clean_series({"aliases": [each for each in names if each != kept.name], "note": "\n".join(notes)})
    except FieldError:
        raise ReviewError("Together they have too many names, or too long a note. Shorten one first.") from None
    return replace(
        kept,
        aliases=tuple(both["aliases"]),
        note=both["note"],
        site=kept.site or other.site,
        grade=kept.grade or other.grade,
        is_national=kept.is_national or other.is_national,
    )


def pair_to_join(connection: Connection, kept_id: int, other_id: int) -> tuple[Series, Series]:
    if kept_id == other_id:
        raise ReviewError("Choose two different series to join.")
    kept, other = get_series(connection, kept_id), get_series(connection, other_id)
    if not kept or not other:
        raise ReviewError("That series has been deleted meanwhile.")
    return kept, other


def join_series(connection: Connection, user: str, kept_id: int, other_id: int) -> None:
    """The other's contests, its later editions and its address go to the one that is kept."""
    lock_catalog(connection)
    kept, other = pair_to_join(connection, kept_id, other_id)
    result = joined(kept, other)
    store_changes(connection, kept_id, changes_to(kept, vars(result) | {"aliases": list(result.aliases)}))
    store_changes(connection, other_id, {"joined_to": kept_id}, "joined")
    for series_id in (kept_id, other_id):
        set_series_columns(connection, series_id, columns_of(result))
    rematch(connection)
    entry = {"subject": f"{other.name} → {kept.name}", "detail": {"series_id": kept_id, "other_id": other_id}}
    record_action(connection, user, "join_series", entry)
