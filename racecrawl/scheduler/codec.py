"""Requests as JSON. Scrapy's own queues pickle them, and a shared database must not be able to run code."""

import json
from typing import Any

from scrapy import Request, Spider
from scrapy.utils.misc import load_object
from scrapy.utils.request import request_from_dict

from racecrawl.crawl.record import UNSTORED

_MAX_LENGTH = 1_000_000


def encode(request: Request, spider: Spider) -> str | None:
    """None where JSON cannot hold it, as with a lambda for a callback or an object in `meta`."""
    try:
        record = request.to_dict(spider=spider)
        record["meta"] = {name: value for name, value in request.meta.items() if name not in UNSTORED}
        record["body"] = request.body.decode("latin-1")
        record["headers"] = {
            name.decode("latin-1"): [value.decode("latin-1") for value in values]
            for name, values in record["headers"].items()
        }
        record = {name: value for name, value in record.items() if value}
        text = json.dumps(record, separators=(",", ":"))
    except (ValueError, TypeError, RecursionError):
        return None
    # JSON would turn a tuple into a list, and a number as a key into text.
    return text if len(text) <= _MAX_LENGTH and json.loads(text) == record else None


def decode(text: str, spider: Spider) -> Request | None:
    """None where the spider has lost the callback or the class since."""
    record: dict[str, Any] = json.loads(text)
    record["body"] = record.get("body", "").encode("latin-1")
    record["headers"] = {
        name: [value.encode("latin-1") for value in values] for name, values in record.get("headers", {}).items()
    }
    try:
        if "_class" in record and not issubclass(load_object(record["_class"]), Request):
            return None
        return request_from_dict(record, spider=spider)
    except (ValueError, TypeError, NameError, ImportError):
        return None
