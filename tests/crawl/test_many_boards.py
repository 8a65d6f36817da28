"""200 seeded boards, each healthy or broken in one way: all its notices are read, or its state is not `ok`."""

import json
import random
import re
from itertools import cycle
from uuid import uuid4

import pytest

from tests.support.boards import BOARDS
from tests.support.pages import add_board, board, contest_title, firewall
from tests.support.sites import Reply

LIST = re.compile(r"/notices/")


def lists_of(site):
    return [reply for path, reply in site.replies.items() if LIST.match(path)]


def replace_pager(site, markup):
    for reply in lists_of(site):
        reply.body = re.sub(r'<div class="pages">.*?</div>', markup, reply.body)


def some(site, chance):
    paths = [path for path in site.replies if path.startswith("/info/")]
    return chance.sample(paths, chance.randint(1, len(paths)))


def opaque_pager(site, chance):
    replace_pager(site, '<div class="pages"><a href="javascript:;" class="next" onclick="app.on(9)">下一页</a></div>')


def load_more(site, chance):
    replace_pager(site, '<button class="load-more">加载更多</button>')


def only_a_count_of_pages(site, chance):
    replace_pager(site, f'<div class="pages">第1页 共{len(lists_of(site))}页</div>')


def only_a_total(site, chance):
    replace_pager(site, f'<div class="pages">共{sum(path.startswith("/info/") for path in site.replies)}条</div>')


def pager_that_does_not_turn(site, chance):
    site.replies["/notices/list2.htm"] = site.replies["/notices/"]


def failing_page(site, chance):
    site.add("/notices/list2.htm", status=chance.choice([403, 404, 500]))


def empty_page(site, chance):
    site.add("/notices/list2.htm", board([]))


def forbidden_pages(site, chance):
    site.add("/robots.txt", f"User-agent: *\nDisallow: {chance.choice(['/notices/list', '/info/1'])}")


def failing_notices(site, chance):
    for path in some(site, chance):
        site.add(path, status=chance.choice([401, 404, 500, 503]))


def fault_page(site, chance):
    for path in some(site, chance):
        site.add(path, lambda hit: Reply(firewall(hit.path)))


def login(site, chance):
    site.add("/cas/login", '<form><input type="password"></form>')
    for path in some(site, chance):
        site.redirect(path, "/cas/login")


def dead_ends(site, chance):
    site.add("/", board([]))
    for path in some(site, chance):
        site.redirect(path, "/")


def shell(site, chance):
    site.add("/notices/", '<html><body><div id="app"></div><script src="/app.js"></script></body></html>')


def rows_elsewhere(site, chance):
    for reply in lists_of(site):
        reply.body = reply.body.replace('"/info/', '"http://127.0.3.1:9/info/')


def relink(site, link):
    """Gives each notice another address."""
    for path in [path for path in site.replies if path.startswith("/info/")]:
        site.replies[new := link(path)] = site.replies.pop(path)
        for reply in lists_of(site):
            reply.body = reply.body.replace(f'"{path}"', f'"{new}"')


def by_sid(site, chance):
    relink(site, lambda path: f"/show.aspx?sid={chance.getrandbits(128):032x}")


def renumbered(site, chance):
    relink(site, lambda path: path.replace("/info/", "/content/9"))


def changing_links(site, chance):
    for path, reply in list(site.replies.items()):
        if LIST.match(path):
            site.add(
                path, lambda hit, page=reply.body: Reply(re.sub(r"(/info/\d+.htm)", rf"\1?_t={uuid4().hex}", page))
            )


def two_digit_years(site, chance):
    for reply in lists_of(site):
        reply.body = reply.body.replace("2031-04-01", chance.choice(["31-04-01", "04-01.2031", "01/04/2031"]))


def sidebar(site, chance):
    links = "".join(f'<li><a href="/dept/{n}.htm">友情链接之{name}学院</a></li>' for n, name in enumerate("文理工法商"))
    for reply in lists_of(site):
        reply.body = reply.body.replace(
            '<div class="footer">', f'<div class="side"><ul>{links}</ul></div><div class="footer">'
        )


def untouched(site, chance):
    pass


FAULTS = [
    *(opaque_pager, load_more, only_a_count_of_pages, only_a_total, pager_that_does_not_turn, failing_page, empty_page),
    *(forbidden_pages, failing_notices, fault_page, login, dead_ends, shell, rows_elsewhere),
]
HARMLESS = [by_sid, renumbered, changing_links, two_digit_years, sidebar, untouched]


@pytest.mark.slow
def test_no_board_loses_a_notice_in_silence_and_no_healthy_one_raises_an_alarm(racecrawl, make_site):
    chance, boards = random.Random(10), {}
    for number, way in zip(range(200), cycle([*FAULTS, *HARMLESS, *BOARDS])):
        site, per_page = make_site(f"127.0.2.{number + 1}"), chance.randint(8, 9)
        count = per_page + chance.randint(3, 5)
        seed = (way if way in BOARDS else add_board)(site, count, per_page)
        if way not in BOARDS and way is not renumbered:
            way(site, chance)
        boards[seed] = site, way, count

    def check(day):
        racecrawl.crawl(",".join(boards), "-s", "RETRY_TIMES=0", "-s", "RACECRAWL_AUTO_RENDER=0")
        states = {each["source"]: each for each in json.loads(racecrawl.ok("status", "--json").stdout)}
        read = {seed: [] for seed in boards}
        for notice in racecrawl.notices().values():
            read[notice["source"]] += [notice["title"]] * bool(notice["deadline"])
        wrong = []
        for seed, (_, way, count) in boards.items():
            is_whole = sorted(read[seed]) == sorted(map(contest_title, range(1, count + 1)))
            is_ok = states[seed]["state"] == "ok"
            if not (is_whole or not is_ok) or (way not in FAULTS and not (is_whole and is_ok)):
                wrong.append((day, way.__name__, len(read[seed]), count, states[seed]["reason"]))
        assert wrong == []
        assert sum(each["broken"] for each in states.values()) > 80

    check("first")
    for site, way, _ in boards.values():
        if way is renumbered:
            way(site, chance)
    check("second")
