"""What the fork server does once, so that no command has to."""

import contextlib
import importlib
import pkgutil
import tempfile
import warnings

# Scrapy loads its components by name, and these libraries load parts of themselves when first used.
_LIBRARIES = ["scrapy.commands", "scrapy.core", "scrapy.downloadermiddlewares", "scrapy.extensions"]
_LIBRARIES += ["scrapy.spidermiddlewares", "scrapy.pipelines"]
_MODULES = ["scrapy.cmdline", "twisted.internet.asyncioreactor", "sqlalchemy.dialects.mysql.pymysql", "pymysql"]
_NOTICE = """<title>关于举办第三届程序设计大赛的通知</title><h1>关于举办第三届程序设计大赛的通知</h1>
<div>发布时间：2031-04-01</div><div class="content"><p>各学院：</p><p>主办单位：青禾大学教务处</p>
<p>参赛对象：全体在校本科生。</p><p>报名截止时间：2031年5月20日。</p></div>"""


def warm_up():
    _import_all("racecrawl")
    with warnings.catch_warnings(action="ignore"):  # of deprecated modules that no command imports
        for name in _LIBRARIES:
            _import_all(name)
    for name in _MODULES:
        importlib.import_module(name)
    _read_and_store()


def _import_all(name):
    # A module that cannot be imported fails again in the command that needs it, where a test sees it.
    with contextlib.suppress(Exception):
        for each in pkgutil.iter_modules(getattr(importlib.import_module(name), "__path__", [])):
            if each.name != "__main__":
                _import_all(f"{name}.{each.name}")


def _read_and_store():
    """Compiles the word lists, and loads Alembic."""
    from racecrawl.catalog.ingest import ingest
    from racecrawl.discover import survey
    from racecrawl.extract import read_afresh
    from racecrawl.extract.lexicon import load_lexicon
    from racecrawl.items import Page
    from racecrawl.store.database import Database

    url = "http://example.invalid/info/1.htm"
    survey(_NOTICE, url)
    notice = read_afresh({"url": url}, Page(url, _NOTICE), load_lexicon(None))
    with tempfile.TemporaryDirectory() as folder, Database(f"sqlite:///{folder}/warm.db") as database:
        database.write(ingest, [notice])
