import math

import pytest

from racecrawl.extract.model import Model, probabilities
from racecrawl.training.examples import institution_of
from racecrawl.training.fitting import Choice, Choices, Option
from racecrawl.training.folds import folds_of


def yes_or_no(word, is_yes):
    return Choice([Option({word: 1}), Option({})], [0 if is_yes else 1])


def test_a_weight_is_the_log_odds_of_its_labels():
    choices = Choices([(f"site{number}", yes_or_no("closes", number % 4)) for number in range(40)])
    assert choices.fit(1e-6).score({"closes": 1}) == pytest.approx(math.log(3), abs=0.02)


def test_any_acceptable_answer_will_do():
    features = {"film": 1}
    options = [Option(features, column) for column in ("arts", "performing", "sports")]
    model = Choices([(site, Choice(options, [0, 1])) for site in "abc"]).fit(0.01, min_groups=1)
    arts, performing, sports = probabilities([model.score(features, each.column) for each in options])
    assert arts == pytest.approx(performing)
    assert sports < 0.02


def test_a_word_of_few_institutions_or_of_those_left_out_gets_no_weight():
    choices = Choices(
        [(site, yes_or_no(word, True)) for word, sites in (("name", "aaab"), ("word", "abc")) for site in sites]
    )
    assert choices.fit().columns[""].keys() == {"word"}
    assert choices.fit(without={"c"}).columns[""] == {}


def test_a_prior_is_kept_where_the_labels_say_nothing():
    prior = Model({"": {"closes": 2.0, "opens": -1.0}})
    weights = Choices([("a", yes_or_no("closes", False))]).fit(1, prior).columns[""]
    assert weights["opens"] == -1
    assert 1 < weights["closes"] < 1.5
    assert Choices([]).fit(1, prior) == prior


def test_weights_are_written_as_text_and_explain_a_score():
    model = Model.loads(Model({"": {"截止": 2.0, "opens": -3.0, "by": 0.5}}).dumps())
    assert model.contributions({"截止": 1, "opens": 1, "by": 1, "new": 1}, limit=2) == [("opens", -3), ("截止", 2)]


@pytest.mark.parametrize("text", ["[]", '{"": []}', '{"": {"a": "1"}}', '{"": {"a": NaN}}', "{"])
def test_what_is_no_model_is_refused(text):
    with pytest.raises(ValueError):
        Model.loads(text)


def test_the_sites_of_an_institution_are_one():
    sites = ["jwc.example.edu.cn", "example.edu.cn", "lib-example-edu", "www-example-gov-tw", "sh-example", "example"]
    assert set(map(institution_of, sites)) == {"example"}
    assert institution_of("127.0.0.2") != institution_of("127.0.0.3")


def test_folds_keep_an_institution_whole():
    assert folds_of("aaaabbcd", 2) == [{"a"}, {"b", "c", "d"}]
