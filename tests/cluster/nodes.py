"""Real Scrapyd nodes on loopback. RACECRAWL_TEST_NODE_PYTHON names another environment's Python for them."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from functools import cached_property

import requests

from tests.support.waiting import wait_for

LOGIN = ("crawler", "node-secret")
_CONFIG = f"[scrapyd]\npoll_interval = 0.2\nusername = {LOGIN[0]}\npassword = {LOGIN[1]}\n"


class Node:
    """It starts outside the checkout. An editable install is then found only after the egg, as each job's log shows."""

    def __init__(self, folder, env):
        self.folder = folder
        folder.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        (folder / "scrapyd.conf").write_text(f"{_CONFIG}http_port = {self._port}\n")
        self._output = folder / "output"
        python = os.environ.get("RACECRAWL_TEST_NODE_PYTHON", sys.executable)
        with self._output.open("w") as output:
            options = {"stdout": output, "stderr": output, "start_new_session": True}
            self.process = subprocess.Popen([python, "-m", "scrapyd"], cwd=folder, env=env, **options)

    @cached_property
    def address(self):
        def has_started():
            assert self.process.poll() is None, self._output.read_text()
            return f"starting on {self._port}" in self._output.read_text()

        wait_for(has_started)
        return f"http://127.0.0.1:{self._port}"

    @property
    def url(self):
        return self.address.replace("//", f"//{':'.join(LOGIN)}@")

    def call(self, method, name, **options):
        with requests.Session() as session:
            session.trust_env = False
            answer = session.request(method, f"{self.address}/{name}.json", auth=LOGIN, timeout=120, **options).json()
        assert answer["status"] == "ok", answer
        return answer

    def upload(self, egg):
        self.call("POST", "addversion", data={"project": "racecrawl", "version": "1"}, files={"egg": egg.read_bytes()})

    def running(self):
        return self.call("GET", "listjobs")["running"]

    def job_logs(self):
        return "".join(path.read_text() for path in self.folder.glob("logs/*/*/*.log"))

    def all_logs(self):
        return self._output.read_text() + self.job_logs()

    def kill(self):
        """With its jobs, as when the machine dies."""
        if self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
