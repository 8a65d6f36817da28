"""A contest's form: choosing its series, and what the previous edition offers."""

import pytest

from racecrawl.catalog.editing import review
from racecrawl.catalog.series.editing import delete_series
from racecrawl.catalog.series.offers import offers_for
from tests.web.accounts import log_in
from tests.web.desk_forms import contest, opened, texts, undo, values_of
from tests.web.series_calls import CUP, CUP_NAME, MODELLING, MODELLING_NAME, call


@pytest.fixture
def offered(database):
    return lambda race_id: {each.name: each.value for each in database.read(offers_for, race_id)}


def correct(database, race_id, **values):
    database.write(review.edit, "editor", race_id, values)


def test_only_corrections_that_would_change_something_are_offered(database, offered):
    first = call(database, CUP_NAME, 2028, category="other", level="campus")
    correct(database, first, category="technology", level="campus", organizers=["教务处"], place="礼堂")
    second = call(database, CUP_NAME, 2029, publish=False, organizers=["教务处"], level="national")
    assert offered(second) == {"category": "technology"}
    assert contest(database, second).category is None
    assert offered(call(database, CUP_NAME, 2027)) == {}
    correct(database, second, category="academic")
    assert offered(second) == {}


def test_an_offer_passes_over_an_unreviewed_edition_but_not_one_that_declined_it(database, offered):
    correct(database, call(database, CUP_NAME, 2028), level="national")
    second, third = (call(database, CUP_NAME, year, publish=False) for year in (2029, 2030))
    assert offered(third) == {"level": "national"}
    database.write(review.set_status, "editor", "publish", [second])
    assert offered(third) == {}


def test_the_series_is_chosen_cleared_and_given_back_to_the_title(client, database):
    race_id = call(database, CUP_NAME, 2030, publish=False)
    path = f"/admin/contests/{race_id}"

    def choose(choice, **more):
        response = opened(client, path)(series=choice, **more)
        return response, contest(database, race_id).series_id

    log_in(client)
    assert "Nothing was changed" in opened(client, path)().text
    response, series_id = choose(str(MODELLING), place="礼堂")
    assert (series_id, values_of(response)["series"]) == (MODELLING, str(MODELLING))
    assert MODELLING_NAME in texts(response, ".log ins")
    undo(client, response)
    assert (contest(database, race_id).series_id, contest(database, race_id).edited) == (CUP, [])
    assert choose("none")[1] is None
    assert choose("")[1] == CUP
    assert values_of(choose("none", deadline="soon")[0])["series"] == "none"

    stale = opened(client, path)
    choose("none")
    clash = stale(series=str(MODELLING))
    assert (clash.status_code, texts(clash, "#problem-series q")) == (409, ["No series"])
    client.post(path, data=values_of(clash))
    assert contest(database, race_id).series_id == MODELLING
    database.write(delete_series, "editor", MODELLING)
    for wrong in (str(MODELLING), "9" * 30, "x"):
        assert choose(wrong)[0].status_code == 400
