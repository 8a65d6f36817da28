"""Turns a list of websites into a database of contest announcements."""

from racecrawl import aliases

__version__ = "0.1.0"

aliases.install()
