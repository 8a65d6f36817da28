"""What may change a published contest unread, and what a merge and a split do to edits."""

import json
from datetime import date

import pytest

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing import review
from racecrawl.catalog.editing.changes import changes_of
from racecrawl.catalog.ingest import ingest
from racecrawl.items import Notice
from racecrawl.operations.sources import add_source, set_trusted
from racecrawl.scope.seeds import Seed
from racecrawl.store.contests import contest_rows

OWN, OTHER = "https://a.test/", "https://b.test/"
BRIDGES = "第三届“天工杯”全国桥梁设计大赛"
FRAUD = "报名费请转账至个人账户"


class Desk:
    def __init__(self, database):
        self.database = database

    def __call__(self, step, *arguments):
        return self.database.write(step, "li", *arguments)

    def notice(self, title=BRIDGES, site=OWN, day=20, more="", sentence="报名截止时间：", **fields):
        evidence = f"{sentence}2031年5月{day}日"
        fields |= {"deadline": date(2031, 5, day), "deadline_evidence": evidence, "published": date(2031, 5, 1)}
        return Notice(site + title, site, "contest", title=title, text=f"{title}。\n{evidence}\n{more}", **fields)

    def crawl(self, *arguments, **fields):
        return self.database.write(ingest, [self.notice(*arguments, **fields)])[0]

    def published(self, *arguments, **edits):
        saved = self.edited(*arguments, **edits)
        self(review.set_status, "publish", [saved.race_id])
        return saved

    def edited(self, *arguments, **edits):
        saved = self.crawl(*arguments)
        self(review.edit, saved.race_id, edits)
        return saved

    def public(self, saved):
        return self.database.read(load_contests, [saved.race_id], with_text=True)[0]

    def edits(self, *saved):
        rows = self.database.read(contest_rows, [each.race_id for each in saved])
        return [rows[each.race_id].edits for each in saved]

    def trust(self, site):
        self.database.write(add_source, Seed(site))
        self.database.write(set_trusted, site, True)


@pytest.fixture
def desk(database):
    return Desk(database)


def test_a_declined_change_stays_off_the_site_and_out_of_the_queue_until_the_next(desk):
    saved = desk.published()
    desk.crawl(more=FRAUD)
    desk(review.set_status, "decline", [saved.race_id])
    desk.crawl(more=FRAUD)
    assert (FRAUD in desk.public(saved).text, desk.public(saved).is_changed) == (False, False)
    desk.crawl(more=FRAUD, day=25)
    assert (desk.public(saved).deadline.day, desk.public(saved).is_changed) == (20, True)
    assert FRAUD in desk.database.read(changes_of, saved.race_id).passages[0].added


def test_a_link_that_leads_elsewhere_under_the_same_words_waits_and_is_shown(desk):
    saved = desk.crawl(html='<a href="https://form.test/1">报名</a>')
    desk(review.set_status, "publish", [saved.race_id])
    desk.crawl(html='<a href="https://pay.test/1">报名</a>', place="礼堂")
    assert "pay.test" not in desk.public(saved).html
    assert desk.database.read(changes_of, saved.race_id).targets == ["https://pay.test/1"]


def test_a_trusted_source_publishes_its_own_words_and_no_others(desk):
    desk.trust(OWN)
    saved, _ = desk.database.write(ingest, [desk.notice(), desk.notice(site=OTHER, fee="100元")])
    assert (desk.public(saved).status, desk.public(saved).fee) == ("published", None)
    desk(review.set_status, "publish", [saved.race_id])
    desk.crawl(site=OTHER, fee=FRAUD, more=FRAUD)
    desk.crawl(more="欢迎参加", place="礼堂")
    assert (desk.public(saved).place, desk.public(saved).fee) == ("礼堂", "100元")
    changes = desk.database.read(changes_of, saved.race_id)
    assert [[each.name for each in part.fields] for part in (changes, changes.unread)] == [["fee"], ["place"]]
    desk.database.write(set_trusted, OWN, False)
    desk.crawl(more="改在操场", place="操场")
    assert desk.public(saved).place == "礼堂"


@pytest.mark.slow
def test_a_source_is_trusted_from_the_command_line(racecrawl):
    racecrawl.ok("sources", "add", OWN)
    for action, said, is_trusted in (("trust", "Trusted", True), ("distrust", "Distrusted", False)):
        assert racecrawl.ok("sources", action, "1").stdout == f"{said} {OWN}\n"
        assert json.loads(racecrawl.ok("sources", "list", "--json").stdout)[0]["trusted"] is is_trusted


def test_a_sure_extension_brings_only_its_date_past_a_change_that_waits(desk):
    saved = desk.published()
    desk.crawl(more=FRAUD, day=28)
    later = desk.crawl(f"关于延长{BRIDGES}报名时间的通知", day=28, sentence="报名截止时间延长至", fee=FRAUD)
    public = desk.public(saved)
    assert (later.race_id, public.deadline.day, public.is_changed) == (saved.race_id, 28, True)
    assert [(each.old_deadline.day, each.new_deadline.day) for each in public.amendments] == [(20, 28)]
    assert FRAUD not in str(public)


def test_a_cancellation_passes_only_from_the_site_of_the_call(desk):
    saved = desk.published()
    for site, is_cancelled in ((OTHER, False), (OWN, True)):
        notice = Notice(f"{site}2", site, "other", title=f"关于取消{BRIDGES}的通知", text="因故取消本次比赛。")
        notice.published = date(2031, 5, 10)
        desk.database.write(ingest, [notice])
        assert desk.public(saved).is_cancelled is is_cancelled


def test_a_split_gives_back_edits_through_merges_of_merges(desk):
    own = [{"place": "甲"}, {"place": "乙", "fee": "乙"}, {"place": "丙", "prize": "丙"}]
    a, b, c = (
        desk.edited(name, **edits) for name, edits in zip(("机器人大赛", "摄影比赛", "歌手大赛"), own, strict=True)
    )
    desk(review.merge, b.race_id, [c.race_id], {"place": c.race_id})
    desk(review.merge, a.race_id, [b.race_id], {"place": b.race_id})
    desk(review.edit, a.race_id, {"contact": "后来"})
    assert desk(review.split, a.race_id, [b.id]).added == b.race_id
    assert desk.edits(a, b) == [own[2] | {"contact": "后来"}, own[1]]
    assert desk.public(c).merged_into == a.race_id
    assert desk(review.split, a.race_id, [c.id]).added == c.race_id
    assert desk.edits(a, b, c) == [own[0] | {"contact": "后来"}, *own[1:]]


def test_a_published_contest_returns_to_its_address_whichever_notice_is_split_off(desk):
    a, b = desk.published("机器人大赛", place="甲"), desk.published("摄影比赛", fee="乙")
    for notice in (a, b):
        desk(review.merge_all, [a.race_id, b.race_id])
        desk(review.split, a.race_id, [notice.id])
        assert [(x.status, x.is_changed, x.urls, x.place, x.fee) for x in map(desk.public, (a, b))] == [
            ("published", False, [a.notice.url], "甲", None),
            ("published", False, [b.notice.url], None, "乙"),
        ]


def test_a_merge_never_mixes_one_editors_day_with_anothers_hour(desk):
    a = desk.edited("机器人大赛", deadline=date(2031, 6, 1))
    b = desk.edited("摄影比赛", deadline=date(2031, 6, 2), deadline_time="09:00")
    desk(review.merge_all, [a.race_id, b.race_id])
    assert (desk.public(a).deadline.day, desk.public(a).deadline_time) == (1, None)


def test_a_published_contest_merged_into_a_draft_shows_what_it_showed(desk):
    draft, public = desk.edited("机器人大赛", place="甲"), desk.published("摄影比赛")
    desk(review.merge, draft.race_id, [public.race_id])
    now = desk.public(draft)
    assert (now.status, now.title, now.place, now.is_changed) == ("published", "摄影比赛", None, True)


def test_undoing_a_split_takes_along_the_notices_that_came_since(desk):
    first, _ = desk.crawl(), desk.crawl("摄影比赛")
    added = desk(review.add_by_hand, {"title": "校园文化节"}).added
    desk(review.merge, added, [first.race_id])
    step = desk(review.split, added, [first.id])
    late = desk.crawl(site=OTHER)
    assert late.race_id == first.race_id
    desk(review.undo, step.batch)
    assert desk.database.read(load_contests, [added])[0].urls == [first.notice.url, late.notice.url]
