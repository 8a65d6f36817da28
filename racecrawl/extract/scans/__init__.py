"""What a notice's pictures add to it, once OCR has read them."""

from dataclasses import fields

from racecrawl.extract.doubts import DOUBTS
from racecrawl.extract.facts.registration import read_registration_url
from racecrawl.extract.files import headline_of, signature_date
from racecrawl.extract.flags import is_thin
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.scans import layout
from racecrawl.items import Box, Notice, Page, Picture, Scan

LIKELY = 0.1
MOST_PICTURES = 10
# It parts a notice's own text from that of its pictures, which holds no such gap.
_GAP = "\n\n"
_CERTAINTY = ("kind", "kind_reason", "contest_probability")


def is_likely_contest(notice: Notice) -> bool:
    return notice.kind == "contest" or (notice.contest_probability or 0) >= LIKELY


def needs_pictures(notice: Notice) -> bool:
    return not notice.deadline and is_likely_contest(notice)


def is_worth_scanning(notice: Notice) -> bool:
    """For a file that a user gives us. No row tells what one with no words is about."""
    is_file = notice.page and notice.page.documents
    return bool(is_file) and (needs_pictures(notice) or (not notice.deadline and is_thin(notice.text)))


def pictures_of(page: Page) -> list[Picture]:
    """Those in its files."""
    return [each for file in page.documents for each in file.pictures]


def pictures_to_read(notice: Notice, most: int) -> list[str]:
    """By hash. Those of its files come first, since a page's own are often photographs."""
    in_files = pictures_of(notice.page) if notice.page else []
    return list(dict.fromkeys(each.sha256 for each in [*in_files, *notice.images] if each.sha256))[:most]


def draft_from(notice: Notice, scans: list[Scan], lexicon: Lexicon) -> Notice | None:
    """The notice as one title and text, with its pictures' words. None if they have none."""
    pages = [lines for each in scans if (lines := layout.read_lines(each.boxes, lexicon))]
    if not pages:
        return None
    head = [] if layout.is_prose(pages[0]) else layout.headline(pages[0], lexicon)
    largest = layout.spaced([each.box.text for each in head]) if head else None
    text = "\n".join(
        filter(None, [largest, layout.text_of([each for page in pages for each in page if each not in head])])
    )
    draft = Notice(notice.url, title=notice.title or largest or headline_of(text, lexicon))
    draft.text = f"{notice.text}{_GAP}{text}" if notice.text else text
    draft.published = notice.published or signature_date(text, lexicon)
    draft.registration_url = next(filter(None, (_registration_url(each, lexicon) for each in scans)), None)
    if _keeps_kind(notice):
        draft.kind = notice.kind
    return draft


def take_findings(notice: Notice, draft: Notice) -> bool:
    """Fills the notice's blanks from the draft, once that is read. The words in a full text's photographs are noise."""
    if not (draft.deadline or is_thin(notice.text)):
        return False
    doubts = {"picture", *draft.doubts} | ({"unread"} if notice.flags and not draft.deadline else set())
    if _keeps_kind(notice):
        doubts = (doubts - {"kind"}) | ({"kind"} & set(notice.doubts))
    else:
        vars(notice).update({name: getattr(draft, name) for name in _CERTAINTY})
    if notice.kind != "contest":
        draft.registration_url = None
    for each in fields(Notice):
        if not getattr(notice, each.name) and each.name not in _CERTAINTY:
            setattr(notice, each.name, getattr(draft, each.name))
    if "schedule" not in (notice.given or ()):
        notice.schedule = draft.schedule
    notice.text, notice.flags = draft.text, [] if draft.deadline else notice.flags
    notice.second_reading = None  # it was asked about another text
    notice.is_sure, notice.doubts = False, [each for each in DOUBTS if each in doubts]
    return True


def _keeps_kind(notice: Notice) -> bool:
    """Misread words must not lose a contest."""
    return "kind" in (notice.given or ()) or (notice.kind == "contest" and bool(notice.title))


def _registration_url(scan: Scan, lexicon: Lexicon) -> str | None:
    """A QR code is named by the words at its side. The only one may be named anywhere."""
    codes = [each for each in scan.codes if not lexicon.words("pictures", "chats").search(each.text.lower())]
    pointers = [each for each in scan.boxes if lexicon.words("pictures", "codes").search(fold(each.text))]
    links = []
    for code in codes:
        near = [each for each in scan.boxes if _apart(code, each) < code.size / 2]
        own = [each for each in near if min(scan.codes, key=lambda other: _apart(other, each)) is code]
        captions = [each for each in own if each in pointers] or own + (pointers if len(scan.codes) == 1 else [])
        links += [(each.text[:30], code.text) for each in captions]
    return read_registration_url("", "", [each for each in links if not any(map(str.isspace, each[1]))], lexicon)


def _apart(one: Box, other: Box) -> int:
    return max(layout.gap_across(one, other), layout.gap_down(one, other))
