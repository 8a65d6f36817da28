"""Crawled text and pictures, made safe to show."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from html import unescape
from io import BytesIO

import PIL.Image
import PIL.ImageOps
from flask import Response, abort, request
from markupsafe import Markup, escape

from racecrawl.extract.page.media import sanitise
from racecrawl.items import Image, Notice
from racecrawl.store.database import Database
from racecrawl.store.images import load_image
from racecrawl.web.context import site

# These read the sanitiser's output, which always quotes attributes and escapes < in text.
_TAG = re.compile(r'(<(?:[^>"]++|"[^"]*+")*+>)')
_SOURCE = re.compile(r'<img (?:alt="[^"]*" )?src="([^"]*)"')
_BLANK = re.compile(r"<(p|div)>(?:\s|&nbsp;|</?(?:br|b|strong)>)*+</\1>")
_HEADING = re.compile(r"^(</?)h[12]>")
# Plain text has these between lines and table cells, where markup has tags.
_GAPS = re.compile(r"[\s|\u200b-\u200d\ufeff]*")
_RASTERS = frozenset(f"image/{each}" for each in ("jpeg", "png", "gif", "webp", "bmp", "avif"))
SHA256 = re.compile(r"[0-9a-f]{64}")
_MAX_PIXELS = 50_000_000
# One picture at a time, and in one thread, since each thread keeps memory that it has once used.
_DECODER = ThreadPoolExecutor(1)
_TALLEST = 3  # times its width; a longer picture is shown by its top


def render_text(notice: Notice, picture_url: Callable[[str], str], *, highlight: str | None = None) -> Markup:
    """Only stored pictures are kept, so that no other site learns who is reading."""
    lines = filter(str.strip, (notice.text or "").splitlines())
    html = sanitise(notice.html) if notice.html else "".join(f"<p>{escape(line)}</p>" for line in lines)
    stored = {each.url: each.sha256 for each in notice.images}

    def rewrite(tag: str) -> str:
        if not tag.startswith("<img"):
            return _HEADING.sub(r"\1h3>", tag)  # the page has its own higher headings
        sha256 = stored.get(unescape(source[1])) if (source := _SOURCE.match(tag)) else None
        return f'<img src="{escape(picture_url(sha256))}" alt="" loading="lazy">' if sha256 else ""

    parts = _TAG.split(html)
    parts[1::2] = map(rewrite, parts[1::2])
    if highlight:
        parts[::2] = _marked(parts[::2], highlight)
    return Markup(_BLANK.sub("", "".join(parts)).strip())


def _marked(pieces: list[str], sentence: str) -> list[str]:
    """A sentence that spans tags gets a mark in each piece of text, and the first of them has the id."""
    texts = [unescape(piece) for piece in pieces]
    wanted = _GAPS.sub("", sentence)
    whole = "".join(texts)
    first = _GAPS.sub("", whole).find(wanted)
    if first < 0 or not wanted:
        return pieces
    places = [place for place, letter in enumerate(whole) if not _GAPS.fullmatch(letter)]
    start, end = places[first], places[first + len(wanted) - 1] + 1
    marked, opening = list(pieces), '<mark id="deadline-sentence">'
    for number, text in enumerate(texts):
        left, right = max(start, 0), max(end, 0)
        if text[left:right].strip():
            marked[number] = f"{escape(text[:left])}{opening}{escape(text[left:right])}</mark>{escape(text[right:])}"
            opening = "<mark>"
        start, end = start - len(text), end - len(text)
    return marked


def picture_response(sha256: str, *, public: bool, width: int | None = None) -> Response:
    """The caller decides who may see it. With `width`, a copy that is at most that wide."""
    if not SHA256.fullmatch(sha256):
        abort(404)
    if request.if_none_match.contains(sha256):
        response = Response(status=304)
    else:
        database = site().database
        if width and (small := _thumbnail(database, sha256, width)):
            response = Response(small, mimetype="image/jpeg")
        else:
            image = _raster(database, sha256)
            response = Response(image.data, mimetype=image.media_type)
    response.set_etag(sha256)
    # Short for the public, so that a withdrawn contest's pictures soon leave shared caches too.
    response.headers["Cache-Control"] = "public, max-age=600" if public else "private, max-age=3600"
    response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response


def _raster(database: Database, sha256: str) -> Image:
    image = database.read(load_image, sha256)
    if not image or image.media_type not in _RASTERS:
        abort(404)
    return image


@lru_cache(maxsize=500)
def _thumbnail(database: Database, sha256: str, width: int) -> bytes | None:
    return _DECODER.submit(_shrink, database, sha256, width).result()


@lru_cache(maxsize=50)  # for those who asked while it was being made
def _shrink(database: Database, sha256: str, width: int) -> bytes | None:
    data = _raster(database, sha256).data
    try:
        top: PIL.Image.Image = PIL.Image.open(BytesIO(data))
        if not top.info.get("progressive"):  # which is held whole at any scale
            top.draft("RGB", (width, width))
        if top.width * top.height * (2 if top.format in ("WEBP", "AVIF") else 1) > _MAX_PIXELS:  # these need more room
            return None
        # Each step lets go of the copy before it.
        top = PIL.ImageOps.exif_transpose(top)
        top = top.crop((0, 0, top.width, min(top.height, top.width * _TALLEST)))
        top = top.convert("RGBA")
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):  # browsers may still show part of it
        return None
    top.thumbnail((width, width * _TALLEST))
    flat, small = PIL.Image.new("RGB", top.size, "white"), BytesIO()
    flat.paste(top, mask=top)
    flat.save(small, "JPEG", quality=82)
    return small.getvalue()
