"""The hosts (主办) that a notice names, under a label or in a sentence."""

import re

from racecrawl.extract.lexicon import Lexicon

_READ = 20_000
_MOST = 30
_NUMBERING = r"\(?[\d一二三四五六七八九十]{1,2} ?[、.)]"
_SECTION = re.compile(rf"(?:^|\s){_NUMBERING}|[。:]")
_ITEM_NUMBER = re.compile(r"\(?\d{1,2}[、.)] ?")
_SEPARATOR = re.compile(r"[、,;/|\n]|(?<=[^\x00-\x7f]) +(?=[^\x00-\x7f])")
_CONJUNCTION = re.compile(r"以及|联合(?![会国])|携手|会同|协同|[和与及暨]")
# 由 A、B 主办, or, at the start of a clause, A 与 B 共同主办.
_VERB = re.compile(
    r"(?:联合|共同|合作)?(?:发起并|发起和)?主 ?办(?![单方机者部:])"
    r"|(?:联合|共同)(?:举办|发起|举行|组织|开展)|(?:举办|发起)(?=[的,。])"
)
_LEAD_IN = re.compile(
    r"^.*(?:(?<![自理缘])由|是|[^\d]\d{1,2} ?日|[。;!?:\n“”《》「」]|(?:指导|支持|承办|协办)下?[,、])", re.S
)
_TRAILING = re.compile(r"(?:等.{0,8}|将|拟|决定|所|负责|今年|再次|首次|联合|共同)+$")
_EN_VERB = re.compile(r"(?:organi[sz]ed|hosted|presented|run|brought to you|put on) (?:jointly )?by:?\s+(?:the )?")
_EN_NAME = re.compile(r"[A-Z][\w'’.&-]*(?:(?: (?:of|for|the|de|&|in|at|on)){0,2} [A-Z][\w'’&-]*)*")
_EN_AND = re.compile(r"(?:,? and |, | & )(?:the )?")


def read_organizers(text: str, folded: str, lexicon: Lexicon) -> list[str]:
    folded = folded[:_READ]
    names = (
        _labelled(text, folded, lexicon) or _in_chinese_prose(text, folded, lexicon) or _in_english_prose(text, folded)
    )
    return list(dict.fromkeys(names))[:_MOST]


def _labelled(text: str, folded: str, lexicon: Lexicon) -> list[str]:
    labels = lexicon.words("organizers", "labels", r"{}(?:[ \]】]*[:|]\s*|[ \]】]*\n|(?<=单位)\s*(?:为|是)?)")
    for label in labels.finditer(folded):
        lead = folded[max(label.start() - 1, 0) : label.start()]
        if ":" not in label[0] and lead.isalpha():
            continue  # 由主办单位负责…
        span = folded[label.end() : label.end() + 600]
        ends = [match.start() for match in (lexicon.words("organizers", "other_labels").search(span),) if match]
        names: list[str] = []
        position = label.end()
        for line in span[: min(ends, default=len(span))].split("\n"):
            number = _ITEM_NUMBER.match(line) if not names or line[:2] != line[:2].strip("(0123456789") else None
            start = number.end() if number else 0
            stop = _SECTION.search(line, start)
            part = slice(position + start, position + (stop.start() if stop else len(line)))
            found = _split(text[part], folded[part], lexicon)
            if (names and not all(_is_body(each, lexicon) for _, each in found)) or (stop and stop[0] == ":" and names):
                break
            names += [name for name, _ in found]
            position += len(line) + 1
            if stop:
                break
        if names and (":" in label[0] or _is_body(folded[label.end() :][: len(names[0])], lexicon) or "\n" in label[0]):
            return names
    return []


def _in_chinese_prose(text: str, folded: str, lexicon: Lexicon) -> list[str]:
    for verb in _VERB.finditer(folded):
        start = max(verb.start() - 250, 0)
        lead_in = _LEAD_IN.match(folded, start, verb.start()) or _LEAD_IN.match(folded[start : verb.start()])
        start = (lead_in.end() + (start if lead_in.pos == 0 else 0)) if lead_in else start
        is_introduced = folded[start - 1 : start] == "由"
        if not is_introduced:
            if "主" not in verb[0] and verb[0][:2] not in ("联合", "共同"):
                continue
            start = max(folded.rfind(",", start, verb.start() - 1) + 1, start)
        found = _split(text[start : verb.start()], folded[start : verb.start()], lexicon)
        if found and ((is_introduced and "主" in verb[0]) or all(_is_body(each, lexicon) for _, each in found)):
            return [name for name, _ in found]
    return []


def _in_english_prose(text: str, folded: str) -> list[str]:
    names: list[str] = []
    if verb := _EN_VERB.search(folded):
        position = verb.end()
        while name := _EN_NAME.match(text, position, position + 200):
            names.append(name[0].rstrip("."))
            if len(names) == _MOST or not (joint := _EN_AND.match(text, name.end())):
                break
            position = joint.end()
    return names


def _is_body(folded_name: str, lexicon: Lexicon) -> bool:
    is_prose = re.search(r"的|[本该此为请须]|\d{2}", folded_name.replace("本科", "").replace("日本", ""))
    return not is_prose and bool(lexicon.words("organizers", "endings", r"{}(?:\([^()]*\))?$").search(folded_name))


def _split(text: str, folded: str, lexicon: Lexicon) -> list[tuple[str, str]]:
    """Each name, and its folded form. 和 parts two names only after the end of one: it also stands within names."""
    cuts = [match.span() for match in _SEPARATOR.finditer(folded) if not _in_brackets(folded, match.start())]
    ending = lexicon.words("organizers", "endings", r"{}\)?$")
    cuts += [match.span() for match in _CONJUNCTION.finditer(folded) if ending.search(folded[: match.start()][-8:])]
    names, start = [], 0
    for cut, resume in [*sorted(cuts), (len(folded), 0)]:
        piece = _TRAILING.sub("", folded[start:cut].rstrip(" .("))
        offset = len(piece) - len(piece.lstrip(" -•·"))
        if 2 <= len(piece) - offset <= (80 if piece.isascii() else 40):
            names.append((text[start + offset : start + len(piece)], piece[offset:]))
        start = max(start, resume)
    return names


def _in_brackets(folded: str, position: int) -> bool:
    return folded.rfind("(", 0, position) > folded.rfind(")", 0, position) and ")" in folded[position:]
