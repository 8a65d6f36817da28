"""The link through which people enter."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from racecrawl.extract.lexicon import Lexicon, fold

_URL = re.compile(r"(?:https?://|www\.(?<![a-z0-9.@/]www\.))[a-z0-9][a-z0-9._~:/?#@!$&*+=%-]{3,500}")
_FILE = re.compile(r"\.(?:docx?|xlsx?|pptx?|pdf|wps|odt|zip|rar|7z|jpe?g|png|gif)(?![a-z])")
_CLAUSE_END = re.compile(r"[。;!?]|[a-z]\. |://")
_MOST = 200


def read_registration_url(text: str, folded: str, links: list[tuple[str, str]], lexicon: Lexicon) -> str | None:
    cue, against = lexicon.words("details", "registration"), lexicon.words("details", "not_registration")
    service = lexicon.words("details", "form_services")
    best, best_score = None, 0
    for url, near, around in _candidates(text, folded, links):
        score = 2 * bool(cue.search(near)) + bool(cue.search(around))
        score += bool((score or "form" in around) and service.search(url.lower()))
        if score > best_score and _is_page(url) and not _FILE.search(near) and not against.search(near):
            best, best_score = url, score
    return best


def _candidates(text: str, folded: str, links: list[tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    """Each URL, the words that name it, and the words around it."""
    for name, url in links[:_MOST]:
        name = fold(name).strip()
        at = folded.find(name) if name else -1
        if len(name) <= 30:  # longer ones are other notices' headlines
            yield url, name, _before(folded, at) if at >= 0 else ""
    for _, match in zip(range(_MOST), _URL.finditer(folded), strict=False):
        url = text[match.start() : match.end()].rstrip(".:!?：！？．")
        before, after = _before(folded, match.start()), re.split(r"[。;,\n]|\. |http", folded[match.end() :][:30])[0]
        url = url if url.isascii() else fold(url)
        near = before.rpartition(",")[2][-20:]
        yield url if "://" in url else f"http://{url}", near, f"{before} {after}"


def _before(folded: str, position: int) -> str:
    return _CLAUSE_END.split(folded[max(position - 60, 0) : position])[-1].rstrip().rpartition("\n")[2]


def _is_page(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and not _FILE.search(url.lower())
