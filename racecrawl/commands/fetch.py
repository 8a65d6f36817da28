from scrapy.commands import fetch

from racecrawl.dryruns import inspection


class Command(inspection.Inspecting, fetch.Command):
    """Scrapy's own, without the database."""
