"""From a picture's boxes to a notice. No OCR runs here."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from racecrawl.extract import add_scans, read
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.extract.scans import layout, needs_pictures
from racecrawl.extract.scans.embedded import pictures_in
from racecrawl.extract.scans.engine import MAX_STRIPS, strips
from racecrawl.extract.scans.marks import find_marks
from racecrawl.items import Box, Notice, Scan
from tests.support.documents import doc, pdf
from tests.support.pages import picture
from tests.support.posters import box, docx_with, drawn, saved, scan_of

HEAD = ("2031年校园摄影大赛", 50, 20, 70)
DEADLINE = ("报名截止：2031年5月20日", 50, 300)


def text_of(*lines):
    return layout.text_of(layout.read_lines([box(*each) for each in lines], load_lexicon())).split("\n")


def notice_of(*lines, codes=(), **fields):
    notice = Notice(**fields)
    add_scans(notice, [scan_of(b"", *lines, codes=list(codes))], load_lexicon())
    return notice


@pytest.mark.parametrize(
    "places",
    [
        pytest.param([(0, 0), (600, 0), (0, 45), (600, 45)], id="a table"),
        pytest.param([(0, 0), (0, 45), (300, 0), (300, 45)], id="labels above"),
        pytest.param([(0, 45), (0, 0), (300, 45), (300, 0)], id="labels below"),
        pytest.param([(300, 0), (0, 0), (300, 60), (0, 60)], id="dates first"),
        pytest.param([(0, 0), (0, 45), (0, 90), (0, 135)], id="one column"),
        pytest.param([(0, 45), (0, 0), (0, 160), (0, 115)], id="one column, dates first"),
    ],
)
def test_each_label_gets_its_own_date(places):
    lines = [(text, *place) for text, place in zip(["决赛", "6月8日", "报名截止", "5月20日"], places, strict=True)]
    assert sorted(text_of(*lines)) == ["决赛：6月8日", "报名截止：5月20日"]


def test_a_table_s_heading_takes_no_date_from_its_row():
    lines = [("Stage", 0, 0), ("Date", 500, 0), ("Entries close", 0, 40), ("20 May", 500, 40)]
    assert "Entries close: 20 May" in text_of(*lines)


def test_labels_get_their_words_even_when_spread():
    lines = [("主办单位", 0, 0), ("青禾大学", 200, 0), ("地", 0, 50), ("点：", 90, 50), ("图书馆", 200, 50)]
    assert text_of(*lines) == ["主办单位：青禾大学", "地点：图书馆"]


def test_columns_stay_apart():
    lines = [("一等奖一名", 0, 0), ("限本科生", 500, 0), ("二等奖三名", 0, 40), ("每队三人", 500, 40)]
    assert text_of(*lines) == ["一等奖一名", "二等奖三名", "限本科生", "每队三人"]


def test_a_space_that_ocr_dropped_still_parts_two_clauses():
    assert text_of(("4月2日开放报名5月20日截止", 0, 0)) == ["4月2日开放报名，5月20日截止"]
    assert text_of(("4月2日上午至5月20日下午", 0, 0)) == ["4月2日上午至5月20日下午"]


def test_a_letter_s_lines_go_on_over_the_page_and_its_letterhead_is_no_title():
    prose = "为提高同学们的实践能力学校决定举办本次比赛"
    lines = [("青禾大学文件", 100, 0, 90), ("关于举办摄影大赛的通知", 100, 150)]
    lines += [(prose, 0, 250 + 50 * n) for n in range(5)] + [
        (f"{prose[:10]}，报名截止于2031年5月", 0, 500),
        ("- 1 -", 300, 570),
    ]
    scans = [scan_of(b"1", *lines), scan_of(b"2", ("20日，逾期不候。", 0, 0))]
    add_scans(notice := Notice(), scans, load_lexicon())
    assert (notice.title, notice.deadline) == ("关于举办摄影大赛的通知", date(2031, 5, 20))
    assert [each.sha256 for each in find_marks(scans, "5月20日", load_lexicon())] == [each.sha256 for each in scans]


def test_the_headline_is_the_largest_text_that_is_no_slogan_or_date():
    small = [("青禾大学团委", 0, 0), DEADLINE, ("欢迎参加", 50, 340), ("详见官网", 50, 380), ("限本科生", 50, 420)]
    large = [
        ("第三届", 50, 100, 60),
        ("校园摄影大赛", 50, 170, 80),
        ("青春无悔", 50, 600, 110),
        ("5.20", 600, 800, 200),
    ]
    notice = notice_of(*small, *large)
    assert (notice.title, notice.kind, notice.deadline) == ("第三届校园摄影大赛", "contest", date(2031, 5, 20))
    assert "picture" in notice.doubts
    assert not notice.is_sure


def test_pictures_fill_only_blanks():
    own = {"title": "影像青禾", "text": "详见海报。", "kind": "contest", "organizers": ["团委"], "flags": ["poster"]}
    notice = notice_of(HEAD, DEADLINE, ("主办单位：学生会", 50, 400), **own)
    assert (notice.title, notice.organizers, notice.flags) == ("影像青禾", ["团委"], [])
    assert notice.deadline_evidence in notice.text
    assert notice.text.startswith("详见海报。")
    assert notice_of(HEAD, DEADLINE, deadline=date(2031, 1, 2)) == Notice(deadline=date(2031, 1, 2))


def test_the_words_in_a_full_text_s_photographs_are_left():
    own = {"title": "摄影大赛", "text": "欢迎同学们参加。" * 30, "kind": "contest"}
    assert notice_of(("安全出口", 0, 0), **own) == Notice(**own)


def test_only_a_likely_contest_with_no_deadline_needs_its_pictures():
    wanted = [Notice(kind="contest"), Notice(kind="other", contest_probability=0.1)]
    others = [Notice(kind="other", contest_probability=0.09), Notice(kind="contest", deadline=date(2031, 1, 2))]
    assert list(filter(needs_pictures, wanted + others)) == wanted


@pytest.mark.parametrize(
    ("caption", "content", "is_taken"),
    [
        ("扫码报名", "https://example.edu/a", True),
        ("扫码关注", "https://example.edu/a", False),
        ("扫码报名", "https://weixin.qq.com/g/a", False),
        ("扫码报名", "javascript:alert(1)", False),
    ],
)
def test_a_qr_code_is_named_by_its_caption(caption, content, is_taken):
    codes = [Box("https://example.edu/pay", 100, 400, 200, 500, 100), Box(content, 600, 400, 700, 500, 100)]
    notice = notice_of(HEAD, DEADLINE, ("扫码缴费", 90, 510), (caption, 590, 510), codes=codes)
    assert notice.registration_url == (content if is_taken else None)


@pytest.mark.parametrize(
    ("turn", "area"), [(0, (10, 20, 30, 5)), (90, (75, 10, 5, 30)), (180, (60, 75, 30, 5)), (270, (20, 60, 5, 30))]
)
def test_a_mark_is_placed_on_the_picture_as_it_lies(turn, area):
    scan = Scan("a", 1000, 400, turn, [Box("5月20日截止", 100, 80, 400, 100, 20), box("欢迎参加", 100, 300)])
    assert [each.areas for each in find_marks([scan], "5月20日截止", load_lexicon())] == [[area]]


@given(st.integers(1, 28_000))
def test_each_row_belongs_to_one_strip_that_has_room_around_it(height):
    found = list(strips(height))
    assert [own.start for _, _, own in found] + [height] == [0] + [own.stop for _, _, own in found]
    assert all(bottom - own.stop >= 100 or bottom == height for _, bottom, own in found)
    assert len(list(strips(height + 100_000))) == MAX_STRIPS


_WORDS = st.sampled_from(["报名截止", "5月20日", "：", "地", "Deadline:", "7", "摄影大赛", "长" * 30])


@given(st.lists(st.tuples(_WORDS, st.integers(0, 300), st.integers(0, 300), st.integers(1, 90)), max_size=12))
def test_no_layout_loses_or_repeats_a_box(lines):
    boxes = [box(*each) for each in lines]
    parts = [part for line in layout.read_lines(boxes, load_lexicon()) for part in line.parts]
    assert sorted(id(each) for each in parts if each.text != "7") == sorted(id(b) for b in boxes if b.text != "7")
    assert not notice_of(*lines).is_sure


def test_the_pictures_of_files():
    red, blue = picture("red"), picture("blue")
    assert [each.data for each in pictures_in(docx_with([red, picture(size=(20, 20)), blue, b"x"]), 5)] == [red, blue]
    assert len(pictures_in(docx_with([red, blue]), 1)) == 1
    assert [each.width for each in pictures_in(saved(drawn(), "PDF"), 5)] == [1600]
    assert pictures_in(pdf(["Only words"], []), 5) == []


def test_an_old_word_file_is_read():
    notice = read(doc("关于举办摄影大赛的通知", "欢迎同学们参加。", DEADLINE[0]))
    assert (notice.title, notice.deadline, notice.flags) == ("关于举办摄影大赛的通知", date(2031, 5, 20), [])
