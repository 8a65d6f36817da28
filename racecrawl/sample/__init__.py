"""A small invented notice board that ships in the package, so that the first crawl needs no network."""

from datetime import date

from racecrawl.sample.pages import BOARD, LOGO, html_pages, posters_of
from racecrawl.sample.pages import entries as entries
from racecrawl.sample.pages import poster_path as poster_path

HOST = "sample.racecrawl.invalid"
SEED = f"http://{HOST}{BOARD}"


def respond(path: str, today: date) -> tuple[int, str, bytes]:
    """The status, content type and body that the site answers `path` with."""
    if page := html_pages(today).get(path):
        return 200, "text/html; charset=utf-8", page.encode()
    if picture := _picture(path, today):
        return 200, "image/png", picture
    return 404, "text/plain", b"Not found"


def _picture(path: str, today: date) -> bytes | None:
    from racecrawl.sample import posters

    if path == LOGO:
        return posters.logo()
    shown = posters_of(today).get(path)
    return posters.poster(**shown) if shown else None
