"""URLs as browsers make them, and the key under which one article is one notice."""

import re
from functools import lru_cache
from urllib.parse import quote

from ada_url import join_url
from w3lib.url import safe_url_string

MAX_LENGTH = 2083

_PARTS = re.compile(r"([a-zA-Z][\w+.-]*)://(?:[^/?#]*@)?(\[[^\]/]*\]|[^/?#:]*)(?::(\d*))?([^?#]*)(?:\?([^#]*))?")
_DEFAULT_PORTS = {"http": "80", "https": "443"}
_SESSION = r"(?:jsessionid|phpsessid|aspsessionid\w*|sess(?:ion)?_?id|cfid|cftoken|zenid|oscsid)="
# It is a session's id on one site, and an article's on another.
_SID = re.compile(r"(?<![^?&])sid=[0-9a-z]{32}(?![^&#])", re.IGNORECASE)
_NAMED_WITHOUT_SID = re.compile(r"/view(?:topic|forum)\.php\?|[?&](?:t|a|news|article)?_?id=\d", re.IGNORECASE)
_QUERY_SESSION = re.compile(rf"(?:^|&)(?:{_SESSION})", re.IGNORECASE)
_NOISE = re.compile(
    rf"(?:utm_\w+|spm|scm|fbclid|gclid|msclkid|isappinstalled|share_token|_ga)=|from=(?:timeline|\w+message)$|{_SESSION}",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";jsessionid=[^/]*|/\(S\([0-9a-z]{24}\)\)", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_NEEDS_ESCAPING = re.compile(r"[^A-Za-z0-9/?&=._-]")
_WECHAT_HOST = "mp.weixin.qq.com"
_WECHAT_IDS = ("__biz=", "mid=", "idx=", "sn=")
# Whatever follows "portal.php/" is the debris of relative links, which Discuz ignores.
_DISCUZ = re.compile(
    r"(.*?/)(?:(?:portal|forum)\.php/(?:.*/)?)?(?:article-(\d+)-(\d+)\.html|thread-(\d+)-(\d+)-\d+\.html|(portal|forum)\.php)"
)
_DISCUZ_NOISE = re.compile(r"page=1$|(?:extra|highlight|fromuid|mobile)=")


def resolve(base: str, href: str, encoding: str = "utf-8") -> str | None:
    """The absolute URL without its fragment, or None if the link is malformed."""
    href = href.partition("#")[0].strip()
    try:
        if not href.isascii() and "?" in href:
            path, _, query = href.partition("?")
            query_encoding = "utf-8" if encoding.startswith("utf") else encoding
            href = f"{path}?{quote(query, safe='%&=+/?:;,@!$*()', encoding=query_encoding, errors='xmlcharrefreplace')}"
        url = join_url(base, href)
    except (ValueError, LookupError):
        return None
    return url if len(url) <= MAX_LENGTH else None


def is_http(url: str) -> bool:
    return url.startswith(("http://", "https://"))


@lru_cache(maxsize=4096)
def split(url: str) -> tuple[str, str, str, str, str]:
    """Scheme, host, port (with its colon, or empty if it is the default), path and query."""
    match = _PARTS.match(url)
    if not match:
        return "", "", "", url, ""
    scheme, host, port, path, query = match.groups("")
    scheme = scheme.lower()
    return scheme, host.lower(), f":{port}" if port and port != _DEFAULT_PORTS.get(scheme) else "", path or "/", query


def host_of(url: str) -> str:
    return split(url)[1]


def origin_of(url: str) -> str:
    scheme, host, port, _, _ = split(url)
    return f"{scheme}://{host}{port}"


def suffix_of(url: str) -> str:
    """The path's file suffix in lower case, such as ".zip", or ""."""
    name = split(url)[3].rpartition("/")[2].partition(";")[0].lower().replace("%2e", ".").removesuffix("%20")
    return name[name.rfind(".") :] if "." in name else ""


def with_parameters(url: str, values: dict[str, object]) -> str:
    """The other parameters keep their order and their escapes, which may be in any encoding."""
    url, mark, fragment = url.partition("#")
    page, _, query = url.partition("?")
    pairs = [(each.partition("=")[0], each) for each in query.split("&") if each]
    kept = [f"{name}={values[name]}" if name in values else pair for name, pair in pairs]
    added = [f"{name}={value}" for name, value in values.items() if name not in dict(pairs)]
    return f"{page}?{'&'.join(kept + added)}{mark}{fragment}"


def route_of(link: str) -> str | None:
    route = link.partition("#")[2]
    return route if route.startswith(("/", "!")) and route != "!" else None


def with_route(url: str, route: str) -> str:
    return f"{with_parameters(url.partition('#')[0], {'route': quote(route)})}#{quote(route, '/!?&=%')}"


def has_session_id(url: str) -> bool:
    _, _, _, path, query = split(url)
    return bool(_PATH_SESSION.search(path) or _QUERY_SESSION.search(query) or _SID.search(query))


def without_sid(url: str) -> str:
    return _SID.sub("", url)


def _fold_discuz(path: str, parameters: list[str]) -> tuple[str, list[str]]:
    """Discuz serves an article or a thread under a rewritten address and under its script's own."""
    if not (match := _DISCUZ.fullmatch(path)):
        return path, parameters
    folder, article, article_page, thread, thread_page, script = match.groups()
    if article:
        script, parameters = "portal", [*parameters, "mod=view", f"aid={article}", f"page={article_page}"]
    elif thread:
        script, parameters = "forum", [*parameters, "mod=viewthread", f"tid={thread}", f"page={thread_page}"]
    elif "mod=view" not in parameters and "mod=viewthread" not in parameters:
        return path, parameters
    return f"{folder}{script}.php", sorted(each for each in parameters if not _DISCUZ_NOISE.match(each))


@lru_cache(maxsize=4096)
def identity(url: str) -> str:
    """Without scheme, session id or tracking parameters. Case is kept, since some ids depend on it."""
    _, host, port, path, query = split(without_sid(url) if _SID.search(url) and _NAMED_WITHOUT_SID.search(url) else url)
    parameters = sorted(each for each in query.split("&") if each and not _NOISE.match(each))
    if host == _WECHAT_HOST and (path != "/s" or "sn=" in query):
        parameters = [each for each in parameters if each.startswith(_WECHAT_IDS)]
    if "article-" in path or "thread-" in path or "mod=view" in query:
        path, parameters = _fold_discuz(path, parameters)
    key = _PATH_SESSION.sub("", path) + ("?" + "&".join(parameters) if parameters else "")
    if _NEEDS_ESCAPING.search(key):  # a link and Scrapy's request for it may escape different characters
        key = _ESCAPE.sub(lambda escape: escape[0].upper(), safe_url_string(f"http://h/{key}")[9:])
    return host + port + key
