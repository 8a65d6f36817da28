"""Crawls on Scrapyd nodes: what a job checks for itself, and the dispatcher that runs the shards."""
