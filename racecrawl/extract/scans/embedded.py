"""The pictures that a file holds. A hostile file can hang or crash this, so callers go through `workers.files`."""

import re
import zipfile
from collections.abc import Iterator
from io import BytesIO
from itertools import islice

from racecrawl.extract.documents import MAX_PAGES, MAX_XML_BYTES, file_type
from racecrawl.extract.pictures import is_icon, read_image
from racecrawl.items import Image

_FEW_CHARACTERS = 100  # a caption, or a scanner's stamp
_SIDE, _NARROWEST, _LONGEST = 1600, 1000, 28_000
_MAX_PICTURE_BYTES = 15 * 1024 * 1024
_RELATION = re.compile(rb"<Relationship\b[^>]*>")
_ID, _TARGET = re.compile(rb'\bId="([^"]+)"'), re.compile(rb'\bTarget="(?:/word/)?(media/[^"]+)"')


def pictures_in(data: bytes, most: int) -> list[Image]:
    """In reading order, without icons. A picture holds itself."""
    readers = {"pdf": _pages_without_text, "docx": _word_media}
    reader = readers.get(file_type(data) or "")
    found = map(read_image, reader(data) if reader else [data])
    return list(islice((each for each in found if each and not is_icon(each)), most))


def _pages_without_text(data: bytes) -> Iterator[bytes]:
    """Each is drawn whole, since a scanner may cut a page into layers, and a designer turn its type into curves."""
    import pypdfium2  # type: ignore[import-untyped]

    for page in islice(pypdfium2.PdfDocument(data), MAX_PAGES):
        is_drawn = (each.type != pypdfium2.raw.FPDF_PAGEOBJ_TEXT for each in page.get_objects())
        if page.get_textpage().count_chars() < _FEW_CHARACTERS and any(is_drawn):
            longest = max(page.get_size())
            scale = min(max(_SIDE / longest, _NARROWEST / page.get_width()), _LONGEST / longest)
            output = BytesIO()
            page.render(scale=scale).to_pil().convert("RGB").save(output, "JPEG", quality=80)
            yield output.getvalue()


def _word_media(data: bytes) -> Iterator[bytes]:
    """Those of the body, and not of its headers."""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        names = set(archive.namelist())

        def read(name: str, most: int) -> bytes:
            return archive.open(name).read(most) if name in names else b""

        relations = _RELATION.findall(read("word/_rels/document.xml.rels", MAX_XML_BYTES))
        media = {key[1]: name[1] for each in relations if (key := _ID.search(each)) and (name := _TARGET.search(each))}
        used = re.findall(rb':(?:embed|id)="([^"]+)"', read("word/document.xml", MAX_XML_BYTES))
        for path in dict.fromkeys(media[each] for each in used if each in media):
            yield read(f"word/{path.decode()}", _MAX_PICTURE_BYTES)
