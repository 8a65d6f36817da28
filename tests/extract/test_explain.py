import json
import re
from datetime import date

from racecrawl.extract import complete
from racecrawl.extract.explain import explain
from racecrawl.items import Notice

TITLE = "关于举办校园摄影大赛的通知"
TEXT = "主办单位：星河大学团委\n报名截止：3月20日17:00\n4月10日前提交作品。\n颁奖：5月9日"


def explained(**given):
    notice = Notice(**{"title": TITLE, "text": TEXT, "published": date(2025, 3, 3), **given})
    return explain(notice, complete(notice))


def test_shows_every_candidate_and_why_one_won():
    shown = explained()
    assert "Deadline    2025-03-20 17:00, because it is the first that an entrant must meet" in shown
    assert re.search(r"> 2025-03-20 17:00  registration  [\d.]+ points, (9\d|100)%: chosen", shown)
    assert "cues  registration “报名”, closes “截止”" in shown
    assert re.search(r"most  [^;]+ [+-]\d\.\d; ", shown)
    assert "text  报名截止：3月20日17:00" in shown
    assert re.search(r"2025-04-10  submission  .*: later than the deadline", shown)
    assert "2025-05-09  other  0%: not about entering" in shown
    assert "Kind        contest: " in shown
    assert "Organisers  星河大学团委" in shown


def test_says_why_there_is_no_deadline():
    assert "every date was ruled out" in explained(text="颁奖：5月9日")
    assert "no date whose year can be told" in explained(published=None)


def test_does_not_take_credit_for_a_deadline_that_was_given():
    assert "2025-06-01, which did not come from this text" in explained(deadline=date(2025, 6, 1))


def test_control_codes_do_not_reach_the_terminal():
    assert "\x1b" not in explained(title="大赛\x1b[2J", text="\x1b[31m报名截止：3月20日")


def test_command(racecrawl, tmp_path):
    path = tmp_path / "notices.jsonl"
    path.write_text(json.dumps({"title": TITLE, "text": TEXT, "published": "2025-03-03"}), encoding="utf-8")
    assert racecrawl("extract", "--explain", str(path)).stdout.strip() == explained().strip()
