"""Starts Python cheaply, by way of the fork server. RACECRAWL_TEST_FRESH=1 starts a new interpreter every time."""

import atexit
import json
import os
import select
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_CAN_FORK = sys.platform == "linux" and not os.environ.get("RACECRAWL_TEST_FRESH")


def plain_environment():
    """Ours, without what would change how racecrawl behaves, or have each new interpreter compile it again."""
    dropped = ("RACECRAWL_", "SCRAPY", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    kept["RACECRAWL_AUTO_RENDER"] = "0"  # or what a test sees would depend on whether a browser is installed
    kept["RACECRAWL_OCR"] = "0"  # it takes seconds for each picture
    return {name: value for name, value in kept.items() if not name.lower().endswith("_proxy")}


def python(*arguments, env=None, fresh=False, **options):
    """`python -m …` or `python -c …`, as a Popen. Unless it is `fresh`, racecrawl is imported already."""
    env = plain_environment() if env is None else env
    is_forked = _CAN_FORK and not fresh and _starts_like_the_server(env, options.get("cwd") or ".")
    return (_Forked if is_forked else subprocess.Popen)([sys.executable, *map(str, arguments)], env=env, **options)


_SERVER_ENVIRONMENT = plain_environment()


def _starts_like_the_server(env, cwd):
    """A fork cannot take other options of Python's, nor racecrawl from another checkout."""
    path = [Path(cwd, each).resolve() for each in ["", *env.get("PYTHONPATH", "").split(os.pathsep)]]
    checkout = next((each for each in path if (each / "racecrawl").is_dir()), ROOT)
    return checkout == ROOT and _read_at_start(env) == _read_at_start(_SERVER_ENVIRONMENT)


def _read_at_start(env):
    return {name: env[name] for name in env if name.startswith(("PYTHON", "LANG", "LC_")) and name != "PYTHONPATH"}


@cache
def _server():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        command = [sys.executable, "-m", "tests.support.forkserver", str(theirs.fileno())]
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "pass_fds": [theirs.fileno()]}
        process = subprocess.Popen(command, cwd=ROOT, env=_SERVER_ENVIRONMENT, **options)
    atexit.register(process.wait)
    atexit.register(ours.close)
    return ours


class _Forked(subprocess.Popen):
    """Popen makes the pipes and sends the signals. The server, whose child this is, reports the exit code."""

    def __init__(self, command, *, cwd=None, env, start_new_session=False, **options):
        assert options.keys() <= {"stdin", "stdout", "stderr", "text", "encoding", "errors", "bufsize"}, "needs fresh"
        folder = str(Path(cwd or ".").absolute())
        self._order = {"arguments": command[1:], "cwd": folder, "env": env, "new_session": start_new_session}
        super().__init__(command, **options)

    def _execute_child(self, *arguments):
        pipes = arguments[10:16]  # the reading and the writing end of each stream, or -1
        streams = [number if end == -1 else end for number, end in enumerate((pipes[0], pipes[3], pipes[5]))]
        reading, writing = os.pipe()
        socket.send_fds(_server(), [json.dumps(self._order, default=os.fspath).encode()], [*streams, writing])
        os.close(writing)
        self._close_pipe_fds(*pipes)
        self._report = os.fdopen(reading, "rb", buffering=0)
        self.pid = self._next_number()

    def _next_number(self):
        line = self._report.readline()
        assert line, "The fork server has ended. The first test that used it shows why."
        return int(line)

    def _collect(self, timeout):
        if self.returncode is None and select.select([self._report], [], [], timeout)[0]:
            with self._report:
                self.returncode = self._next_number()
        return self.returncode

    def poll(self):
        return self._collect(0)

    def wait(self, timeout=None):
        if self._collect(timeout and max(timeout, 0)) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode
