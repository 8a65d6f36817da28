"""Scrapy middlewares: wiring, with the rules in the pure packages."""
