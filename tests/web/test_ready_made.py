"""Ready-made sources are saved here, and never crawled."""

from racecrawl.operations.ready_made import ready_made
from racecrawl.operations.sources import add_source, source_records
from racecrawl.scope.seeds import Seed
from tests.web.accounts import log_in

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
