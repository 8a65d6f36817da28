"""`racecrawl train`."""

import json
import pickle
import re
from pathlib import Path

import pytest

from racecrawl import extract
from racecrawl.catalog.editing import review
from racecrawl.extract.lexicon import lexicon_of, load_lexicon, shipped_model
from racecrawl.extract.trained import MODELS
from racecrawl.training.examples import example_of
from racecrawl.training.learning import Learner
from racecrawl.training.names import holds_a_name, names_in
from racecrawl.training.office import try_training
from tests.store.test_labels import Desk, notice

TOPICS = [
    "节水",
    "低碳",
    "安全",
    "健康",
    "诚信",
    "礼仪",
    "环保",
    "劳动",
    "感恩",
    "爱校",
    "防灾",
    "节粮",
    "敬老",
    "守时",
    "助人",
]


def labels(sites=1):
    """An office whose contests have a name that the shipped weights never met."""
    return [
        {"site": f"college{number % sites}.edu", "kind": kind, "title": f"{topic}{name}", "text": ""}
        for number, topic in enumerate(TOPICS)
        for kind, name in (("contest", "金钥匙擂主榜"), ("other", "值班安排"))
    ]


def examples(labels):
    return [example_of(label, load_lexicon()) for label in labels]


def test_better_weights_are_kept_used_and_dropped(racecrawl, tmp_path):
    def kind():
        return json.loads(racecrawl.ok("extract", "new.jsonl").stdout)["kind"]

    (tmp_path / "labels.jsonl").write_text("\n".join([*map(json.dumps, labels()), '{"site": "a", "text": ""}']))
    (tmp_path / "new.jsonl").write_text(json.dumps({"title": "读报金钥匙擂主榜"}))
    run = racecrawl("train", ".")
    assert run.returncode == 1
    assert "line 31: kind is one of" in run.stderr
    assert "too few institutions" in run.stdout
    assert kind() == "contest"
    settings = {"RACECRAWL_WORDS_DIR": None, "RACECRAWL_WEIGHTS": tmp_path / "data/weights.json"}
    assert pickle.loads(pickle.dumps(lexicon_of(settings))).model("kind") != shipped_model("kind")  # as a worker's
    assert "Deleted" in racecrawl.ok("train", "--drop").stdout
    assert kind() == "other"


def test_the_editors_rescues_and_dismissals_are_learnt(new_database, racecrawl, tmp_path):
    url = f"sqlite:///{tmp_path}/desk.db"
    racecrawl.use_database(url)
    with new_database(url) as database:
        desk = Desk(database)
        set_aside = [notice(f"{topic}擂主", title=f"{topic}金钥匙擂主榜", text="", kind="other") for topic in TOPICS]
        queued = [notice(f"{topic}值班", title=f"{topic}值班安排", text="") for topic in TOPICS[:8]]
        saved = desk.crawl(*set_aside, *queued)
        for each in saved[: len(set_aside)]:
            desk(review.rescue, each.id)
        desk(review.set_status, "no_contest", [each.race_id for each in saved[len(set_aside) :]])
    assert "Each of 23 labels" in racecrawl.ok("train").stdout
    trained = load_lexicon(None, str(tmp_path / "data/weights.json"))
    assert extract.read("读报金钥匙擂主榜", lexicon=trained).kind == "contest"


def test_too_few_labels_and_a_file_that_holds_no_weights_are_refused(racecrawl, tmp_path):
    assert "Too few labels" in racecrawl.refused("train")
    (tmp_path / "notes.json").write_text("{}")
    assert "notes.json is not as" in racecrawl.refused("train", "--drop", "-s", "RACECRAWL_WEIGHTS=notes.json")
    assert (tmp_path / "notes.json").exists()


def test_weights_that_are_no_better_are_not_kept():
    trial = try_training(examples(each for each in labels(5) if each["kind"] == "other"), load_lexicon(), None)
    assert (trial.is_by_institution, trial.trained) == (True, None)


def test_an_institution_is_read_by_weights_that_never_saw_it():
    own = [each | {"site": "own.edu"} if each["kind"] == "contest" else each for each in labels(2)]
    learner = Learner(examples(own), load_lexicon(), {name: shipped_model(name) for name in MODELS})
    assert {read.kind for example, read in learner.left_out() if example.institution == "own"} == {"other"}


@pytest.mark.parametrize("feature", ["alice", "title alice", "just before: alice by", "王晓", "晓岚", "near: 晓岚"])
def test_a_name_is_told_from_a_word(feature):
    names = names_in(["Entries go to Alice.", "Send entries to Alice.", "联系人：王晓岚", "请把作品交给王曉岚"])
    assert holds_a_name(feature, names)
    assert not any(holds_a_name(word, names) for word in ("entries", "作品", "cue call_in_title, English"))


def test_the_shipped_weights_are_small_and_hold_no_name_or_address():
    files = list((Path(extract.__file__).parent / "weights").iterdir())
    assert {each.name for each in files} == {f"{name}.json" for name in MODELS}
    assert sum(each.stat().st_size for each in files) < 5_000_000
    features = {each for name in MODELS for column in shipped_model(name).columns.values() for each in column}
    assert [each for each in features if holds_a_name(each, ()) or re.search(r"@|\d{5}", each)] == []
