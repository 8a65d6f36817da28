"""Made-up PDF and Word files."""

import struct
import zipfile
from io import BytesIO

OLD_DOC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
_FONT = (
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
)


def pdf(*pages):
    """Each page is a list of lines."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>", _FONT]
    for lines in pages:
        shown = " ".join(f"<{line.encode('utf-16-be').hex()}> Tj T*" for line in lines)
        stream = f"BT /F 10 Tf 16 TL 40 800 Td {shown} ET"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{file}{table}trailer<</Root 1 0 R/Size {len(objects) + 1}>>\nstartxref\n{len(file)}\n%%EOF".encode()


def _paragraph(text):
    return "<w:p>" + "".join(f"<w:r><w:t>{letter}</w:t></w:r>" for letter in text) + "</w:p>"


def docx(*blocks, prolog="", raw=""):
    """A string is a paragraph, and a list a table row. Every letter is a run of its own."""
    body = "".join(
        _paragraph(block)
        if isinstance(block, str)
        else f"<w:tbl><w:tr>{''.join(f'<w:tc>{_paragraph(cell)}</w:tc>' for cell in block)}</w:tr></w:tbl>"
        for block in blocks
    )
    root = '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
    data = BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"{prolog}{root}<w:body>{body}{raw}</w:body></w:document>")
    return data.getvalue()


def doc(*paragraphs):
    """Word 97: a compound file of two streams, each of eight sectors, whose text is one piece."""
    text = "".join(f"{each}\r" for each in paragraphs)
    pieces = struct.pack("<BIIIHIH", 2, 16, 0, len(text), 0, 1024, 0)
    head = bytearray(1024)
    struct.pack_into("<HH6xH", head, 0, 0xA5EC, 0xC1, 0x0204)
    for form, offset, *values in [("H", 32, 14), ("H", 62, 22), ("I", 76, len(text)), ("H", 152, 93)]:
        struct.pack_into(f"<{form}", head, offset, *values)
    struct.pack_into("<II", head, 418, 0, len(pieces))
    free, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name, kind, left, child, start, size):
        links = struct.pack("<HBBIII36xIQ", 2 * len(name) + 2, kind, 1, left, free, child, start, size)
        return name.encode("utf-16-le").ljust(64, b"\0") + links

    header = OLD_DOC[:24] + struct.pack("<5H10x8I", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, end, 0, end, 0) + bytes(4)
    table = struct.pack("<18I", 0xFFFFFFFD, end, *range(3, 10), end, *range(11, 18), end)
    folder = entry("Root Entry", 5, free, 1, end, 0) + entry("WordDocument", 2, 2, free, 2, 4096)
    folder += entry("1Table", 2, free, free, 10, 4096)
    sectors = [header.ljust(512, b"\xff"), table.ljust(512, b"\xff"), folder.ljust(512, b"\0")]
    return b"".join(sectors + [each.ljust(4096, b"\0") for each in (head + text.encode("utf-16-le"), pieces)])
