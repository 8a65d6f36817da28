"""CPU time a page of racecrawl's whole extraction, beside trafilatura with metadata.

python benchmarks/extraction.py FOLDER_OF_SAVED_PAGES
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

import trafilatura
from trafilatura.meta import reset_caches

from racecrawl.exchange.notice_files import page_from_bytes
from racecrawl.extract import complete
from racecrawl.items import Notice, Page

TARGET = 1 / 3


def ours(html: str) -> None:
    notice = Notice()
    notice.page = Page("http://site.test/notice.html", html)
    complete(notice)


def theirs(html: str) -> None:
    trafilatura.bare_extraction(html, with_metadata=True)


def milliseconds(read: Callable[[str], None], html: str) -> float:
    start = time.process_time()
    read(html)
    return (time.process_time() - start) * 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="searched for .htm, .html and .shtml files, at any depth")
    parser.add_argument("--rounds", type=int, default=3, help="each page counts with its best round")
    args = parser.parse_args()
    paths = sorted(path for path in args.folder.rglob("*") if "htm" in path.suffix.lower() and path.is_file())
    if not paths or args.rounds < 1:
        parser.error("--rounds must be at least 1" if paths else f"there are no saved pages in {args.folder}")
    pages = [page_from_bytes(path.read_bytes(), None).html for path in paths]

    readers = {"racecrawl": ours, "trafilatura": theirs}
    best = {name: [float("inf")] * len(pages) for name in readers}
    for _ in range(args.rounds):
        reset_caches()  # a crawl reads each page once
        for index, html in enumerate(pages):
            for name, read in readers.items():
                best[name][index] = min(best[name][index], milliseconds(read, html))

    print(f"{len(pages)} pages, CPU ms a page, best of {args.rounds}; trafilatura {trafilatura.__version__}")
    print(f"{'':12}{'mean':>8}{'median':>8}{'worst':>8}")
    for name, times in best.items():
        print(f"{name:12}{mean(times):8.2f}{median(times):8.2f}{max(times):8.2f}")
    ratio = mean(best["racecrawl"]) / mean(best["trafilatura"])
    print(f"ratio of means {ratio:.3f} (target: at most {TARGET:.3f})")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
