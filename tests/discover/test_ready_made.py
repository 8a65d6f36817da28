"""The rules of the ready-made sources whose lists are HTML, on pages written from their descriptions."""

import pytest

from racecrawl.discover import survey
from racecrawl.discover.links import LinkChooser, counts_as_list, role_of
from racecrawl.operations.ready_made import ready_made
from racecrawl.scope.prefixes import Scope
from racecrawl.scope.rules import rules_from
from racecrawl.scope.urls import resolve
from tests.support.pages import contest_title

READY = {each.key: each for each in ready_made()}
LINK = '<a href="{url}">{title}</a>'
CLOCK = '<a href="http://clock.example/fixedtime.html?iso=20310520T2100&amp;n={n}">2031-05-20 21:00:00+0900</a>'
PICTURE = '<a href="{url}"><img src="/{n}.png"></a><div class="dynamics-text-title">{title}</div>'


@pytest.mark.parametrize(
    ("key", "around", "row", "link"),
    [
        ("icpc", '<ul class="item-list">{}</ul>', f"<li>{LINK}</li>", "ab{}f.htm"),
        ("datafountain", "{}", f'<div class="compt-item">{LINK}</div>', "/competitions/{}"),
        ("ccsp", "{}", f"<p>{LINK}</p>", "/ccsp/Bulletin/2031-03-01/{}.shtml"),
        ("atcoder", '<table id="contest-table-upcoming">{}</table>', f"<tr><td>{CLOCK}<td>{LINK}", "/contests/abc{}"),
        ("52jingsai", "{}", f'<dl class="list_bbda"><dt>{LINK}</dt></dl>', "/article-{}-1.html"),
        ("tiaozhanbei.net", "{}", f"<p>{LINK}</p>", "/article/{}/"),
        ("cy.ncss.cn", "<ul>{}</ul>", f'<li class="dynamics-block">{PICTURE}</li>', "/information/{}"),
        ("jsjds.blcu.edu.cn", "{}", '<a href="{url}"><h3>{title}</h3>03-01.2031</a>', "info/1041/{}.htm"),
        ("mcm.edu.cn", '<ul id="recentNodesList">{}</ul>', f"<li>{LINK}</li>", "/html_cn/node/a{}f.html"),
    ],
)
def test_their_rows_are_taken_and_no_others(key, around, row, link):
    url, rules, scope = READY[key].url, rules_from(READY[key].seed.rules), Scope()
    rows = "".join(row.format(n=n, url=link.format(n), title=contest_title(n)) for n in range(1, 5))
    found = survey(f'<body><a href="/about/">关于本站的说明</a>{around.format(rows)}', url, rows_css=rules.rows_css)
    chooser = LinkChooser(lambda to, home, rules, **kinds: role_of(to, home, rules, scope, lambda *_: True, **kinds))
    choices = chooser.choose(found, counts_as_list(found, "seed", rules), url, rules, None)
    assert [each.url for each in choices if each.role == "row"] == [resolve(url, link.format(n)) for n in range(1, 5)]
