"""Ready-made sources are saved here, and never crawled."""

from playwright.sync_api import expect

from racecrawl.operations.ready_made import ready_made
from racecrawl.operations.sources import add_source, source_records
from racecrawl.scope.seeds import Seed
from tests.web.accounts import log_in
from tests.web.test_review_keys import enter

PAGE = "/admin/sources/ready"


def test_a_group_is_added_whole_and_a_saved_source_stays_as_it_is(client, database):
    desk, official = log_in(client), [each for each in ready_made() if each.group == "official"]
    database.write(add_source, Seed(official[0].url, "我的名字"))
    for form in ({}, {"key": ["tianchi", "<nowhere>"]}):
        assert desk.post(PAGE, data=form).status_code == 400
    assert (
        f"Sources added: {len(official) - 1}." in desk.post(PAGE, data={"key": "official"}, follow_redirects=True).text
    )
    saved = database.read(source_records)
    assert [each["source"] for each in saved] == [each.url for each in official]
    assert (saved[0]["name"], saved[0]["rules"]) == ("我的名字", {})
    assert all(each["rules"]["months"] == 18 and each["rules"]["board_only"] for each in saved[1:])


def test_an_editor_ticks_sources_in_either_language(page, database, serve):
    enter(page, database, serve)
    page.get_by_role("link", name="Sources", exact=True).first.click()
    page.get_by_role("link", name="Ready-made sources").click()
    expect(page.get_by_text("Not tried live")).to_have_count(len(ready_made()))
    address = page.url
    page.get_by_label("力扣周赛").check()
    page.get_by_label("全国大学生数学建模竞赛").check()
    page.get_by_role("button", name="Add the ticked sources").first.click()
    expect(page.get_by_text("Sources added: 2.")).to_be_visible()
    portal, official = database.read(source_records)
    assert "contestV2UpcomingContests" in portal["rules"]["post"]
    assert (official["name"], official["rules"]["rows_css"]) == ("全国大学生数学建模竞赛", "#recentNodesList")

    page.goto(f"{address}?lang=zh")
    expect(page.get_by_text("未经实地验证")).to_have_count(len(ready_made()))
    expect(page.get_by_role("listitem").filter(has_text="力扣周赛")).to_contain_text("以开赛时间作为截止时间")
    expect(page.get_by_label("力扣周赛")).to_be_disabled()
