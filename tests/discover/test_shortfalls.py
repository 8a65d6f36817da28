from datetime import date, timedelta

import pytest

from racecrawl.discover import Survey
from racecrawl.discover.shortfalls import Miss, paging_shortfall, quiet_from, source_shortfall, turn_page
from racecrawl.reasons import Reason
from racecrawl.scope.revisits import Visit

ON = {"next_pages": ["next"]}


def rows(page, count=10):
    return [f"{page}-{number}" for number in range(count)]


@pytest.mark.parametrize(
    ("pages", "said"),
    [
        ([(rows(1), {})], None),
        ([(rows(1), {"page_count": 16})], "only 1 of its 16 pages were read: the next page could not be reached"),
        ([(rows(1), {"has_more": True})], "its list goes on after page 1, but the next page could not be reached"),
        ([(rows(1), {"has_more": True, "page_count": 1})], None),
        ([(rows(1), {"has_more": True, "row_count": 10})], None),
        ([(rows(1), {"row_count": 12})], None),
        ([(rows(1), {"row_count": 312})], "its list says that it has 312 rows, and only 10 were found"),
        ([(rows(1), {"page_count": 2, "row_count": 18, **ON}), (rows(2, 3), {})], None),
        ([(rows(1), {"page_count": 3, **ON}), (rows(2), ON), ([], {})], "only 2 of its 3 pages were read"),
        ([(rows(1), ON), (rows(1), ON)], "after page 1, but the next page brought no further rows"),
        ([(rows(1, 3), ON), (rows(1, 3), ON)], None),
        ([(rows(1), {"is_next_guessed": True, **ON}), ([], {})], None),
        ([(rows(1), ON), (rows(2), ON), (rows(2), ON)], None),
        ([(rows(1), ON), (rows(2), ON), (rows(1), ON)], None),
        # The oldest page of a list that counts down, asked for again when the list has grown.
        ([(rows(1), {"page_count": 2, **ON}), (rows(2), {"page_count": 3})], None),
        ([(rows(9), {"is_later_page": True, "page_count": 9, "row_count": 90})], None),
    ],
)
def test_a_list_is_held_to_its_promises(pages, said):
    paging = None
    for listed, fields in pages:
        paging, has_brought = turn_page(paging, Survey(**fields), listed)
    shortfall = paging_shortfall(paging, has_brought, goes_on="next_pages" in fields)
    assert said in shortfall if said else shortfall is None


def miss(state, code, role="row", url="http://a.example/1.htm", **fields):
    visit = Visit("key", url, "source", None, "{}", "", False, 1, 1, state, **fields)
    visit.reason = Reason(code, status=500, line="-x")
    return Miss(visit, {"role": role})


@pytest.mark.parametrize(
    ("missed", "counts"),
    [
        (miss("failed", "http/unnamed"), True),
        (miss("failed", "http/unnamed", failures=8), False),
        (miss("failed", "http/unnamed", "next", failures=80), True),
        (miss("failed", "http/unnamed", "link"), False),
        (miss("failed", "result/pictures"), False),
        (miss("gone", "http/unnamed"), True),
        (miss("gone", "http/unnamed", found="notice"), False),
        (miss("gone", "http/unnamed", "next", found="later list"), False),
        (miss("skipped", "robots"), True),
        (miss("skipped", "robots", url="https://mp.weixin.qq.com/s/a"), False),
        (miss("skipped", "directive"), False),
    ],
)
def test_which_failures_make_a_source_partial(missed, counts):
    assert bool(source_shortfall([missed])) == counts


def test_silence_is_measured_by_the_sources_own_pauses():
    last = date(2031, 5, 1)

    def allowed(*gaps):
        days = [last - timedelta(sum(gaps[:count])) for count in range(len(gaps) + 1)]
        return (found := quiet_from(days)) and (found[1] - last).days

    assert allowed(*[2] * 20) == 30
    assert allowed(*[30] * 8) == 120
    assert allowed(*[3] * 10, 60, *[3] * 10) == 75
    assert allowed(1, 1, 1) is None
