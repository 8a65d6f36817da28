"""Draws the sample site's pictures, so that the package carries no image files and needs no system font."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files
from io import BytesIO
from random import Random

from PIL import Image, ImageDraw, ImageFont

_PALETTES = tomllib.loads((files(__package__) / "palettes.toml").read_text("utf-8"))
# Everything is drawn at twice its final size, because Pillow does not smooth the edges of shapes.
_TILE = 400
_COLUMNS, _ROWS, _TEXT_COLUMNS = 5, 3, 3
_MARGIN = 150


def poster(words: str, tagline: str, palette: str, rows: Sequence[tuple[str, str]] = ()) -> bytes:
    """Two lines of large type beside a pattern of tiles. The same words always give the same picture."""
    background, ink, *accents = _PALETTES[palette]
    image = Image.new("RGB", (_COLUMNS * _TILE, _ROWS * _TILE), background)
    random = Random(words)
    for column in range(_TEXT_COLUMNS, _COLUMNS):
        for row in range(_ROWS):
            ground = accents[(column + row) % len(accents)]
            figure, detail = random.sample([each for each in (background, ink, *accents) if each != ground], 2)
            image.paste(_tile(random, ground, figure, detail), (column * _TILE, row * _TILE))
    draw = ImageDraw.Draw(image)
    top, size, rule = (130, 160, 560) if rows else (320, 210, 830)
    draw.text((_MARGIN, top), words, ink, ImageFont.load_default(size), spacing=10, stroke_width=5)
    draw.rectangle((_MARGIN + 10, rule, _MARGIN + 190, rule + 16), accents[0])
    draw.text((_MARGIN + 6, rule + 60), tagline, ink, ImageFont.load_default(56 if rows else 64))
    for number, (label, value) in enumerate(rows):
        left = _MARGIN + 6 + 540 * number
        draw.text((left, 880), label, accents[1], ImageFont.load_default(46))
        draw.text((left, 950), value, ink, ImageFont.load_default(48))
    return _png(image)


def logo() -> bytes:
    background, ink, *accents = _PALETTES["midnight"]
    image = Image.new("RGB", (640, 160), background)
    draw = ImageDraw.Draw(image)
    draw.ellipse((30, 30, 130, 130), accents[0])
    draw.text((160, 80), "QINGLAN", ink, ImageFont.load_default(90), anchor="lm")
    return _png(image)


def _tile(random: Random, ground: str, figure: str, detail: str) -> Image.Image:
    tile = Image.new("RGB", (_TILE, _TILE), ground)
    draw = ImageDraw.Draw(tile)
    half = _TILE // 2

    match random.choice(("rings", "arcs", "domes", "leaf", "sail")):
        case "rings":
            draw.circle((half, half), half * 0.8, figure)
            draw.circle((half, half), half * 0.35, detail)
        case "arcs":
            for share, colour in ((1, figure), (0.66, ground), (0.33, detail)):
                draw.circle((0, 0), _TILE * share, colour)
        case "domes":
            draw.circle((half, _TILE), half, figure)
            draw.pieslice((0, 0, _TILE, _TILE), 180, 360, detail)
        case "leaf":
            draw.rounded_rectangle((0, 0, _TILE, _TILE), half - 2, figure, corners=(True, False, True, False))
            draw.circle((half, half), half * 0.3, detail)
        case "sail":
            draw.polygon([(0, 0), (_TILE, _TILE), (0, _TILE)], figure)
            draw.circle((_TILE * 0.72, _TILE * 0.28), half * 0.3, detail)
    return tile.rotate(random.choice((0, 90, 180, 270)))


def _png(image: Image.Image) -> bytes:
    output = BytesIO()
    image.reduce(2).save(output, "PNG")
    return output.getvalue()
