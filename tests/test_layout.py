"""The layout's rules that import-linter cannot check."""

import ast
import asyncio
import inspect
import re
from pathlib import Path

import pytest
from scrapy import cmdline
from scrapy.core.downloader import Downloader, Slot
from scrapy.core.downloader.contextfactory import _ScrapyClientContextFactory
from scrapy.core.downloader.handlers import http11
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.core.engine import ExecutionEngine, _Slot
from scrapy.core.scraper import Slot as ScraperSlot
from scrapy_deltafetch import DeltaFetch
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from twisted.web._newclient import HTTPClientParser
from twisted.web.http import _ChunkedTransferDecoder

import racecrawl

ROOT = Path(racecrawl.__file__).parent
MODULES = [path for path in sorted(ROOT.rglob("*.py")) if "migrations" not in path.parts]


@pytest.mark.parametrize(
    ("owner", "lines"),
    [
        (ExecutionEngine, ["self._slot.add_request(request)", "self._slot.nextcall.schedule()", "self._slot.closing"]),
        (_Slot, ["self.inprogress.add(request)", "self.inprogress.remove(request)"]),
        (ScraperSlot, ["self.active_size > self.max_active_size"]),
        (Downloader, ["self.middleware.download_async(self._enqueue_request, request)", "self.per_slot_settings.get("]),
        (Slot, ["lastseen: float", "jitter: float", "self.latercall.cancel()"]),
        (HTTP11DownloadHandler, ["self._contextFactory", "self._pool._factory = _LenientHTTP11ClientFactory"]),
        (_ScrapyClientContextFactory, ["self._verify_certificates", "def _get_context(self)"]),
        (http11, ["self._parser.__class__ = _LenientHTTPClientParser", "Protocol(self._quiescentCallback)"]),
        (cmdline, ["def _print_header(", "def _print_commands(", "def _print_unknown_command("]),
        (HTTPClientParser, ["self._transferDecoders["]),
        (
            _ChunkedTransferDecoder,
            ["def _dataReceived_CHUNK_LENGTH(self)", "self._buffer.find(", "self._start"],
        ),
        (
            ScrapyPlaywrightDownloadHandler,
            ["def _launch(self)", "def _maybe_launch_browser(self)", "browser_provider =", "self.config = "],
        ),
        (asyncio.subprocess.Process, ["await self._transport._wait()"]),
        (DeltaFetch, ["def _get_key(self, request)", "def _is_enabled_for_request(self, request)"]),
    ],
)
def test_the_private_parts_that_internals_py_uses_are_as_they_were(owner, lines):
    source = inspect.getsource(owner)
    assert [line for line in lines if line not in source] == []


def test_no_other_module_uses_a_name_that_is_private_to_a_library():
    trees = {path: ast.parse(path.read_text("utf-8")) for path in MODULES}
    nodes = {path: list(ast.walk(tree)) for path, tree in trees.items()}
    defined = {
        getattr(node, "name", None) or getattr(node, "attr", None) or node.id
        for found in nodes.values()
        for node in found
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) or isinstance(getattr(node, "ctx", None), ast.Store)
        if hasattr(node, "name") or hasattr(node, "attr") or hasattr(node, "id")
    }
    documented = {"_mapping", "_asdict", "_replace", "_fields", "_exit"}  # public in spite of the underscore
    users = {
        path.relative_to(ROOT).as_posix()
        for path, found in nodes.items()
        for node in found
        if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr) and node.attr not in defined | documented
    }
    assert users <= {"crawl/internals.py", "extract/patterns.py"}
    assert "crawl/internals.py" in users


def test_the_layout_page_names_every_module():
    rows = re.findall(r"^\| `([\w/]*)` \|(.*)$", (ROOT.parent / "docs/layout.md").read_text("utf-8"), re.MULTILINE)
    named = {
        f"{folder}{name}".removeprefix("racecrawl/") for folder, text in rows for name in re.findall(r"`(\w+)`", text)
    }
    modules = {path.relative_to(ROOT).with_suffix("").as_posix() for path in MODULES if not path.stem.startswith("__")}
    assert named == modules
