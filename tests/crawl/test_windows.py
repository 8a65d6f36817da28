"""Windows's limits, imitated. tests/wine has the checks with its own Python."""

import asyncio
import select
import selectors
import socket
import ssl
import sys
from contextlib import ExitStack

import pytest
from OpenSSL import SSL, crypto

from racecrawl.crawl import loop
from racecrawl.downloads.browser import system_browser
from racecrawl.downloads.tls import load_roots
from tests.crawl.test_rendering import APP, add_app_page, chromium  # noqa: F401
from tests.support.certificates import Certificate
from tests.support.cli import IMPATIENT
from tests.support.pages import add_board, article
from tests.support.processes import python

# scrapy-playwright is told that this is Windows, and Python's selector loop starts no process, as it does not there.
AS_ON_WINDOWS = """
import asyncio, platform, sys
from racecrawl.__main__ import main
platform.system = lambda: "Windows"
asyncio.SelectorEventLoop._make_subprocess_transport = asyncio.BaseEventLoop._make_subprocess_transport
main()
"""


def render_as_on_windows(racecrawl, seed, *arguments):
    command = ["crawl", "race", "-a", f"seeds={seed}", "-a", "render=1", *IMPATIENT, *arguments]
    log = racecrawl.folder / "log"
    with log.open("w") as errors:
        process = python("-c", AS_ON_WINDOWS, *command, env=racecrawl.env, cwd=racecrawl.folder, stderr=errors)
    try:
        return process.wait(240), log.read_text("utf-8")
    finally:
        process.kill()


@pytest.mark.slow
@pytest.mark.usefixtures("chromium")
def test_a_page_is_rendered(racecrawl, site):
    site.add("/app.js", APP + " " * 2_000_000, content_type="text/javascript")  # more than a pipe holds
    seed = add_app_page(site, "/info/1.htm", article())
    status, log = render_as_on_windows(racecrawl, seed, "-s", "ASYNCIO_EVENT_LOOP=racecrawl.crawl.loop.WindowsLoop")
    assert status == 0 and "Traceback" not in log and "separate thread" not in log, log
    assert racecrawl.notices()[seed]["deadline"] == "2031-05-20"


@pytest.mark.slow
def test_a_driver_that_cannot_start_fails_the_crawl(racecrawl, site):
    status, log = render_as_on_windows(racecrawl, add_board(site, 1))
    assert status == 1 and log.count("Cannot render") == 1, log


def test_a_child_is_fed_read_and_awaited():
    async def echo(data):
        program = "import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer); sys.exit(3)"
        child = await asyncio.create_subprocess_exec(sys.executable, "-Ic", program, stdin=-1, stdout=-1)
        return (await child.communicate(data))[0], child.returncode

    with asyncio.Runner(loop_factory=loop.WindowsLoop) as runner:
        assert runner.run(echo(data := bytes(range(256)) * 4000)) == (data, 3)


def test_more_sockets_are_watched_than_select_takes(monkeypatch):
    def limited(*arguments, real=select.select):
        if max(map(len, arguments[:3])) > 8:
            raise ValueError("too many file descriptors in select()")
        return real(*arguments)

    monkeypatch.setattr(loop, "_MOST_SOCKETS", 8)
    monkeypatch.setattr(select, "select", limited)
    monkeypatch.setattr(selectors.SelectSelector, "_select", staticmethod(limited))

    async def receive(pairs):
        waiting = [asyncio.create_task(asyncio.get_running_loop().sock_recv(ours, 1)) for ours, _ in pairs]
        await asyncio.sleep(0)
        received = []
        for number, (task, (_, theirs)) in enumerate(zip(waiting, pairs, strict=True)):
            theirs.send(bytes([number]))
            received += await task
        return received

    with ExitStack() as stack, asyncio.Runner(loop_factory=loop.WindowsLoop) as runner:
        pairs = [[stack.enter_context(end) for end in socket.socketpair()] for _ in range(30)]
        for ours, _ in pairs:
            ours.setblocking(False)
        assert runner.run(receive(pairs)) == list(range(30))


def test_edge_is_found_where_windows_installs_it(monkeypatch, tmp_path):
    (edge := tmp_path / "Microsoft/Edge/Application/msedge.exe").parent.mkdir(parents=True)
    edge.touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PROGRAMFILES(X86)", str(tmp_path))
    assert system_browser() == str(edge)


def test_an_authority_in_the_systems_store_is_trusted(monkeypatch):
    root = Certificate()
    with monkeypatch.context() as patch:
        patch.delenv("SSL_CERT_FILE", raising=False)
        patch.setattr(ssl.SSLContext, "get_ca_certs", lambda self, binary_form: [b"damaged", root.der])
        patch.setattr(sys, "platform", "win32")
        patch.setattr(ssl.SSLContext, "load_default_certs", lambda self, purpose: None)
        load_roots(context := SSL.Context(SSL.TLS_METHOD))
    server = crypto.X509.from_cryptography(Certificate(root, "127.0.0.1").signed)
    assert len(crypto.X509StoreContext(context.get_cert_store(), server).get_verified_chain()) == 2
