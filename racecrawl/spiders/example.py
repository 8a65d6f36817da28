from racecrawl.spiders.base import NoticeSpider


class ExampleSpider(NoticeSpider):
    """Reads the built-in sample site. docs/add-a-spider.md shows how it was made."""

    name = "example"
    start_urls = ["http://sample.racecrawl.invalid/notices/"]
    follow = [r"/notices/list_\d+\.html$"]
    notices = [r"/notices/article/[\w-]+\.html$"]
    body_css = ".notice-body"
