"""How news sites address their articles."""

import re

_ARTICLE = re.compile(
    r"""
      sohu\.com/a/\d+_\d+                                    # Sohu today
    | /(?:19|20)\d{6}/n\d+\.s?html                           # Sohu of old
    | /(?:19|20)\d\d[/-]?[01]\d[/-]?[0-3]\d/(?!index|list|page/|node_)[^?]*[\w-]  # a day, then a name
    | /(?:19|20)\d\d[/-]?[01]\d/(?!index|list|page/|[0-3]\d(?:/|$))[\w%-]{3}      # a month, then a name
    | /art/(?:19|20)\d\d/\d\d?/\d\d?/art_                    # Hanweb
    | /t(?:19|20)\d{6}_\d+\.s?html?                          # TRS
    """,
    re.VERBOSE,
)


def is_article_url(url: str) -> bool:
    return bool(_ARTICLE.search(url.partition("?")[0]))
