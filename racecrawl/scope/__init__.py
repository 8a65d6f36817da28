"""Seed files, prefixes and URL rules. Pure: no Scrapy, database, network or clock."""
