"""`read`: the reader as a library."""

import doctest
import quopri
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from racecrawl.exchange.notice_files import read_file
from racecrawl.extract import complete, read
from racecrawl.items import InputError
from tests.extract.test_documents import LETTER, pdf
from tests.extract.test_page import PROSE, TITLE

DUE = "报名截止时间：2031年5月20日。"
PAGE = f'<title>{TITLE}</title><h1>{TITLE}</h1><div>{PROSE}<p>{DUE}<a href="form.doc">报名表</a></p></div>'
MHTML = (
    b'From: <Saved by Blink>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\tboundary="cut"\r\n\r\n'
    b"--cut\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n"
    b"Content-Location: http://site.test/a/1.htm\r\n\r\n" + quopri.encodestring(PAGE.encode()) + b"\r\n--cut--\r\n"
)
INPUTS = {
    "page": PAGE,
    **{f"page in {name}": PAGE.encode(name) for name in ("utf-8", "gbk", "utf-16")},
    "named encoding": f'<meta charset="gb2312">{PAGE}'.encode("gbk"),
    "encoded anew": f'<meta charset="gb2312">{PAGE}'.encode(),
    "wrongly named": f'<meta charset="utf-8">{PAGE}'.encode("gbk"),
    "text": f"{TITLE}\n每队<4人。{DUE}",
    "text in gbk": f"{TITLE}\n每队<4人。{DUE}".encode("gbk"),
    "mhtml": MHTML,
    "mhtml as text": MHTML.decode(),
}


@pytest.mark.parametrize("name", INPUTS)
def test_pages_and_texts(name):
    notice = read(INPUTS[name])
    assert (notice.title, notice.kind, notice.deadline) == (TITLE, "contest", date(2031, 5, 20))


def test_a_saved_page_knows_its_address(tmp_path):
    (tmp_path / "page.mhtml").write_bytes(MHTML)
    complete(notice := read_file(tmp_path / "page.mhtml"))
    assert [each.url for each in notice.attachments] == ["http://site.test/a/form.doc"]


def test_a_pdf_whose_font_gives_radicals():
    notice = read(pdf([line.replace("程序", "\u2ec4安\u2ed8年") for line in LETTER]))
    assert (notice.title, notice.deadline) == ("关于举办第三届西安青年设计大赛的通知", date(2031, 5, 20))


def test_what_cannot_be_read():
    assert read(b"%PDF-1.7 cut short").flags == ["unreadable"]
    assert read(b"").title is None
    with pytest.raises(InputError, match="not a text file"):
        read(bytes(range(256)) * 4)
    with pytest.raises(InputError, match="no web page"):
        read(MHTML.replace(b"text/html", b"image/png"))
    with pytest.raises(TypeError, match="read_bytes"):
        read(Path("notice.pdf"))


def test_the_manuals_example():
    manual = Path(__file__).parents[2] / "docs/add-a-spider.md"
    failed, tried = doctest.testfile(str(manual), module_relative=False, encoding="utf-8")
    assert tried
    assert not failed


def test_it_loads_no_crawler_or_database():
    code = "import sys, racecrawl.extract as e; e.read(b'<p>a</p>'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scrapy", "twisted", "sqlalchemy"} & set(loaded)
