"""Whom to ask: a person, a telephone number, an e-mail address and a chat group, in the notice's words."""

import re
from itertools import islice

from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.search import word_search

_EACH_END = 8000  # of a long notice: it stands at the end as often as anywhere
_TRIES = 30
_GAP = 50
_LONGEST = 200
_NUMBER = (
    r"(?:\+\d{1,3}[ -]?)?(?:\(\d{2,4}\)[ -]?)?\d(?:[ .–—-]{0,3}\d(?! ?[、年月]|\.\D)){5,13}(?!\d)"
    r"(?:[ ,(]{0,2}(?:#|转|分机|ext\.?|x) ?\d{1,6})?"
)
_NUMBERS = rf"{_NUMBER}(?: ?[、,;/或 ] ?(?:[一-鿿]{{2,4}} ?)?{_NUMBER}){{0,2}}"
_NAME = r"(?:(?!联[系络]|电 ?[话子]|邮 ?[箱件]|手机|地 ?[址点]|附件|姓名|咨询|办公)[一-鿿]){1,24}"
_NAMES = rf"{_NAME}(?: ?(?:老师|同学|先生|小姐))?(?: ?[、,] ?{_NAME}(?<![一-鿿]{{5}})(?![一-鿿])){{0,3}}"
_AFTER_LABEL = {
    "person": rf" ?: ?\s?(?:{_NAMES}(?:[ ,(:]{{0,2}}{_NUMBERS})?"
    r"|(?:(?:dr|mrs?|ms|prof)\. )?[a-z'-]+(?: [a-z'-]+){1,2}(?= ?[,(\n]|$| at ))",
    "phone": rf"[^\d\n。;@]{{0,14}}?\n?{_NUMBERS}",
    "group": r"[^\d\n。;@]{0,20}?\d{5,12}(?![\d@])",
}
_ADDRESS = re.compile(r"@[a-z\d-]{1,60}(?:\.[a-z\d-]{1,60}){1,5}")
_MAILBOX = re.compile(r"(?:(?:(?:电子|联系|咨询)?(?:邮 ?[箱件]|信箱)|e-?mail) ?: ?)?[a-z\d][a-z\d._+-]{0,63}$")
_SEND_TO = re.compile(r"(?:发送?|提交|报送|投稿|寄)[至到]?(?:指定|电子)?(?:邮箱|信箱)?[ :(]*$|entries to $")
_DATE = re.compile(r"(?:19|20)\d\d[.-]\d\d?[.-]\d\d?$")

_Piece = tuple[int, int, str]  # its start, its end and its kind


def read_contact(text: str, lexicon: Lexicon) -> str | None:
    """The fullest run of such details, and the chat group wherever it stands."""
    if len(text) > 2 * _EACH_END:
        text = f"{text[:_EACH_END]}\n{text[-_EACH_END:]}"
    folded = fold(text)
    runs: list[list[_Piece]] = []
    for piece in _pieces(text, folded, lexicon):
        if not runs or piece[0] > runs[-1][-1][1] + _GAP:
            runs.append([piece])
        elif piece[0] >= runs[-1][-1][1]:
            runs[-1].append(piece)
    runs = [run for run in runs if _worth(run, folded, lexicon)]
    if not runs:
        return None
    best = max(reversed(runs), key=lambda run: _worth(run, folded, lexicon))[:5]
    if all(kind != "group" for _, _, kind in best):
        best += [piece for run in runs for piece in run if piece[2] == "group"][:1]
    quotes = list(dict.fromkeys(_quote(text[start:end]) for start, end, _ in best))
    while len(quotes) > 1 and sum(len(each) + 2 for each in quotes) > _LONGEST:
        quotes.pop()
    return ("; " if "".join(quotes).isascii() else "；").join(quotes)


def _quote(said: str) -> str:
    said = " ".join(said.split())
    return said + "）" * (said.count("（") > said.count("）")) + ")" * (said.count("(") > said.count(")"))


def _pieces(text: str, folded: str, lexicon: Lexicon) -> list[_Piece]:
    found = []
    for kind, value in _AFTER_LABEL.items():
        for match in islice(word_search(lexicon, "details", f"{kind}_labels", value).finditer(folded), _TRIES):
            said = text[match.start() : match.end()]
            is_prose = kind == "person" and said.isascii() and not said.partition(":")[2].istitle()
            if not is_prose and not _DATE.search(match[0]):
                found.append((*match.span(), kind))
    for address in islice(_ADDRESS.finditer(folded), _TRIES):
        mailbox = _MAILBOX.search(folded, max(address.start() - 80, 0), address.start())
        if mailbox and not _SEND_TO.search(folded, max(mailbox.start() - 12, 0), mailbox.start()):
            found.append((mailbox.start(), address.end(), "mail"))
    return sorted(found, key=lambda piece: (piece[0], -piece[1]))


def _worth(run: list[_Piece], folded: str, lexicon: Lexicon) -> int:
    """Nothing for an address that nobody is asked to write to, or for whom the press should ring."""
    start, kinds = run[0][0], {kind for _, _, kind in run}
    if lexicon.words("details", "not_contacts").search(folded[max(start - 12, 0) : start + 8]):
        return 0
    is_asked = bool(lexicon.words("details", "asking").search(folded[max(start - 80, 0) : run[-1][1] + 20]))
    return len(kinds) + is_asked if is_asked or kinds != {"mail"} else 0
