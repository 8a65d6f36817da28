"""Reads mirror folders: ours, wget's and Heritrix's."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from html import escape, unescape
from pathlib import Path
from urllib.parse import unquote_to_bytes

from tldextract import TLDExtract

from racecrawl.archive.files import Ledger, is_inside
from racecrawl.archive.mirror_writer import LEDGER
from racecrawl.archive.names import alias_of, aliases, guess_url, mirror_name
from racecrawl.archive.warc_reader import Report
from racecrawl.scope.urls import is_http, resolve
from racecrawl.store.scratch import Capture, Index

_HOST_FOLDER = re.compile(r"([a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(?:(?::|\+|%3a)(\d{2,5}))?", re.I)
_PRIVATE_DOMAINS = ["example", "test", "invalid", "local", "localhost", "lan", "internal"]
_split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, extra_suffixes=_PRIVATE_DOMAINS)
_LINK = re.compile(rb"""(\b(?:href|src)\s*=\s*["'])([^"'#<>]+)""", re.I)
# A query or a suffix that wget put into a file's name, or a way through another host's folder.
_LOCAL = re.compile(rb"%3F|@|\.html$|\.\./[^/.]+[.:][^/]+/", re.I)
_FROM_ROOT = re.compile(rb"""\b(?:href|src)\s*=\s*["']/(?!/)""", re.I)


def site_of(folder: Path) -> str | None:
    """The URL of a folder that is named after a host."""
    if not (match := _HOST_FOLDER.fullmatch(folder.name)):
        return None
    host, port = match.groups()
    parts = _split_domain(host)
    is_host = (parts.domain and parts.suffix) or parts.ipv4 or parts.ipv6 or host == "localhost"
    if not is_host and f"{host}:{port}" != folder.name:
        return None
    return resolve("http://host/", f"http://{host}:{port}/" if port else f"http://{host}/")


def entries_of(folder: Path, root: Path, report: Report) -> Iterator[Path]:
    """Its files and folders. A link counts only if it leads to a file inside `root`."""
    try:
        with os.scandir(folder) as entries:
            for entry in sorted(entries, key=lambda each: each.name):  # of two captures in one second, the later wins
                path = Path(entry.path)
                if entry.is_symlink() and not is_inside(path, root):
                    report(f"{path} is skipped: it is a link to a place outside the folder")
                elif not entry.name.startswith(".") and (entry.is_dir(follow_symlinks=False) or path.is_file()):
                    yield path
    except OSError as error:
        report(f"{folder} is skipped: {error.strerror}")


def read_site(folder: Path, base: str, root: Path, report: Report) -> Iterator[Capture]:
    """One host's files. Their URLs are guesses, until a log or a link tells better."""
    waiting = [folder]
    while waiting:
        for path in entries_of(waiting.pop(), root, report):
            if path.is_dir():
                waiting.append(path)
            elif path.suffix != ".orig" and (status := path.stat()).st_size:
                name = os.fsencode(path.relative_to(folder).as_posix())
                if url := resolve(base, guess_url(base, _name_as_served(path, name))):
                    alias = alias_of(base, name)
                    yield Capture(url, status.st_mtime, "foreign file", os.fsencode(path), is_dated=False, alias=alias)


def _name_as_served(path: Path, name: bytes) -> bytes:
    """wget numbers a file whose name is taken, and names the .orig without the .html that it added."""
    is_numbered = re.fullmatch(r"\.\d\d?", path.suffix) and path.with_suffix("").exists()
    has_added_suffix = path.suffix == ".html" and path.with_suffix(".orig").is_file()
    return name[: -len(path.suffix)] if is_numbered or has_added_suffix else name


def original_of(path: Path) -> Path | None:
    """The page as it was before wget converted its links."""
    copies = [Path(f"{path}.orig"), *([path.with_suffix(".orig")] if path.suffix == ".html" else [])]
    return next((each for each in copies if os.path.isfile(each) and not each.is_symlink()), None)  # noqa: PTH113


def restore_links(html: bytes, path: bytes, index: Index) -> bytes:
    """Turns the links that wget pointed at local files back into URLs."""
    if _FROM_ROOT.search(html):  # wget leaves no such link
        return html

    def restore(link: re.Match[bytes]) -> bytes:
        if not _LOCAL.search(link[2]):
            return link[0]
        name = unescape(link[2].decode("latin-1")).encode("latin-1", errors="replace")
        local = os.path.normpath(os.path.join(os.path.dirname(path), unquote_to_bytes(name)))  # noqa: PTH118, PTH120
        target = index.by_path(local)
        return link[1] + escape(target.url).encode() if target else link[0]

    return _LINK.sub(restore, html)


def apply_crawl_log(log: Path, index: Index) -> None:
    """Heritrix's log has what its mirror loses: the whole URL, the time, and whether the file is an error page."""
    with log.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            fields = line.split()
            if len(fields) < 9 or not re.fullmatch(r"[2-5]\d\d", fields[1]) or not is_http(fields[3]):
                continue
            _, status, size, address, hops, referrer, _, _, began = fields[:9]
            try:
                time = datetime.strptime(began[:14], "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp()
            except ValueError:
                continue
            if not (url := resolve(address, address)):
                continue
            if hops.endswith("R") and is_http(referrer):
                index.save(Capture(referrer, time + 1, "file", status=302, location=url))
            if status != "304" and size not in ("0", "-") and (file := index.by_alias(aliases(url))):
                index.save(replace(file, url=url, time=time, is_dated=True, status=int(status)))
            elif status in ("401", "403"):
                index.save(Capture(url, time, "file", status=int(status)))


def read_own_mirror(folder: Path, report: Report) -> Iterator[Capture]:
    for entry_path in Ledger(folder, LEDGER).paths():
        entry = Ledger.read(entry_path)
        try:
            url, status = str(entry["url"]), int(entry["status"])
            time, location = float(entry.get("time", 0)), entry.get("location")
        except (KeyError, TypeError, ValueError):
            report(f"{entry_path} is skipped: it is damaged")
            continue
        path = folder / mirror_name(url)
        if status != 200:
            yield Capture(url, time, "file", status=status, location=resolve(url, str(location)) if location else None)
        elif not is_inside(path, folder):
            report(f"{path} is skipped: it is a link to a place outside the folder")
        elif path.is_file():
            yield Capture(url, time, "file", os.fsencode(path), content_type=str(entry.get("type") or ""))
