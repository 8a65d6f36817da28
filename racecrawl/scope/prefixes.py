"""Scope as Heritrix has it: SURT prefixes, such as http://(cn,edu,example,)/news/."""

import re
import zlib
from dataclasses import dataclass
from functools import lru_cache

from racecrawl.scope.urls import host_of, split

_IP_ADDRESS = re.compile(r"[\d.]+|\[.*\]")
_SURT_HOST = re.compile(r"http://\((\[[^\]]*\]|[^:)]*)")


@dataclass(frozen=True, slots=True)
class Directive:
    """A + or - line of a seed file."""

    accept: bool
    prefix: str
    text: str


def surt_host(host: str) -> str:
    return f"http://({host if _IP_ADDRESS.fullmatch(host) else ','.join(reversed(host.split('.')))},"


def surt(url: str) -> str:
    _, host, port, path, query = split(url)
    return f"{surt_host(host)}{port}){path}{'?' + query if query else ''}".lower()


@lru_cache(maxsize=4096)
def implied_prefix(url: str) -> str:
    """The URL's directory."""
    return surt(url.partition("?")[0]).rpartition("/")[0] + "/"


class _Prefixes:
    """A look-up costs one probe for each distinct length, however many prefixes there are."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._lengths: set[int] = set()

    def __bool__(self) -> bool:
        return bool(self._texts)

    def __contains__(self, prefix: str) -> bool:
        return prefix in self._texts

    def add(self, prefix: str, text: str) -> None:
        self._texts[prefix] = text
        self._lengths.add(len(prefix))

    def match(self, form: str) -> str | None:
        return next(filter(None, (self._texts.get(form[:length]) for length in self._lengths)), None)


class Scope:
    def __init__(self) -> None:
        self._named: set[str] = set()
        self._accepted = _Prefixes()
        self._rejected = _Prefixes()
        self._widening = 0

    @property
    def widening(self) -> str:
        """Equal for equal sets of + lines."""
        return f"{self._widening:x}"

    def add_seed(self, url: str) -> None:
        self._named.add(host_of(url))

    def add_directive(self, directive: Directive) -> None:
        if directive.accept and directive.prefix not in self._accepted:
            self._widening ^= zlib.crc32(directive.prefix.encode())
        (self._accepted if directive.accept else self._rejected).add(directive.prefix, directive.text)
        if directive.accept and (match := _SURT_HOST.match(directive.prefix)):
            self._named.add(".".join(reversed(match[1].rstrip(",").split(","))))

    def covers(self, seed: str, url: str) -> bool:
        form = surt(url)
        return form.startswith(implied_prefix(seed)) or bool(self._accepted and self._accepted.match(form))

    def rejects(self, url: str) -> str | None:
        """The - line that rejects it."""
        return self._rejected.match(surt(url)) if self._rejected else None

    def names_host(self, host: str) -> bool:
        """A prefix for a whole domain does not name each host under it."""
        return host in self._named

    def includes_host(self, host: str) -> bool:
        return host in self._named or bool(self._accepted.match(surt_host(host)))
