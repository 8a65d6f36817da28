"""Limits how often a password may be tried."""

import math
import threading
import time
from collections.abc import Callable, Hashable, Mapping

WINDOW_SECONDS = 300


class Throttle:
    """A try counts from its start, so that many at once get no further than one after another."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._tries: dict[Hashable, list[float]] = {}  # the key that was tried longest ago comes first

    def admit(self, limits: Mapping[Hashable, int]) -> int:
        """Count a try under each key and return 0, or return the seconds to wait. A refused try does not count."""
        with self._lock:
            now = self._clock()
            start = now - WINDOW_SECONDS
            while self._tries and max(self._tries[oldest := next(iter(self._tries))], default=start) <= start:
                del self._tries[oldest]
            recent = {key: [each for each in self._tries.get(key, []) if each > start] for key in limits}
            if waits := [tries[0] - start for key, tries in recent.items() if len(tries) >= limits[key]]:
                return math.ceil(max(waits))
            for key, tries in recent.items():
                self._tries.pop(key, None)
                self._tries[key] = [*tries, now]
            return 0

    def forgive(self, limits: Mapping[Hashable, int]) -> None:
        """Take back a try that was right."""
        with self._lock:
            for key in limits:
                del self._tries.get(key, [])[-1:]
