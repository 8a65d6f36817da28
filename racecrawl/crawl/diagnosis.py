"""Tells from a source's own page what is wrong with the source."""

import re

from racecrawl.crawl.failures import Trouble, explain_status
from racecrawl.discover import Survey
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.markup import parse, text_of, weight
from racecrawl.scope.filters import is_login
from racecrawl.scope.urls import identity, split

# Cloudflare, River Security, Jiasule and Alibaba's firewall, and then the words that such pages show.
_CHALLENGE_CODE = re.compile(r"cf[-_]chl|\$_ts\b|__jsl_clearance|acw_sc__v2|aliyun_waf")
_CHALLENGE_WORDS = re.compile(
    r"just a moment|checking your browser|verify (?:that )?you are (?:a )?human"
    r"|人机验证|安全验证|滑动验证|请输入验证码|环境异常"
)
_CHALLENGE = Trouble("challenge", "the site shows a challenge page, which keeps crawlers out")
_INDEX = re.compile(r"/(?:(?:index|default|main)\.\w+)?$", re.IGNORECASE)
# In `weight`: a refusal with the site's menu and footer around it.
_WALL = 900
_READ_CHARACTERS = 200_000


def redirect_trouble(seed: str, target: str) -> Trouble | None:
    if _place(seed) == _place(target) and _keeps_query(seed, target) and _keeps_port(seed, target):
        return None
    if is_login(target) and not is_login(seed):
        return Trouble("login", f"it redirects to a login page, {target.partition('?')[0]}")
    return Trouble("moved", f"it has moved to {target}")


def _place(url: str) -> str:
    """The same with and without https, www, a last slash or an index file."""
    _, host, _, path, _ = split(url)
    return _INDEX.sub("", identity(f"http://{host.removeprefix('www.')}{path}"))


def _keeps_query(seed: str, target: str) -> bool:
    before, after = (set(identity(url).partition("?")[2].split("&")) - {""} for url in (seed, target))
    return before <= after


def _keeps_port(seed: str, target: str) -> bool:
    (scheme, _, port, _, _), (new_scheme, _, new_port, _, _) = split(seed), split(target)
    return port == new_port or scheme != new_scheme


def status_trouble(status: int, html: str) -> Trouble:
    trouble = explain_status(status)
    if _is_challenge(html, _visible_text(html)):
        return _CHALLENGE
    return Trouble("login", f"it asks for a login: {trouble.reason}") if status == 401 else trouble


def rowless_trouble(html: str, found: Survey | None, is_list: bool, lexicon: Lexicon) -> Trouble | None:
    """For a page that gave no rows. None if it is an ordinary page, such as an article or a home page."""
    text = _visible_text(html)
    if _is_challenge(html, text):
        return _CHALLENGE
    if found and found.is_shell:
        return Trouble("render", "the page is empty until its scripts have run, so it needs rendering")
    is_brief = weight(text) < _WALL and not (found and found.is_article)
    if is_brief and (_asks_password(html) or lexicon.words("page", "login_wall").search(text)):
        return Trouble("login", "the page asks for a login, or opens only on campus")
    if found and found.problem:
        return Trouble("empty", found.problem + (" (see json_fields)" if "Map `" in found.problem else ""))
    if html.lstrip().startswith(("{", "[")):
        return Trouble("empty", "it is JSON in which no rows were found; json_fields can say where they are")
    if is_list:
        return Trouble("empty", "its list has no rows")
    if found is None or not (text or found.links):
        return Trouble("empty", "it is empty, or is neither a page nor a feed")
    return None


def _is_challenge(html: str, text: str) -> bool:
    return weight(text) < _WALL and bool(
        _CHALLENGE_CODE.search(html, 0, _READ_CHARACTERS)
        or (_CHALLENGE_WORDS.search(text) and not _asks_password(html))
    )


def _asks_password(html: str) -> bool:
    return parse(html[:_READ_CHARACTERS]).css_first("input[type=password i]") is not None


def _visible_text(html: str) -> str:
    tree = parse(html[:_READ_CHARACTERS])
    tree.strip_tags(["script", "style", "template"])
    return fold(text_of(tree.root, " ")).lower() if tree.root else ""
