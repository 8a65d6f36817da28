"""Crawls and replays that store nothing: a preview, a fixture, and Scrapy's inspection commands."""
