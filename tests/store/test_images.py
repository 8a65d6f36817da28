import random

from racecrawl import settings
from racecrawl.store import tables
from racecrawl.store.images import KnownUrl, find_urls, load_image, save_images
from tests.store.rows import count, image


def test_a_picture_is_stored_once_whatever_its_urls(database):
    poster = image(bytes(range(256)))
    database.write(save_images, [("https://a.example/1", poster), ("https://a.example/2", poster)])
    database.write(save_images, [("https://a.example/2", poster), ("https://a.example/3", poster)])
    assert (count(database, tables.images), count(database, tables.image_urls)) == (1, 3)
    assert database.read(load_image, poster.sha256) == poster
    assert database.read(load_image, "0" * 64) is None


def test_urls_are_known_as_picture_or_icon(database):
    poster = image(b"poster")
    urls = [f"https://a.example/{name}" for name in ("poster", "icon", "POSTER")]
    database.write(save_images, [(urls[0], poster), (urls[1], None)])
    assert database.read(find_urls, urls) == [KnownUrl(poster.sha256), KnownUrl(None), None]


def test_the_largest_allowed_picture_is_whole(database):
    largest = image(random.Random(0).randbytes(settings.RACECRAWL_PICTURE_MAXSIZE))
    database.write(save_images, [("https://a.example/1", largest)])
    assert image(database.read(load_image, largest.sha256).data).sha256 == largest.sha256
