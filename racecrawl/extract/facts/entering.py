"""How to enter, in the notice's words."""

import re

from racecrawl.extract.lexicon import Lexicon, fold

_READ = 20_000
_LONGEST = 400
_MAX_LINES = 6
_NUMBERING = r"(?:[一二三四五六七八九十]{1,2}[、.]|\([一二三四五六七八九十]{1,2}\)|(?:\( ?)?\d{1,2} ?[、.)](?!\d))"
# Some editors put a whole notice on one line.
_RUN_ON = re.compile(rf"(?<=[^\s\x00-\x7f]) (?={_NUMBERING} ?[一-鿿]|[一-鿿]{{4}}:)")
_NEXT_SECTION = re.compile(r"(?:(?<=[。;!):])|(?<=[!-~] ))(?=[一二三四五六七八九十]{1,2}、(?![二三四五六])[一-鿿])")
_HEADING = rf"(?m)^[^\w\n(]*(?P<number>{_NUMBERING})? ?{{}}(?:[ 】\]*?]*(?::|$)|(?(number) |(?!)))"
_NUMBERED = re.compile(rf" *({_NUMBERING})")
_OTHER_HEADING = re.compile(r" *(?:[一二三四五六七八九十]{1,2}[、.]|#|【|附件)")
_LABEL = re.compile(r"[^\s:,。]{2,8}:")
_SENTENCE_END = re.compile(r"[。!\n]|\.(?= )")


def read_how_to_enter(text: str, lexicon: Lexicon) -> str | None:
    """The start of the section about it, or else the first sentence that tells it."""
    text = _in_lines(text[:_READ])
    folded = fold(text)
    headings = lexicon.words("details", "entering_labels", _HEADING).finditer(folded)
    # 参赛方式 is as often about teams or single entrants as about entering.
    sections = [_section(text, each) for each in sorted(headings, key=lambda each: "报名" not in each[0])]
    telling = [each for each in sections if lexicon.words("details", "registration").search(fold(each))]
    if section := next(filter(None, telling or sections), None):
        return _shortened(section)
    if not (cue := lexicon.words("details", "entering_sentences").search(folded)):
        return None
    start = max((each.end() for each in _SENTENCE_END.finditer(folded, 0, cue.start())), default=0)
    end = _SENTENCE_END.search(folded, cue.end())
    return _shortened(text[start : end.end() if end else len(folded)].strip())


def _in_lines(text: str) -> str:
    characters = list(text)
    for space in _RUN_ON.finditer(fold(text)):
        characters[space.start()] = "\n"
    for section in _NEXT_SECTION.finditer(fold(text)):
        characters[section.start() - 1] += "\n"
    return "".join(characters)


def _section(text: str, heading: re.Match[str]) -> str:
    rest, *following = text[heading.end() : heading.end() + 4 * _LONGEST].split("\n")
    lines = [rest.strip()] if rest.strip() else []
    for line in filter(None, map(str.strip, following)):
        folded = fold(line)
        number = _NUMBERED.match(folded)
        is_sibling = number and heading["number"] and _style(number[1]) == _style(heading["number"])
        is_next_label = rest.strip() and not number and _LABEL.match(folded)
        is_bare_heading = lines and line.isascii() and len(line) < 40 and line[-1].isalpha() and "/" not in line
        if is_sibling or is_next_label or is_bare_heading or _OTHER_HEADING.match(folded):
            break
        lines.append(line)
    return "\n".join(lines[:_MAX_LINES])


def _style(number: str) -> str:
    return re.sub(r"[一-鿿]+", "一", re.sub(r"\d+", "1", number)).replace(" ", "")


def _shortened(words: str) -> str:
    """At the end of a sentence where there is one, so that no address is cut in two."""
    if len(words) <= _LONGEST:
        return words
    end = max((each.end() for each in _SENTENCE_END.finditer(fold(words), 0, _LONGEST)), default=_LONGEST)
    return words[:end].rstrip() + "…"
