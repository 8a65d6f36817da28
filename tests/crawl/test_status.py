"""`racecrawl status` after real crawls of sources that break in each way."""

import json

from tests.support.pages import add_board, article, board, contest_title

LOGIN = '<html><title>门户</title><form><input name="user"><input type="password"></form></html>'
CHALLENGE = "<html><title>Just a moment...</title><script>window._cf_chl_opt={}</script></html>"
ROWS = [(f"/info/{number}.htm", contest_title(number)) for number in (1, 2, 3)]
QUICK = ("-s", "RETRY_TIMES=0")


def status(racecrawl):
    return {each["source"]: each for each in json.loads(racecrawl.ok("status", "--json").stdout)}


def test_each_fault_gets_its_state_and_reason(racecrawl, site, make_site):
    healthy = add_board(site, 3)
    closed = make_site("127.0.0.2")
    closed.close()
    site.add("/robots.txt", "User-agent: *\nDisallow: /private/", content_type="text/plain")
    new, login, home = site.add("/new/", board(ROWS)), site.add("/cas/login", LOGIN), site.add("/home/", board(ROWS))
    site.add("/slash/", board(ROWS))
    site.add("/column/first.htm", board(ROWS))
    expected = {
        healthy: ("ok", ""),
        site.add("/one/a.htm", article()): ("ok", ""),
        site.redirect("/slash", "/slash/", 301): ("ok", ""),
        site.add("/column/", "<script>location.href='first.htm';</script>"): ("ok", ""),
        closed.url("/"): ("unreachable", "refused the connection"),
        make_site("127.0.0.3").url("/").replace("http:", "https:"): ("tls", "TLS"),
        site.url("/private/"): ("robots", "robots.txt"),
        site.url("/gone/"): ("error", "HTTP 404"),
        site.redirect("/loop/", "/loop/"): ("error", "without end"),
        site.redirect("/old/", new, 301): ("moved", new),
        site.redirect("/closed1/", home): ("moved", home),
        site.redirect("/closed2/", home): ("moved", home),
        site.redirect("/lost/", "/nowhere/"): ("moved", "HTTP 404"),
        site.redirect("/inner1/", login): ("login", login),
        site.redirect("/inner2/", login): ("login", login),
        site.add("/form/", LOGIN): ("login", "asks for a login"),
        site.add("/basic/", "", status=401): ("login", "HTTP 401"),
        site.add("/shield/", CHALLENGE, status=403): ("challenge", "challenge page"),
        site.add("/shield200/", CHALLENGE): ("challenge", "challenge page"),
        site.add("/blank/", ""): ("empty", "it is empty"),
        site.add("/api/", '{"a": 1}', content_type="application/json"): ("empty", "json_fields"),
        site.add("/app/", '<html><body><div id="app"></div><script src="/app.js"></script>'): ("render", "rendering"),
    }
    log = racecrawl.crawl(",".join(expected), *QUICK).stderr
    racecrawl.ok("sources", "add", site.url("/later/"))
    found = status(racecrawl)

    expected[site.url("/later/")] = ("new", "never been crawled")
    assert {url: each["state"] for url, each in found.items()} == {url: state for url, (state, _) in expected.items()}
    assert not [url for url, (_, words) in expected.items() if words not in (found[url]["reason"] or "")]
    assert [each["broken"] for each in found.values()] == [True] * 18 + [False] * 5
    succeeded = {url for url, each in found.items() if each["last_success"]}
    assert {healthy, site.url("/old/")} <= succeeded
    assert not succeeded & {site.url(path) for path in ("/gone/", "/form/", "/inner1/", "/lost/")}
    assert found[site.url("/one/a.htm")]["last_new_notice"]
    assert f"Source {site.url('/form/')} failed" in log

    table = racecrawl("status", "--broken")
    assert table.returncode == 1
    assert "--render" in table.stdout
    assert healthy not in table.stdout


def test_a_list_that_empties_stays_broken_until_its_rows_return(racecrawl, site, database_url):
    racecrawl.use_database(database_url)
    seed = add_board(site, 3)
    racecrawl.crawl(seed)
    site.add("/notices/", board([]), headers={"ETag": '"empty"'})
    for _ in range(2):  # the second time, it answers 304
        racecrawl.crawl()
        assert status(racecrawl)[seed]["reason"] == "its list has no rows any more; it last had 3"
    site.add("/notices/", board(ROWS))
    racecrawl.crawl()
    found = status(racecrawl)[seed]
    assert (found["state"], found["reason"]) == ("ok", None)
