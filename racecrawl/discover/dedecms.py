"""DedeCMS keeps its tools in `plus/`, beside its dynamic lists and articles, and so within their scope."""

import re

from racecrawl.discover.anchors import Anchor

_TOOL = re.compile(
    r"/plus/(?:search|advancedsearch|heightsearch|feedback|stow|recommend|erraddsave|count|vote|flink\w*|guestbook)\.php"
)


def drop_tools(anchors: list[Anchor]) -> None:
    for anchor in anchors:
        if anchor.url and _TOOL.search(anchor.url):
            anchor.url = None
