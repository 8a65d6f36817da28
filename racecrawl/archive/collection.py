"""Everything that one import was given, as one archive that answers for URLs."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from w3lib.encoding import html_body_declared_encoding, read_bom

from racecrawl.archive import mirror_reader, texts, warc_reader
from racecrawl.archive.bodies import unwrap
from racecrawl.archive.files import Damaged, is_inside, read_file
from racecrawl.archive.mirror_reader import entries_of, site_of
from racecrawl.archive.mirror_writer import LEDGER
from racecrawl.archive.names import aliases
from racecrawl.archive.warc_reader import Report
from racecrawl.items import InputError, Notice
from racecrawl.scope.seeds import Seed, parse_line
from racecrawl.scope.text_files import decode
from racecrawl.scope.urls import split
from racecrawl.store.scratch import Capture, Index

_MAX_DEPTH = 5  # of folders above an archive: Heritrix has jobs/JOB/LAUNCH/mirror
_MAX_REDIRECTS = 10


def looks_like_page(body: bytes) -> bool:
    return read_bom(body)[0] is not None or (b"<" in body[:4096] and b"\0" not in body[:512] and body[:4] != b"%PDF")


class Archive(ExitStack):
    def __init__(self, report: Report) -> None:
        super().__init__()
        self._scratch = Path(self.enter_context(TemporaryDirectory(prefix="racecrawl-")))
        self.index = self.enter_context(closing(Index()))
        self.counts: Counter[str] = Counter()
        self.has_guesses = False
        self._report = report
        self._secure_hosts: set[str] = set()

    def report(self, problem: str) -> None:
        self.counts["problems"] += 1
        self._report(problem)

    def add(self, path: Path, base: str | None = None) -> None:
        """`base` is the URL of a folder that has no host level."""
        before = self.counts["captures"]
        root = Path(os.path.realpath(path))
        if path.is_dir() and base:
            self._add_site(root, base, root)
        elif path.is_dir():
            self._add_folder(root, root, 0)
        elif warc_reader.is_warc(path):
            self._add_warc(path)
        else:
            raise InputError(f"{path} is neither a WARC file nor a folder.")
        if self.counts["captures"] == before:
            advice = " If it holds the pages of one site, give its address with --url." if path.is_dir() else ""
            raise InputError(f"{path} holds no mirror, WARC record or news/*.txt that can be read.{advice}")

    def add_all(self, paths: Iterable[Path], base: str | None, fail: Report) -> None:
        """All in one, since a revisit record or a picture may lie in another file than its page."""
        for path in paths:
            try:
                self.add(path, base)
            except InputError as error:
                fail(str(error))
            except OSError as error:
                fail(f"Cannot read {error.filename or path}: {error.strerror}.")

    def _save(self, captures: Iterable[Capture]) -> None:
        for capture in captures:
            self.index.save(capture)
            self.counts["captures"] += 1

    def _add_warc(self, path: Path) -> None:
        self._save(warc_reader.read_warc(path, self._scratch, lambda why: self.report(f"{path}: {why}")))

    def _add_site(self, folder: Path, base: str, root: Path) -> None:
        self.has_guesses = True
        self._save(mirror_reader.read_site(folder, base, root, self.report))

    def _add_folder(self, folder: Path, root: Path, depth: int) -> None:
        is_ours = (folder / LEDGER).is_dir()
        if is_ours:
            self._save(mirror_reader.read_own_mirror(folder, self.report))
        elif (base := site_of(folder)) and (depth or not self._holds_archives(folder)):
            self._add_site(folder, base, root)
            if not depth:
                self._apply_logs(folder.parent, root)
            return
        has_sites = False
        for path in entries_of(folder, root, self.report):
            if not path.is_dir():
                if ".warc" in path.name.lower() and os.access(path, os.R_OK) and warc_reader.is_warc(path):
                    self._add_warc(path)
                elif folder.name.lower() == "news" and path.suffix.lower() == ".txt":
                    self._add_text(path)
                elif folder.name.lower() in ("image", "images") and (url := texts.picture_url(path.name)):
                    alias = texts.picture_alias(url)
                    self.index.save(Capture(url, 0, "file", os.fsencode(path), content_type="image/*", alias=alias))
            elif not is_ours and depth < _MAX_DEPTH:
                has_sites |= bool(site_of(path))
                self._add_folder(path, root, depth + 1)
        if has_sites:
            self._apply_logs(folder, root)

    @staticmethod
    def _holds_archives(folder: Path) -> bool:
        """A backup may itself be named after the site."""
        return any(site_of(path) or ".warc" in path.name for path in folder.iterdir()) and not any(
            folder.glob("*.htm*")
        )

    def _apply_logs(self, mirror: Path, root: Path) -> None:
        """Heritrix keeps logs/ beside mirror/, and renames crawl.log at each checkpoint."""
        for folder in (mirror, mirror / "logs", mirror.parent, mirror.parent / "logs"):
            is_theirs = folder.is_relative_to(root) or mirror.name == "mirror"
            for log in sorted(folder.glob("crawl.log*"), key=lambda each: (each.name == "crawl.log", each.name)):
                if is_theirs and log.is_file() and is_inside(log, root if log.is_relative_to(root) else mirror.parent):
                    mirror_reader.apply_crawl_log(log, self.index)

    def _add_text(self, path: Path) -> None:
        capture = Capture("", path.stat().st_mtime, "text", os.fsencode(path), is_dated=False)
        if notice := self.read_text(capture):
            self._save([replace(capture, url=str(notice.url))])

    def read_text(self, capture: Capture) -> Notice | None:
        path = Path(os.fsdecode(capture.path))
        try:
            return texts.read_text(decode(read_file(path), "it"), lambda url: bool(self.find(url)))
        except (Damaged, InputError, OSError) as error:
            self.report(f"{path} is skipped: {error}")
            return None

    def resolve_revisits(self) -> None:
        """A revisit is its original again, at a later time. One without a digest adds nothing that is certain."""
        for revisit in self.index.revisits():
            if original := self.index.by_digest(revisit.digest or ""):
                self.index.save(replace(original, id=revisit.id, url=revisit.url, time=revisit.time))
            elif revisit.digest or not self.index.versions(revisit.url):
                self.counts["unresolved"] += 1

    def find(self, url: str) -> Capture | None:
        """The best capture. A file whose URL was a guess takes the URL that it is asked for by."""
        scheme, host, port, _, _ = split(url)
        if self.has_guesses and scheme == "https" and host + port not in self._secure_hosts:
            self._secure_hosts.add(host + port)
            self.index.assume_https(host + port)
        versions = self.index.versions(url)
        if versions and (versions[0].status == 200 or versions[0].location):
            return versions[0]
        if picture := self.index.by_alias([texts.picture_alias(url)]):
            return replace(picture, url=url)
        file = self.index.by_alias(aliases(url)) if self.has_guesses else None
        if file and not file.is_dated and url.rstrip("/") != file.url.rstrip("/"):
            file.url = url
            self.index.save(file)
        return file or next(iter(versions), None)

    def follow(self, url: str) -> tuple[str, Capture | None]:
        """Where the URL leads, and what is there."""
        for _ in range(_MAX_REDIRECTS):
            capture = self.find(url)
            if not capture or not (target := capture.location or self.index.forward_of(capture)):
                return url, capture
            url = target
        return url, None

    def load(self, capture: Capture) -> tuple[bytes, str | None] | None:
        """The body and its type. None, with a report, if it cannot be read."""
        path = Path(os.fsdecode(capture.path))
        try:
            if capture.form == "warc":
                return warc_reader.load_body(capture), capture.content_type
            if capture.form == "file":
                return read_file(path), capture.content_type
            original = mirror_reader.original_of(path)
            body = unwrap(read_file(original or path))
        except (Damaged, OSError) as error:
            self.report(f"{capture.url} in {path} is skipped: {getattr(error, 'strerror', error)}")
            return None
        if not looks_like_page(body):
            return body, None
        return _with_charset(body if original else mirror_reader.restore_links(body, capture.path, self.index))


def _with_charset(page: bytes) -> tuple[bytes, str]:
    """A mirror has lost the header, which on some sites is the only place that names the encoding."""
    if not html_body_declared_encoding(page):
        try:
            return decode(page, "it").encode(), "text/html; charset=utf-8"
        except InputError:
            pass
    return page, "text/html"


def base_url(text: str) -> str:
    seed = parse_line(text)
    if not isinstance(seed, Seed) or "?" in seed.url:
        raise InputError("--url takes the address of the folder, such as https://example.edu/news/")
    return f"{seed.url.removesuffix('/')}/"
