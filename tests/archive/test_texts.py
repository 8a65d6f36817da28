from datetime import date

import pytest

from racecrawl.archive.texts import md5_of, read_text, write_text
from racecrawl.items import Attachment, Notice, Picture, to_record

URL, POSTER = "http://a.example/1.htm", "http://a.example/p.jpg"
TITLE, TEXT = "关于举办书法大赛的通知", "各学院：\n报名截止时间：5月20日。"


@pytest.mark.parametrize(
    "text",
    [
        f"{URL}\n{TITLE}\n2031-04-01\n{TEXT}\n{POSTER}",
        f"\n\n{TITLE}\r\n\r\n2031年4月1日 09:30\r\n{URL}\r\n{TEXT}<img src='p.jpg'>",
        f"URL: {URL}\nTitle: {TITLE}\nDate: 2031/4/1\nImage: {POSTER}\nContent: {TEXT}",
    ],
)
def test_heads_in_any_order_read_alike(text):
    expected = Notice(URL, title=TITLE, text=TEXT, published=date(2031, 4, 1), images=[Picture(POSTER)])
    assert read_text(text, lambda url: url == POSTER) == expected


def test_a_file_without_a_url_gets_a_steady_one_and_keeps_its_links():
    text = f"{TITLE}\n{TEXT}\n详见 {URL}\n{md5_of(POSTER)}.jpg"
    notice = read_text(text, lambda url: md5_of(POSTER) in url)
    assert notice.url == read_text(text.replace("\n", "\r\n"), lambda url: md5_of(POSTER) in url).url
    assert notice.url.startswith("http://imported.racecrawl.invalid/")
    assert notice.text == f"{TEXT}\n详见 {URL}" and len(notice.images) == 1


def test_text_that_looks_like_a_head_stays_text(tmp_path):
    notice = Notice(URL, title="标题：大赛", text=f"时间：2031-05-01\n图片：{POSTER}")
    notice.attachments = [Attachment("报名 表", f"{URL}.doc")]
    write_text(tmp_path, to_record(notice))
    assert read_text((tmp_path / f"news/{md5_of(URL)}.txt").read_text("utf-8"), lambda _: False) == notice
