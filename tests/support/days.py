"""The day as the site counts it, which need not be this machine's."""

from racecrawl.extract.dates.instants import DEFAULT_ZONE, now_in


def today():
    return now_in(DEFAULT_ZONE).date()
