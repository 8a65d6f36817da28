"""Pages are read and stored as a crawl would, in each order of arrival."""

from copy import copy
from dataclasses import replace
from datetime import date
from itertools import permutations

import pytest

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing import review
from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.matching.profiles import profile_of
from racecrawl.catalog.removal import purge_source
from racecrawl.catalog.series.editing import add_series
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Attachment
from racecrawl.store import tables
from racecrawl.store.matches import asked_notices
from racecrawl.store.notices import notice_key
from tests.later.pairs import CHINESE, HOST, call, clear, page
from tests.store.test_merging import contests

PHOTOS = "2031年冬季校园摄影大赛通知"
EXTENDED = "各学院：应广大同学要求，报名截止时间延长至2031年4月20日，其他事项不变。"
APRIL_10, APRIL_20 = date(2031, 4, 10), date(2031, 4, 20)


def arrive(database, *notices, **options):
    return [database.write(ingest, [copy(each)], **options)[0] for each in notices]


def in_each_order(database, *notices):
    """One at a time, and then in one batch."""
    for order in permutations(notices):
        database.write(clear)
        arrive(database, *order)
        yield contests(database)
    database.write(clear)
    database.write(ingest, [copy(each) for each in reversed(notices)])
    yield contests(database)


def waiting(database):
    return database.read(asked_notices, 0, 10)


def extension(text=EXTENDED, **options):
    return page("关于延长2031年冬季校园摄影大赛报名时间的通知", text, **options)


def cancellation(**options):
    return page("关于取消2031年冬季校园摄影大赛的通知", "因场地施工，经研究决定取消本次大赛。", **options)


def published(database, *calls):
    race_id = arrive(database, *calls)[0].race_id
    database.write(review.set_status, "li", "publish", [race_id])
    return race_id


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (
            "关于举办第十八届“蓝桥杯”全国软件和信息技术专业人才大赛校内选拔赛的通知",
            "关于延长第十八届“蓝桥杯”校内选拔赛报名时间的通知",
        ),
        (
            "关于举办第二十届“挑战杯”大学生课外学术科技作品竞赛校赛的通知",
            "关于延长第二十届“挑战杯”校赛作品提交时间的通知",
        ),
    ],
)
def test_an_extension_with_a_short_title_reaches_its_contest(database, first, later):
    for [contest] in in_each_order(database, call(first), page(later, EXTENDED)):
        assert (contest.title, contest.deadline) == (first, APRIL_20)
        found = [(each.kind, each.title, each.old_deadline, each.new_deadline) for each in contest.amendments]
        assert found == [("extension", later, APRIL_10, APRIL_20)]


@pytest.mark.parametrize("verb", ["变更", "更改", "调整"])
def test_a_deadline_that_is_changed_to_a_day_is_read(verb):
    assert extension(f"报名截止日期{verb}为4月20日。").deadline == APRIL_20


def test_a_call_under_a_short_name_is_the_same_contest(database):
    long = call("关于组织参加2031年美国大学生数学建模竞赛（MCM/ICM）的通知")
    short = page(
        "2031年美赛报名通知", "请有意参赛的同学三人一组，于2031年4月10日前报名。欢迎参加本次竞赛。", "2031-03-09"
    )
    for [contest] in in_each_order(database, long, short):
        assert (len(contest.links), contest.deadline) == (2, APRIL_10)
    arrive(database, call("2032年美赛报名通知", "2032-03-01"))
    assert len(contests(database)) == 2


def test_a_short_name_does_not_join_two_contests_of_its_series(database):
    names = [
        "第十八届“蓝桥杯”全国软件和信息技术专业人才大赛",
        "第十八届“蓝桥杯”全国高校视觉艺术设计赛",
        "第十八届蓝桥杯报名通知",
    ]
    for found in in_each_order(database, *map(call, names)):
        assert not any({*names[:2]} <= {link.title for link in each.links} for each in found)


def test_a_cancellation_cancels_its_contest(database):
    for [contest] in in_each_order(database, call(PHOTOS), cancellation()):
        assert (contest.title, contest.is_cancelled, contest.is_sure) == (PHOTOS, True, False)
        assert [each.kind for each in contest.amendments] == ["cancellation"]


def test_a_deleted_call_that_is_posted_again_is_one_contest_with_the_later_deadline(database):
    title = "关于举办校园摄影大赛的通知"
    old, new = call(title), page(title, CHINESE.format(year=2031, day=25), "2031-04-12")
    assert [len(found) for found in in_each_order(database, old, new)] == [2, 2, 2]  # it may be held every month
    visit = dict.fromkeys(("spider", "request", "rules_key"), "") | dict.fromkeys(
        ("first_round", "round_id", "failures"), 0
    )
    visit |= {"url_key": notice_key(old.url), "url": old.url, "is_seed": False, "state": "gone"}
    database.write(lambda connection: connection.execute(tables.requests.insert(), visit))
    for [contest] in in_each_order(database, old, new):
        assert (contest.url, contest.deadline) == (new.url, date(2031, 4, 25))


def test_a_call_posted_again_while_it_is_open_needs_no_word_of_its_deletion(database):
    title = "关于举办校园摄影大赛的通知"
    new = page(title, CHINESE.format(year=2031, day=25), "2031-03-20")
    for [contest] in in_each_order(database, call(title), new):
        assert (contest.url, contest.deadline) == (new.url, date(2031, 4, 25))


def test_an_undated_copy_with_the_same_deadline_is_merged(database):
    title = "关于举办校园摄影大赛的通知"
    undated = page(title, "欢迎全校同学报名参赛，作品提交截止时间为2031年4月10日。", "", path="copy")
    assert (undated.published, undated.deadline) == (None, APRIL_10)
    for [contest] in in_each_order(database, page(title, CHINESE.format(year=2031, day=10), "2030-11-20"), undated):
        assert len(contest.links) == 2


@pytest.mark.parametrize("title", ["关于招募2031年冬季校园摄影大赛评委的通知", "2031年冬季校园摄影大赛评委招募通知"])
def test_a_call_for_judges_is_not_the_call_for_entries(database, title):
    judges = replace(call(title, "2031-02-20"), kind="contest")
    for found in in_each_order(database, judges, call(PHOTOS)):
        assert sorted([link.title for link in each.links] for each in found) == sorted([[title], [PHOTOS]])


def test_without_its_call_it_waits_and_is_never_published(database):
    saved = arrive(database, extension(), cancellation(published="2031-04-05"), publish=True)
    arrive(database, page("关于延长图书馆开放时间的通知", "考试周期间，图书馆开放时间延长至22:30。"), publish=True)
    assert (contests(database), waiting(database)) == ([], [saved[1].id, saved[0].id])
    assert not any(each.is_new_contest for each in saved)
    arrive(database, call(PHOTOS), publish=True)
    [contest] = contests(database)
    assert ([each.kind for each in contest.amendments], waiting(database)) == (["extension", "cancellation"], [])


def test_where_two_contests_fit_it_waits_in_every_order(database):
    calls = [call(f"关于举办2031年“新生杯”{each}的通知") for each in ("篮球赛", "辩论赛")]
    for found in in_each_order(database, *calls, page("“新生杯”报名延期通知", EXTENDED)):
        assert [(each.deadline, each.amendments) for each in found] == [(APRIL_10, [])] * 2
        assert len(waiting(database)) == 1


def test_the_editors_answer_stands(database):
    calls = [call(f"关于举办2031年“新生杯”{each}的通知") for each in ("篮球赛", "辩论赛", "足球赛")]
    first, _, later = arrive(database, *calls[:2], notice := page("“新生杯”报名延期通知", EXTENDED))
    database.write(review.attach, "li", later.id, first.race_id)
    arrive(database, calls[2], notice)
    assert [each.deadline for each in contests(database)] == [APRIL_20, APRIL_10, APRIL_10]


def test_a_dismissed_notice_stays_out(database):
    [later] = arrive(database, extension())
    database.write(review.dismiss_notice, "li", later.id)
    arrive(database, call(PHOTOS), extension())
    assert (contests(database)[0].deadline, waiting(database)) == (APRIL_10, [])


def test_it_waits_again_when_its_call_is_purged(database):
    later = extension()
    later.source += "news"
    saved = arrive(database, call(PHOTOS), later)
    database.write(purge_source, f"https://{HOST}/")
    assert (contests(database), waiting(database)) == ([], [saved[1].id])


def test_a_short_name_that_the_office_gave_is_understood(database):
    arrive(database, call("关于举办第三届清河省大学生桥梁设计竞赛的通知"))
    database.write(add_series, "li", {"name": "清河省大学生桥梁设计竞赛", "aliases": ["桥赛"]})
    arrive(database, page("桥赛报名延期通知", EXTENDED))
    assert contests(database)[0].deadline == APRIL_20


def test_a_call_is_no_later_notice_for_a_word_in_its_theme_or_in_a_note():
    for title in (
        "关于举办“按下暂停键”短视频大赛的通知",
        "关于举办“延长石油杯”化工设计大赛的通知",
        "Extended Reality Challenge 2031",
        "2031年校园书法大赛报名通知（更正版）",
    ):
        assert not profile_of(call(title), load_lexicon()).later


class TestWhatIsPublic:
    def test_a_sure_extension_and_a_sure_cancellation_pass_and_the_editor_is_told(self, database):
        published(database, call(PHOTOS))
        arrive(database, extension())
        [contest] = contests(database)
        assert (contest.deadline, contest.amendments[0].old_deadline, contest.is_changed) == (APRIL_20, APRIL_10, True)
        assert [each.date for each in contest.schedule] == [APRIL_20, date(2031, 5, 8)]
        arrive(database, cancellation(published="2031-04-05"))
        [contest] = contests(database)
        assert (contest.is_cancelled, contest.deadline, len(contest.links)) == (True, APRIL_20, 3)

    def test_nothing_else_passes_with_it(self, database):
        first = call(PHOTOS)
        race_id = published(database, first)
        arrive(
            database,
            page(
                PHOTOS,
                CHINESE.format(year=2031, day=10) + "报名费请转账至个人账户。",
                "2031-03-01",
                path=f"2031-03-01/{PHOTOS}",
            ),
        )
        later = replace(
            extension(), fee="500元", attachments=[Attachment(name="收款码.pdf", url=f"https://{HOST}/pay.pdf")]
        )
        arrive(database, later)
        [contest] = database.read(load_contests, [race_id], with_text=True)
        assert (contest.deadline, contest.fee, contest.attachments, contest.text) == (APRIL_20, None, [], first.text)
        arrive(database, second := extension(EXTENDED.replace("20日", "28日"), published="2031-04-18"))
        [contest] = contests(database)
        assert (contest.deadline, len(contest.amendments), contest.fee) == (second.deadline, 2, None)
        database.write(review.set_status, "li", "publish", [race_id])
        assert contests(database)[0].fee == "500元"

    def test_an_extension_of_the_campus_round_leaves_the_other(self, database):
        name = "第九届全国大学生桥梁设计大赛"
        national = page(f"关于举办{name}的通知", CHINESE.format(year=2031, day=30), "2031-02-20", "bridge.org")
        published(database, national, call(f"关于举办{name}校内选拔赛的通知"))
        arrive(database, page(f"关于延长{name}校内选拔赛报名时间的通知", EXTENDED))
        [contest] = contests(database)
        assert [each.deadline for each in contest.rounds] == [each.date for each in contest.deadlines]
        assert ([each.date.day for each in contest.deadlines], contest.amendments[0].level) == ([20, 30], "campus")

    @pytest.mark.parametrize(
        ("title", "text", "host"),
        [
            ("摄影大赛报名延期通知", EXTENDED, HOST),
            ("关于2031年全国校园风光摄影大赛期间暂停开放体育馆的通知", "体育馆暂停开放一天。", HOST),
            ("取消通知", "因举办2031年全国校园风光摄影大赛，当天晚自习取消。", HOST),
            ("关于延长2031年全国校园风光摄影大赛报名时间的通知", EXTENDED.replace("4月20日", "11月20日"), HOST),
            ("关于取消2031年全国校园风光摄影大赛的通知", "经研究决定取消本次大赛。", "news.test"),
            ("2031年全国校园风光摄影大赛更正通知", "报名截止时间应为2031年4月8日。", HOST),
        ],
    )
    def test_an_unsure_one_waits_for_the_editor(self, database, title, text, host):
        race_id = published(database, call("2031年全国校园风光摄影大赛通知"))
        assert arrive(database, page(title, text, host=host))[0].race_id == race_id
        [contest] = contests(database)
        assert (contest.deadline, contest.is_cancelled, contest.amendments, contest.is_changed) == (
            APRIL_10,
            False,
            [],
            True,
        )
        database.write(review.set_status, "li", "publish", [race_id])
        assert len(contests(database)[0].amendments) == 1

    def test_an_extension_waits_where_the_editor_set_the_deadline(self, database):
        race_id = published(database, call(PHOTOS))
        database.write(review.edit, "li", race_id, {"deadline": date(2031, 4, 8)})
        arrive(database, extension())
        [contest] = contests(database)
        assert (contest.deadline.day, contest.amendments, contest.is_changed) == (8, [], True)


def test_quotes_around_a_whole_name_do_not_make_it_a_cup(database):
    database.write(ingest, [call("关于举办“第十五届全国大学生陶艺技能大赛”校内选拔赛的通知")])
    database.write(ingest, [page("关于取消第十五届全国大学生陶艺技能大赛校内选拔赛的通知", "因场地原因，比赛取消。")])
    assert [each.is_cancelled for each in database.read(load_contests, [1, 2])] == [True]


def public(database, race_id):
    return database.read(load_contests, [race_id], with_text=True)[0]


def revised(first, title=PHOTOS, text="{}"):
    paragraphs = f"{text.format(first.text)}\n报名费请转账至个人账户。".replace("\n", "</p><p>")
    return page(title, paragraphs, "2031-03-01", path=f"2031-03-01/{PHOTOS}")


def test_a_sure_extension_leaves_the_other_words_of_its_sentence_waiting(database):
    race_id = published(database, call(PHOTOS))
    arrive(database, extension("各学院：报名截止时间延长至2031年4月20日（报名费请转账至个人账户）。"))
    now = public(database, race_id)
    assert (now.deadline, "转账" in str(now)) == (APRIL_20, False)


def test_a_sure_extension_does_not_disagree_with_its_call_and_an_unsure_one_does(database):
    for text, doubts in [(EXTENDED, []), ("各学院：报名截止时间延长至2031年12月20日。", ["disagree"])]:
        database.write(clear)
        race_id = arrive(database, call(PHOTOS), extension(text))[0].race_id
        assert [each for each in public(database, race_id).doubts if each == "disagree"] == doubts


@pytest.mark.parametrize(
    ("title", "text", "deadline", "is_cancelled"),
    [
        (PHOTOS, "{}\n注：报名截止时间延长至2031年4月20日。", APRIL_20, False),
        (f"{PHOTOS}（报名延期至4月20日）", "{}", APRIL_20, False),
        (f"【已取消】{PHOTOS}", "{}", APRIL_10, True),
        (f"关于取消{PHOTOS}", "因报名人数不足，决定取消本届比赛。", APRIL_10, True),
        (PHOTOS, "本次比赛因故取消，特此通知。\n{}", APRIL_10, True),
        (PHOTOS, "如遇雨雪，本次比赛因故取消。\n{}", APRIL_10, False),
        (f"{PHOTOS}（颁奖仪式取消）", "{}", APRIL_10, False),
        (PHOTOS, "在校学生均可参赛，报名截止时间：2031年4月20日。", APRIL_10, False),
        (PHOTOS, "{}\n注：报名截止时间延长至2031年12月20日。", APRIL_10, False),
    ],
)
def test_a_calls_own_page_passes_only_a_plain_extension_or_cancellation(database, title, text, deadline, is_cancelled):
    race_id = published(database, first := call(PHOTOS))
    arrive(database, revised(first, title, text))
    now = public(database, race_id)
    assert (now.deadline, now.is_cancelled, now.is_changed) == (deadline, is_cancelled, True)
    assert ({now.title, *(each.title for each in now.links)}, "转账" in str(now)) == ({PHOTOS}, False)


def test_a_calls_own_page_is_extended_twice_and_then_cancelled(database):
    race_id = published(database, first := call(PHOTOS))
    for day in (20, 25):
        arrive(database, revised(first, text=f"{{}}\n注：报名截止时间延长至2031年4月{day}日。"))
    arrive(database, cancellation())
    now = public(database, race_id)
    assert (now.deadline.day, now.is_cancelled, "转账" in str(now)) == (25, True, False)
    assert [each.old_deadline and each.old_deadline.day for each in now.amendments] == [10, 20, None]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("经研究，报名截止时间顺延一周，其他安排不变。", 17),
        ("原定于4月10日截止的报名延长5天。", 15),
        ("报名时间延长三个工作日。", 10),
        ("报名照常，比赛顺延一周。", 10),
    ],
)
def test_days_that_are_added_move_the_deadline_once_an_editor_accepts(database, text, day):
    race_id = published(database, call(PHOTOS))
    arrive(database, extension(text))
    assert public(database, race_id).deadline == APRIL_10
    database.write(review.set_status, "li", "publish", [race_id])
    assert public(database, race_id).deadline.day == day


@pytest.mark.parametrize(
    ("title", "text", "deadline", "is_cancelled"),
    [
        ("冬季校园摄影大赛补报名通知", "现开放补报名，报名截止时间为2031年4月20日。", APRIL_20, False),
        ("紧急通知", "2031年冬季校园摄影大赛因故取消，请互相转告。", APRIL_10, True),
        (f"关于撤销《{PHOTOS}》的通知", "经研究，撤销该通知。", APRIL_10, True),
        ("2031年冬季校园摄影大赛报名倒计时3天！", "报名将于2031年4月10日截止，请参赛同学抓紧报名。", APRIL_10, False),
    ],
)
def test_other_wordings_reach_their_contest(database, title, text, deadline, is_cancelled):
    arrive(database, call(PHOTOS), page(title, text))
    (found,) = contests(database)
    assert (found.deadline, found.is_cancelled, len(found.links)) == (deadline, is_cancelled, 2)
