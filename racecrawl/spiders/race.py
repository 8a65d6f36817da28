from racecrawl.spiders.base import NoticeSpider


class RaceSpider(NoticeSpider):
    """Collects the notices of any board, from its URL alone."""

    name = "race"
