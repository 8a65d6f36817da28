"""Scrapy signals that racecrawl sends. docs/signals.md gives their arguments."""

seed_added = object()
url_skipped = object()
notice_stored = object()
