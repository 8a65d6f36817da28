"""An editor's morning, in Chromium, through `racecrawl serve`."""

import pytest
from playwright.sync_api import expect

from tests.support.pages import article, board, picture
from tests.web.accounts import PASSWORD

ROBOTS, ESSAYS = "关于举办第三届机器人大赛的通知", "关于举办校园征文比赛的通知"
CHESS = "关于举办新生象棋比赛的通知"
EDITED, BY_HAND = "第三届机器人大赛（校内选拔）", "本站独家海报设计赛"


@pytest.mark.slow
def test_a_whole_morning(serve, page, site):
    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def go(name):
        page.get_by_role("link", name=name, exact=True).first.click()

    def put_up(notices):
        for number, (title, deadline) in enumerate(notices.items()):
            site.add(f"/info/{number}.htm", article(title, deadline))
        return site.add("/notices/", board([(f"/info/{number}.htm", title) for number, title in enumerate(notices)]))

    def await_crawl(number):
        """With no reload: the page follows the crawl by itself."""
        expect(page.get_by_role("row").filter(has_text=f"#{number} ·")).to_contain_text("Finished", timeout=120_000)

    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("dialog", lambda dialog: dialog.accept())
    served = serve(env={"RACECRAWL_OFFSITE": "0"})
    source = put_up({ROBOTS: "2031年5月20日", ESSAYS: "2031年6月10日"})

    page.goto(served.setup_link)
    page.get_by_label("User name").fill("wang")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    press("Create and log in")
    go("Finish this later")
    press("Skip the rest")

    go("Sources")
    page.get_by_label("Add a source").fill(source)
    press("Preview")
    expect(page.locator("#live")).to_contain_text("Deadline 2031-05-20", timeout=120_000)
    page.get_by_text("Advanced: name and rules").click()
    page.get_by_label("Name", exact=True).fill("教务处")
    page.get_by_label("Seconds between requests").fill("0")
    press("Save and crawl")
    await_crawl(1)

    go("Queue")
    expect(page.locator(".entry .name")).to_have_text([ROBOTS, ESSAYS])
    go(ROBOTS)
    expect(page.locator("mark")).to_contain_text("2031年5月20日")
    page.get_by_label("Title", exact=True).fill(EDITED)
    press("Save")
    expect(page.locator("h1")).to_have_text(EDITED)
    page.get_by_role("button", name="Publish").click()

    expect(page.locator("h1")).to_have_text(ESSAYS)
    press("Delete")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()

    go("Add a contest")
    page.get_by_label("Title", exact=True).fill(BY_HAND)
    page.get_by_label("Deadline", exact=True).fill("2031-07-01")
    page.get_by_label("Pictures").set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": picture()})
    press("Publish")
    expect(page.locator("h1")).to_have_text(BY_HAND)

    # Both notices change at their source, so the second crawl really writes them again.
    put_up({ROBOTS: "2031年5月27日", ESSAYS: "2031年6月17日", CHESS: "2031年8月1日"})
    go("Sources")
    expect(page.get_by_role("row").filter(has_text="教务处")).to_contain_text("Healthy")
    press("Crawl all now")
    await_crawl(2)
    expect(page.locator("tbody tr").first.locator("[data-label='Changed notices']")).to_have_text("2")

    go("Queue")
    expect(page.locator(".entry .name")).to_have_text([EDITED, CHESS])
    expect(page.locator(".entry").first).to_contain_text("Changed at its source")
    assert page.request.get(f"{served.url}/api/contests").json()["items"][0]["deadline"] == "2031-05-20"
    press("Accept")
    expect(page.locator(".entry .name")).to_have_text([CHESS])
    go("Contests")
    expect(page.locator(".entry .name")).to_have_text([EDITED, BY_HAND, CHESS])
    go("Activity")
    expect(page.locator("main")).to_contain_text("source added")

    press("Log out")
    expect(page.locator("h1")).to_have_text("Log in to the desk")
    go("Public site")
    go(BY_HAND)
    expect(page.locator("main img").first).not_to_have_js_property("naturalWidth", 0)
    public = page.request.get(f"{served.url}/api/contests").json()["items"]
    assert [(each["title"], each["deadline"]) for each in public] == [(EDITED, "2031-05-27"), (BY_HAND, "2031-07-01")]
    assert page.request.get(served.setup_link).status == 404
    assert errors == []
    assert "Traceback" not in served.log.read_text()
