"""A job's share of the hosts."""

import hashlib
import re
from dataclasses import dataclass

from racecrawl.items import InputError

MAX_SHARDS = 1000


@dataclass(frozen=True)
class Shard:
    number: int  # from 1
    count: int

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"

    def holds(self, host: str) -> bool:
        """A site stays together with its www twin, to which it often redirects."""
        digest = hashlib.sha256(host.removeprefix("www.").encode()).digest()
        return int.from_bytes(digest[:8]) % self.count == self.number - 1


def parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS:
        raise InputError(f"shard={text} is not I/N, such as 1/2. I counts from 1 to N, and N is at most {MAX_SHARDS}.")
    return Shard(int(match[1]), int(match[2]))
