"""Carries out the routines when they are due.

It looks at the clock every few seconds, and never sleeps until a given time: the machine may be asleep itself, and the
time may be changed at the desk.
"""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from racecrawl.items import InputError
from racecrawl.operations.office import Office, read_office
from racecrawl.operations.timer import routines
from racecrawl.operations.timer.routines import MORNING, ROUNDUP, Routine, Step, Turn
from racecrawl.operations.timer.schedule import Schedule
from racecrawl.reasons import Reason
from racecrawl.store.database import Database, StoreError
from racecrawl.store.locks import Lock

logger = logging.getLogger(__name__)

_TICK_SECONDS = 2
_PATIENCE_SECONDS = 20  # at the end, with a database that does not answer

Outcome = tuple[str, list[str]]  # a step's state, and the reasons for it
Work = Callable[[Office], Outcome]


class Timer:
    """`work` has a function for each step's name."""

    def __init__(
        self, database: Database, settings: Mapping[Any, Any], work: Mapping[str, Work], clock: Callable[[], datetime]
    ) -> None:
        self._database, self._settings, self._work, self._clock = database, settings, work, clock
        self._schedules: dict[Routine, Schedule | None] = {}
        self._running: dict[Routine, tuple[threading.Thread, Lock]] = {}
        self._stopping = threading.Event()

    @contextmanager
    def ticking(self) -> Iterator[None]:
        """A turn that is cut off at the end stays unfinished, and so the next start carries it on."""
        (thread := threading.Thread(target=self._tick_on, name="timer", daemon=True)).start()
        try:
            yield
        finally:
            self._stopping.set()
            thread.join(_PATIENCE_SECONDS)

    def tick(self) -> None:
        """Starts what is due, each routine in a thread of its own."""
        self._tend_locks()
        office = self._database.read(read_office, self._settings)
        for routine in (MORNING, ROUNDUP):
            schedule, before = routine.schedule(office), self._schedules.get(routine)
            if before and before != schedule:
                self._database.write(routines.forget, routine, before)
            self._schedules[routine] = schedule
            if schedule and routine not in self._running:
                self._start_if_due(routine, schedule)

    def wait(self) -> None:
        """Until what was started has ended."""
        for thread, _ in self._running.values():
            thread.join()
        self._tend_locks()

    def _tick_on(self) -> None:
        said = None
        while not self._stopping.is_set():
            try:
                self.tick()
                said = None
            except Exception as error:  # such as a database that is down for a while
                if said != (said := str(error)):
                    logger.error("The timer will try again: %s", error, exc_info=not isinstance(error, InputError))
            self._stopping.wait(_TICK_SECONDS)

    def _tend_locks(self) -> None:
        for routine, (thread, lock) in list(self._running.items()):
            with suppress(SQLAlchemyError):  # MySQL has closed the connection, and freed the lock with it
                if thread.is_alive():
                    lock.keep_alive()
                else:
                    del self._running[routine]
                    lock.release()

    def _start_if_due(self, routine: Routine, schedule: Schedule) -> None:
        with self._database.reading() as connection:
            lock = routine.lock(connection)
            if not (routines.needs_claim(connection, routine, schedule, self._clock()) and lock.acquire()):
                return
        turn = None
        try:
            turn = self._database.write(routines.claim, routine, schedule, self._clock())
        finally:
            if not turn:
                lock.release()
        if turn:
            thread = threading.Thread(target=self._carry_out, args=(routine, turn), name=routine.name, daemon=True)
            self._running[routine] = thread, lock
            thread.start()

    def _carry_out(self, routine: Routine, turn: Turn) -> None:
        for step in filter(lambda step: step.is_unfinished, turn.steps):
            step.state = "running"
            self._save(routine, turn)
            outcome = self._try(step)
            if self._stopping.is_set():  # Ctrl+C has ended the crawl too
                return
            step.state, step.reasons = outcome
            if step.state == "failed":
                logger.error("The timer's %s failed: %s", step.name, " ".join(step.reasons))
        turn.ended_at = self._clock()
        self._save(routine, turn)

    def _try(self, step: Step) -> Outcome:
        try:
            return self._work[step.name](self._database.read(read_office, self._settings))
        except InputError as error:
            return "failed", [str(error)]
        except Exception as error:
            logger.exception("The timer's %s has a fault", step.name)
            return "failed", [Reason("timer/fault", error=type(error).__name__)]  # its words may quote an address

    def _save(self, routine: Routine, turn: Turn) -> None:
        """Until it is saved: a step that seemed unfinished would be done again, and a digest sent twice."""
        while not self._stopping.is_set():
            with suppress(StoreError):
                return self._database.write(routines.save_turn, routine, turn)
            self._stopping.wait(_TICK_SECONDS)
        return None
