"""Turns a list of websites into a database of contest announcements."""

__version__ = "0.1.0"
