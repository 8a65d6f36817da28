"""The series that an editor chooses on a contest's form: an id, NONE, or a blank that lets the title decide."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection

from racecrawl.catalog.editing.fields import FieldError
from racecrawl.catalog.series.known import get_series, series_index
from racecrawl.store.series import save_series, series_rows

NONE = "none"


def choice_of(edits: Mapping[str, Any], series_id: int | None) -> str:
    """`series_id` is the contest's own, which differs from the edit once that series is joined or deleted."""
    return str(series_id or NONE) if "series_id" in edits else ""


def edit_for(connection: Connection, choice: str) -> dict[str, int | None]:
    """For `review.edit`. It is empty where the title is to decide. Raises FieldError."""
    if choice in ("", NONE):
        return {"series_id": None} if choice else {}
    if not (choice.isdecimal() and len(choice) < 19 and (series := get_series(connection, int(choice)))):
        raise FieldError("series", "That series has been deleted meanwhile.")
    if series.id not in series_index(connection).series:  # a formed one now lasts, whether or not its name recurs
        save_series(connection, series.id, series_rows(connection, [series.id])[series.id].fields)
    return {"series_id": series.id}
