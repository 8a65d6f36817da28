"""The crawl's event loop on Windows, where Scrapy's own watches at most 512 sockets and cannot start a process."""

import asyncio
import select
import selectors
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from racecrawl.crawl.internals import AwaitedProcess

_MOST_SOCKETS = 512
_TURN_SECONDS = 0.005


class WindowsLoop(asyncio.SelectorEventLoop):
    """It works on any system, and so is tested on any."""

    def __init__(self) -> None:
        super().__init__(_Selector())

    async def subprocess_exec(self, protocol_factory: Callable[[], Any], *command: Any, **options: Any) -> Any:
        """For Playwright's driver. A pipe cannot be selected, so each gets a thread."""
        protocol = protocol_factory()
        return _Process(self, protocol, subprocess.Popen(command, **options)), protocol


class _Selector(selectors.SelectSelector):
    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        """Asks about the sockets in groups, and waits briefly on the last if none is ready."""
        keys = self.get_map()
        if len(keys) <= _MOST_SOCKETS:
            return super().select(timeout)
        watched, events = list(keys.values()), dict[int, int]()
        wait = _TURN_SECONDS if timeout is None else min(max(timeout, 0), _TURN_SECONDS)
        for start in reversed(range(0, len(watched), _MOST_SOCKETS)):
            group = watched[start : start + _MOST_SOCKETS]
            readers = [key.fd for key in group if key.events & selectors.EVENT_READ]
            writers = [key.fd for key in group if key.events & selectors.EVENT_WRITE]
            # Windows reports a refused connection in the third list.
            readable, writable, failed = select.select(readers, writers, writers, 0 if start or events else wait)
            for ready, event in ((readable, selectors.EVENT_READ), (writable + failed, selectors.EVENT_WRITE)):
                events.update({fd: events.get(fd, 0) | event for fd in ready})
        return [(keys[fd], event) for fd, event in events.items()]


class _Process(AwaitedProcess):
    def __init__(self, loop: asyncio.AbstractEventLoop, protocol: Any, process: subprocess.Popen[bytes]) -> None:
        super().__init__()
        self._loop, self._protocol, self._process = loop, protocol, process
        outputs = {fd: pipe for fd, pipe in ((1, process.stdout), (2, process.stderr)) if pipe}
        self._pipes: dict[int, asyncio.BaseTransport] = {fd: _Output() for fd in outputs}
        if process.stdin:
            self._pipes[0] = _Input(process.stdin)
        protocol.connection_made(self)
        for fd, pipe in outputs.items():
            _in_thread(self._read, fd, pipe)
        _in_thread(self._watch)

    def get_pid(self) -> int:
        return self._process.pid

    def get_returncode(self) -> int | None:
        return self._process.returncode

    def get_pipe_transport(self, fd: int) -> asyncio.BaseTransport | None:
        return self._pipes.get(fd)

    def terminate(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        for pipe in self._pipes.values():
            pipe.close()

    def _read(self, fd: int, pipe: Any) -> None:
        with suppress(OSError), pipe:
            while data := pipe.read1(65_536):
                self._tell(self._protocol.pipe_data_received, fd, data)
        self._tell(self._protocol.pipe_connection_lost, fd, None)

    def _watch(self) -> None:
        self._process.wait()
        self._tell(self._protocol.process_exited)
        self._tell(self.exited.set)

    def _tell(self, callback: Callable[..., object], *arguments: Any) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(callback, *arguments)


class _Output(asyncio.ReadTransport):
    """Its thread reads to the end. A stream whose transport cannot pause takes all that comes."""

    def close(self) -> None:
        pass


class _Input(asyncio.WriteTransport):
    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__()
        self._waiting: SimpleQueue[bytes | None] = SimpleQueue()
        self._is_closing = False
        _in_thread(self._write, pipe)

    def write(self, data: Any) -> None:
        self._waiting.put(bytes(data))

    def is_closing(self) -> bool:
        return self._is_closing

    def close(self) -> None:
        self._is_closing = True
        self._waiting.put(None)

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # that the process has died shows in its output
            for data in iter(self._waiting.get, None):
                pipe.write(data)
                pipe.flush()


def _in_thread(function: Callable[..., None], *arguments: Any) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()
