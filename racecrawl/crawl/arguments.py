"""The `-a` arguments that every spider of the project takes, a plain Scrapy spider too."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date

from scrapy import Spider
from scrapy.settings import BaseSettings

from racecrawl.items import InputError
from racecrawl.scope.revisits import MODES
from racecrawl.scope.rules import read_switch
from racecrawl.scope.shards import Shard, parse_shard
from racecrawl.settings import own_defaults

_SECONDS = ("_TIMEOUT", "_DELAY", "_WAIT")
_DATE = re.compile(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?)日?|月)?|年|(\d\d)(\d\d))?")


@dataclass(frozen=True)
class Arguments:
    revisit: str | None  # None fetches everything afresh, as Scrapy does
    since: date | None
    shard: Shard | None
    only_leftovers: bool  # what other shards left for this one
    job: str | None
    command: str  # equal for runs that do the same work, and for the shards that divide it


def read_arguments(spider: Spider) -> Arguments:
    revisit, since, shard = (getattr(spider, name, None) for name in ("revisit", "since", "shard"))
    if revisit is not None and (revisit := str(revisit).strip().lower()) not in MODES:
        raise InputError(f"revisit={revisit} is none of: {', '.join(MODES)}.")
    typed = {name: value for name, value in vars(spider).items() if isinstance(value, str)}
    job = typed.pop("_job", None)
    only_leftovers = read_switch(typed.pop("leftovers", "0"))
    typed.pop("_version", None)  # Scrapyd's
    share = None if shard is None else parse_shard(str(shard))
    if share:
        typed["shard"] = f"of {share.count}"
    elif only_leftovers:
        raise InputError("leftovers=1 is for a shard: give shard=I/N too.")
    return Arguments(
        revisit,
        None if since is None else _parse_since(str(since)),
        share,
        only_leftovers,
        job and job[:64],
        repr([spider.name, sorted(typed.items())]),
    )


def check_settings(settings: BaseSettings) -> None:
    """Scrapy would fail on a mistyped value only where it is first used, and without naming it."""
    for name, default in own_defaults.items():
        read_number = settings.getfloat if name.endswith(_SECONDS) else settings.getint
        try:
            if isinstance(default, bool):
                settings.getbool(name)
            elif isinstance(default, int) and read_number(name) < 0:
                raise ValueError
        except ValueError:
            wanted = "1 or 0" if isinstance(default, bool) else f"a number in digits alone, such as {default}"
            raise InputError(f"{name}={settings[name]} is not {wanted}.") from None


def _parse_since(text: str) -> date:
    try:
        if match := _DATE.fullmatch(unicodedata.normalize("NFKC", text).replace(" ", "")):
            return date(int(match[1]), int(match[2] or match[4] or 1), int(match[3] or match[5] or 1))
    except ValueError:
        pass
    raise InputError(f"since={text} is not a date. Give the year first, such as 2025-09-01.")
