"""Both ends of a child that answers pickled calls, one at a time, until its standard input closes."""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from racecrawl.crawl.workers import child_command
from racecrawl.memory import collect_less

# What either end sees when the other has died.
GONE = (EOFError, OSError, pickle.UnpicklingError)
_PR_SET_PDEATHSIG = 1


class Child:
    """On Linux it dies with the thread that made it. Elsewhere it first finishes the call under way."""

    def __init__(self, module: str) -> None:
        command = child_command(module, os.getpid())
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def call(self, message: bytes) -> tuple[Any, str | None]:
        """`message` holds a function and its arguments. Returns the result, or what was raised."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(message)
        self.process.stdin.flush()
        answer: tuple[Any, str | None] = pickle.load(self.process.stdout)
        return answer

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError, ValueError):
            self.process.communicate()


def answer_calls(parent: int, warm_up: Callable[[], object]) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            return
    calls, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    warm_up()
    collect_less()
    try:
        while True:
            function, arguments = pickle.load(calls)
            try:
                answer = pickle.dumps((function(*arguments), None))
            except Exception as error:
                answer = pickle.dumps((None, repr(error)))
            answers.write(answer)
            answers.flush()
    except GONE:
        os._exit(0)  # a flush at exit would fail aloud
