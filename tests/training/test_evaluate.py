"""`racecrawl evaluate`."""

import json
from datetime import date

import pytest

from racecrawl.catalog.contests import refresh
from racecrawl.catalog.editing import review
from racecrawl.store.contests import contest_rows
from racecrawl.store.notices import rewrite_notice
from racecrawl.training.evaluation import ENOUGH, evaluate_decisions
from tests.store.test_labels import LATER, NAMES, Desk, call
from tests.training.test_train import labels as office_labels


@pytest.fixture
def desk(new_database, database_url, racecrawl):
    racecrawl.use_database(database_url)
    with new_database(database_url) as database:
        yield Desk(database)


def counts(summary):
    return {name: (each["count"], each["of"]) for name, each in summary["measures"].items()}


def test_decisions_are_scored_by_what_the_reader_said_before_them(desk, racecrawl):
    assert "Too few decisions to judge the reader by: 0" in racecrawl.ok("evaluate").stdout
    sure = [call(name, is_sure=True) for name in NAMES[:5]]
    saved = desk.crawl(*sure, call("围棋", kind="other", url="https://other.edu/1"))
    right, corrected, wrong, unwanted, unread = (each.race_id for each in saved[:5])
    desk(review.set_status, "publish", [right])
    desk(review.edit, corrected, {"deadline": LATER})
    desk(review.set_status, "no_contest", [wrong])
    desk(review.set_status, "reject", [unwanted])
    version = review.version_of(desk.database.read(contest_rows, [unread])[unread])
    desk(review.publish_sure, {unread: version}, date.today())
    desk(review.rescue, saved[5].id)

    report = json.loads(racecrawl.ok("evaluate", "--json").stdout)
    assert counts(report) == {
        "found": (None, 4),
        "missed": (1, 3),
        "false call": (1, 3),
        "deadline": (1, 2),
        "wrong deadline": (1, 2),
        "sure": (2, 2),
        "sure but wrong": (2, 3),
    }
    assert counts(report["sites"]["other.edu"]) == {"found": (None, 1), "missed": (1, 1)}
    apart = [report[name] for name in ("rejected_without_reason", "sure_but_rejected", "published_unread")]
    assert (report["labels"], report["is_enough"], apart) == (4, False, [1, 1, 1])
    printed = racecrawl.ok("evaluate").stdout
    assert "2 of 3" in printed and "Too few decisions" in printed and "%" not in printed

    # The reader learns the correction, reads the notice again, and the editor then publishes it.
    saved[1].notice.deadline = LATER
    desk.database.write(rewrite_notice, saved[1].id, saved[1].notice)
    desk.database.write(refresh, [corrected])
    desk(review.set_status, "publish", [corrected])
    assert desk.database.read(evaluate_decisions)["measures"] == report["measures"]


def test_what_train_learnt_from_is_named_and_flatters_nothing(racecrawl, new_database):
    def report(*folders):
        return json.loads(racecrawl.ok("evaluate", "--json", *folders).stdout)

    known = office_labels()
    with new_database(racecrawl.database_url) as database:
        desk = Desk(database)
        for saved in desk.crawl(*(call(n, kind="other", title=each["title"], text="") for n, each in enumerate(known))):
            desk(review.rescue if "榜" in saved.notice.title else review.dismiss_notice, saved.id)
    before = report()
    assert "are kept" in racecrawl.ok("train").stdout
    assert (counts(before)["missed"], report()) == ((15, 15), before | {"trained_on_since": 30})

    fresh = known[0] | {"title": "读报金钥匙擂主榜"}
    (racecrawl.folder / "labels.jsonl").write_text("\n".join(map(json.dumps, [*known, fresh])))
    scored = report(".")
    assert (scored["labels"], scored["trained_on"]["labels"]) == (1, 30)
    assert "score too well: 30" in racecrawl.ok("evaluate", ".").stdout


def test_a_folder_is_read_afresh_and_a_bad_line_stops_nothing(racecrawl):
    label = {"site": "a.edu", "kind": "contest", "title": "关于举办校园摄影大赛的通知", "published": "2031-04-01"}
    label["text"] = "欢迎同学们报名参赛。报名截止时间：2031年5月20日。"
    labels = [label | {"deadline": ["2031-05-20"]}] * ENOUGH + [label | {"site": "b.edu", "deadline": ["2031-05-21"]}]
    (racecrawl.folder / "labels.jsonl").write_text("\n".join(["{", *map(json.dumps, labels)]))
    result = racecrawl("evaluate", ".")
    assert (result.returncode, "line 1" in result.stderr) == (1, True)
    assert "20 of 21 (95.2%)" in result.stdout and "0 of 1 " in result.stdout and "Too few" not in result.stdout
    assert "labels.jsonl" in racecrawl.refused("evaluate", "nowhere")
    assert not (racecrawl.folder / "data").exists()
