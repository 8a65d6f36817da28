"""Whether a visit found a notice changed. docs/extraction.md gives the rules."""

from dataclasses import replace
from typing import Literal

from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.scans import pictures_of
from racecrawl.extract.versions.digest import given_fields, steady_link, steady_text, strip_patterns, wording
from racecrawl.extract.versions.faults import is_disowned, is_stray
from racecrawl.extract.versions.standins import displaces, is_light_edit, is_row_only, is_stand_in
from racecrawl.items import Document, Notice, Page, Picture
from racecrawl.scope.urls import identity

# worse: the stored version stays. filled: the first real version. same: only our reading differs.
Verdict = Literal["worse", "filled", "same", "changed"]


def judge(old: Notice, new: Notice, lexicon: Lexicon) -> Verdict:
    """Each version comes with its `page` and `given`, where it has them."""
    if new.page:
        if verdict := _judge_gaps(old, new, lexicon):
            return verdict
    elif old.text and not (new.text or new.images or new.attachments or new.deadline):
        return "worse"
    strip = strip_patterns(old, new)
    if is_same(old, new, strip):
        return "same"
    if _has_other_scan(old, new):
        return "changed"
    readings = _read_alike(old, new, lexicon)
    return "same" if readings and is_same(*readings, strip) else "changed"


def _judge_gaps(old: Notice, new: Notice, lexicon: Lexicon) -> Verdict | None:
    """None where both versions hold the article."""
    was_missing, is_missing = is_stand_in(old, lexicon), is_stand_in(new, lexicon)
    if is_row_only(new) and not (is_row_only(old) or was_missing):
        return "worse"
    if not is_missing and (was_missing or (is_row_only(old) and not is_row_only(new))):
        return "filled"
    if is_missing and was_missing and not old.text:
        is_retitled = all("title" in (each.given or ()) for each in (old, new)) and old.title != new.title
        return "changed" if is_retitled or given_fields(old, new) != given_fields(new, old) else "same"
    if is_missing:
        # An error page that was stored for want of better must not make revisions of its request ids.
        is_article = not was_missing or (new.page and new.title == new.page.row_title)
        return None if is_article and is_light_edit(old, new) else "worse"
    if is_stray(old, new) and not is_disowned(old):
        return "worse"
    has_same_row = old.page and new.page and old.page.row_title == new.page.row_title
    if has_same_row and is_stray(new, old) and not is_disowned(new):
        return "filled"
    return "worse" if displaces(old, new) or _lacks_a_piece(old, new) else None


def _has_other_scan(old: Notice, new: Notice) -> bool:
    """Whether a file that was read by its pictures has been replaced."""
    before, now = ([each.sha256 for each in pictures_of(page)] if page else [] for page in (old.page, new.page))
    return "picture" in old.doubts and any(one != other for one, other in zip(before, now, strict=False))


def with_listed_deadline(old: Notice, new: Notice, lexicon: Lexicon) -> Notice | None:
    """The stored page under the deadline that its list now gives, where the page itself could not be had."""
    if not (is_row_only(new) and old.given and "deadline" in (new.given or ())) or new.deadline == old.deadline:
        return None
    notice = read_afresh({**old.given, **given_fields(new, old)}, old.page, lexicon)
    notice.url, notice.source, notice.images = old.url, old.source, old.images
    return notice


def is_same(old: Notice, new: Notice, strip: list[str]) -> bool:
    has_moved = _address(old) != _address(new)  # and its files with it
    before, now = ([steady_link(each.url) for each in notice.attachments] for notice in (old, new))
    return (
        wording(old, strip) == wording(new, strip)
        and given_fields(old, new) == given_fields(new, old)
        and (has_moved or before == now)
        and len(old.images) == len(new.images)
        and all(map(is_same_picture, old.images, new.images))
    )


def _address(notice: Notice) -> str:
    return identity(str(notice.page.url if notice.page else notice.url))


def is_same_picture(old: Picture, new: Picture) -> bool:
    return old.sha256 == new.sha256 if old.sha256 and new.sha256 else steady_link(old.url) == steady_link(new.url)


def with_hashes(pictures: list[Picture], known: list[Picture]) -> list[Picture]:
    """A picture that has no hash takes that of the known one at its address."""
    hashes = {steady_link(each.url): each.sha256 for each in known}
    return [Picture(each.url, each.sha256 or hashes.get(steady_link(each.url))) for each in pictures]


def _lacks_a_piece(old: Notice, new: Notice) -> bool:
    """Whether a later page, a file or a picture that the stored text came from could not be had this time."""
    if not old.page or not new.page:
        return False
    is_cut = new.page.is_partial and len(new.page.parts) < len(old.page.parts)
    lost = [each for each in new.page.documents if each.flag in ("unreadable", "login")]
    lost_file = any(_twin(each, old.page).text for each in lost)
    if "picture" in old.doubts and not new.deadline and (new.lacks_pictures or (lost and pictures_of(old.page))):
        return True
    if not is_cut and not lost_file:
        return False
    strip = strip_patterns(old, new)
    is_only_shorter = steady_text(old.text, strip).startswith(steady_text(new.text, strip))
    return is_only_shorter or (new.page.is_partial and not new.deadline)


def _twin(document: Document, page: Page) -> Document:
    """The same file as it was read for `page`, or else `document`."""
    link = steady_link(document.url or "")
    twins = (each for each in page.documents if not page.html or steady_link(each.url or "") == link)
    return next((each for each in twins if each.text), document)


def _read_alike(old: Notice, new: Notice, lexicon: Lexicon) -> tuple[Notice, Notice] | None:
    """Both as today's extractor reads them, under today's rules and row, with the pieces that the old one missed."""
    if not old.given or not new.given or bool(old.page) != bool(new.page):
        return None
    page = old.page
    if page and new.page:
        page = replace(
            page,
            rules=new.page.rules,
            row_title=new.page.row_title,
            row_date=new.page.row_date,
            scans=new.page.scans,
            documents=[_twin(each, page) for each in new.page.documents],
            parts=page.parts + (new.page.parts[len(page.parts) :] if page.is_partial else []),
        )
    try:
        before, now = read_afresh(old.given, page, lexicon), read_afresh(new.given, new.page, lexicon)
    except Exception:  # an old page that cannot be read must not hold up the new one
        return None
    # A fresh reading has the icons that a crawl drops.
    icons = _links(now.images) - _links(new.images)
    icons |= (_links(before.images) - _links(old.images)) & _links(now.images)
    for reading, version in ((before, old), (now, new)):
        pictures = [each for each in reading.images if steady_link(each.url) not in icons]
        reading.images = with_hashes(pictures, version.images)
    return before, now


def _links(pictures: list[Picture]) -> set[str]:
    return {steady_link(each.url) for each in pictures}
