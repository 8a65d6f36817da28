"""An article's pictures, its attachments, and its markup made safe."""

import re
from html import escape, unescape
from urllib.parse import unquote

import nh3
from selectolax.lexbor import LexborHTMLParser

from racecrawl.extract.markup import base_url
from racecrawl.extract.page.outline import plain_text
from racecrawl.extract.page.struck import as_html
from racecrawl.items import Attachment, Page, Picture
from racecrawl.scope.urls import MAX_LENGTH, is_http, resolve, split, suffix_of

MAX_LINKED = 500

_IMG = re.compile(r"<img [^>]*>")
_ANCHOR = re.compile(r"<a ([^>]*)>(.*?)</a>", re.S)
_ATTRIBUTE = re.compile(r'([\w:-]+)="([^"]*)"')
_LAZY_SOURCES = (
    "data-src", "data-original", "data-lazy-src", "data-actualsrc", "data-echo", "data-url", "zoomfile", "file", "src",
)  # fmt: skip
_FURNITURE = re.compile(
    r"(?<![a-z])(?:icons?|ico|spacer|blank|loading|pixel|avatar|emoji|emoticons?|smil(?:ey|ies)|btn|button|share|arrow|bullet|filetypeimages|sysimage)(?![a-z])"
)
_ICON_SIDE = 48
_FILE_TYPES = "pdf|doc|docx|wps|rtf|odt|ods|ofd|txt|xls|xlsx|et|csv|ppt|pptx|zip|rar|7z|gz|tar|mp3|mp4|psd|ai|dwg"
_FILE_SUFFIXES = frozenset(f".{each}" for each in _FILE_TYPES.split("|"))
_DOWNLOAD_URL = re.compile(
    r"download\.jsp|downfile|downloadattach|mod=attachment|virtual_attach_file"
    r"|[/=](?:download|(?:get|down|download|fetch)[_-]?(?:file|attach(?:ment)?)"
    r"|(?:file|attach(?:ment)?)[_-]?down(?:load)?)(?:\.\w+)?\?",
    re.I,
)
_FILE_NAME = re.compile(rf"\.(?:{_FILE_TYPES})\W*$", re.I)
_PLAYERS = "iframe, embed, object, object > param, [pdfsrc]"
_PLAYER_SOURCES = ("pdfsrc", "src", "data-src", "data", "value")
_PLAYER_CALL = re.compile(r"""(?:showVsbpdfIframe|PDFObject\.embed)\(\s*["']([^"'<>]{1,2000})["']""")
# A viewer takes the file as a parameter.
_VIEWED = re.compile(r"[?&](?:file|url|src)=([^&#]*(?:/|%2f)[^&#]*\.pdf[^&#]*)|\.html?\?file=([^#]+)", re.I)
_MAX_EMBEDDED = 10
_TAGS = (
    "p br div h1 h2 h3 h4 h5 h6 ul ol li dl dt dd table caption thead tbody tfoot tr td th blockquote pre"
    " code b strong i em u s del sub sup a img figure figcaption hr section"
)
_CLEANER = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={"a": {"href"}, "img": {"src", "alt"}, "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="nofollow noopener noreferrer",
)
_WORD_SPANS = re.compile(r"</?(?:span|font|o:p)(?: [^>]*)?>")


def sanitise(html: str) -> str:
    return _CLEANER.clean(html).strip()


def _embedded_pdfs(tree: LexborHTMLParser) -> list[str]:
    scripts = tree.tags("script") if b"showVsbpdf" in tree.raw_html or b"PDFObject" in tree.raw_html else []
    found = [source for script in scripts for source in _PLAYER_CALL.findall(script.text())]
    for player in tree.css(_PLAYERS):
        attributes = player.attributes
        source = next(filter(None, map(attributes.get, _PLAYER_SOURCES)), "")[:MAX_LENGTH]
        if ".pdf" in source.lower() or "pdfsrc" in attributes or attributes.get("type") == "application/pdf":
            viewed = _VIEWED.search(source)
            found.append(unquote(viewed[1] or viewed[2]) if viewed else source)
    return found


class Media:
    def __init__(self, page: Page, tree: LexborHTMLParser) -> None:
        self._page = page
        self._base = base_url(tree, page.url) if page.url else "about:blank"
        self._embedded = _embedded_pdfs(tree)[:_MAX_EMBEDDED]
        self._urls: dict[str, str | None] = {}  # each address is wanted for a list, and again for the markup

    def url_of(self, href: str) -> str | None:
        if href not in self._urls and href.strip():
            url = resolve(self._base, unescape(href), self._page.encoding)
            # A saved file has no address to resolve its links against.
            self._urls[href] = url or (unescape(href) if self._base == "about:blank" else None)
        return self._urls.get(href)

    def _picture_url(self, tag: str) -> str | None:
        attributes = dict(_ATTRIBUTE.findall(tag))
        sources = [attributes.get(name, "") for name in _LAZY_SOURCES]
        sources.append((attributes.get("data-srcset") or attributes.get("srcset") or "").strip().partition(" ")[0])
        source = next((each for each in sources if each.strip() and not each.startswith("data:")), "")
        written = (attributes.get(name, "")[:6].removesuffix("px") for name in ("width", "height"))
        sides = [int(side) for side in written if side.isdecimal()]
        is_small = sides and max(sides) <= _ICON_SIDE and source == attributes.get("src")
        names = f"{'/'.join(source.split('/')[-2:])} {attributes.get('class', '').replace('loading', '')}"
        if is_small or _FURNITURE.search(names.lower()):
            return None
        url = self.url_of(source)
        return url if url and (is_http(url) or ":" not in url) else None

    def pictures(self, markup: str) -> list[Picture]:
        urls = dict.fromkeys(filter(None, map(self._picture_url, _IMG.findall(markup)[:MAX_LINKED])))
        return [Picture(url) for url in urls]

    def links(self, markup: str) -> list[tuple[str, str]]:
        """Each link's text and URL."""
        found = []
        for attributes, inside in _ANCHOR.findall(markup)[:MAX_LINKED]:
            named = dict(_ATTRIBUTE.findall(attributes))
            if url := self.url_of(named.get("href", "")):
                found.append((plain_text(inside) or unescape(named.get("title") or named.get("download") or ""), url))
        return found

    def attachments(self, links: list[tuple[str, str]]) -> list[Attachment]:
        names: dict[str, str] = {}
        for text, url in links:
            is_file = suffix_of(url) in _FILE_SUFFIXES or _DOWNLOAD_URL.search(url) or _FILE_NAME.search(text)
            if is_file and (is_http(url) or ":" not in url):
                names[url] = names.get(url) or text[:300]
        for source in self._embedded:
            if (pdf := self.url_of(escape(source))) and (is_http(pdf) or ":" not in pdf):
                names.setdefault(pdf, "")
        return [Attachment(name or unquote(split(url)[3].rpartition("/")[2]), url) for url, name in names.items()]

    def clean(self, markup: str) -> str:
        def picture(tag: re.Match[str]) -> str:
            url = self._picture_url(tag[0])
            return f'<img src="{escape(url)}" alt="">' if url else ""

        def link(tag: re.Match[str]) -> str:
            return f'<a href="{escape(self.url_of(dict(_ATTRIBUTE.findall(tag[0])).get("href", "")) or "")}">'

        return sanitise(re.sub(r"<a [^>]*>", link, _IMG.sub(picture, _WORD_SPANS.sub("", as_html(markup)))))
