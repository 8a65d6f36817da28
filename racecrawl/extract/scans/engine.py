"""Finds the text and the QR codes of a picture. It needs the extra `ocr`, and callers go through `workers.scans`."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from io import BytesIO
from typing import Any

import PIL.Image
import PIL.ImageOps

from racecrawl.items import Box, Image, Scan

MAX_STRIPS = 20

_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
# In pixels. Time and memory grow with the area, and smaller type than this leaves is the small print.
_SHORTEST, _LONGEST, _WIDEST_STRIP, _OVERLAP = 960, 1600, 1100, 200
_LONG = 2  # a picture that is so many times as high as wide is cut into strips
_LEGIBLE, _CLEAR = 0.6, 0.85

Found = list[tuple[Box, float]]  # each with the engine's confidence


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime", "zxingcpp")))


def scan_picture(image: Image) -> Scan:
    """Raises whatever a broken picture makes its decoder raise."""
    original = _flat(image.data)
    picture, turn = _scaled(original), 0
    found = _read(picture)
    for other in _turns_to_try(found):
        turned = _scaled(original.rotate(other, expand=True))
        again = _read(turned)
        if _merit(again) > _merit(found):
            picture, turn, found = turned, other, again
            if _is_clear(found):
                break
    boxes = [box for box, confidence in found if confidence >= _LEGIBLE]
    codes = _codes(original.rotate(turn, expand=True), picture.width)
    return Scan(image.sha256, picture.width, picture.height, turn, boxes, codes)


def load_engine() -> None:
    """Raises where the extra is broken."""
    _engine()(PIL.Image.new("RGB", (64, 64)))
    _codes(PIL.Image.new("RGB", (64, 64)), 64)


def _flat(data: bytes) -> PIL.Image.Image:
    """As a browser shows it: turned as its camera says, on white."""
    picture = PIL.Image.open(BytesIO(data))
    picture.draft("RGB", (_LONGEST, _LONGEST))
    clear = PIL.ImageOps.exif_transpose(picture).convert("RGBA")
    flat = PIL.Image.new("RGB", clear.size, "white")
    flat.paste(clear, mask=clear)
    return flat


def _scaled(picture: PIL.Image.Image) -> PIL.Image.Image:
    if picture.height > max(_LONG * picture.width, _LONGEST):
        scale = min(_WIDEST_STRIP / picture.width, 1)
    else:
        scale = min(max(*picture.size, _SHORTEST), _LONGEST) / max(picture.size)
    return picture.resize((math.ceil(picture.width * scale), math.ceil(picture.height * scale)))


def strips(height: int) -> Iterator[tuple[int, int, range]]:
    """The top and bottom of each, and the rows that are its own. A line that one cuts is whole in the next."""
    for top in range(0, max(height - _OVERLAP - 1, 1), _LONGEST - _OVERLAP)[:MAX_STRIPS]:
        bottom = height if top + _LONGEST + 1 >= height else top + _LONGEST
        yield top, bottom, range(top and top + _OVERLAP // 2, height if bottom == height else bottom - _OVERLAP // 2)


def _read(picture: PIL.Image.Image) -> Found:
    found = []
    for top, bottom, own in strips(picture.height):
        result = _engine()(picture.crop((0, top, picture.width, bottom)))
        if getattr(result, "txts", None):
            for corners, text, confidence in zip(result.boxes, result.txts, result.scores, strict=True):
                box = _box(text.strip(), corners)
                box = replace(box, top=box.top + top, bottom=box.bottom + top)
                if (box.top + box.bottom) // 2 in own:
                    found.append((box, float(confidence)))
    return found


def _box(text: str, corners: Any) -> Box:
    across, down = ([round(float(corner[axis])) for corner in corners] for axis in (0, 1))
    size = min(math.dist(corners[0], corners[1]), math.dist(corners[1], corners[2]))
    return Box(text, min(across), min(down), max(across), max(down), round(size))


def _is_upright(box: Box) -> bool:
    return box.bottom - box.top < 1.5 * (box.right - box.left)


def _turns_to_try(found: Found) -> tuple[int, ...]:
    """The engine reads a line that runs downwards as if the picture were turned by 90°."""
    if 2 * sum(not _is_upright(box) for box, _ in found) > len(found):
        return (90, 270) if _is_clear(found) else (270, 90)
    return (180,) if len(found) > 2 and not _is_clear(found) else ()


def _is_clear(found: Found) -> bool:
    return sum(confidence for _, confidence in found) >= _CLEAR * len(found)


def _merit(found: Found) -> int:
    return sum(len(box.text) for box, confidence in found if confidence >= _CLEAR and _is_upright(box))


def _codes(picture: PIL.Image.Image, width: int) -> list[Box]:
    import zxingcpp

    scale, found = width / picture.width, []
    for code in zxingcpp.read_barcodes(picture.convert("L"), zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)):
        corners = (getattr(code.position, name) for name in ("top_left", "top_right", "bottom_right", "bottom_left"))
        found.append(_box(code.text, [(each.x * scale, each.y * scale) for each in corners]))
    return found


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            **{f"{step}.model_path": str(files("rapidocr") / "models" / name) for step, name in _MODELS.items()},
            "Global.use_cls": False,
            "Global.text_score": 0.0,
            "Global.log_level": "critical",
            "Det.limit_type": "max",
            "Det.limit_side_len": 2 * _LONGEST,
            "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )
