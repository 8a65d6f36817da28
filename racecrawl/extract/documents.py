"""The text of a PDF or Word file. A hostile file can hang or crash this, so callers go through `workers.files`."""

import re
import unicodedata
import zipfile
from collections.abc import Iterator
from io import BytesIO

from lxml import etree

from racecrawl.items import Document

MAX_PAGES = 50
MAX_CHARACTERS = 200_000
MAX_XML_BYTES = 30 * 1024 * 1024

_SIGNATURES = {
    "docx": re.compile(rb"PK\x03\x04"),
    "old_doc": re.compile(rb"\xd0\xcf\x11\xe0|\{\\rtf"),
    "picture": re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|....ftypavif", re.S),
    "pdf": re.compile(rb"[^<]{0,1024}%PDF-\d"),
}
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_FEWEST_CHARACTERS = 10  # for each page: a scan may still carry a page number or a watermark
_RADICALS: dict[int, int | str] = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)}
# NFKC leaves alone the block of supplementary radicals. These are the ones that are characters too.
_RADICALS |= str.maketrans(
    "⺁⺇⺒⺝⺟⺠⺩⻁⻄⻅⻆⻉⻊⻋⻑⻓⻔⻗⻘⻙⻚⻛⻜⻝⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
    "厂几巳月母民王虎西见角贝足车長长门雨青韦页风飞食首马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
)
_INVISIBLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
PAGE_NUMBER = re.compile(r"[-—– ]*\d{1,3}[-—– ]*|第 ?\d+ ?页.{0,10}|page \d+(?: of \d+)?", re.I)
_NEW_ITEM = re.compile(
    r"[(（]?[一二三四五六七八九十]+[、)）]|[(（]?\d{1,2}(?:[、)）]|[.．](?!\d))|[•●■◆]"
    r"|[^\W\d]{2,6}：|[A-Z][a-zA-Z ]{2,24}: "
)
_WIDE = re.compile(r"[\u2e80-\uffef]")
_NARROWEST_COLUMN = 30
_MARKS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def file_type(data: bytes) -> str | None:
    """By its first bytes, since download links have no suffix and servers name any type."""
    return next((name for name, signature in _SIGNATURES.items() if signature.match(data)), None)


def read_document(data: bytes, url: str | None) -> Document:
    """Raises whatever a broken file makes its parser raise."""
    match file_type(data):
        case "pdf":
            text, pages = _read_pdf(data)
        case "docx":
            text, pages = _read_docx(data), 1
        case "picture":
            return Document(url, flag="poster")
        case "old_doc" if _ENCRYPTED not in data:
            if (found := _read_doc(data)) is None:
                return Document(url, flag="old_doc")
            text, pages = found, 1
        case _:
            return Document(url, flag="unreadable")
    return (
        Document(url, text[:MAX_CHARACTERS]) if len(text) >= _FEWEST_CHARACTERS * pages else Document(url, "", "scan")
    )


def _read_pdf(data: bytes) -> tuple[str, int]:
    import pypdfium2  # type: ignore[import-untyped]

    pdf = pypdfium2.PdfDocument(data)
    count = min(len(pdf), MAX_PAGES)
    lines: list[str] = []
    for number in range(count):
        # Some fonts give 日 and 月 as the radicals that look the same.
        found = _lines(pdf[number].get_textpage().get_text_range()[:MAX_CHARACTERS].translate(_RADICALS))
        edges = (0, len(found) - 1)
        lines += [line for n, line in enumerate(found) if not (n in edges and PAGE_NUMBER.fullmatch(line))]
    return join_wraps(lines), count


def _lines(text: str) -> list[str]:
    return list(filter(None, (" ".join(_INVISIBLE.sub("", line).split()) for line in text.splitlines())))


def join_wraps(lines: list[str]) -> str:
    """A PDF knows no paragraphs. A line that fills the column goes on, unless it ends a sentence or an item follows."""
    widths = [len(line) + len(_WIDE.findall(line)) for line in lines]
    full = max(0.8 * sorted(widths)[len(widths) * 9 // 10], _NARROWEST_COLUMN) if lines else 0
    pieces = lines[:1]
    for before, width, line in zip(lines, widths, lines[1:], strict=False):
        pieces += ["\n" if width < full else joint(before, line), line]
    return "".join(pieces)


def joint(before: str, line: str) -> str:
    """What stands between a line that fills its column and the next."""
    if before[-1] in "。！？；" or _NEW_ITEM.match(line):
        return "\n"
    is_wide = _WIDE.match(before[-1]) or _WIDE.match(line) or (before[-1].isdigit() and _WIDE.match(line, 1))
    return "" if is_wide or before[-1] == "-" else " "


def _read_doc(data: bytes) -> str | None:
    """The format of Word 97, which WPS writes too. None for any other."""
    import office_oxide

    try:
        text = office_oxide.Document.from_bytes(data, "doc").plain_text()
    except office_oxide.OfficeOxideError:
        return None
    return "\n".join(_lines(text[:MAX_CHARACTERS]))


def _read_docx(data: bytes) -> str:
    with zipfile.ZipFile(BytesIO(data)) as archive, archive.open("word/document.xml") as member:
        xml = member.read(MAX_XML_BYTES + 1)
    if len(xml) > MAX_XML_BYTES:
        raise ValueError("the document is too large once unpacked")
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, no_network=True))
    return "\n".join(_lines("".join(_pieces(root))))


def _pieces(parent: etree._Element) -> Iterator[str]:
    for node in parent.iterchildren("{*}*"):
        name = etree.QName(node).localname
        if name == "t":
            yield node.text or ""
        elif name in _MARKS:
            yield _MARKS[name]
        elif name == "tr":
            cells = (" ".join("".join(_pieces(cell)).split()) for cell in node.iterchildren("{*}tc", "{*}sdt"))
            yield " | ".join(filter(None, cells)) + "\n"
        elif name not in ("Fallback", "moveFrom", "del", "pPr"):  # second copies, struck text and tab stops
            yield from _pieces(node)
            yield "\n" if name == "p" else ""
