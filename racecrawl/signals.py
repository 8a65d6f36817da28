"""Scrapy signals that racecrawl sends. docs/add-a-spider.md gives their arguments."""

seed_added = object()
site_discovered = object()
robots_read = object()
url_discovered = object()
url_skipped = object()
notice_stored = object()
notice_changed = object()
run_summary = object()
