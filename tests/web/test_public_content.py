"""Crawled text as it is shown, and the words around it."""

from importlib.resources import files
from io import BytesIO

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from racecrawl.extract.markup import parse
from racecrawl.items import Image, Notice, Picture
from racecrawl.store.images import save_images
from racecrawl.web.content import picture_response, render_text
from racecrawl.web.desk import labels

WEB = files("racecrawl.web")


def shown(highlight=None, **fields):
    return render_text(Notice(**fields), "/pictures/{}".format, highlight=highlight)


def test_stored_html_is_sanitised_again():
    html = '<h1 onclick="x()">题</h1><script>x()</script><p style="top:0"><a href="javascript:x()">链</a></p><p> </p>'
    assert shown(html=html) == '<h3>题</h3><p><a rel="nofollow noopener noreferrer">链</a></p>'


def test_only_stored_pictures_are_shown():
    html = '<img alt="a > b" src="https://a.example/1?a&amp;b"><img src="https://a.example/2"><img src="https://b.example">'
    images = [Picture("https://a.example/1?a&b", "ab12"), Picture("https://a.example/2")]
    assert shown(html=html, images=images) == '<img src="/pictures/ab12" alt="" loading="lazy">'


def test_plain_text_becomes_paragraphs():
    assert shown(text="甲 <b>\n\n乙") == "<p>甲 &lt;b&gt;</p><p>乙</p>"
    assert shown() == ""


@pytest.mark.parametrize(
    ("html", "sentence", "marks"),
    [
        ("<p>前言。报名<b>5月</b>1日截止。后记</p>", "报名5月1日截止", ["报名", "5月", "1日截止"]),
        ("<table><tr><td>报名</td>\n<td>5月1日</td></tr></table>", "报名 | 5月1日", ["报名", "5月1日"]),
        ("<p>Q&amp;A&nbsp;ends &lt;May 1&gt;.</p>", "Q&A ends <May 1>", ["Q&A\xa0ends <May 1>"]),
        ('<p><a href="https://a.example/May">Soon</a></p>', "May", []),
        ("<p>前言</p>", " ", []),
    ],
)
def test_the_deadlines_sentence_is_marked_wherever_it_stands(html, sentence, marks):
    page = parse(shown(sentence, html=html))
    assert [each.text() for each in page.css("mark")] == marks
    assert len(page.css("#deadline-sentence")) == min(len(marks), 1)
    assert page.body.text() == parse(html).body.text()


def test_a_stored_file_that_could_run_script_is_not_served(app, client, database):
    drawing, broken = Image("a" * 64, "image/svg+xml", 9, 9, b"<svg/>"), Image("b" * 64, "image/png", 9, 9, b"cut")
    database.write(save_images, [("https://a.example/1", drawing), ("https://a.example/2", broken)])
    app.add_url_rule("/try/<sha256>", "try", lambda sha256: picture_response(sha256, public=False, width=100))
    assert client.get(f"/try/{drawing.sha256}").status_code == 404
    response = client.get(f"/try/{broken.sha256}")
    assert (response.data, response.cache_control.private) == (b"cut", True)


def test_the_language_follows_the_browser_until_one_is_chosen(app):
    client, english = app.test_client(), {"Accept-Language": "en-GB,en;q=0.9"}
    assert "还没有发布任何赛事" in client.get("/").text
    assert "No contest has been published yet" in client.get("/", headers=english).text
    client.get("/?lang=zh")
    assert "还没有发布任何赛事" in client.get("/", headers=english).text


def test_every_message_has_a_chinese_translation():
    translated = set()
    for file in (WEB / "translations").iterdir():
        catalogue = read_po(BytesIO(file.read_bytes()), locale="zh", abort_invalid=True)
        assert not list(catalogue.check()), file.name  # such as a placeholder that differs
        translated |= {_singular(each.id) for each in catalogue if _singular(each.string)}
    methods = [("**.py", "python"), ("**.html", "jinja2"), ("**.xml", "jinja2")]
    found = extract_from_dir(str(WEB), methods, {"**": {"silent": "false"}})
    used = {_singular(message) for _file, _line, message, *_rest in found}
    used |= {word for words in labels.WORDS.values() for word in words.values()}
    assert {"Skip to the content", "Not found", "Top prize"} <= used
    assert sorted(used - translated) == []


def _singular(message):
    return message if isinstance(message, str) else message[0]
