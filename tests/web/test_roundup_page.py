"""The round-up at the desk."""

import pytest
from playwright.sync_api import expect

from racecrawl.catalog.editing import review
from racecrawl.operations.office import read_office
from tests.web.accounts import log_in
from tests.web.desk_forms import crawl, texts
from tests.web.test_review_keys import enter


def publish(database):
    database.write(review.set_status, "li", "publish", [crawl(database, "机器人大赛", 30, level="national").race_id])


def test_the_editor_chooses_its_form_and_can_keep_the_grouping(database, client):
    editor = log_in(client)
    assert texts(editor.get("/admin/roundup"), ".empty") and not texts(editor.get("/admin/roundup"), "[data-copy]")
    publish(database)
    assert "【其他】 1. 机器人大赛（新）" in texts(editor.get("/admin/roundup?by=x&days=-1&words=fr"), "pre")[0]
    assert "National" in texts(editor.get("/admin/roundup?by=level&words=en&form=html"), "#roundup p")
    assert "【国家级】" in editor.post("/admin/roundup", data={"by": "level"}, follow_redirects=True).text
    assert database.read(read_office, {}).roundup_by == "level"


@pytest.mark.slow
def test_it_is_copied_as_text_and_as_rich_text_without_the_clipboard_of_https(database, serve, page):
    def pasted():
        page.get_by_role("button", name="Copy").click()
        expect(page.get_by_role("status")).to_have_text("Copied.")
        page.evaluate("""() => {
            document.body.contentEditable = true;
            document.body.focus();
            document.onpaste = ({clipboardData: data}) => {
                window.pasted = Object.fromEntries(data.types.map((type) => [type, data.getData(type)]));
                return false;
            };
        }""")
        page.keyboard.press("ControlOrMeta+V")
        return page.evaluate("window.pasted")

    publish(database)
    page.add_init_script("delete Navigator.prototype.clipboard")  # as on plain http at any other address than this
    enter(page, database, serve)
    page.get_by_role("link", name="Round-up").first.click()
    address, shown = page.url, page.locator("#roundup").text_content()
    assert pasted() == {"text/plain": shown} and "\n1. 机器人大赛（新）\n" in shown
    page.goto(f"{address}?form=html")
    expect(page.locator("#roundup section section")).to_have_css("background-color", "rgb(245, 246, 248)")
    rich = pasted()
    assert "<strong>机器人大赛</strong>" in rich["text/html"] and "background-color:#f5f6f8" in rich["text/html"]
