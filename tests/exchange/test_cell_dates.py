from datetime import date, datetime

import pytest

from racecrawl.exchange.cell_dates import ORDERS, possible_orders, read_clock, read_date

DAY = date(2026, 5, 20)


@pytest.mark.parametrize(
    "written",
    [
        *["2026-05-20", "2026/5/20", "2026.5.20", "2026. 5. 20.", "2026 05 20", "20260520", "２０２６／５／２０"],
        *["2026年5月20日", "2026 年 05 月 20 号", "二〇二六年五月二十日", "2026年5月20日（星期三）", "2026年5月20日前"],
        *["20 May 2026", "May 20, 2026", "Wednesday, 20th May 2026", "20-May-26", "20-MAY-2026", "20May2026"],
        *["2026-May-20", "May-20-2026", "20/05/2026", "5/20/2026", "20.5.2026", "5/20/26", "Wed 20/05/2026"],
        *["46162", "46162.0", "115/5/20", "民國115年5月20日", "1150520", "2026-05-20 00:00:00", "2026-05-20T00:00:00Z"],
        *["2026年5月1日-5月20日", "2026年5月1日至20日", "2026/5/1 - 2026/5/20", "2026.5.1-5.20", "1-20 May 2026"],
        *["2025年12月1日至5月20日", "13/4/2026 - 20/5/2026", "即日起至2026年5月20日", "2026-05-01~2026-05-20", DAY],
    ],
)
def test_spellings_of_one_day(written):
    assert read_date(written, ORDERS, is_end=True) == (DAY, None)


@pytest.mark.parametrize(
    "written",
    [
        *["2026-05-20 17:30", "2026-05-20T17:30:00.000+08:00", "2026年5月20日（周三）下午5点半", "5/20/2026 5:30 PM"],
        *["5:30pm on 20 May 2026", "46162.7291666667", "20260520173000", "20260520 17:30"],
        datetime(2026, 5, 20, 17, 30),
    ],
)
def test_a_time_beside_the_day(written):
    assert read_date(written, ORDERS, is_end=True) == (DAY, "17:30")


def test_the_start_of_a_range_takes_its_year_from_the_end():
    assert read_date("12月1日至2026年5月20日", ORDERS, is_end=False)[0] == date(2025, 12, 1)


@pytest.mark.parametrize(
    ("written", "problem"),
    [
        ("03/04/2026", "2026-03-04 or 2026-04-03"),
        ("20/05/26", "2020-05-26 or 2026-05-20"),
        ("5月20日", "no year"),
        ("2026-02-30", "no such day"),
        ("2026年5月", "not a date"),
        ("2026", "not a date"),
        ("31/31/2026", "not a date"),
        ("校赛2026年5月1日，国赛2026年6月1日", "more than one"),
        ("2026/5/20-2026/5/1", "ends before"),
    ],
)
def test_what_is_unclear_is_named(written, problem):
    with pytest.raises(ValueError, match=problem):
        read_date(written, ORDERS, is_end=True)


@pytest.mark.parametrize(("other", "day"), [("25/12/2026", date(2026, 4, 3)), ("12/25/2026", date(2026, 3, 4))])
def test_the_column_settles_the_order(other, day):
    assert read_date("03/04/2026", possible_orders(["03/04/2026", other, "soon"]), is_end=True)[0] == day


def test_a_column_in_both_orders_settles_nothing():
    orders = possible_orders(["25/12/2026", "12/25/2026"])
    assert read_date("25/12/2026", orders, is_end=True)[0] == date(2026, 12, 25)
    with pytest.raises(ValueError, match="may be"):
        read_date("03/04/2026", orders, is_end=True)


@pytest.mark.parametrize("written", ["18:00", "18:00:00", "6:00 PM", "下午6点", "18：00前", "0.75"])
def test_times_of_day(written):
    assert read_clock(written) == "18:00"
