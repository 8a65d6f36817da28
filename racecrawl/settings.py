"""Scrapy's settings as we want them, and our own. docs/reference.md explains each."""

import os
import sys

from racecrawl import __version__
from racecrawl.scope.filters import DEFAULT_DROPPED_SUFFIXES

_MIB = 1024 * 1024
key_variable = "RACECRAWL_SECOND_READER_KEY"  # stays in the environment, since settings are printed and passed on

RACECRAWL_DATABASE_URL = None
RACECRAWL_STORE = True
RACECRAWL_FRONTIER = True
RACECRAWL_PROGRESS = False  # `crawl` turns it on for a terminal
RACECRAWL_OFFSITE = True
RACECRAWL_AUTO_PUBLISH = False
RACECRAWL_WORDS_DIR = None
RACECRAWL_WEIGHTS = "data/weights.json"
RACECRAWL_DROPPED_SUFFIXES = sorted(DEFAULT_DROPPED_SUFFIXES)
RACECRAWL_PICTURE_MAXSIZE = 15 * _MIB
RACECRAWL_MAX_PICTURES = 100
RACECRAWL_MAX_ARTICLE_PAGES = 20
RACECRAWL_MAX_DOCUMENTS = 3
RACECRAWL_DOCUMENT_MAXSIZE = 30 * _MIB
RACECRAWL_DOCUMENT_TIMEOUT = 20
RACECRAWL_OCR = True
RACECRAWL_OCR_PAGES = 10
RACECRAWL_OCR_NOTICES = 100
RACECRAWL_OCR_TIMEOUT = 180
RACECRAWL_WORKERS = None
RACECRAWL_PAGE_TIMEOUT = 60
RACECRAWL_MAX_PAGES = 10_000
RACECRAWL_MAX_HOPS = 20
RACECRAWL_MAX_DELAY = 300
RACECRAWL_START_PAUSED = False
RACECRAWL_WAIT_FOR_HOSTS = False
RACECRAWL_BROWSER = None
RACECRAWL_AUTO_RENDER = True
RACECRAWL_RENDER_WAIT = 15
RACECRAWL_MAX_CLICKS = 200
RACECRAWL_MIRROR_DIR = None
RACECRAWL_WARC_DIR = None

# Each of these six, unless it is given, is as saved at the desk: see operations/office.py.
RACECRAWL_SITE_NAME = None
RACECRAWL_SITE_URL = None
RACECRAWL_SCHEDULE = None
RACECRAWL_TIMEZONE = None
RACECRAWL_NOTIFY = None
RACECRAWL_ROUNDUP_NOTIFY = None

RACECRAWL_NODES = None
RACECRAWL_BACKUPS = 7
RACECRAWL_BACKUP_DIR = None
RACECRAWL_SECOND_READER_URL = None
RACECRAWL_SECOND_READER_MODEL = None
RACECRAWL_SECOND_READER_TIMEOUT = 60
RACECRAWL_SECOND_READER_WAIT = 300
RACECRAWL_SECOND_READER_DAILY_CAP = 50

own_defaults = {name: value for name, value in globals().items() if name.startswith("RACECRAWL_")}
globals().update({name: value for name, value in os.environ.items() if name.startswith("RACECRAWL_") and value})
globals().pop(key_variable, None)
# At the first cookie, Scrapy would stop to download the public suffix list. The packaged copy serves as well.
os.environ.setdefault("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", "")

BOT_NAME = "racecrawl"
SPIDER_MODULES = ["racecrawl.spiders"]
NEWSPIDER_MODULE = "racecrawl.spiders"
COMMANDS_MODULE = "racecrawl.commands"
TEMPLATES_DIR = os.path.join(os.path.dirname(__file__), "templates")  # noqa: PTH118, PTH120
LOG_LEVEL = "INFO"
LOG_FORMATTER = "racecrawl.logformatter.BriefLogFormatter"
FEED_EXPORT_ENCODING = "utf-8"

# Politeness: slowly on each host, and many hosts at once.
USER_AGENT = f"racecrawl/{__version__} (collects contest announcements; obeys robots.txt)"
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "racecrawl"
DOWNLOAD_DELAY = 1
DOWNLOAD_DELAY_JITTER = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 1
CONCURRENT_REQUESTS = 400
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8",
}

# Limits and safety.
DOWNLOAD_TIMEOUT = 60
DOWNLOAD_MAXSIZE = 10 * _MIB
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(["data", "file", "ftp", "s3"]),
    **dict.fromkeys(["http", "https"], "racecrawl.downloads.DownloadHandler"),
}
REDIRECT_MAX_TIMES = 10
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"  # the failure itself is logged

# Scrapy starts this many tasks for every response, whether it yields anything or not.
CONCURRENT_ITEMS = 2
# A page stays here while its pictures wait their turn, and a full slot would stop every host.
SCRAPER_SLOT_MAX_ACTIVE_SIZE = 100 * _MIB
# Name look-ups share this pool.
REACTOR_THREADPOOL_MAXSIZE = 32
ASYNCIO_EVENT_LOOP = "racecrawl.crawl.loop.WindowsLoop" if sys.platform == "win32" else None

SCHEDULER = "racecrawl.scheduler.Scheduler"
SCHEDULER_MIDDLEWARES = {
    "racecrawl.scheduler.filter.UrlFilterMiddleware": 100,
    "racecrawl.scheduler.filter.ScopeMiddleware": 200,
}
# Components keep the paths under which they were released, by which users switch them off: see aliases.py.
REQUEST_FINGERPRINTER_CLASS = "racecrawl.fingerprints.ArticleFingerprinter"
EXTENSIONS = {
    "racecrawl.extensions.outcome.Outcome": 10,
    "racecrawl.extensions.storage.Storage": 20,
    "racecrawl.extensions.heartbeat.Heartbeat": 30,
    "racecrawl.extensions.journal.Journal": 40,
    "racecrawl.extensions.workers.Workers": 45,
    "racecrawl.extensions.scans.Scans": 47,
    "racecrawl.extensions.archives.Archives": 50,
    "racecrawl.extensions.progress.Progress": 60,
}
DOWNLOADER_MIDDLEWARES = {
    "racecrawl.middlewares.revisits.RevisitMiddleware": 10,
    "racecrawl.middlewares.health.SourceHealthMiddleware": 20,
    "racecrawl.middlewares.guard.GuardMiddleware": 60,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "racecrawl.middlewares.robots.RobotsMiddleware": 100,
    "racecrawl.middlewares.walls.LandingMiddleware": 583,
    "racecrawl.middlewares.render.RenderMiddleware": 585,
    "racecrawl.middlewares.walls.WallMiddleware": 610,
    "racecrawl.middlewares.downloader.handshakes.HandshakeMiddleware": 930,
    "racecrawl.middlewares.manners.MannersMiddleware": 940,
    "racecrawl.middlewares.sample.SampleSiteMiddleware": 950,
}
SPIDER_MIDDLEWARES = {
    "racecrawl.middlewares.feeding.FeedingMiddleware": 20,
    "racecrawl.middlewares.sources.SourcesMiddleware": 30,
    "racecrawl.middlewares.deltafetch.StoredNoticesDeltaFetch": 100,
    "racecrawl.middlewares.health.SourceRowsMiddleware": 920,
    "racecrawl.middlewares.traps.TrapMiddleware": 930,
    "racecrawl.middlewares.pages.PageMiddleware": 950,
    "racecrawl.middlewares.surveys.SurveyMiddleware": 1100,
}
ITEM_PIPELINES = {  # all in pipelines.py
    "racecrawl.pipelines.parts.PartsPipeline": 90,
    "racecrawl.pipelines.extract.ExtractPipeline": 100,
    "racecrawl.pipelines.documents.DocumentsPipeline": 110,
    "racecrawl.pipelines.pictures.PicturesPipeline": 200,
    "racecrawl.pipelines.ScansPipeline": 210,
    "racecrawl.pipelines.store.StorePipeline": 800,
    "racecrawl.pipelines.SecondReaderPipeline": 850,
}
