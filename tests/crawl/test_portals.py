"""Lists that are asked for by POST, by offset and by month, with the rules of the ready-made sources."""

import csv
import json
from datetime import datetime
from urllib.parse import parse_qsl, urlsplit

from racecrawl.discover.jsonvalues import CHINA
from racecrawl.operations.ready_made import ready_made
from racecrawl.scope.rules import RULE_NAMES, rule_text
from racecrawl.scope.seeds import parse_line
from tests.support.pages import article, board, contest_title
from tests.support.sites import Reply

READY = {each.key: each for each in ready_made()}
EVENING = 1937041200  # 2031-05-20 19:00 in China
MONTHS = "/acm/calendar/contest"


def asked(hit):
    body = hit.body.decode()
    return dict(parse_qsl(urlsplit(hit.path).query)) | (json.loads(body) if body[:1] == "{" else dict(parse_qsl(body)))


def serve(site, key, answer):
    """The ready-made source's row for a sheet, at a local address."""
    address = urlsplit(READY[key].url)
    site.add(address.path, lambda hit: Reply(json.dumps(answer(asked(hit))), content_type="application/json"))
    rules = {name: rule_text(value) for name, value in READY[key].seed.rules.items()}
    return {"url": site.url(f"{address.path}?{address.query}".rstrip("?")), **rules}


def crawl(racecrawl, sources):
    with (racecrawl.folder / "sources.csv").open("w", newline="", encoding="utf-8") as file:
        sheet = csv.DictWriter(file, ["url", *RULE_NAMES])
        sheet.writeheader()
        sheet.writerows(sources)
    racecrawl.crawl("sources.csv")
    return {each["title"]: each for each in racecrawl.notices().values()}


def test_every_ready_made_source_can_be_saved_as_it_is_written():
    assert len(READY) == len({each.url for each in ready_made()}) == len(ready_made())
    for each in ready_made():
        assert parse_line(each.url).url == each.seed.url
        assert each.rules.keys() <= each.seed.rules.keys()
        assert set(each.note) in (set(), {"en", "zh"})


def test_portals_give_their_contests(racecrawl, site):
    series = {"raceId": 9, "name": "风筝系列", "trackList": [{"raceId": 91, "name": "硬翅", "signupEndTime": EVENING}]}
    series["raceStartTime"] = "2025-01-01"  # longer ago than the source goes back, but it is still open
    weekly = {"titleSlug": "w-1", "titleCn": "第 1 场", "startTime": EVENING}
    rounds = [
        {"id": n, "name": phase, "phase": phase, "startTimeSeconds": EVENING}
        for n, phase in enumerate(["BEFORE", "FINISHED"])
    ]
    calendar = {"ojName": "NowCoder", "link": "/acm/contest/1", "contestName": "月赛", "startTime": EVENING * 1000}
    this_month = f"{datetime.now(CHINA):%Y-%m}"
    content = '<p>报名截止时间为2031年5月20日19:00。</p><p><a href="/files/rules.pdf">竞赛规则.pdf</a></p>'
    site.add(
        "/api/archive/1", json.dumps({"data": {"archivesInfo": {"content": content}, "next": {"content": "别" * 999}}})
    )
    archive = [{"id": 1, "title": contest_title(1)}, {"id": 2, "title": contest_title(2)}]
    sources = [
        serve(
            site,
            "tianchi",
            lambda call: {
                "data": {
                    "pages": 0,
                    "hasNextPage": False,
                    "list": {"1": [{"raceId": 1, "name": "练习"}], "2": [series]}.get(call["pageNum"], []),
                }
            },
        ),
        serve(site, "leetcode", lambda call: {"data": {call["operationName"]: [weekly]}}),
        serve(site, "codeforces", lambda call: {"result": rounds}),
        serve(site, "nowcoder", lambda call: {"data": [calendar] if call["month"] > this_month else []}),
        serve(site, "ccpc", lambda call: {"data": archive if call["page"] == "1" else []}),
    ]
    notices = crawl(racecrawl, sources)
    dated = {
        title: (each["kind"], each["deadline"], each["deadline_time"])
        for title, each in notices.items()
        if each["deadline"]
    }
    titles = ["风筝系列 硬翅", "第 1 场", "BEFORE", "月赛", contest_title(1)]
    assert dated == dict.fromkeys(titles, ("contest", "2031-05-20", "19:00"))
    assert notices.keys() - dated.keys() == {"练习", contest_title(2)}  # whose detail call fails
    assert notices[contest_title(2)]["flags"] == ["list_only"]
    assert [notices[contest_title(n)]["url"] for n in (1, 2)] == [site.url(f"/a/{n}.html") for n in (1, 2)]
    assert [each["url"] for each in notices[contest_title(1)]["attachments"]] == [site.url("/files/rules.pdf")]
    assert len({hit.path for hit in site.hits if hit.path.startswith(MONTHS)}) == 5
    assert [hit.headers["Content-Type"] for hit in site.hits if hit.method == "POST"] == ["application/json"]
    states = {each["source"]: each["state"] for each in json.loads(racecrawl("status", "--json").stdout)}
    assert states[sources[3]["url"]] == "ok"  # though this month is empty


def test_posted_lists_are_read_to_the_end_and_then_as_far_as_they_are_new(racecrawl, site):
    numbers = {
        "/form": [*range(15, 10, -1)],
        "/json": [*range(25, 20, -1)],
        "/html": [*range(36, 30, -1)],
        "/any": [41, 42, 43],
    }

    def answer(hit):
        call, path = asked(hit), hit.path.partition("?")[0]
        start = call["window"]["skip"] if "window" in call else 3 * (int(call["pageNo"]) - 1)
        rows = [(f"/info/{n}.htm", contest_title(n)) for n in numbers[path][start : start + 3]]
        items = [{"url": url, "title": title, "organiser": "风筝学会", "level": "省级"} for url, title in rows]
        return Reply(board(rows) if path == "/html" else json.dumps({"rows": items}))

    for number in range(10, 50):
        site.add(f"/info/{number}.htm", article(contest_title(number)))
    sources = [
        {"url": site.add("/form", answer), "post": "column=通知&pageNo=1"},
        {"url": site.add("/json", answer), "post": '{"window": {"skip": 0}}'},
        {"url": site.add("/html", answer), "post": "pageNo=1"},
        {"url": site.add("/any", answer) + "?pageNo=1", "post": "empty", "json_fields": "order=any"},
    ]
    notices = crawl(racecrawl, sources)
    assert notices.keys() == {contest_title(n) for each in numbers.values() for n in each}
    assert [notices[contest_title(11)][name] for name in ("organizers", "level")] == [["风筝学会"], "provincial"]

    numbers["/form"][:0] = range(19, 15, -1)
    numbers["/any"].append(44)
    site.hits.clear()
    assert crawl(racecrawl, sources).keys() - notices.keys() == {contest_title(n) for n in (16, 17, 18, 19, 44)}
    assert site.log.count("/json") == 1


def test_the_command_lists_and_adds_ready_made_sources(racecrawl):
    assert "no ready-made source 'nowhere'" in racecrawl.refused("sources", "ready", "tianchi", "nowhere")
    assert racecrawl.ok("sources", "ready", "leetcode").stdout == "Added source 1: https://leetcode.cn/graphql/\n"
    assert racecrawl.ok("sources", "ready").stdout.count("Not tried live.") == len(READY)
