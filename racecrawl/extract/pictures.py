"""Tells a picture from an icon, and from something that is no picture."""

import hashlib
import warnings
from io import BytesIO

import PIL.Image

from racecrawl.items import Image

# What browsers show, and none of which can hold script.
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "AVIF")
SUFFIXES = [".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp", ".bmp", ".avif"]
_ICON_SIDE = 64
_THINNEST = 24


def read_image(data: bytes) -> Image | None:
    """Reads only the header, so a huge picture costs nothing."""
    try:
        with warnings.catch_warnings(action="ignore"), PIL.Image.open(BytesIO(data), formats=_FORMATS) as image:
            media_type = "image/jpeg" if image.format == "MPO" else PIL.Image.MIME[str(image.format)]
            return Image(hashlib.sha256(data).hexdigest(), media_type, image.width, image.height, data)
    except (OSError, ValueError, PIL.Image.DecompressionBombError):
        return None


def is_icon(image: Image) -> bool:
    return max(image.width, image.height) <= _ICON_SIDE or min(image.width, image.height) < _THINNEST
