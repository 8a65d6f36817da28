import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from racecrawl.scope.addresses import is_private_address
from racecrawl.scope.filters import DEFAULT_DROPPED_SUFFIXES, drop_reason
from racecrawl.scope.prefixes import Scope
from racecrawl.scope.seeds import parse_line
from racecrawl.scope.urls import identity, is_http, resolve

SITE = "http://a.example"


def scope_with(*lines):
    scope = Scope()
    for line in lines:
        scope.add_directive(parse_line(line))
    return scope


@pytest.mark.parametrize(
    ("seed", "url", "expected"),
    [
        ("/news/list.htm", "https://a.example/NEWS/1.htm", True),
        ("/news/list.htm?from=/x/", f"{SITE}/news/1.htm", True),
        ("/news/", f"{SITE}/newsletter/", False),
        ("/news", f"{SITE}/other/", True),
        ("/", f"{SITE}:80/x", True),
        ("/", f"{SITE}:8080/", False),
        ("/", "http://www.a.example/", False),
        ("/", "http://a.example@b.example/", False),
    ],
)
def test_a_seed_covers_its_directory(seed, url, expected):
    assert Scope().covers(SITE + seed, url) == expected


def test_directives_widen_and_narrow():
    scope = scope_with("+b.example", "-b.example/bbs/")
    assert scope.covers(SITE, "http://www.b.example:81/x")
    assert not scope.covers(SITE, "http://bb.example/")
    assert scope.rejects("https://b.example/bbs/1") == "-b.example/bbs/"
    assert scope.rejects("http://b.example/bbs2/") is None


def test_only_seeds_and_plus_lines_name_hosts():
    scope = scope_with("+b.example", "+127.0.0.2:81", "+http://[::1]/", "-c.example")
    scope.add_seed(f"{SITE}/x")
    assert all(map(scope.names_host, ["a.example", "b.example", "127.0.0.2", "[::1]"]))
    assert not any(map(scope.names_host, ["c.example", "www.b.example", "127.0.0.20"]))
    assert scope.includes_host("www.b.example")


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        *((f"{SITE}/{path}", "suffix") for path in ("a.zip", "A.RAR?v=1", "a.xls;jsessionid=1", "a%2E7z", "a.xlsx#b")),
        *((f"{SITE}/{path}", None) for path in ("dns-cup.htm", "zip/3.htm", "a.zip/", "v?f=a.zip", "x/robots.txt")),
        *((url, "scheme") for url in ("dns:a.example", "mailto:desk@a.example", "file:///a", "ftp://a.example/")),
        (f"{SITE}/Robots.TXT", "robots.txt"),
        ("HTTP://a.zip", None),
    ],
)
def test_filter(url, reason):
    assert drop_reason(url, DEFAULT_DROPPED_SUFFIXES) == reason


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.2", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *(
            "::1",
            "::",
            "fe80::1",
            "fec0::1",
            "fd00::1",
            "::ffff:10.0.0.1",
            "64:ff9b::a00:1",
            "2002:a00:1::",
            "nonsense",
        ),
    ],
)
def test_private_addresses(address):
    assert is_private_address(address)


@pytest.mark.parametrize("address", ["172.32.0.1", "2400::1", "::ffff:172.32.0.1"])
def test_public_addresses(address):
    assert not is_private_address(address)


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (f"{SITE}/v?a=1&b=2", "https://A.example/v?b=2&utm_source=x&a=1#top", True),
        (f"{SITE}/v;jsessionid=AB12", f"{SITE}:80/v", True),
        (f"{SITE}/赛", f"{SITE}/%e8%b5%9b", True),
        ("https://mp.weixin.qq.com/s/Ab?scene=1", "https://mp.weixin.qq.com/s/Ab", True),
        (f"{SITE}/Ab", f"{SITE}/ab", False),
        (f"{SITE}/v?sid=1", f"{SITE}/v?sid=2", False),
    ],
)
def test_identity(one, other, is_same):
    assert (identity(one) == identity(other)) == is_same


PIECES = ["http://", "//", "..", "/", "\\", "[", "]", ":", "@", "?", "#", "%", ";", "a.zip", "赛", "\ud800", "\0"]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8), st.sampled_from(["utf-8", "gbk", "none"]))
def test_no_link_raises(pieces, encoding):
    if url := resolve(SITE, "".join(pieces), encoding):
        assert url.isascii()
        assert not is_http(url) or identity(url) == identity(f"{url}#part")
        assert drop_reason(url, DEFAULT_DROPPED_SUFFIXES) in (None, "scheme", "suffix")
        assert scope_with("-b.example").rejects(url) is None
