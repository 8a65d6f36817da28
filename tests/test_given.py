"""The values that a spider may give a notice."""

from dataclasses import fields
from datetime import UTC, date, datetime, time

import pytest

from racecrawl.catalog.given import given_fields
from racecrawl.extract import read_afresh
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import InputError, Milestone, Notice, Page, from_record, to_record
from tests.support.pages import article

URL = "http://college.example/info/1.htm"
DAY, AT_FIVE = {"deadline": "2031-05-20"}, {"deadline": "2031-05-20", "deadline_time": "17:00"}


def given(**values):
    return given_fields(Notice(URL, **values), load_lexicon())


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        *(({"deadline": each}, DAY) for each in (date(2031, 5, 20), datetime(2031, 5, 20), "2031/5/20", "20310520")),
        *(({"deadline": each}, AT_FIVE) for each in (datetime(2031, 5, 20, 17), "2031年5月20日 17:00")),
        ({"deadline": "2031-05-20T09:00:00Z"}, AT_FIVE | {"deadline_zone": "+08:00"}),
        ({"deadline": datetime(2031, 5, 20, 8), "deadline_time": time(17)}, AT_FIVE),
        ({"published": datetime(2031, 3, 31, 16, tzinfo=UTC)}, {"published": "2031-04-01"}),
        ({"level": "国家级", "kind": "竞赛"}, {"level": "national", "kind": "contest"}),
        ({"level": " 省 ", "category": "科技创新"}, {"level": "provincial", "category": "technology"}),
        ({"level": "National", "category": "A类"}, {"level": "national"}),
        ({"organizers": "教务处", "fee": 50}, {"organizers": ["教务处"], "fee": "50"}),
        ({"organizers": ("团委", None, "教务处")}, {"organizers": ["团委", "教务处"]}),
        ({"images": ["/a.png"]}, {"images": [{"url": "http://college.example/a.png", "sha256": None}]}),
        (
            {"attachments": {"url": "/表.doc"}},
            {"attachments": [{"name": "表.doc", "url": "http://college.example/表.doc"}]},
        ),
        (
            {"schedule": [Milestone("event", datetime(2031, 6, 1, 9), "决赛")]},
            {"schedule": [{"role": "event", "date": "2031-06-01", "evidence": "决赛", "start": None, "time": None}]},
        ),
    ],
)
def test_near_types_are_accepted(values, expected):
    assert given(**values) == {"url": URL, **expected}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((each.name, object()) for each in fields(Notice)[1:]),
        *(("deadline", each) for each in ("下周五", "2031-02-30", "17:00", 1937000000, [date(2031, 5, 20)])),
        ("title", ["通知"]),
        ("text", b"bytes"),
        ("organizers", [1]),
        ("attachments", [{"name": "表"}]),
        ("schedule", [{"role": "event"}]),
    ],
    ids=lambda each: each if isinstance(each, str) else type(each).__name__,
)
def test_a_wrong_value_names_its_field(name, value):
    with pytest.raises(InputError, match=f"`{name}`"):
        given(**{name: value})


def test_a_stored_notice_may_be_given_back_unchanged():
    notice = read_afresh({"url": URL}, Page(URL, article(extra='<a href="/a.doc">附件</a>')), load_lexicon())
    notice.revision, notice.updated_at = 2, datetime(2031, 4, 2, 3)
    record = to_record(notice)
    again = given_fields(from_record(Notice, record), load_lexicon())
    assert again == {name: value for name, value in record.items() if value}


@pytest.mark.parametrize("wrap", [str, lambda body: article(extra=body, deadline="另行通知")])
def test_html_without_text_is_read(wrap):
    body = '<p>作品提交截止时间：2031年6月2日。</p><img src="/poster.png"><p><a href="form.docx">报名表</a></p>'
    notice = read_afresh(given(title="关于举办摄影大赛的通知", html=wrap(body)), None, load_lexicon())
    assert (notice.kind, notice.deadline) == ("contest", date(2031, 6, 2))
    assert [each.url for each in notice.images] == ["http://college.example/poster.png"]
    assert [each.url for each in notice.attachments] == ["http://college.example/info/form.docx"]
    assert "版权所有" not in notice.text
