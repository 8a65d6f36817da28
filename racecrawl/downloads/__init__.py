from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler


class DownloadHandler(HTTP11DownloadHandler):
    pass
