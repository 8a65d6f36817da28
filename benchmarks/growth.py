"""Shows that extraction time grows no faster than the page, on pages of awkward shapes.

python benchmarks/growth.py [--megabytes 10] [SHAPE ...]
"""

import argparse
import sys
import time

from racecrawl.extract import complete
from racecrawl.items import Notice, Page

HEAD = "<title>关于举办程序设计大赛的通知</title><h1>关于举办程序设计大赛的通知</h1>"
# What opens the body, and what then repeats.
SHAPES = {
    "prose": ("", "<p>各学院：为提高学生的实践能力，学校决定举办本次比赛，欢迎同学们参加。</p>"),
    "nesting": ("", "<div>一层"),
    "inline-nesting": ("", "<b><span><s>一层"),
    "list-nesting": ("", "<ul><li>一层"),
    "table-nesting": ("", "<table><tr><td>一层"),
    "item-nesting": ("", "<li><dd>一层"),
    "misnesting": ("", "<span><div>一层</span>"),
    "self-closed": ("", "<section/>一层"),
    "stray-closers": ("<div>" * 400, "文字</span></h2>"),
    "digits": ("<p>报名截止", "1234567890"),
    "dates": ("", "<p>报名截止时间：2025年5月20日17:00。</p>"),
    "dates-in-a-line": ("<p>", "报名5月20日至6月1日，"),
    "links": ("<ul>", '<li><a href="/info/1.htm">关于举办某项比赛的通知</a> 2025-05-20</li>'),
    "links-in-a-line": ("<p>", '<a href="/a.pdf">附件</a><a name="x">锚</a>'),
    "table": ("<table>", "<tr><td>第一组</td><td>计算机学院</td><td>5月20日</td></tr>"),
    "word-spans": ("<p>", '<span style="font-size:14px">字</span>'),
    "struck": ("<p>", "<del>5月20日</del>改"),
    "pictures": ("", '<img src="/poster.jpg">'),
    "brackets": ("", "<a <!- "),
}
STEP = 10
# Linear growth is 1 and quadratic growth is STEP. Memory caches account for the slack.
MAX_GROWTH = 2.5


def seconds(shape: str, size: int) -> float:
    opening, unit = SHAPES[shape]
    notice = Notice()
    notice.page = Page("http://site.test/notice.html", HEAD + opening + unit * (size // len(unit.encode())))
    start = time.process_time()
    complete(notice)
    return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--megabytes", type=float, default=10, help="the larger page's size")
    args = parser.parse_args()
    if unknown := set(args.shapes) - SHAPES.keys():
        parser.error(f"there is no shape {', '.join(sorted(unknown))}")
    size = int(args.megabytes * 1_000_000)
    seconds("dates", 1000)  # compiles the word lists
    print(f"{'CPU seconds':18}{args.megabytes / STEP:7g} MB{args.megabytes:7g} MB  growth of time a byte")
    worst = 0.0
    for shape in args.shapes or SHAPES:
        small, large = seconds(shape, size // STEP), seconds(shape, size)
        growth = large / small / STEP
        worst = max(worst, growth)
        print(f"{shape:18}{small:10.2f}{large:10.2f}{growth:8.1f}{'  superlinear' * (growth > MAX_GROWTH)}", flush=True)
    return int(worst > MAX_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
