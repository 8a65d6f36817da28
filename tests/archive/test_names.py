import re
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from racecrawl.archive.files import write_if_changed
from racecrawl.archive.names import alias_of, aliases, guess_url, mirror_name
from racecrawl.scope.urls import identity

PIECES = [
    "/",
    "/",
    "..",
    ".",
    "%2e%2e",
    "%2f",
    "%5c",
    "\\",
    "%00",
    "?",
    "@",
    "=",
    "a",
    "A",
    "b.htm",
    "B.HTM",
    "index.html",
]
PIECES += ["con", "NUL.txt", "com1", ":", "*", " ", "~", "通知", "%CD%A8", "ß", "ss", "é", "e\u0301", "x" * 300, "．．"]
urls = st.builds(
    "http://{}/{}".format,
    st.sampled_from(["a.cn", "a.cn:8080", "..", "con", "[::1]:81", ".racecrawl-mirror"]),
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join),
)


@settings(max_examples=400)
@given(urls)
def test_no_url_leads_out_of_the_folder(url):
    name = mirror_name(url)
    assert len(name) <= 200 and not PurePosixPath(name).is_absolute() and not PureWindowsPath(name).drive
    for part in name.split("/"):
        assert 0 < len(part.encode()) <= 255
        assert not re.search(r'^\.|[. ]$|[<>:"\\|?*\x00-\x1f]', part)
        assert not PureWindowsPath(part).is_reserved()


@settings(max_examples=150)
@given(st.lists(urls, min_size=2, max_size=12, unique_by=identity))
def test_no_two_urls_clash_even_where_case_is_ignored(some):
    names = [mirror_name(url).casefold() for url in some]
    assert len(set(names)) == len(names)
    assert not {str(parent) for name in names for parent in PurePosixPath(name).parents} & set(names)


def test_near_twins_get_a_file_each(tmp_path):
    paths = ["n", "n/", "n/index.html", "n/a.htm", "n/A.htm", "n/a.htm/b", "n?a=1", "n@a=1", "n/?a=1", "N/", "n//"]
    for path in paths:
        write_if_changed(tmp_path, mirror_name(f"http://a.cn/{path}").casefold(), path.encode())
    assert sorted(each.read_text() for each in tmp_path.rglob("*") if each.is_file()) == sorted(paths)


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://a.cn/", "a.cn/index.html"),
        ("http://a.cn:8080/info/1061/12.htm", "a.cn+8080/info/1061/12.htm"),
        ("http://a.cn/view.php?aid=5", "a.cn/view.php@aid=5"),
        ("http://a.cn/%E9%80%9A%E7%9F%A5.pdf", "a.cn/通知.pdf"),
    ],
)
def test_plain_urls_keep_their_names(url, name):
    assert mirror_name(url) == name


def test_a_link_in_the_folder_is_not_written_through(tmp_path):
    (tmp_path / "mirror").mkdir()
    (tmp_path / "mirror/a.cn").symlink_to(tmp_path)
    with pytest.raises(OSError, match="outside"):
        write_if_changed(tmp_path / "mirror", "a.cn/page.htm", b"text")
    assert not (tmp_path / "page.htm").exists()


@pytest.mark.parametrize(
    ("name", "path"),
    [
        (b"n/index.html", "n/"),
        (b"n/index.html?p=2", "n/?p=2"),
        (b"view.php?id=5.html", "view.php?id=5"),
        (b"view.jsp@id=5", "view.jsp?id=5"),
        (b"main.psp.html", "main.psp"),
        (b"logo@2x.png", "logo@2x.png"),
        ("通知.htm".encode("gbk"), "%CD%A8%D6%AA.htm"),
    ],
)
def test_wget_names_are_read_back(name, path):
    assert guess_url("http://a.cn/", name) == f"http://a.cn/{path}"
    assert alias_of("http://a.cn/", name) in aliases(f"http://a.cn/{path}")


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("http://a.cn/view.php?aid=5", b"viewaid=5.php"),
        ("http://a.cn/view.php?aid=5", b"view.phpaid=5"),
        ("http://a.cn/n/?p=2", b"n/indexp=2.html"),
        ("http://a.cn/view?id=5", b"viewid=5"),
        ("https://a.cn:8080/x.htm", b"x.htm"),
        ("https://a.cn:8080/x.htm", b"8080/x.htm"),
        ("http://a.cn/.x", b"%2Ex"),
    ],
)
def test_a_url_finds_its_heritrix_file(url, name):
    assert alias_of("http://a.cn/", name) in aliases(url)
