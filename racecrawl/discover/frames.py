"""The frame that holds a page's list."""

import re

from racecrawl.discover.anchors import Anchor
from racecrawl.scope.urls import host_of, is_http, suffix_of

_FURNITURE = re.compile(
    r"(?<![a-z])(?:top|left|ads?(?![a-z])|nav)|head|foot|bottom|tail(?<!detail)|menu|banner|logo|weather|tianqi"
    r"|login|search|count|copyright|link|calendar|player|video|viewer|map",
    re.I,
)
_CONTENT = re.compile(r"main|list|content|right|body|news|notice", re.I)
_PAGES = ("", ".htm", ".html", ".shtml", ".jhtml", ".asp", ".aspx", ".jsp", ".php", ".psp", ".do", ".action")
_MIN_SIDE = 150  # pixels
MAX_FRAMES = 3


def list_frames(anchors: list[Anchor], url: str) -> list[str]:
    """Those of the page's own host that are neither small nor named as a menu or a banner. Of these, the likeliest."""
    frames: dict[str, bool] = {}
    for anchor in anchors:
        if anchor.node.tag not in ("frame", "iframe") or not anchor.url or anchor.url == url:
            continue
        if not is_http(anchor.url) or host_of(anchor.url) != host_of(url) or suffix_of(anchor.url) not in _PAGES:
            continue
        attributes = anchor.node.attributes
        name = f"{attributes.get('name') or ''} {attributes.get('id') or ''}"
        file = anchor.url.partition("?")[0].rstrip("/").removesuffix("/index.html").rpartition("/")[2]
        sides = [(attributes.get(side) or "").removesuffix("px") for side in ("width", "height")]
        is_small = any(each.isdecimal() and len(each) < 4 and int(each) < _MIN_SIDE for each in sides)
        is_content = bool(_CONTENT.search(f"{name} {file}"))
        # A script may stretch a list's frame to fit, once it has loaded.
        if not _FURNITURE.search(f"{name} {file}") and (is_content or not is_small):
            frames[anchor.url] = is_content
    return [each for each, is_content in frames.items() if is_content == any(frames.values())][:MAX_FRAMES]
