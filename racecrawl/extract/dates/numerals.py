"""Numbers as dates spell them."""

_DIGITS = str.maketrans("〇○o零一二三四五六七八九两元", "000012345678921", " ")
ZH_NUMBER = r"[二三]?十[一二三四五六七八九]?|[一二三四五六七八九]"


def read_number(text: str) -> int:
    """Reads 14, 1 4, 十四, 一一四 and 一百一十四."""
    hundreds, hundred, rest = text.translate(_DIGITS).rpartition("百")
    tens, ten, units = rest.partition("十")
    below_hundred = 10 * int(tens or 1) + int(units or 0) if ten else int(tens or 0)
    return below_hundred + (100 * int(hundreds) if hundred else 0)
