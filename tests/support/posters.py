"""Made-up posters, and what OCR would find in them."""

import hashlib
import zipfile
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from racecrawl.items import Box, Scan
from tests.support.documents import docx

CALL = [("Robot Design Contest", 60, 60, 70), ("Registration deadline", 60, 300, 32), ("20 May 2031", 60, 350, 32)]


def box(text, left, top, size=30):
    width = sum(size if ord(letter) > 0x2E80 else size // 2 for letter in text)
    return Box(text, left, top, left + width, top + size, size)


def scan_of(data, *lines, **fields):
    return Scan(hashlib.sha256(data).hexdigest(), 900, 600, boxes=[box(*each) for each in lines], **fields)


def drawn(lines=CALL, size=(900, 600)):
    """In English, since Pillow's own font has no Chinese."""
    image = Image.new("RGB", size, "white")
    for text, left, top, height in lines:
        ImageDraw.Draw(image).text((left, top), text, "navy", ImageFont.load_default(height))
    return image


def saved(image, kind="PNG"):
    data = BytesIO()
    image.save(data, kind, **({"creationDate": None, "modDate": None} if kind == "PDF" else {}))
    return data.getvalue()


def docx_with(pictures, *blocks):
    """The body shows them in the given order, and the archive holds them in the opposite one."""
    shown = "".join(f'<w:p><w:blip xmlns:r="urn:r" r:embed="r{n}"/></w:p>' for n in range(len(pictures)))
    data = BytesIO(docx(*blocks, raw=shown))
    with zipfile.ZipFile(data, "a") as archive:
        numbered = list(enumerate(pictures))[::-1]
        relations = "".join(f'<Relationship Id="r{n}" Target="media/{n}.png"/>' for n, _ in numbered)
        archive.writestr("word/_rels/document.xml.rels", f"<Relationships>{relations}</Relationships>")
        for number, picture in numbered:
            archive.writestr(f"word/media/{number}.png", picture)
    return data.getvalue()
