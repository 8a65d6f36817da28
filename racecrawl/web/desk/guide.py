"""The editor's guide, in Chinese. It needs no login, since it says what to do about a forgotten password."""

from functools import cache
from itertools import pairwise
from pathlib import Path

from flask import Blueprint, Response, render_template, send_from_directory
from markdown_it import MarkdownIt
from markupsafe import Markup

FOLDER = Path(__file__).parents[1] / "guide"
TEXT = FOLDER / "guide.zh.md"

pages = Blueprint("guide", __name__, url_prefix="/guide")


@pages.get("/")
def show() -> str:
    html, chapters = _rendered()
    return render_template("desk/guide.html", html=html, chapters=chapters)


@pages.get("/<name>.png")
def picture(name: str) -> Response:
    return send_from_directory(FOLDER, f"{name}.png")


@cache
def _rendered() -> tuple[Markup, list[str]]:
    """A heading is its own anchor, as on GitHub if it has no spaces, capitals or punctuation."""
    markdown = MarkdownIt("js-default")
    tokens, chapters = markdown.parse(TEXT.read_text("utf-8")), []
    for token, words in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", words.content)
            if token.tag == "h2":
                chapters.append(words.content)
    return Markup(markdown.renderer.render(tokens, markdown.options, {})), chapters
