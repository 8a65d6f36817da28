"""Keeps the import paths of earlier releases working. Our own code imports each module from where it is now."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

# Below `racecrawl`: a released module or package, and the modules that now hold its names.
MOVED = {
    "arguments": "crawl.arguments",
    "catalog.crawls": "operations",
    "catalog.digest": "exchange.digest",
    "catalog.editing.users": "operations.users",
    "catalog.exchange": "exchange",
    "component": "crawl.component",
    "diagnosis": "discover.health",
    "engine": "crawl.internals",
    "failures": "crawl.failures",
    "fingerprints": "crawl.fingerprints",
    "fixtures": "dryruns.fixtures",
    "inputs": "exchange.notice_files",
    "inspection": "dryruns.inspection",
    "logformatter": "crawl.logformatter",
    "markup": "extract.markup scope.rules",
    "middlewares.deltafetch": "middlewares.spider.deltafetch",
    "middlewares.feeding": "middlewares.spider.feeding",
    "middlewares.guard": "middlewares.downloader.guard",
    "middlewares.health": "middlewares.downloader.health middlewares.spider.health",
    "middlewares.manners": "middlewares.downloader.politeness",
    "middlewares.pages": "middlewares.spider.pages",
    "middlewares.render": "middlewares.downloader.render",
    "middlewares.replay": "middlewares.downloader.replay middlewares.spider.newer",
    "middlewares.revisits": "middlewares.downloader.revisits",
    "middlewares.robots": "middlewares.downloader.robots",
    "middlewares.sample": "middlewares.downloader.sample",
    "middlewares.sources": "middlewares.spider.sources",
    "middlewares.surveys": "middlewares.spider.surveys",
    "middlewares.traps": "middlewares.spider.traps",
    "middlewares.walls": "middlewares.downloader.walls",
    "pictures": "extract.pictures",
    "pipelines.documents": "pipelines",
    "pipelines.extract": "pipelines",
    "pipelines.parts": "pipelines",
    "pipelines.pictures": "pipelines",
    "pipelines.store": "pipelines",
    "preview": "dryruns.preview",
    "rules": "scope.rules",
    "skips": "crawl.skips crawl.filtering crawl.sources",
    "spiders.lists": "crawl.lists discover.links",
    "spiders.mapped": "crawl.rows",
    "spiders.rows": "crawl.rows",
    "store.keepsakes": "store.values",
    "terminal": "cli.terminal operations.times",
    "typed": "scope.text_files",
    "workers": "crawl.workers",
}


def _homes(name: str) -> list[str]:
    """A module of a moved package has moved with it."""
    if name in MOVED:
        return MOVED[name].split()
    package, _, module = name.rpartition(".")
    return [f"{home}.{module}" for home in _homes(package)] if package else []


class _Importer:
    """Answers an old path with a module that offers the same objects."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        homes = [f"racecrawl.{home}" for home in _homes(name.removeprefix("racecrawl."))]
        if not name.startswith("racecrawl.") or not homes or not all(map(find_spec, homes)):
            return None
        return ModuleSpec(name, self, loader_state=homes, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        for home in reversed(module.__spec__.loader_state):
            vars(module).update({name: each for name, each in vars(import_module(home)).items() if name[:2] != "__"})


def install() -> None:
    sys.meta_path.append(_Importer())
