"""The server on an office's own computer, as the start scripts run it."""

import mimetypes
import socket
import sys
import webbrowser
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from racecrawl.web.server import listen
from racecrawl.web.server.opening import open_browser
from tests.support.waiting import wait_for


@pytest.mark.slow
def test_the_first_start_opens_the_set_up_and_a_second_only_opens_the_browser(racecrawl, serve, tmp_path):
    opened, program = tmp_path / "opened", tmp_path / "browser"
    opened.touch()
    program.write_text(f'#!/bin/sh\necho "$1" >> "{opened}"\n')
    program.chmod(0o755)
    racecrawl.env["BROWSER"] = str(program)
    served = serve("--open")
    wait_for(opened.read_text)
    assert opened.read_text().split() == [served.setup_link]

    port = int(served.url.rpartition(":")[2])
    ports = f"{port - 1}-{port}"
    assert "Already serving" in racecrawl.ok("serve", "--open", "--port", ports).stdout
    with build_opener(ProxyHandler({})).open(opened.read_text().split()[-1]) as page:
        assert page.url.startswith(f"{served.url}/admin/setup/")
    assert f"port {port}" in racecrawl.refused("serve", "--port", ports)

    (tmp_path / "password").write_text("correct horse battery")
    with (tmp_path / "password").open() as password:
        racecrawl.ok("users", "add", "editor", stdin=password)
    racecrawl.ok("serve", "--open", "--port", port)
    assert opened.read_text().split()[-1] == f"{served.url}/admin"


def test_a_port_that_another_program_has_is_passed_over():
    with socket.create_server(("127.0.0.1", 0)) as taken, listen("127.0.0.1", taken.getsockname()[1], 0) as listener:
        assert listener.getsockname() != taken.getsockname()


@pytest.mark.parametrize(("system", "expected"), [("linux", []), ("win32", ["http://127.0.0.1/"])])
def test_a_machine_without_a_display_opens_nothing(monkeypatch, system, expected):
    opened = []
    with monkeypatch.context() as patch:
        for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
            patch.delenv(name, raising=False)
        patch.setattr(webbrowser, "open", opened.append)
        patch.setattr(sys, "platform", system)
        open_browser("http://127.0.0.1/")
    assert opened == expected


def test_files_keep_their_types_whatever_the_registry_of_windows_says(request):
    for suffix in (".js", ".css", ".svg"):
        mimetypes.add_type("text/plain", suffix)
    client = request.getfixturevalue("client")
    static = Path(client.application.static_folder)
    for path in filter(Path.is_file, static.rglob("*")):
        with client.get(f"/static/{path.relative_to(static).as_posix()}") as response:
            assert response.status_code == 200 and response.mimetype != "text/plain", path
