"""The Chinese guide: its page, its pictures, and the desk's words that it quotes."""

import re
from pathlib import Path
from urllib.parse import unquote, urljoin

import pytest
from babel.messages.pofile import read_po
from selectolax.lexbor import LexborHTMLParser

from racecrawl.web.desk.guide import FOLDER, TEXT
from tests.web.accounts import log_in, make_user

GUIDE = "/admin/guide/"


@pytest.fixture
def guide(client):
    """As someone sees it who cannot log in."""
    return LexborHTMLParser(client.get(GUIDE).text)


def test_the_login_page_and_the_desk_link_to_it(client, database):
    make_user(database)
    assert f'href="{GUIDE}#忘记密码"' in unquote(client.get("/admin/login?lang=zh").text)
    assert f'href="{GUIDE}"' in log_in(client).get("/admin", follow_redirects=True).text


def test_it_shows_every_picture_in_its_folder_and_no_other(client, guide):
    shown = {each.attributes["src"] for each in guide.css("article img")}
    assert shown == {path.name for path in FOLDER.glob("*.png")} != set()
    for name in shown:
        assert client.get(urljoin(GUIDE, name), buffered=True).data == (FOLDER / name).read_bytes()
    assert sum((FOLDER / name).stat().st_size for name in shown) < 1_500_000
    assert client.get(f"{GUIDE}nothing.png").status_code == 404


def test_its_links_lead_to_its_headings(guide):
    headings = [each.id for each in guide.css("article h2, article h3")]
    links = {unquote(each.attributes["href"][1:]) for each in guide.css('.guide a[href^="#"]')}
    assert {"忘记密码"} < links <= set(headings)
    assert len(headings) == len(set(headings))
    assert all(each.isalpha() for each in headings)  # or GitHub gives it another anchor


def test_no_markup_is_left_unread(guide):
    # Markdown does not end bold type between Chinese punctuation and a letter.
    assert not re.findall(r".*(?:\*\*|\]\(|`).*", guide.css_first("article").text())


def test_the_words_that_it_quotes_are_the_desks():
    words = set()
    for path in (FOLDER.parent / "translations").glob("*.po"):
        with path.open("rb") as file:
            for message in read_po(file):
                words.add(re.sub(r"%\(\w+\)[sd]", "N", message.string[0] if message.pluralizable else message.string))
    quoted = set(re.findall("「(.*?)」", TEXT.read_text("utf-8")))
    assert len(quoted) > 100
    assert quoted - words == set()


def test_the_files_that_it_names_are_there():
    root, text = Path(__file__).parents[2], TEXT.read_text("utf-8")
    named = {name.replace("\\", "/") for name in re.findall(r"`([\w\\-]+\.(?:bat|md))`", text)}
    assert "start.bat" in named
    assert [name for name in named if not ((root / name).exists() or (root / "scripts" / name).exists())] == []
