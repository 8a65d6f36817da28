"""Serves one board on each of many loopback hosts, with as little CPU as it can."""

import asyncio
import multiprocessing
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from multiprocessing.connection import Connection

from PIL import Image

from benchmarks.crawling.pages import list_page, made_up_article

_PAGE = re.compile(rb"GET /(article|board)/(\d+)\.htm ")
_PICTURE = re.compile(rb"(?i)GET \S+\.(?:png|jpe?g|gif|webp)\b")


@dataclass
class Sites:
    hosts: int
    articles_each: int
    saved: list[bytes] = field(default_factory=list)  # made-up articles are served if there are none
    stalled: int = 0  # further hosts, which accept connections and never answer


@dataclass
class Served:
    seeds: list[str]
    _control: Connection

    def take_times(self) -> list[float]:
        """When each request since the last call arrived, as `time.time()`."""
        self._control.send("times")
        return self._control.recv()


class _Http(asyncio.Protocol):
    def __init__(self, sites: Sites, host: int, picture: bytes, times: list[float]) -> None:
        self._sites, self._host, self._picture, self._times = sites, host, picture, times
        self._received = b""

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        *requests, self._received = (self._received + data).split(b"\r\n\r\n")
        for request in requests if self._host < self._sites.hosts else ():
            self._times.append(time.time())
            status, kind, body = self._answer(request)
            head = f"HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
            self._transport.write(head.encode() + body)

    def _answer(self, request: bytes) -> tuple[int, str, bytes]:
        count, saved = self._sites.articles_each, self._sites.saved
        first = self._host * count
        if match := _PAGE.match(request):
            number = int(match[2])
            if match[1] == b"board":
                return 200, "text/html", list_page(number, first, count)
            if first <= number < first + count:
                return 200, "text/html", saved[number % len(saved)] if saved else made_up_article(number)
        return (200, "image/png", self._picture) if _PICTURE.match(request) else (404, "text/plain", b"Not found")


async def _serve(sites: Sites, control: Connection) -> None:
    loop, picture, times, seeds = asyncio.get_running_loop(), BytesIO(), [], []
    Image.new("RGB", (600, 400), "teal").save(picture, "PNG")
    for host in range(sites.hosts + sites.stalled):
        address = f"127.0.{1 + host // 250}.{1 + host % 250}"
        server = await loop.create_server(lambda host=host: _Http(sites, host, picture.getvalue(), times), address, 0)
        seeds.append(f"http://{address}:{server.sockets[0].getsockname()[1]}/board/1.htm")
    control.send(seeds[::-1])  # stalled hosts first
    while await asyncio.to_thread(control.recv):
        control.send(times.copy())
        times.clear()


def _main(sites: Sites, control: Connection) -> None:
    asyncio.run(_serve(sites, control))


@contextmanager
def serving(sites: Sites) -> Iterator[Served]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_main, args=(sites, theirs), daemon=True)
    process.start()
    try:
        yield Served(ours.recv(), ours)
    finally:
        process.kill()
        process.join()
