"""The timer's two routines, the morning and the weekly round-up: when each is due, and how it last went.

This is kept in the database, so that it outlasts a restart, and so that several servers agree on it.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from racecrawl.operations.office import Office
from racecrawl.operations.timer.schedule import Schedule, daily, weekly
from racecrawl.reasons import Reason, pack, unpack
from racecrawl.store.locks import Lock
from racecrawl.store.values import first_value, get_value, set_value

REACHED_NOBODY = Reason("timer/reached nobody")
_SECOND_TRY_AFTER = timedelta(minutes=15)
_CLOCK_SET_BACK = timedelta(days=1)  # more than two servers' clocks would differ


@dataclass
class Step:
    name: str
    state: str = "waiting"  # then running; at last done, skipped, failed or stopped. Or interrupted with its server
    reasons: list[str] = field(default_factory=list)  # why it was skipped, or failed

    @property
    def is_unfinished(self) -> bool:
        return self.state in ("waiting", "running")


@dataclass
class Turn:
    """One time that a routine was carried out."""

    started_at: datetime  # in UTC
    steps: list[Step]
    ended_at: datetime | None = None
    is_second_try: bool = False

    @property
    def is_running(self) -> bool:
        return any(step.is_unfinished for step in self.steps)

    def needs_second_try(self, now: datetime) -> bool:
        """If it reached nobody. A machine that has just started or woken is often not on the network yet."""
        states = {step.name: step.state for step in self.steps}
        is_offline = states.get("crawl") == "failed" and states.get("digest") != "done"
        is_offline |= any(REACHED_NOBODY in step.reasons for step in self.steps)
        return is_offline and not self.is_second_try and now >= (self.ended_at or now) + _SECOND_TRY_AFTER


@dataclass(frozen=True)
class Routine:
    name: str
    steps: tuple[str, ...]
    schedule: Callable[[Office], Schedule | None]

    def lock(self, connection: Connection) -> Lock:
        """Held by the server that is carrying it out."""
        return Lock(connection.engine, f"timer-{self.name}")


MORNING = Routine("morning", ("crawl", "digest", "backup"), lambda office: daily(office.schedule, office.zone))
ROUNDUP = Routine(
    "roundup",
    ("roundup",),
    lambda office: weekly(office.roundup_weekday, office.roundup_time, office.zone) if office.roundup_to else None,
)


def next_turn(connection: Connection, routine: Routine, office: Office, now: datetime) -> datetime | None:
    """In the site's zone. None if it is off, and a time that has passed if it is about to be made up for."""
    if not (schedule := routine.schedule(office)):
        return None
    return schedule.after(_since(_state(connection, routine), schedule, now) or now)


def last_turn(connection: Connection, routine: Routine) -> Turn | None:
    turn = _turn(_state(connection, routine))
    if turn and turn.is_running and not routine.lock(connection).is_taken(connection):
        turn = _turn(_state(connection, routine)) or turn  # it may have ended just now
        for step in turn.steps:
            step.state = "interrupted" if step.is_unfinished else step.state
    return turn


def needs_claim(connection: Connection, routine: Routine, schedule: Schedule, now: datetime) -> bool:
    """Whether `claim` has anything to do. It only reads, so it can be asked often."""
    state = _state(connection, routine)
    since, turn = _since(state, schedule, now), _turn(state)
    return not since or schedule.falls(since, now) or bool(turn and (turn.is_running or turn.needs_second_try(now)))


def claim(connection: Connection, routine: Routine, schedule: Schedule, now: datetime) -> Turn | None:
    """With the routine's lock held: a new turn, however many were missed, or else the rest of an interrupted one."""
    state = _state(connection, routine, lock=True)
    since, turn = _since(state, schedule, now), _turn(state)
    if not since:  # nothing was missed before a time was chosen
        state["since"][str(schedule)] = now.isoformat()
    elif schedule.falls(since, now):
        turn = Turn(now, [Step(name) for name in routine.steps])
        state = {"since": dict.fromkeys(state["since"], now.isoformat()), "last": _record(turn)}
    elif turn and turn.needs_second_try(now):
        turn = Turn(now, [Step(name) for name in routine.steps], is_second_try=True)
        state["last"] = _record(turn)
    set_value(connection, _name(routine), state)
    return turn if turn and turn.is_running else None


def forget(connection: Connection, routine: Routine, schedule: Schedule) -> None:
    """Once it no longer holds, so that it has missed nothing if it is chosen again."""
    state = _state(connection, routine, lock=True)
    state["since"].pop(str(schedule), None)
    set_value(connection, _name(routine), state)


def save_turn(connection: Connection, routine: Routine, turn: Turn) -> None:
    set_value(connection, _name(routine), _state(connection, routine, lock=True) | {"last": _record(turn)})


def _name(routine: Routine) -> str:
    return f"timer {routine.name}"


def _state(connection: Connection, routine: Routine, *, lock: bool = False) -> dict[str, Any]:
    """`since` is the moment up to which nothing is owed: for each schedule, since two servers may be given two."""
    empty: dict[str, Any] = {"since": {}, "last": None}
    if lock:
        first_value(connection, _name(routine), empty)
    return get_value(connection, _name(routine), lock=lock) or empty


def _since(state: dict[str, Any], schedule: Schedule, now: datetime) -> datetime | None:
    since = _moment(state["since"].get(str(schedule)))
    return since if since and since < now + _CLOCK_SET_BACK else None


def _moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _record(turn: Turn) -> dict[str, Any]:
    steps = [pack(asdict(step)) for step in turn.steps]
    return {
        "started_at": turn.started_at.isoformat(),
        "ended_at": turn.ended_at and turn.ended_at.isoformat(),
        "steps": steps,
        "is_second_try": turn.is_second_try,
    }


def _turn(state: dict[str, Any]) -> Turn | None:
    if not (last := state["last"]):
        return None
    steps = [Step(**unpack(each)) for each in last["steps"]]
    return Turn(datetime.fromisoformat(last["started_at"]), steps, _moment(last["ended_at"]), last["is_second_try"])
