"""Pictures that an editor uploads."""

from flask_babel import gettext as _
from werkzeug.datastructures import FileStorage

from racecrawl.extract.pictures import SUFFIXES, read_image
from racecrawl.store.images import kept_url, save_images
from racecrawl.web.context import site

MAX_PICTURE_BYTES = 10 * 1024 * 1024
MAX_TOTAL_BYTES = 30 * 1024 * 1024  # the rest of a request's size is for its text
ACCEPTED = ",".join(SUFFIXES)


def limits() -> str:
    sizes = {"each": MAX_PICTURE_BYTES >> 20, "total": MAX_TOTAL_BYTES >> 20}
    return str(_("A picture may have at most %(each)s MB, and one upload %(total)s MB.", **sizes))


def store(files: list[FileStorage]) -> tuple[list[str], list[str]]:
    """The hashes of the good ones, and why each other is refused. They are stored even if their form is not."""
    hashes, refusals = [], []
    for file in filter(None, files):
        name, data = str(file.filename)[:80], file.read(MAX_PICTURE_BYTES + 1)
        if len(data) > MAX_PICTURE_BYTES:
            refusals.append(_("%(name)s is too large.", name=name) + " " + limits())
        elif image := read_image(data):
            site().database.write(save_images, [(kept_url(image.sha256), image)])
            hashes.append(image.sha256)
        else:
            refusals.append(_("%(name)s is not a JPEG, PNG, GIF, WebP, BMP or AVIF picture.", name=name))
    return hashes, refusals
