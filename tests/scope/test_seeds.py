import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from racecrawl.items import InputError
from racecrawl.scope.prefixes import Directive
from racecrawl.scope.seeds import BadLine, Seed, parse_line, read_seeds
from racecrawl.scope.text_files import decode


@pytest.mark.parametrize(
    ("line", "url"),
    [
        ("a.example/x  # note", "http://a.example/x"),
        ("a.example/x#part", "http://a.example/x"),
        ("HTTPS://A.example", "https://a.example/"),
        ("\ufeff\u3000a.example", "http://a.example/"),
        ("localhost:8080/x", "http://localhost:8080/x"),
        ("127.0.0.1:8000/", "http://127.0.0.1:8000/"),
        ("[::1]:8000/", "http://[::1]:8000/"),
        ("//a.example/x", "http://a.example/x"),
        ('"http://a.example/x"', "http://a.example/x"),
        ("http：//a.example/x", "http://a.example/x"),
        ("ａ。example", "http://a.example/"),
        ("a.example/赛", "http://a.example/%E8%B5%9B"),
    ],
)
def test_seeds(line, url):
    assert parse_line(line) == Seed(url)


@pytest.mark.parametrize("line", ["", " \t", "# note", "\ufeff# note", "  ＃ 备注"])
def test_blank_lines_and_comments(line):
    assert parse_line(line) is None


@pytest.mark.parametrize(
    "line",
    ["a.example b.example", "+ a.example", "+", "网址", "URL", "1", "ftp://a.example/", "http://", "desk@a.example"],
)
def test_bad_lines_are_reported_with_number_and_text(line):
    message = str(parse_line(line, "sites.txt", 7))
    assert message.startswith("sites.txt, line 7: ")
    assert message.endswith(repr(line))


@pytest.mark.parametrize("line", ["ftp://me:s3cret@a.example/", "me:s3cret@a.example x", "http://me:s3/cret@a.example"])
def test_a_bad_line_shows_no_password(line):
    assert "me:***@a.example" in str(parse_line(line))


@pytest.mark.parametrize(
    ("line", "prefix"),
    [
        ("+a.example", "http://(example,a,"),
        ("+http://a.example/", "http://(example,a,)/"),
        ("+a.example:8080", "http://(example,a,:8080)/"),
        ("+https://(Example,A,", "http://(example,a,"),
        ("-http://a.example/bbs/", "http://(example,a,)/bbs/"),
        ("-http://a.example/bbs", "http://(example,a,)/"),
        ("-a.example/x(1)/", "http://(example,a,)/x(1)/"),
    ],
)
def test_directives(line, prefix):
    assert parse_line(line) == Directive(line[0] == "+", prefix, line)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "big5", "utf-16", "utf-16-le", "utf-16-be"])
def test_files_as_people_save_them(tmp_path, encoding, newline):
    path = tmp_path / "sites, new.txt"
    path.write_bytes(newline.join(["# 各校通知", "", "a.example/通知/", "不是 地址", "b.example"]).encode(encoding))
    first, bad, last = read_seeds(str(path))
    assert (first, last) == (Seed("http://a.example/%E9%80%9A%E7%9F%A5/"), Seed("http://b.example/"))
    assert (bad.number, bad.text) == (4, "不是 地址")


def test_urls_and_files_parted_by_commas(tmp_path):
    (tmp_path / "more").write_text("c.example")
    entries = read_seeds(f"a.example/?id=1,2, https://b.example，{tmp_path / 'more'},")
    assert [seed.url for seed in entries] == ["http://a.example/?id=1,2", "https://b.example/", "http://c.example/"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no seed file"),
        (b"", "holds no seeds"),
        (b"# a\n", "holds no seeds"),
        (b"\x89PNG\0\0\0\x81", "not a text"),
        (b"PK\3\4\0\0\0\x81", "is damaged"),
        (b"\xd0\xcf\x11\xe0\0", "Save it again as .xlsx or CSV"),
    ],
)
def test_unusable_files(tmp_path, content, message):
    if content is not None:
        (tmp_path / "sites.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_seeds(str(tmp_path / "sites.txt"))


def test_a_folder_is_no_seed_file(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        read_seeds(str(tmp_path))


PIECES = [
    "http://",
    "+",
    "-",
    "(",
    ")",
    "[",
    "]",
    ":",
    "@",
    "/",
    "#",
    "?",
    "%",
    "a.example",
    "80",
    "。",
    "\0",
    "\ud800",
]


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
def test_no_line_raises_and_a_seed_reads_back_as_itself(line):
    entry = parse_line(line)
    if isinstance(entry, Seed):
        assert parse_line(entry.url) == entry
    elif isinstance(entry, Directive):
        assert parse_line(entry.text) == entry
    else:
        assert entry is None or isinstance(entry, BadLine)


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.binary(max_size=40))
def test_any_bytes_give_text_or_a_message(data):
    try:
        assert "\0" not in decode(data, "sites.txt")
    except InputError as error:
        assert "sites.txt" in str(error)
