"""Which pictures are freed, and that their space goes back to the disk."""

import random
from datetime import date

import pytest

from racecrawl.catalog.editing import review
from racecrawl.catalog.ingest import ingest
from racecrawl.items import InputError, Picture
from racecrawl.store import space
from racecrawl.store.images import find_urls, keep_images, load_image, save_images
from racecrawl.store.notices import load_history
from racecrawl.store.runs import begin_locked_run
from tests.store.rows import image, notice, stored

OLD, BEFORE, NEW = date(2020, 1, 1), date(2021, 1, 1), date(2022, 1, 1)


def pictures(database, *names, size=100):
    found = [(f"https://example.edu/{name}.png", image(random.Random(name).randbytes(size))) for name in names]
    database.write(save_images, found)
    return [Picture(url, each.sha256) for url, each in found]


def save(database, name, images, **fields):
    return database.write(ingest, [notice(name, **{"kind": "other", "published": OLD, "images": images} | fields)])[0]


def test_only_what_nothing_else_uses_is_freed(database):
    names = [
        "spare",
        "earlier",
        "dismissed",
        "newer",
        "revised",
        "maybe",
        "open",
        "deleted",
        "public",
        "chosen",
        "file",
    ]
    one = {name: pictures(database, name) for name in names}
    save(database, "old", one["earlier"])
    save(database, "old", [each for name in names if name != "earlier" for each in one[name]], text="另一段文字")
    database.write(review.dismiss_notice, "editor", save(database, "no", one["dismissed"], contest_probability=0.4).id)
    save(database, "newer", one["revised"], published=NEW)
    save(database, "newer", one["newer"], published=NEW, text="另一段文字")
    save(database, "maybe", one["maybe"], contest_probability=0.4)
    save(database, "open", one["open"], deadline=NEW)
    for verb, name in (("delete", "deleted"), ("publish", "public")):
        database.write(review.set_status, "editor", verb, [save(database, name, one[name], kind="contest").race_id])
    save(database, "public", [], kind="contest", text="另一段文字")
    database.write(keep_images, [one["chosen"][0].sha256])
    database.write(
        save_images, [("https://example.edu/info/a.htm#1", database.read(load_image, one["file"][0].sha256))]
    )
    before = [(each.revision, each.updated_at, each.text) for each in stored(database)]

    told = database.read(space.spare_pictures, BEFORE)
    assert (told.size, len(told.notice_ids)) == (300, 2)
    assert database.write(space.free_pictures, BEFORE) == told
    gone = [name for name in names if not database.read(load_image, one[name][0].sha256)]
    assert gone == ["spare", "earlier", "dismissed"]
    assert [(each.revision, each.updated_at, each.text) for each in stored(database)] == before
    first, second = database.read(load_history, notice("old").url)
    assert first.images == [Picture(one["earlier"][0].url)]
    assert [bool(each.sha256) for each in second.images] == [False, False, *[True] * 8]
    assert [each.is_freed for each in database.read(find_urls, [each.url for each in second.images[1:3]])] == [
        True,
        False,
    ]
    assert database.read(space.spare_pictures, BEFORE).size == 0


def test_an_undated_notice_is_as_old_as_its_row(database):
    save(database, 1, pictures(database, "a"), published=None)
    assert [database.read(space.spare_pictures, day).size for day in (date(1990, 1, 1), date(9000, 1, 1))] == [0, 100]


def test_the_database_shrinks(database):
    save(database, 1, pictures(database, *"abcd", size=1_000_000))
    was = database.read(space.usage)
    assert (was.pictures, was.pictures_size, was.size > 4_000_000) == (4, 4_000_000, True)
    database.write(space.free_pictures, BEFORE)
    space.compact(database)
    now = database.read(space.usage)
    assert (now.pictures, now.unused, was.size - now.size > 3_500_000) == (0, 0, True)


def test_nothing_is_freed_during_a_crawl(database):
    save(database, 1, pictures(database, "a"))
    _, lock = database.write(begin_locked_run, "key", spider="race", is_paused=False)
    try:
        with pytest.raises(InputError, match="A crawl is under way"):
            database.write(space.free_pictures, BEFORE)
    finally:
        lock.release()
    assert database.read(space.usage).pictures == 1
