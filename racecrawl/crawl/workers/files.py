"""Reads a file in a process of its own, so that one that hangs or crashes its parser costs only that file."""

import math
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from racecrawl.crawl.workers import child_command, limit_resources
from racecrawl.extract.documents import read_document
from racecrawl.extract.scans.embedded import pictures_in
from racecrawl.items import Document, Image
from racecrawl.settings import RACECRAWL_DOCUMENT_TIMEOUT

_MAX_MEMORY = 1536 * 1024 * 1024


def read_in_child(data: bytes, url: str | None, seconds: float | None = None) -> Document:
    document: Document = _call(seconds, read_document, data, url) or Document(url, flag="unreadable")
    if document.flag in (None, "scan", "poster"):
        document.data = data
    return document


def pictures_in_child(data: bytes, most: int, seconds: float | None = None) -> list[Image] | None:
    """None if the file passes a limit."""
    found: list[Image] | None = _call(seconds, pictures_in, data, most)
    return found


def _call(seconds: float | None, function: Callable[..., Any], *arguments: Any) -> Any:
    seconds = seconds or float(RACECRAWL_DOCUMENT_TIMEOUT)
    command, call = child_command("files", math.ceil(seconds)), pickle.dumps((function, arguments))
    try:
        return pickle.loads(
            subprocess.run(command, input=call, capture_output=True, timeout=seconds, check=True).stdout
        )
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError, pickle.UnpicklingError):
        return None


def serve(seconds: int) -> None:
    limit_resources(_MAX_MEMORY, seconds)
    function, arguments = pickle.load(sys.stdin.buffer)
    sys.stdout.buffer.write(pickle.dumps(function(*arguments)))
