"""What a notice says beyond its dates: who may enter, level, fee, prize, place, registration link, contact."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from racecrawl.extract.facts.contact import read_contact
from racecrawl.extract.facts.level import read_level
from racecrawl.extract.facts.prizes import find_prize, money_after
from racecrawl.extract.facts.registration import read_registration_url
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.search import word_search

_READ = 12_000
_TRIES = 20
_LONGEST = 160  # letters; half as many Chinese characters
_NUMBERING = r"(?:\(?[\d一二三四五六七八九十]{1,2} ?[、.)](?!\d)|[-•·*●◆■])"
_AFTER_LABEL = rf"[ \]】?]*(?:[:|]|\n|为|是)\s*(?:{_NUMBERING} ?)?"
_VALUE_END = re.compile(rf"[。;\n|]|(?<=[a-z)]{{3}})\.(?: |$)| {_NUMBERING}(?=[^\x00-\x7f])| [\u4e00-\u9fff]{{2,6}}:")
_REWARD = re.compile(r"奖|prize|\bwin")
_PER = re.compile(r" ?(?:/ ?(?:[人队组件项篇]|[a-z]+)|每[人队组件]|per [a-z]+)")
_OPEN_TO = re.compile(
    r"(?:面向(?![未世])|凡(?=[^,。\n]{2,40},?[均皆都]可))(?P<zh>[^,。;:\n]{2,40}?)"
    r"(?=[,。;\n]|公开|广泛|征[集稿文件]|举[办行]|开[展放]|发[起出]|组织|[均皆都]可|的[^,。]{0,12}(?:活动|赛))"
    r"|open to (?P<en>[^.;\n]{3,160})(?![^.;\n])"
)
_HELD_AT = re.compile(
    r"(?:将|定于|拟于|拟)[^。,\n在]{0,30}在(?P<zh>[^,。;:\n在]{2,30}?)(?:隆重|正式|盛大|热[烈闹血])?(?:举行|举办|开赛|开跑|鸣枪|登场)"
    r"|(?:be held|takes? place|be hosted)(?: on [^.\n]{3,30}?)? (?:at|in) (?P<en>(?:the )?[a-z][^.,;!\n(]{2,60}?)"
    r"(?= on | from | at \d| in \d|[.,;!\n(]|$)"
)
_ERRAND = re.compile(r"报名|提交|报送|上交|领取|咨询")
_NOT_A_PLACE = re.compile(
    r"^[我本学]校$|届|\d ?[月日]|\d:\d\d|^(?:january|february|march|april|may|june|july|august|\w+ber)\b"
)


@dataclass(frozen=True)
class Details:
    """Each value is None unless the notice states it."""

    eligibility: str | None = None
    level: str | None = None
    fee: str | None = None
    prize: str | None = None
    place: str | None = None
    registration_url: str | None = None
    contact: str | None = field(default=None, kw_only=True)


def read_details(
    title: str | None, text: str, links: list[tuple[str, str]], organizers: list[str], lexicon: Lexicon
) -> Details:
    contact = read_contact(text, lexicon)
    text = text[:_READ]
    folded = fold(text)

    def quote(span: slice | None) -> str | None:
        return (_shorten(text[span]) or None) if span else None

    return Details(
        eligibility=quote(_eligibility(folded, lexicon)),
        level=read_level(fold((title or "")[:200]), folded, [fold(name) for name in organizers], lexicon),
        fee=quote(_fee(folded, lexicon)),
        prize=quote(find_prize(folded, lexicon)),
        place=quote(_place(text, folded, lexicon)),
        registration_url=read_registration_url(text, folded, links, lexicon),
        contact=contact,
    )


def _shorten(value: str) -> str:
    value = " ".join(value.split()).strip(" ,，、:：.")
    if sum(map(value.count, "(（")) != sum(map(value.count, ")）")):  # the value began or ended inside brackets
        value = " ".join(re.sub("[()（）]", " ", value).split()).replace(" ：", "：")
    longest = _LONGEST if value.isascii() else _LONGEST // 2
    if len(value) <= longest:
        return value
    cut = max(value.rfind(mark, longest // 3, longest) for mark in ",，、 ")
    return value[: cut if cut > 0 else longest].rstrip(",，") + "…"


def _labelled(folded: str, labels: str, lexicon: Lexicon) -> Iterator[slice]:
    for label in islice(word_search(lexicon, "details", labels, _AFTER_LABEL).finditer(folded), _TRIES):
        before = folded[max(label.start() - 50, 0) : label.start()]
        if label[0].startswith("地点") and (before[-1:].isalpha() or _ERRAND.search(before)):
            continue  # where to hand in, or where a photograph was taken
        if re.search(r"[a-z] $", before) and ":" not in label[0]:
            continue
        end = _VALUE_END.search(folded, label.end(), label.end() + 400)
        span = slice(label.end(), end.start() if end else label.end() + 400)
        value = folded[span].strip()
        if len(value) >= 2 and not value.endswith(":") and not lexicon.words("details", "undecided").search(value[:40]):
            yield span


def _in_prose(pattern: re.Pattern[str], folded: str) -> Iterator[slice]:
    return (slice(*match.span(match.lastgroup or 0)) for match in islice(pattern.finditer(folded), _TRIES))


def _eligibility(folded: str, lexicon: Lexicon) -> slice | None:
    entrants = lexicon.words("details", "entrants")
    labelled = list(_labelled(folded, "eligibility_labels", lexicon))
    naming_people = (span for span in chain(labelled, _in_prose(_OPEN_TO, folded)) if entrants.search(folded[span]))
    return next(chain(naming_people, (span for span in labelled if ":" not in folded[span])), None)


def _place(text: str, folded: str, lexicon: Lexicon) -> slice | None:
    # In English prose, only a capital tells "in Leeds" from "in two rounds".
    names = ((span, text[span].removeprefix("the ").strip()) for span in _in_prose(_HELD_AT, folded))
    named = (span for span, name in names if name and not name[0].islower())
    spans = chain(_labelled(folded, "place_labels", lexicon), named)
    return next((span for span in spans if not _NOT_A_PLACE.search(folded[span])), None)


def _fee(folded: str, lexicon: Lexicon) -> slice | None:
    free = word_search(lexicon, "details", "free").search(folded)
    for label in islice(word_search(lexicon, "details", "fee_labels").finditer(folded), _TRIES):
        if free and free.start() <= label.start():
            break
        money = money_after(folded, label.end(), 40)
        if money and not _REWARD.search(folded, label.end(), money.start()):
            per = _PER.match(folded, money.end())
            each = folded[max(money.start() - 2, 0) : money.start()].startswith("每")
            return slice(money.start() - 2 * each, (per or money).end())
    return slice(*free.span()) if free else None
