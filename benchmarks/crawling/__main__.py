"""The crawl's speed, on loopback sites. It needs Linux, where all of 127.0.0.0/8 is loopback.

python -m benchmarks.crawling [speed|polite|scale|seeds] [--pages FOLDER_OF_SAVED_PAGES]
"""

import argparse
import sys
import time
from pathlib import Path

from benchmarks.crawling.measure import IMPOLITE, RACECRAWL, Measure, measure
from benchmarks.crawling.pages import saved_articles
from benchmarks.crawling.server import Sites, serving

_HERE = Path(__file__).parent
_HOSTS = 16


def _row(name: str, result: Measure, articles: int) -> None:
    rate, cpu = articles / result.seconds, 1000 * result.cpu_seconds / articles
    print(f"{name:<34}{articles:>8}{rate:>9.1f}{cpu:>13.1f}{result.peak_megabytes:>9.0f}", flush=True)


def _heading() -> None:
    print(f"{'':<34}{'Articles':>8}{'Pages/s':>9}{'CPU ms/page':>13}{'Peak MB':>9}")


def _complete(name: str, result: Measure, articles: int) -> Measure:
    _row(name, result, articles)
    if result.stored != articles:
        sys.exit(f"{name} stored {result.stored} of {articles} articles")
    return result


def speed(saved: list[bytes], count: int) -> bool:
    """Beside a stock project. Times are of whole processes, start-up included."""
    each = count // _HOSTS
    stock = ["scrapy", "runspider", str(_HERE / "stock.py")]
    _heading()
    with serving(Sites(_HOSTS, each, saved)) as served:
        ours, bare, following, lean = (
            _complete(name, measure(command, served.seeds), each * _HOSTS)
            for name, command in {
                "racecrawl": RACECRAWL + IMPOLITE,
                "racecrawl, fetching no pictures": [*RACECRAWL, *IMPOLITE, "-s", "RACECRAWL_MAX_PICTURES=0"],
                "stock": [*stock, "-a", "follow=1"],
                "stock, ignoring articles' links": stock,
            }.items()
        )
        limit = ["scrapy", "runspider", str(_HERE / "download_only.py"), "-a", f"each={each}"]
        _row("download only", measure(limit, served.seeds), each * _HOSTS)
    ratio, bare_ratio = following.seconds / ours.seconds, following.seconds / bare.seconds
    print(f"Times as fast as stock: {ratio:.1f} (target: 4), or {bare_ratio:.1f} without pictures (target: 5.5)")
    print(f"Against the leaner stock: {lean.seconds / ours.seconds:.1f}, or {lean.seconds / bare.seconds:.1f}")
    return ratio >= 4 and bare_ratio >= 5.5 and ours.peak_megabytes < 600


def polite(saved: list[bytes], count: int) -> bool:
    """200 hosts with default politeness, which allows each one request a second. Rates are over 30 seconds."""

    def rate(stalled: int, *options: str) -> float:
        with serving(Sites(200, 2000, saved, stalled)) as served:
            end = time.time() + 45
            measure([*RACECRAWL, *options], served.seeds, lambda: time.time() > end)
            return sum(end - 30 < moment <= end for moment in served.take_times()) / 30

    allowed = min(200, by_cpu := rate(0, *IMPOLITE))
    print(f"Requests a second: politeness allows 200, and the CPU {by_cpu:.0f}", flush=True)
    shares = []
    for stalled in (0, 10):
        shares.append((found := rate(stalled)) / allowed)
        print(f"With {stalled} stalled hosts: {found:.0f}, which is {shares[-1]:.0%} (target: 80%)", flush=True)
    return min(shares) >= 0.8


def scale(saved: list[bytes], count: int) -> bool:
    """10,000 pages, then 100,000."""
    _heading()
    results = []
    for each in (500, 5000):
        with serving(Sites(20, each, saved)) as served:
            results.append(_complete("racecrawl", measure(RACECRAWL + IMPOLITE, served.seeds), 20 * each))
    growth = results[1].seconds / results[0].seconds / 10 - 1
    print(f"Time a page grew by {growth:.0%} (target: under 20%, and under 600 MB)")
    return growth < 0.2 and results[1].peak_megabytes < 600


def seeds(saved: list[bytes], count: int) -> bool:
    """From the command's start to its first request, with a million seeds."""
    with serving(Sites(_HOSTS, 20)) as served:
        lines = [f"{served.seeds[number % _HOSTS]}?site={number}" for number in range(1_000_000)]
        times: list[float] = []
        result = measure(RACECRAWL, lines, lambda: times.extend(served.take_times()) or bool(times))
    print(f"The first request came after {times[0] - result.began:.1f} s (target: 5)")
    return times[0] - result.began < 5


def main() -> None:
    benchmarks = {each.__name__: each for each in (speed, polite, scale, seeds)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark", nargs="?", choices=benchmarks, default="speed")
    parser.add_argument("--pages", type=Path, help="serve the .html files of this folder, not made-up articles")
    parser.add_argument("--count", type=int, default=3200, help="articles, for `speed`")
    options = parser.parse_args()
    saved = saved_articles(options.pages) if options.pages else []
    if options.pages and not saved:
        sys.exit(f"{options.pages} holds no saved article.")
    sys.exit(not benchmarks[options.benchmark](saved, max(options.count, _HOSTS)))


if __name__ == "__main__":
    main()
