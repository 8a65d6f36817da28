"""The notices that the second reader may be asked about, and the day's count of questions."""

from datetime import date, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, func, or_, select

from racecrawl.extract.second import LEAST_PROBABILITY
from racecrawl.store.contests import lock_catalog
from racecrawl.store.tables import notices, race
from racecrawl.store.values import get_value, set_value

_TALLY = "second reader"
_RECENT = timedelta(days=90)


def _awaits_review() -> ColumnElement[bool]:
    is_new = select(race.c.id).where(race.c.id == notices.c.race_id, race.c.status == "new").exists()
    return or_(and_(notices.c.race_id.is_(None), ~notices.c.is_dismissed), is_new)


def unanswered_ids(connection: Connection, today: date) -> list[int]:
    """Calls first, and the newest first, since the cap may leave some for another day."""
    is_call, details = notices.c.kind == "contest", notices.c.details
    since = today - _RECENT
    is_undated_but_recent = and_(notices.c.published.is_(None), func.date(notices.c.updated_at) >= since.isoformat())
    query = select(notices.c.id).where(
        or_(notices.c.deadline >= today, notices.c.published >= since, is_undated_but_recent),
        or_(is_call, notices.c.contest_probability >= LEAST_PROBABILITY),
        details["is_sure"].as_boolean().is_not(True),
        details["second_reading", "reader"].as_string().is_(None),
        _awaits_review(),
    )
    return list(connection.scalars(query.order_by(is_call.desc(), notices.c.published.desc(), notices.c.id.desc())))


def unreviewed_row(connection: Connection, notice_id: int, *, lock: bool = False) -> Row[Any] | None:
    """None once it is gone, or an editor has decided on it."""
    query = select(notices).where(notices.c.id == notice_id, _awaits_review())
    return connection.execute(query.with_for_update() if lock else query).first()


def _tally(connection: Connection, today: date) -> dict[str, Any]:
    lock_catalog(connection)
    tally: dict[str, Any] = get_value(connection, _TALLY, lock=True) or {}
    return tally if tally.get("day") == today.isoformat() else {"day": today.isoformat(), "count": 0, "asked": []}


def count_question(connection: Connection, name: str, today: date, cap: int) -> bool | None:
    """Whether it is ours to ask: another crawl may be at it. None once the day's cap is reached."""
    tally = _tally(connection, today)
    if name in tally["asked"]:
        return False
    if tally["count"] >= cap:
        return None
    set_value(connection, _TALLY, tally | {"count": tally["count"] + 1, "asked": [*tally["asked"], name]})
    return True


def give_back(connection: Connection, name: str, today: date) -> None:
    """It may be asked again. It stays in the count, since a server may charge for a question that timed out."""
    tally = _tally(connection, today)
    set_value(connection, _TALLY, tally | {"asked": [each for each in tally["asked"] if each != name]})
