"""Which of a contest's pictures is its poster, and where they are served."""

from collections.abc import Iterable

from flask import url_for

from racecrawl.items import Contest
from racecrawl.store.browse import picture_sizes
from racecrawl.web.context import site

WIDTHS = {"small": 280, "medium": 720}
_SMALLEST_POSTER = 200
_WIDEST_POSTER = 3  # times its height; a wider picture is a banner or a rule


def stored_pictures(contest: Contest) -> list[str]:
    return list(dict.fromkeys(each.sha256 for each in contest.images if each.sha256))


def picture_url(contest: Contest, sha256: str, size: str | None = None) -> str:
    return url_for("public.picture", contest_id=contest.id, sha256=sha256, size=size)


def posters(contests: Iterable[Contest]) -> dict[int, str]:
    """The editor's first picture, or else the first that has a poster's shape."""
    pictured = [each for each in contests if stored_pictures(each)]
    sizes = site().database.read(picture_sizes, {sha256 for each in pictured for sha256 in stored_pictures(each)})
    found: dict[int, str] = {}
    for contest in pictured:
        for sha256 in stored_pictures(contest):
            if sha256 in sizes and ("images" in contest.edited or _is_poster(*sizes[sha256])):
                found.setdefault(contest.id, sha256)
    return found


def _is_poster(width: int, height: int) -> bool:
    is_square = abs(width - height) < width / 10  # as a rule, a QR code
    return min(width, height) >= _SMALLEST_POSTER and width <= height * _WIDEST_POSTER and not is_square
