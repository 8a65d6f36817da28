"""The desk frames the words that a deadline was read from, in Chromium."""

import pytest
from playwright.sync_api import expect

from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.scans import apply_scans
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.extract.pictures import read_image
from racecrawl.items import Notice, Page, Picture
from racecrawl.store.images import save_images
from tests.support.posters import CALL, drawn, saved, scan_of
from tests.web.test_review_keys import enter


@pytest.mark.slow
def test_the_frame_lies_on_the_deadline(page, database, serve):
    image, url = read_image(saved(drawn())), "https://example.edu/poster.png"
    database.write(save_images, [(url, image)])
    notice = Notice(url, kind="contest", title="Robot Design Contest", images=[Picture(url, image.sha256)])
    notice.page = Page(url, "")
    (stored,) = database.write(ingest, [notice])
    database.write(apply_scans, stored.id, [scan_of(image.data, *CALL)], load_lexicon(), False)
    enter(page, database, serve)
    page.click(".entry .name")
    page.wait_for_load_state()
    expect(page.locator(".marked figcaption")).to_contain_text("Registration deadline: 20 May 2031")
    expect(page.locator(".marked rect")).to_have_count(2)
    expect(page.locator(".marked rect").last).to_be_in_viewport()
    whole, frame = (page.locator(f".marked {name}").last.bounding_box() for name in ("img", "rect"))
    place = [(frame[axis] - whole[axis]) * 900 / whole["width"] for axis in "xy"]
    assert place == pytest.approx(CALL[2][1:3], abs=6)
