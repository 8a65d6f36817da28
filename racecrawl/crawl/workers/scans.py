"""Runs OCR in a process of its own, with limits of time and memory, so that a bad picture costs only itself."""

import os
import pickle
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from racecrawl.crawl.workers import limit_resources
from racecrawl.crawl.workers.child import GONE, Child, answer_calls
from racecrawl.extract.scans.engine import is_installed, load_engine, scan_picture
from racecrawl.items import Image, InputError, Scan

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

_MAX_MEMORY = 3 * 1024**3
_START_SECONDS = 120


class NoEngine(InputError):
    """No picture is to blame, so none counts as read."""


def can_scan(settings: "BaseSettings") -> bool:
    return settings.getbool("RACECRAWL_OCR") and is_installed()


class Scanner:
    """One picture at a time. Its child starts with the first."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._child: Child | None = None
        self._is_closed, self._busy = False, threading.Lock()

    def scan(self, image: Image) -> Scan:
        """A picture that is broken, or passes a limit, gives a Scan with no size."""
        if not self._child and not self._is_closed:
            self._child = Child("scans")
            if error := self._call(_START_SECONDS, load_engine)[1]:
                self.close()
                raise NoEngine(f"OCR does not start: {error}. Install racecrawl[ocr] again, or set RACECRAWL_OCR=0.")
        scan, _ = self._call(self._seconds, scan_picture, image)
        return scan or Scan(image.sha256)

    def close(self) -> None:
        """Another thread may be waiting for a picture."""
        self._is_closed = True
        if child := self._child:
            child.process.kill()
            with self._busy:
                child.stop()

    def _call(self, seconds: float, function: Callable[..., Any], *arguments: Any) -> tuple[Any, str | None]:
        if not (child := self._child) or self._is_closed:
            return None, "it was stopped"
        timer = threading.Timer(seconds, child.process.kill)
        if seconds:
            timer.start()
        try:
            with self._busy:
                return child.call(pickle.dumps((function, arguments)))
        except (*GONE, ValueError):  # the latter once its pipes are closed
            self._child = None
            with self._busy:
                child.stop()
            return None, "its process ended"
        finally:
            timer.cancel()


def serve(parent: int) -> None:
    # These libraries would set memory aside for a thread on each core.
    os.environ.update(dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"))
    limit_resources(_MAX_MEMORY)
    answer_calls(parent, lambda: None)
