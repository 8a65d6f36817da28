"""Random crawls, edits, merges, splits, undos and decisions lose nothing, and publish nothing unseen.

Every value that is crawled or typed carries a mark of its own, by which it is traced.
"""

import re
from datetime import date, timedelta
from itertools import count

import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from sqlalchemy import select

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing import review, splitting
from racecrawl.catalog.editing.changes import changes_of
from racecrawl.catalog.editing.forms import load_shown
from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.publishing import gate
from racecrawl.items import Attachment, Notice, to_record
from racecrawl.operations.sources import add_source, set_trusted
from racecrawl.scope.seeds import Seed
from racecrawl.store.tables import notices, race, race_words

NAMES = ["第三届“天工杯”全国桥梁设计大赛", "第五届“百灵杯”全国歌手大赛", "第八届“远航杯”全国演讲比赛"]
SITES = ["https://a.test/", "https://b.test/", "https://trusted.test/"]
DAY = date(2031, 5, 1)
UNSHOWN = ("is_changed", "updated_at", "is_sure", "doubts", "revision")
PLACE = st.integers(0, 7)


def marks(*values):
    return set(re.findall(r"mk[0-9]+x", str(values)))


class Office(RuleBasedStateMachine):
    def __init__(self, database):
        super().__init__()
        self.connection, self.numbers = database.engine.connect(), count(1)
        self.connection.exec_driver_sql("BEGIN")
        self.seen = {}  # for each contest, the marks that an editor has had before her
        self.exempt, self.urls = set(), set()
        self.typed = {}  # the contest on which each edit was made
        self.steps = []  # each one's batch, and the edits before it
        for site in SITES:
            add_source(self.connection, Seed(site))
        set_trusted(self.connection, SITES[-1], True)

    def teardown(self):
        self.connection.close()  # which rolls back

    def mark(self):
        return f"mk{next(self.numbers)}x"

    def rows(self):
        return {row.id: row for row in self.connection.execute(select(race).order_by(race.c.id))}

    def edits(self):
        return {key: row.edits for key, row in self.rows().items() if row.status != "merged" and row.edits}

    def public(self):
        ids = [key for key, row in self.rows().items() if row.status == "published"]
        contests = load_contests(self.connection, ids, with_text=True)
        return {each.id: to_record(each) | dict.fromkeys(UNSHOWN) for each in contests}

    def pick(self, place, statuses=("new", "published", "rejected")):
        ids = [key for key, row in self.rows().items() if row.status in statuses]
        return ids[place % len(ids)] if ids else 0

    def act(self, step, *arguments):
        edits = self.edits()
        try:
            done = step(self.connection, "li", *arguments)
        except review.ReviewError:
            return None
        self.steps.append((done, edits))
        return done

    def post(self, site, path, title, sentence, is_amendment=False):
        """A notice with a later deadline than any before it. An amendment's fee is no part of what it may publish."""
        edits, public, fee, text = self.edits(), self.public(), self.mark(), self.mark()
        deadline = DAY + timedelta(next(self.numbers) // 8)
        evidence = f"{sentence}{deadline:%Y年%m月%d日}"
        fields = {"title": title, "text": f"{title}。\n{evidence}\n{text}", "fee": fee, "published": DAY}
        fields |= {"deadline": deadline, "deadline_evidence": evidence, "attachments": [Attachment(fee, site + fee)]}
        (saved,) = ingest(self.connection, [Notice(site + path, site, "contest", **fields)])
        self.urls.add(saved.notice.url)
        assert self.edits() == edits
        if site == SITES[-1]:
            self.exempt |= {fee, text}
        elif not is_amendment:
            assert self.public() == public

    @initialize()
    def begin(self):
        for place, name in enumerate(NAMES):
            self.crawl(SITES[0], name)
            self.edit(place, ("place", "prize")[place % 2])
        self.decide(0, "publish")

    @rule(site=st.sampled_from(SITES), name=st.sampled_from(NAMES))
    def crawl(self, site, name):
        self.post(site, f"call/{NAMES.index(name)}", f"关于举办{name}的通知", "报名截止时间：")

    @rule(site=st.sampled_from(SITES[:2]), name=st.sampled_from(NAMES))
    def extend(self, site, name):
        self.post(site, f"later/{NAMES.index(name)}", f"关于延长{name}报名时间的通知", "报名截止时间延长至", True)

    @rule(place=PLACE, name=st.sampled_from(["place", "prize", "text"]))
    def edit(self, place, name):
        race_id, value = self.pick(place), self.mark()
        if self.act(review.edit, race_id, {name: value}):
            self.seen.setdefault(race_id, set()).add(value)
            self.typed[value] = race_id
            assert self.public().get(race_id, {name: value})[name] == value

    @rule(place=PLACE, verb=st.sampled_from(["publish", "publish", "decline", "reject", "delete", "requeue"]))
    def decide(self, place, verb):
        race_id = self.pick(place, ("new", "published", "rejected", "deleted"))
        shown, public, edits = load_shown(self.connection, race_id), self.public(), self.edits()
        if self.act(review.set_status, verb, [race_id]):
            assert self.edits() == edits
            if verb == "decline":
                assert self.public() == public
            if verb == "publish":
                self.seen.setdefault(race_id, set()).update(marks(shown.contest))
                assert marks(self.public()[race_id]) == marks(shown.contest)

    @rule(one=PLACE, other=PLACE, is_first_kept=st.booleans())
    def merge(self, one, other, is_first_kept):
        ids, public, edits = [self.pick(one), self.pick(other)], self.public(), self.edits()
        chosen, passed = (edits.get(key, {}) for key in (ids if is_first_kept else ids[::-1]))
        if step := self.act(review.merge_all, ids, dict.fromkeys(chosen, ids[not is_first_kept])):
            assert self.rows()[step.detail["into"]].edits == passed | chosen
            assert self.public() == {key: each for key, each in public.items() if key not in step.detail["others"]}

    @rule(place=PLACE, which=PLACE)
    def split(self, place, which):
        crowded = [row for row in self.rows().values() if len(row.crawled.get("revisions", ())) > 1]
        if not crowded:
            return
        row, rows, public, edits = crowded[place % len(crowded)], self.rows(), self.public(), self.edits()
        ids = sorted(map(int, row.crawled["revisions"]))
        notice_id = ids[which % len(ids)]
        if step := self.act(review.split, row.id, [notice_id]):
            assert marks(self.edits()) >= marks(edits)
            assert {key: self.public().get(key) for key in public} == public
            for old in rows.values():
                if (old.merged_into, old.anchor_id) == (row.id, notice_id):
                    assert step.added == old.id
                    assert {each for each in marks(old.edits) if self.typed[each] == old.id} <= marks(
                        self.edits().get(old.id)
                    )

    @rule(back=st.integers(1, 2))
    def undo(self, back):
        if len(self.steps) >= back:
            step, edits = self.steps[-back]
            try:
                ids = review.undo(self.connection, "li", step.batch)
            except review.ReviewError:
                return
            del self.steps[-back]
            assert [self.edits().get(key) for key in ids] == [edits.get(key) for key in ids]

    @invariant()
    def nothing_unseen_is_public(self):
        words = dict(self.connection.execute(select(*race_words.c["race_id", "words"])).all())
        for race_id, record in self.public().items():
            assert marks(record, words[race_id].decode()) <= self.seen.get(race_id, set()) | self.exempt

    @invariant()
    def what_waits_is_in_the_diff(self):
        for race_id, record in self.public().items():
            waiting = marks(load_shown(self.connection, race_id).contest) - marks(record)
            assert waiting <= marks(changes_of(self.connection, race_id))

    @invariant()
    def no_notice_is_lost(self):
        rows = self.rows()
        homes = dict(self.connection.execute(select(*notices.c["url", "race_id"])).all())
        for url in self.urls:
            if not homes[url]:  # a later notice may wait, or be set aside
                assert "/later/" in url
                continue
            assert rows[homes[url]].status != "merged"
            assert url in [each["url"] for each in rows[homes[url]].crawled["links"]]


def run(database, examples, steps=25):
    options = settings(
        max_examples=examples, stateful_step_count=steps, deadline=None, database=None, phases=[Phase.generate]
    )
    run_state_machine_as_test(seed(12)(lambda: Office(database)), settings=options)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_nothing_is_lost_and_nothing_unseen_is_public(database):
    run(database, 6)


@pytest.mark.slow
def test_the_same_at_length(database):
    run(database, 40 if database.engine.dialect.name == "sqlite" else 10, 40)


@pytest.mark.slow
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    "fault",
    [
        (gate.Gate, "_allowed", lambda self, row, seen, crawled, members: crawled),
        (review, "waiting_for_edits", lambda row: {}),
        (splitting.Family, "part", lambda *_: None),
    ],
    ids=["changes do not wait", "merged edits do not wait", "a split gives nothing back"],
)
def test_it_finds_a_fault(database, monkeypatch, fault):
    monkeypatch.setattr(*fault)
    with pytest.raises((AssertionError, ExceptionGroup)):
        run(database, 100, 40)
