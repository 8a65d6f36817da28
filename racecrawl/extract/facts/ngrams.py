"""A text as features: its pairs of Chinese characters and its English words."""

import re

_PAIRS = re.compile(r"(?=([一-鿿]{2}))")
_CHARACTER = re.compile(r"[一-鿿]")
_ONLY_LETTERS = bytes(code if chr(code).islower() and code < 128 else ord(" ") for code in range(256))
# An English text needs this many letters to say what a Chinese one says in a character.
_LETTERS_A_CHARACTER = 3
_FEWEST = 10


def is_chinese(folded: str) -> bool:
    sample = folded[:400]
    return len(sample.encode(errors="replace")) > 1.3 * len(sample)


def opening(folded: str, characters: int) -> str:
    """As much as that many Chinese characters say."""
    return folded[: characters if is_chinese(folded) else characters * _LETTERS_A_CHARACTER]


def words_of(folded: str) -> set[str]:
    latin = folded.encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split()
    return set(latin) if folded.isascii() else {*latin, *_PAIRS.findall(folded)}


def title_words(folded: str) -> set[str]:
    """Also its single characters, and its end, where a Chinese title says what the thing is."""
    characters = _CHARACTER.findall(folded)
    return words_of(folded).union(characters, [f"…{''.join(characters[-2:])}"] if characters else ())


def weighed(words: set[str], weight: float, place: str = "") -> dict[str, float]:
    """Together they weigh about the same, however many they are."""
    return dict.fromkeys(map(place.__add__, words) if place else words, weight / (len(words) + _FEWEST) ** 0.5)
