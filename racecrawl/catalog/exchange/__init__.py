"""Contests and sources to and from sheets, calendars and other files."""
