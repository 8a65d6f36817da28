"""Reads a file in a process of its own, so that one that hangs or crashes its parser costs only that file."""

import json
import math
import subprocess
import sys

from racecrawl.crawl.workers import child_command
from racecrawl.extract.documents import read_document
from racecrawl.items import Document, from_record, to_record
from racecrawl.settings import RACECRAWL_DOCUMENT_TIMEOUT

_MAX_MEMORY = 1536 * 1024 * 1024


def read_in_child(data: bytes, url: str | None, seconds: float | None = None) -> Document:
    seconds = seconds or float(RACECRAWL_DOCUMENT_TIMEOUT)
    command = child_command("files", math.ceil(seconds))
    try:
        answer = subprocess.run(command, input=data, capture_output=True, timeout=seconds, check=True).stdout
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
        return Document(url, flag="unreadable")
    return from_record(Document, {**json.loads(answer), "url": url})


def serve(seconds: int) -> None:
    if sys.platform == "linux":  # these limits hold even if the parent is killed
        import resource

        for limit, most in (
            (resource.RLIMIT_CPU, seconds),
            (resource.RLIMIT_AS, _MAX_MEMORY),
            (resource.RLIMIT_CORE, 0),
        ):
            ceiling = resource.getrlimit(limit)[1]
            resource.setrlimit(limit, (most if ceiling == resource.RLIM_INFINITY else min(most, ceiling),) * 2)
    print(json.dumps(to_record(read_document(sys.stdin.buffer.read(), None))))
