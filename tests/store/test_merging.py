import subprocess
from datetime import date
from itertools import permutations

import pytest
from sqlalchemy import select

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing import review
from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.matcher import OWNERS_OF_A_KEY
from racecrawl.catalog.removal import purge_source, release
from racecrawl.catalog.suggestions import dismiss, suggest_for_typed, suggestions_for
from racecrawl.items import Milestone, Notice, Page
from racecrawl.store import tables
from tests.store.rows import count
from tests.support.processes import python

NAME = "第九届全国大学生桥梁设计大赛"


def post(title, host="bridge.org", day=1, due=None, kind="contest", **fields):
    """`day` is in March 2031, and `due` in May."""
    usual = {"url": f"https://{host}/{title}", "source": f"https://{host}/", "text": "欢迎报名。" * 30}
    if due:
        deadline, evidence = date(2031, 5, due), f"5月{due}日截止"
        usual |= {"deadline": deadline, "deadline_evidence": evidence}
        usual["schedule"] = [Milestone("registration", deadline, evidence)]
    return Notice(title=title, kind=kind, published=date(2031, 3, day), **usual | fields)


def arrive(database, *notices, **options):
    return [database.write(lambda connection, one: ingest(connection, [one], **options), each)[0] for each in notices]


def contests(database):
    with database.reading() as connection:
        return load_contests(connection, connection.scalars(select(tables.race.c.id).order_by("id")).all())


def suggested(database, race_id):
    return [each.other_id for each in database.read(suggestions_for, [race_id])[race_id]]


def clear(database):
    for table in tables.metadata.tables.values():
        database.write(lambda connection, table: connection.execute(table.delete()), table)


def test_every_order_gives_one_contest_with_both_deadlines(database):
    story = [
        post(f"关于举办{NAME}的通知", due=20, level="national"),
        post(f"关于{NAME}报名时间延长的通知", day=20, due=30),
        post(f"关于举办{NAME}校内选拔赛的通知", "qinghe.edu.cn", day=5, due=10),
        post(f"{NAME}获奖名单", day=30, kind="result"),
    ]
    for order in permutations(story):
        clear(database)
        saved = arrive(database, *order)
        [contest] = contests(database)
        assert sum(each.is_new_contest for each in saved) == 1
        assert (len(contest.links), len(contest.results), contest.deadline_evidence) == (3, 1, "5月10日截止")
        assert [(each.level, each.date.day) for each in contest.deadlines] == [("campus", 10), ("national", 30)]
        assert [each.date.day for each in contest.schedule] == [10, 30]


def test_the_latest_amendment_wins_and_a_published_contest_returns(database):
    arrive(database, post(NAME, due=20), publish=True)
    arrive(
        database,
        post(f"{NAME}更正通知", day=9, due=25, deadline_time="17:00"),
        post(f"{NAME}延期", day=5, due=30),
        publish=True,
    )
    [contest] = contests(database)
    assert (contest.title, contest.deadline.day, contest.deadline_time, contest.is_changed) == (NAME, 25, "17:00", True)


def test_a_readable_repost_leads_and_blanks_are_filled(database):
    poster = post(NAME, text="", flags=["poster"], prize="一万元")
    saved = database.write(ingest, [poster, post(f"转发：{NAME}", "news.test", due=20)])
    [contest] = contests(database)
    assert (contest.lead_id, contest.flags, contest.prize, contest.deadline.day) == (saved[1].id, [], "一万元", 20)


def test_two_schools_keep_their_own_deadlines(database):
    rounds = [post(f"{NAME}校内选拔赛", host, due=due) for host, due in (("a.edu.cn", 5), ("b.edu.cn", 9))]
    for order in permutations([*rounds, post(NAME, due=20)]):
        clear(database)
        arrive(database, *order)
        deadlines = {url: each.deadline for each in contests(database) for url in each.urls}
        assert [deadlines[each.url] for each in rounds] == [each.deadline for each in rounds]


def test_a_notice_without_an_edition_joins_no_two_editions(database):
    for order in permutations([post(NAME), post(NAME.replace("九", "十")), post(NAME[3:])]):
        clear(database)
        homes = {each.notice.title: each.race_id for each in arrive(database, *order)}
        assert homes[NAME] != homes[NAME.replace("九", "十")]


def test_editions_stay_apart_and_are_still_found_when_keys_are_full(database):
    total = 10 * OWNERS_OF_A_KEY
    database.write(ingest, [post(f"关于举办第{n}届程序设计大赛的通知", due=20) for n in range(1, total + 1)])
    [repost] = arrive(database, post(f"转发：第{total}届程序设计大赛", due=20))
    assert (count(database, tables.race), count(database, tables.race_pairs)) == (total, 0)
    assert repost.race_id == contests(database)[-1].id


@pytest.mark.parametrize(("verb", "status"), [("delete", "deleted"), ("reject", "rejected")])
def test_a_repost_joins_the_tombstone(database, verb, status):
    [first] = arrive(database, post(NAME))
    database.write(review.set_status, "li", verb, [first.race_id])
    arrive(database, post(f"转发：{NAME}", "news.test"))
    assert [(each.status, len(each.links)) for each in contests(database)] == [(status, 2)]


def test_what_was_split_stays_split(database):
    first, second = arrive(database, post(NAME), post(NAME, "news.test"))
    database.write(review.split, "li", first.race_id, [second.id])
    arrive(database, post(NAME, "news.test", due=9), post(NAME, "third.test"))
    assert [len(each.links) for each in contests(database)] == [2, 1]
    assert suggested(database, first.race_id) == []


def test_a_typed_contest_takes_its_url_and_is_suggested_by_name(database):
    typed = database.write(review.add_by_hand, "li", {"title": "桥梁赛", "url": post(NAME).url}).added
    database.write(suggest_for_typed, typed)
    assert arrive(database, post(NAME))[0].race_id == typed
    other = database.write(review.add_by_hand, "li", {"title": NAME}).added
    database.write(suggest_for_typed, other)
    assert suggested(database, typed) == [other]
    database.write(dismiss, "li", typed, other)
    database.write(suggest_for_typed, other)
    arrive(database, post(NAME, "news.test"))
    assert suggested(database, typed) == suggested(database, other) == []


def test_purging_keeps_edits_and_leaves_nothing_stale(database):
    shared, edited, _ = arrive(database, post(NAME, due=9), post("校园歌手大赛"), post("书法比赛"))
    [repost] = arrive(database, post(NAME, "news.test"))
    database.write(review.edit, "li", edited.race_id, {"fee": "免费"})
    assert database.write(purge_source, "https://bridge.org/") == 3
    one, other = contests(database)
    assert (one.id, one.lead_id, one.deadline, one.urls) == (shared.race_id, repost.id, None, [repost.notice.url])
    assert (other.title, other.fee, other.lead_id) == ("校园歌手大赛", "免费", None)
    assert (count(database, tables.race_words), count(database, tables.match_profiles)) == (2, 1)


def test_a_rescued_notice_is_not_released(database):
    [saved] = arrive(database, post("讲座", kind="other"))
    race_id = database.write(review.rescue, "li", saved.id).added
    assert database.write(release, saved.id) == (race_id, False)


def test_a_notice_that_moved_keeps_the_edits_of_both_contests(database):
    old, new = arrive(database, post("大赛"), post("大赛", "moved.test"))
    database.write(review.edit, "li", old.race_id, {"fee": "免费"})
    database.write(review.edit, "li", new.race_id, {"place": "礼堂"})
    moved = post("大赛", "moved.test")
    moved.page = Page(moved.url, "", earlier_urls=[old.notice.url])
    arrive(database, moved)
    kept, gone = contests(database)
    assert (kept.fee, kept.place, len(kept.links), gone.merged_into) == ("免费", "礼堂", 1, kept.id)


SHARD = """
import sys
from racecrawl.catalog.ingest import ingest
from racecrawl.items import Notice
from racecrawl.store.database import Database
with Database(sys.argv[1]) as database:
    print(flush=True)
    sys.stdin.read()
    for n in range(1, 31):
        url = f"https://{sys.argv[2]}.test/{n}"
        database.write(ingest, [Notice(url=url, kind="contest", title=f"第{n}届全国桥梁设计大赛")])
"""


def test_shards_do_not_double_a_contest(database, database_url):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    shards = [python("-c", SHARD, database_url, host, **pipes) for host in "abc"]
    for shard in shards:
        with shard.stdout:
            shard.stdout.readline()
    for shard in shards:  # they start together
        shard.stdin.close()
    assert [shard.wait(60) for shard in shards] == [0, 0, 0]
    assert [len(each.links) for each in contests(database)] == [3] * 30
