import random
from datetime import date, timedelta

import pytest

from racecrawl.extract.dates import find_full_date
from racecrawl.extract.dates.grammar import find_mentions
from racecrawl.extract.dates.resolve import resolve_dates
from racecrawl.extract.lexicon import fold

MONDAY = date(2025, 3, 3)


def dates_in(text, published=MONDAY):
    folded = fold(text)
    return resolve_dates(list(find_mentions(folded)), folded, "", published)[0]


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("10月21-24日", "2025-10-21", "2025-10-24"),
        ("3月28日至2日", "2025-03-28", "2025-04-02"),
        ("2025.3.1-4.15", "2025-03-01", "2025-04-15"),
        ("2025年12月20日——1月10日", "2025-12-20", "2026-01-10"),
        ("114/4/1~114/4/30", "2025-04-01", "2025-04-30"),
        ("March 3–7, 2026", "2026-03-03", "2026-03-07"),
        ("3rd-7th April", "2025-04-03", "2025-04-07"),
        ("December 1 through January 9, 2027", "2026-12-01", "2027-01-09"),
        ("between 1 April and 5 May", "2025-04-01", "2025-05-05"),
        ("2 0 2 5 年 4 月 1 5 日", None, "2025-04-15"),
        ("下周五", None, "2025-03-14"),
        ("月底", None, "2025-03-31"),
        ("明年2月底", None, "2026-02-28"),
        ("June, 1st", None, "2025-06-01"),
    ],
)
def test_ranges_and_short_forms(text, start, end):
    [found] = dates_in(text)
    assert (found.start and str(found.start), str(found.day)) == (start, end)


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("4月1日下午3点", "15:00"),
        ("4月1日（周二）晚上十点三十分", "22:30"),
        ("4月1日晚12点", "24:00"),
        ("4月1日中午12:30", "12:30"),
        ("4月1日下午2:00-5:00", "17:00"),
        ("2025-04-01T23:59:59", "23:59"),
        ("April 1, 12:00 am", "00:00"),
        ("5.30pm GMT on Tuesday 1 April", "17:30"),
        ("12 noon, 1 April", "12:00"),
        ("4月1日 25:00", None),
        ("April 1, 2 ambassadors", None),
    ],
)
def test_time_of_day(text, time):
    [found] = dates_in(text)
    assert (found.day, found.mention.last.time) == (date(2025, 4, 1), time)


@pytest.mark.parametrize(
    "text",
    ["010-62751234", "2月30日", "3号楼201室", "奖金1.5万元", "10.0.0.1", "https://example.org/2025/04/01/", "1" * 5000],
    ids=lambda text: text[:20],
)
def test_what_is_no_date(text):
    assert dates_in(text) == []


def test_a_full_date_is_never_guessed():
    assert find_full_date("5月20日 03/04/2025 2025年5月") is None
    assert find_full_date("5月20日 发布时间：2024年5月21日") == date(2024, 5, 21)


def test_every_spelling_of_a_day_reads_back():
    rng = random.Random(3)
    spellings = ["{y}年{m}月{d}日", "{y}-{m:02}-{d:02}", "{y}.{m}.{d}", "民國{r}年{m}月{d}日", "{r}/{m}/{d}"]
    spellings += ["{day:%B} {d}, {y}", "{day:%A} {d} {day:%b} {y}"]
    for _ in range(300):
        day = date(2012, 1, 1) + timedelta(days=rng.randrange(6500))
        for spelling in spellings:
            text = spelling.format(day=day, y=day.year, r=day.year - 1911, m=day.month, d=day.day)
            assert find_full_date(text) == day, text
