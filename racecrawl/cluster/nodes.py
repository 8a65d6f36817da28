"""Scrapyd's API. No message holds a node's password."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import requests
from requests.auth import HTTPBasicAuth

from racecrawl.items import InputError

_SECONDS = 5
_SCHEDULE_SECONDS = 60  # Scrapyd may first run `scrapy list`
_LOG_BYTES = 64 * 1024


class NodeError(Exception):
    """The node does not answer, or refuses."""


class Node:
    def __init__(self, url: str, project: str) -> None:
        login, _, place = re.sub(r"(?i)^https?://", "", url.strip()).rpartition("@")
        scheme = "https" if url.strip().lower().startswith("https://") else "http"
        self.url = f"{scheme}://{place.rstrip('/')}"
        try:
            parts = urlsplit(self.url)
            is_sound = parts.hostname and parts.port != 0 and "://" not in login + place
        except ValueError:
            is_sound = False
        if not is_sound:
            raise InputError("Give each node as a URL, such as http://node1:6800 or http://USER:PASSWORD@node1:6800.")
        user, _, password = (unquote(each).encode() for each in login.partition(":"))
        self._login = HTTPBasicAuth(user, password) if login else None  # without one, requests looks in ~/.netrc
        self._project = project

    def check(self, spider: str) -> None:
        if spider not in self._call("GET", "listspiders", {}, _SCHEDULE_SECONDS)["spiders"]:
            raise NodeError(f"its egg has no spider named {spider!r}")

    def schedule(self, job: str, spider: str, arguments: Mapping[str, str], settings: list[str]) -> None:
        values = {**arguments, "spider": spider, "jobid": job, "setting": settings}
        self._call("POST", "schedule", values, _SCHEDULE_SECONDS)

    def states(self) -> dict[str, str]:
        """By job: pending, running or finished."""
        listed = self._call("GET", "listjobs", {})
        return {job["id"]: state for state in ("pending", "running", "finished") for job in listed[state]}

    def cancel(self, job: str, signal: str = "INT") -> bool:
        """False if the node cannot be told."""
        try:
            self._call("POST", "cancel", {"job": job, "signal": signal})
        except NodeError:
            return False
        return True

    def log(self, spider: str, job: str) -> str:
        """Its end, or nothing if it cannot be had."""
        path = quote(f"logs/{self._project}/{spider}/{job}.log")
        with suppress(NodeError, ValueError):
            # Twisted fails when it is asked for more last bytes than a file has.
            size = int(self._request("HEAD", path).headers.get("Content-Length", 0))
            wanted = {"Range": f"bytes={max(size - _LOG_BYTES, 0)}-"}
            return self._request("GET", path, headers=wanted).content.decode(errors="replace")
        return ""

    def _call(self, method: str, name: str, values: Mapping[str, Any], seconds: float = _SECONDS) -> dict[str, Any]:
        sent = {"params" if method == "GET" else "data": {**values, "project": self._project}}
        try:
            answer: dict[str, Any] = self._request(method, f"{name}.json", seconds, **sent).json()
            if answer["status"] != "ok":
                raise NodeError(answer["message"].strip().rpartition("\n")[2])
        except (ValueError, KeyError, TypeError):
            raise NodeError("it does not answer as Scrapyd does") from None
        return answer

    def _request(self, method: str, path: str, seconds: float = _SECONDS, **options: Any) -> requests.Response:
        try:
            response = requests.request(
                method, f"{self.url}/{path}", auth=self._login, timeout=(_SECONDS, seconds), **options
            )
        except requests.exceptions.SSLError:
            raise NodeError("its TLS certificate or handshake is refused") from None
        except requests.RequestException:
            raise NodeError("it does not answer") from None
        if response.status_code == 401:
            raise NodeError("it wants another user name or password")
        if not response.ok:
            raise NodeError(f"it answers with HTTP {response.status_code}")
        return response
