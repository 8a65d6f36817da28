"""Text from files that people save, in whatever encoding their program chose."""

from pathlib import Path

from charset_normalizer import from_bytes

from racecrawl.items import InputError
from racecrawl.reasons import Reason

# Left to choose among every encoding, the detector takes a few Chinese words for Korean or Cyrillic.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "big5", "cp1252"]
_SURE = ["utf-8", "gb18030", "big5hkscs"]  # where chardet's answer is taken


def decode(data: bytes, name: str) -> str:
    matches = (from_bytes(data, cp_isolation=each, threshold=0.6).best() for each in _candidates(data))
    match = next((each for each in matches if each is not None), None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(Reason("file/not text", file=name))
    return text.lstrip("\ufeff")


def _candidates(data: bytes) -> list[list[str]]:
    """In a word or two, only chardet tells GBK from Big5. But it rejects GBK's rarer characters."""
    if data.isascii():
        return [_ENCODINGS]
    from chardet import detect  # slow to import

    found = detect(data, include_encodings=["utf-16", "cp1252", *_SURE], compat_names=False)["encoding"]
    return [[found], _ENCODINGS] if found in _SURE else [_ENCODINGS]


def read_file(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is larger than {max_bytes >> 20} MiB. Split it.")
    return data
