"""How healthy a source is. The `*_trouble` functions read what a crawl saw, and `judge` weighs what they find.

docs/daily-run.md lists the states.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from http import HTTPStatus
from typing import Any, NamedTuple

from racecrawl.discover.survey import Survey
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.markup import parse, text_of, weight
from racecrawl.reasons import Reason
from racecrawl.scope.filters import is_login
from racecrawl.scope.rules import matches
from racecrawl.scope.urls import identity, split

# Cloudflare, River Security, Jiasule and Alibaba's firewall, and then the words that such pages show.
_CHALLENGE_CODE = re.compile(r"cf[-_]chl|\$_ts\b|__jsl_clearance|acw_sc__v2|aliyun_waf")
_CHALLENGE_WORDS = re.compile(
    r"just a moment|checking your browser|verify (?:that )?you are (?:a )?human"
    r"|人机验证|安全验证|滑动验证|请输入验证码|环境异常"
)
_INDEX = re.compile(r"/(?:(?:index|default|main)\.\w+)?$", re.IGNORECASE)
# In `weight`: a refusal with the site's menu and footer around it.
_REFUSAL_WEIGHT = 900
_READ_CHARACTERS = 200_000
_PHRASES = {each.value: each.phrase for each in HTTPStatus}
# The scheduler's other skips, such as another shard's host, say nothing against a source.
REFUSALS = ("directive", "filter", "offsite", "scheme", "suffix", "robots.txt")
_REMEDIES = {
    "tls": "If you trust the site all the same: racecrawl sources edit {id} --insecure",
    "handshake": "Tell the site's keeper, or try its http:// address: racecrawl sources edit {id} --url NEW_URL",
    "moved": "To follow it: racecrawl sources edit {id} --url NEW_URL",
    "render": "Install Chromium. If RACECRAWL_AUTO_RENDER is off, also: racecrawl sources edit {id} --render",
    "empty": "See what it yields, or try --rows-css: racecrawl sources edit {id} --preview",
}


class Trouble(NamedTuple):
    state: str
    reason: str  # a Reason, whose code is the cause and whose arguments hold the figures


Problem = tuple[str, str]  # a Trouble, or the same as a plain pair

CRAWLED_ALREADY = Trouble("moved", Reason("moved/crawled"))
UNCOVERED = Trouble("moved", Reason("moved/uncovered"))
ENDLESS_REDIRECTS = Trouble("error", Reason("download/loop"))
_CHALLENGE = Trouble("challenge", Reason("challenge"))


@dataclass(frozen=True)
class Reading:
    """What a source's page held. It stands until the page is read again."""

    rows: int
    problem: Problem | None
    may_be_empty: bool = False


class Health(NamedTuple):
    trouble: Trouble | None
    is_success: bool  # its content was read, if only at a new address
    memory: dict[str, Any]  # for the next `judge`


def judge(memory: Mapping[str, Any], failure: Problem | None, move: Problem | None, reading: Reading | None) -> Health:
    """After a `failure` no page came. There is no `reading` then, nor after a 304."""
    memory = dict(memory)
    if reading:
        memory["problem"] = reading.problem
        if reading.rows or reading.may_be_empty:
            memory["rows"] = reading.rows
        elif memory.get("rows") and (not reading.problem or reading.problem[0] == "empty"):
            memory["problem"] = ("empty", Reason("empty/emptied", count=memory["rows"]))
    fault = failure or memory.get("problem")
    if move and move[0] == "login":
        return Health(Trouble(*move), False, memory)
    worst = (move[0], Reason("moved/failed", move=move[1], why=fault[1])) if move and fault else fault or move
    return Health(Trouble(*worst) if worst else None, not fault, memory)


def standing(number: int, state: str | None, reason: str | None, is_paused: bool) -> dict[str, Any]:
    """What `status` and the desk say of a source, given its last verdict."""
    if is_paused:
        state, reason = "paused", Reason("source/paused broken", why=reason) if reason else Reason("source/paused")
    elif state is None:
        state, reason = "new", Reason("source/new")
    is_handshake = getattr(reason, "code", "").startswith("handshake/")  # which `insecure` does not mend
    advice = _REMEDIES.get("handshake" if is_handshake else state, "").format(id=number) or None
    if state == "partial":
        advice = _advice_on_shortfall(reason)
    return {"state": state, "reason": reason, "advice": advice, "broken": state not in ("ok", "new", "paused")}


def _advice_on_shortfall(reason: Any) -> Reason:
    """By its first cause."""
    reason = getattr(reason, "arguments", {}).get("first", reason)
    code, why = getattr(reason, "code", ""), getattr(getattr(reason, "arguments", {}).get("why"), "code", "")
    if code in ("partial/elsewhere", "partial/cap"):
        return Reason(code.replace("partial/", "advice/"))
    if code == "partial/notices" or why == "partial/page failed":
        return Reason("advice/notices" if code == "partial/notices" else "advice/page")
    return Reason("advice/pager")


def with_shortfall(trouble: Trouble | None, shortfall: str | None) -> Trouble | None:
    """A source is partial only where nothing worse is wrong with it."""
    if trouble and trouble.state != "partial":
        return trouble
    return Trouble("partial", shortfall) if shortfall else None


def silence(memory: Mapping[str, Any] | None, today: date) -> Reason | None:
    last, since = (memory or {}).get("quiet") or (None, None)
    return Reason("source/quiet", day=last) if since and since <= today.isoformat() else None


def skip_trouble(rule: str, detail: str) -> Trouble:
    return Trouble(rule if rule in ("robots", "unreachable", "tls", "browser") else "blocked", detail)


def move_trouble(seed: str, target: str, *, is_by_script: bool) -> Trouble | None:
    """A script's redirect that the spider follows is how many columns open, so it is no move."""
    trouble = redirect_trouble(seed, target)
    return None if trouble and is_by_script and trouble.state != "login" else trouble


def redirect_trouble(seed: str, target: str) -> Trouble | None:
    if _place(seed) == _place(target) and _keeps_query(seed, target) and _keeps_port(seed, target):
        return None
    if is_login(target) and not is_login(seed):
        return Trouble("login", Reason("login/redirect", url=target.partition("?")[0]))
    return Trouble("moved", Reason("moved", url=target))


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


def explain_status(status: int) -> Trouble:
    if phrase := _PHRASES.get(status):
        return Trouble("error", Reason("http", status=status, phrase=phrase))
    return Trouble("error", Reason("http/unnamed", status=status))


def status_trouble(status: int, html: str) -> Trouble:
    trouble = explain_status(status)
    if _is_challenge(html, _visible_text(html)):
        return _CHALLENGE
    return Trouble("login", Reason("login/status", why=trouble.reason)) if status == 401 else trouble


def count_rows(found: Survey, is_list: bool, notice_patterns: list[str]) -> int:
    listed = {row.url for row in found.rows} if is_list else set()
    rows = len(listed.union(url for url in found.links if matches(notice_patterns, url)))
    return rows or (0 if found.links else len(found.next_pages))  # an index of sitemaps


def rowless_trouble(html: str, found: Survey | None, is_list: bool, lexicon: Lexicon) -> Trouble | None:
    """For a page that gave no rows. None if it is an ordinary page, such as an article or a home page."""
    text = _visible_text(html)
    if _is_challenge(html, text):
        return _CHALLENGE
    if found and found.is_shell:
        return Trouble("render", found.problem or Reason("render"))
    is_brief = weight(text) < _REFUSAL_WEIGHT and not (found and found.is_article)
    if is_brief and (_asks_password(html) or lexicon.words("page", "login_wall").search(text)):
        return Trouble("login", Reason("login/page"))
    if found and found.problem:
        is_unmapped = getattr(found.problem, "code", None) in ("json/no list", "json/no url")
        return Trouble("empty", Reason("empty/unmapped", why=found.problem) if is_unmapped else found.problem)
    if html.lstrip().startswith(("{", "[")):
        return Trouble("empty", Reason("empty/json"))
    if is_list:
        return Trouble("empty", Reason("empty/list"))
    if found is None or not (text or found.links):
        return Trouble("empty", Reason("empty/page"))
    return None


def is_challenge(html: str) -> bool:
    return _is_challenge(html, _visible_text(html))


def _is_challenge(html: str, text: str) -> bool:
    return weight(text) < _REFUSAL_WEIGHT and bool(
        _CHALLENGE_CODE.search(html, 0, _READ_CHARACTERS)
        or (_CHALLENGE_WORDS.search(text) and not _asks_password(html))
    )


def _asks_password(html: str) -> bool:
    return parse(html[:_READ_CHARACTERS]).css_first("input[type=password i]") is not None


def _visible_text(html: str) -> str:
    tree = parse(html[:_READ_CHARACTERS])
    tree.strip_tags(["script", "style", "template"])
    return fold(text_of(tree.root, " ")).lower() if tree.root else ""
