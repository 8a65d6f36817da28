"""What a crawl hands to an archive."""

from dataclasses import dataclass
from datetime import datetime

Headers = list[tuple[str, str]]


@dataclass(frozen=True)
class Exchange:
    """A request and its answer. The body is still compressed, if it was sent so."""

    url: str
    time: datetime
    method: str
    request_headers: Headers
    request_body: bytes
    status: int
    headers: Headers
    body: bytes

    def header(self, name: str) -> str | None:
        return next((value for each, value in self.headers if each.lower() == name.lower()), None)
