"""How fast the crawl is: see __main__.py."""
