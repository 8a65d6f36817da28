"""Where in its pictures a notice's deadline was read."""

from dataclasses import dataclass

from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.scans.layout import read_lines
from racecrawl.items import Box, Scan

Area = tuple[float, float, float, float]  # left, top, width and height, in hundredths of the picture as it is shown


@dataclass
class Mark:
    sha256: str
    areas: list[Area]


def find_marks(scans: list[Scan], evidence: str, lexicon: Lexicon) -> list[Mark]:
    """More than one where the sentence runs over the end of a page."""
    lines = [(scan, line) for scan in scans for line in read_lines(scan.boxes, lexicon)]
    texts, wanted = [_bare(line.box.text) for _, line in lines], _bare(evidence)
    start = "".join(texts).find(wanted)
    if start < 0 or not wanted:
        return []
    found: dict[str, Mark] = {}
    position = 0
    for (scan, line), text in zip(lines, texts, strict=True):
        if position < start + len(wanted) and start < position + len(text):
            mark = found.setdefault(scan.sha256, Mark(scan.sha256, []))
            mark.areas += [_area(each, scan) for each in line.parts]
        position += len(text)
    return list(found.values())


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _area(box: Box, scan: Scan) -> Area:
    left, right = (100 * each / scan.width for each in (box.left, box.right))
    top, bottom = (100 * each / scan.height for each in (box.top, box.bottom))
    for _ in range(scan.turn // 90):
        left, top, right, bottom = 100 - bottom, left, 100 - top, right
    return round(left, 2), round(top, 2), round(right - left, 2), round(bottom - top, 2)
