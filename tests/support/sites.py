"""Real HTTP servers on loopback, with a log of what was asked of them."""

import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Hit:
    method: str
    path: str
    headers: Message
    body: bytes
    time: float


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    delay: float = 0


class Site:
    def __init__(self, host="127.0.0.1", tls=None):
        self.replies: dict[str, Reply | Callable[[Hit], Reply]] = {}
        self.default = Reply("Not found", 404)
        self.hits: list[Hit] = []
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, path, body="", **options):
        """`body` is text, bytes, or a function from a Hit to a Reply. Returns the URL."""
        self.replies[path] = body if callable(body) else Reply(body, **options)
        return self.url(path)

    def redirect(self, path, target, status=302):
        return self.add(path, status=status, headers={"Location": target})

    def url(self, path="/"):
        return self.origin + path

    @property
    def log(self):
        return [hit.path for hit in self.hits]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Crawls that tests kill leave broken connections."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hit = Hit(self.command, self.path, self.headers, sent, time.monotonic())
        site.hits.append(hit)
        reply = site.replies.get(self.path) or site.replies.get(self.path.partition("?")[0], site.default)
        reply = reply(hit) if callable(reply) else reply
        time.sleep(reply.delay)
        is_unchanged = reply.headers.get("ETag", "") == self.headers.get("If-None-Match")
        body = b"" if is_unchanged else reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(304 if is_unchanged else reply.status)
        for name, value in {"Content-Type": reply.content_type, "Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def make_site():
    with contextlib.ExitStack() as stack:
        yield lambda *args, **kwargs: stack.enter_context(contextlib.closing(Site(*args, **kwargs)))


@pytest.fixture
def site(make_site):
    return make_site()
