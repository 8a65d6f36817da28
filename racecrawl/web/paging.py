"""The pages of a long list, at the desk and on the public site."""

import math

MAX_PAGE = 1_000_000
API_PAGE_SIZE, MAX_API_PAGE_SIZE = 50, 200


def last_page(total: int, size: int) -> int:
    return math.ceil(total / size) or 1


def page_of(total: int, wanted: int, size: int) -> tuple[dict[str, int], slice]:
    """For the macro `pager`, and the rows to show. A page past the end is the last, since rows may have gone."""
    page = max(min(wanted, last_page(total, size)), 1)
    return {"page": page, "total": total, "size": size}, slice((page - 1) * size, page * size)
