from scrapy.commands import view

from racecrawl.dryruns import inspection


class Command(inspection.Inspecting, view.Command):
    """Scrapy's own, without the database."""
