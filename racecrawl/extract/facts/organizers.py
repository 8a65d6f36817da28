"""The hosts (主办) that a notice names, under a label or in a sentence, or else its signer."""

import re
from itertools import islice, takewhile

from racecrawl.extract.facts.names import is_body, split_names
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.search import word_search

_READ = 20_000
_OPENING = 1200
_MOST = 30
_TRIES = 20
_NUMBERING = r"\(?[\d一二三四五六七八九十]{1,2} ?[、.)]"
_SECTION = re.compile(rf"(?:^|\s){_NUMBERING}|[。:]")
_LABEL_BEGINS = re.compile(r"(?<=\S\s)[一-鿿]{1,2}\Z")
_ITEM_NUMBER = re.compile(r"\(?\d{1,2}[、.)] ?")
_HOSTS = re.compile(r"主 ?办(?![单方机者部权:]|国|城市)")
_JOINTLY = "(?:规划)?(?:举办|发起|举行|组织|开展|办理|推出)"
_HOLDS_JOINTLY = re.compile(f"联合{_JOINTLY}|共同{_JOINTLY}|举办(?=[的,。])|发起(?=[的,。])")
# X 决定举办…赛: the clause's subject holds the contest.
_HOLDS = re.compile(r"(?:举办|开展|办理|推出|首办|发起|启动)(?=[^。\n]{0,60}?(?:赛|征[集文件稿选]|评选|马拉松|奖))")
_BEFORE_VERB = re.compile(
    r"(?:研究)?决定|面向|[将拟特现]|定于|于|自|即日起|正式|(?<!华)为|今年|首[度次]|再[度次]|持续|每年|\d+ ?[年月]|今\("
)
_LEAD_IN = re.compile(
    r".*(?:(?<![自理缘])由|是|参加|\d ?\)?日|组成的"
    r"|组织(?:单位|机构) |[。;!?:\n“”「」]|(?:指导|支持|承办|协办|表示|指出)下?[,、]|转知[】 -]?)",
    re.S,
)
_LOCAL_ROUND = re.compile(r"(?:[校省市]赛|选拔赛|赛区)由$")  # its hosts stand beside those of the whole contest
_THIS_CONTEST = re.compile(r"[本此][次届][^,。;]{0,16}由$")  # one named before it is the contest that it leads to
_COUNTED = re.compile(r"[\d两二三四五六七八九十多]{1,3} ?[所家个]")
_NEW_CLAUSE = re.compile(r",(?!以及)")
_FORWARDED = re.compile(r"(?:转[知发]|函转|检送)[】\] :-]*(?:有关)?([^「“《\n\d]{3,30}?)(?:举办|办理|关于|[「“《\d])")

_CALLED_HOST = re.compile(
    r",?(?:是|作为)(?:本[次届]|此次)?[一-鿿]{0,2}[赛动事]的?(?:主办|发起)(?:方|单位)"
    r"|主办(?:方|单位)(?:之一)?([一-鿿]{3,25}?)(?:相关|有关)?(?:负责人|表示|介绍)"
)
_RELAYS = re.compile("转[知发]|参加")
_SIGNATURE = re.compile(
    r"\n *([一-鿿]{3,30})(?:\s*\Z|\s+[\d〇○零一二三四五六七八九 ]{3,8}年[^\n日]{3,12}日 *(?:\n|\Z))"
)

_WORD = r"(?:(?:St|Dr|Mt|U\.S|U\.K)\.|[A-Z][\w'’&-]*(?:\.\w+)*)"
_EN_NAME = re.compile(rf"{_WORD}(?:(?: (?:of|for|the|de|&)){{0,2}} {_WORD}){{0,11}}")
_EN_PAIR = re.compile(rf"(?:Department|School|Faculty|College|Institute|Ministry|Office) of .*(?<! of) and {_WORD}$")
_EN_AND = re.compile(r"(?: \([^()]{1,20}\))?(?:,? and |, | & | (?:together|jointly) with )(?:the )?")
_EN_BY = re.compile(
    r"(?:organi[sz]ed|hosted|presented|run(?<!\wrun)|brought to you|put on|launched)"
    r" (?:jointly |annually |this [a-z]+ )?by:?\s+(?:the )?"
)
_EN_HOLDS = re.compile(
    r" (?:presents|hosts|hosted its|organi[sz]es|invites|announces|launches"
    r"|(?:accepts|is accepting) (?:submissions|entries)"
    r"|(?:is|are|will be) (?:hosting|organi[sz]ing|holding|running|launching)|will (?:host|hold|organi[sz]e)"
    r"|ha(?:s|ve) (?:launched|announced|issued an?(?: [a-z]+)? challenge)"
    r"|(?:is|are) (?:proud|pleased|excited|delighted|thrilled) to (?:announce|present|host|launch|invite|be hosting))\b"
)
_EN_OPENER = re.compile(r"(?:In|On|Today|Last|Next|Now|Recently)\b")
_EN_NOT_NAME = re.compile(
    r"(?:we|it|i|he|she|they|this|that|who|you|our|each|every|the|if|please|for|in|on|all|a|an)$"
    r"|(?:this|our|each|every) |.*\b(?:contest|competition|challenge|hackathon|award|prize|github|wordpress)s?\b"
)


def read_organizers(text: str, folded: str, lexicon: Lexicon) -> list[str]:
    """The first line is the title. The surest wording is tried first."""
    whole, folded = folded, folded[:_READ]
    names = (
        _labelled(text, folded, lexicon)
        or _before_verb(_HOSTS, text, folded, lexicon)
        or _before_verb(_HOLDS_JOINTLY, text, folded, lexicon)
        or _after_by(text, folded)
        or _called_host(text, folded, lexicon)
        or _chinese_subject(text, folded[:_OPENING], lexicon)
        or _english_subject(text, folded[: 3 * _OPENING])
        or _signer(text, whole, lexicon)
    )
    return list(dict.fromkeys(names))[:_MOST]


def _labelled(text: str, folded: str, lexicon: Lexicon) -> list[str]:
    labels = word_search(lexicon, "organizers", "labels", r"(?:[ \]】]*[:|]\s*|[ \]】]*\n\s*|(?<=单位)\s*(?:为|是)?)")
    for label in islice(labels.finditer(folded), _TRIES):
        lead = folded[max(label.start() - 2, 0) : label.start()]
        if ":" not in label[0] and lead.rstrip(" ")[-1:].isalpha() and lead not in ("联合", "共同"):
            continue  # 由主办单位负责…
        if label[0].isascii():
            names = _english_list(text, label.end(), lexicon)
        else:
            found = _chinese_list(text, folded, label.end(), lexicon)
            if ":" not in label[0] and "\n" not in label[0]:  # a sentence, which goes on after the names
                found = list(takewhile(lambda each: is_body(each[1], lexicon), found))
            names = [name for name, _ in found]
        if names:
            return names + (_joint_hosts(text, folded, label.end(), lexicon) if not label[0].isascii() else [])
    return []


def _joint_hosts(text: str, folded: str, start: int, lexicon: Lexicon) -> list[str]:
    label = re.compile(r"(?:联合|共同)主办(?:单位|方)? ?:\s*").search(folded, start, start + 300)
    return [name for name, _ in _chinese_list(text, folded, label.end(), lexicon)] if label else []


def _chinese_list(text: str, folded: str, position: int, lexicon: Lexicon) -> list[tuple[str, str]]:
    span = folded[position : position + 600]
    end = lexicon.words("organizers", "other_labels").search(span)
    if end and (word := _LABEL_BEGINS.search(span, 0, end.start())):
        end = word
    names: list[tuple[str, str]] = []
    for line in span[: end.start() if end else None].split("\n"):
        start = number.end() if (number := _ITEM_NUMBER.match(line)) else 0
        stop = _SECTION.search(line, start)
        part = slice(position + start, position + (stop.start() if stop else len(line)))
        found = split_names(text[part], folded[part], lexicon)
        if stop and stop[0] == ":" and len(found) > 1 and not names:
            found.pop()  # the next label
        if names and (not all(is_body(each, lexicon) for _, each in found) or (stop and stop[0] == ":")):
            break
        names += found
        position += len(line) + 1
        if stop:
            break
    return names


def _clause_start(folded: str, end: int) -> int:
    start = max(end - 250, 0)
    return lead_in.end() if (lead_in := _LEAD_IN.match(folded, start, end)) else start


def _before_verb(verbs: re.Pattern[str], text: str, folded: str, lexicon: Lexicon) -> list[str]:
    """由 A、B 主办 or, at the start of a clause, A 与 B 共同举办."""
    names: list[str] = []
    has_own = False
    for verb in islice(verbs.finditer(folded), _TRIES):
        start = _clause_start(folded, verb.start())
        is_local = _LOCAL_ROUND.search(folded, max(start - 12, 0), start)
        is_own = not (has_own or is_local) and _THIS_CONTEST.search(folded, max(start - 20, 0), start)
        if names and not (is_local or is_own):
            continue
        is_introduced = folded[start - 1 : start] == "由"
        if not is_introduced:
            if verb[0] in ("举办", "发起"):
                continue
            commas = [comma.end() for comma in _NEW_CLAUSE.finditer(folded, start, verb.start() - 1)]
            start = max(commas, default=start)
        found = split_names(text[start : verb.start()], folded[start : verb.start()], lexicon, is_prose=True)
        found = [each for each in found if not _COUNTED.match(each[1])]
        if found and ((is_introduced and verbs is _HOSTS) or all(is_body(each, lexicon) for _, each in found)):
            names = ([] if is_own else names) + [name for name, _ in found]
            has_own |= bool(is_own)
    return names


def _called_host(text: str, folded: str, lexicon: Lexicon) -> list[str]:
    """A 是本次大赛的主办方, or 主办方 A 表示."""
    for said in islice(_CALLED_HOST.finditer(folded), _TRIES) if "主办" in folded or "发起" in folded else ():
        start = max(_clause_start(folded, said.start()), *(folded.rfind(mark, 0, said.start()) + 1 for mark in ",的"))
        span = slice(*said.span(1)) if said[1] else slice(start, said.start())
        found = split_names(text[span], folded[span], lexicon, is_prose=True)
        if found and all(len(each) > 2 and is_body(each, lexicon) for _, each in found):
            return [name for name, _ in found]
    return []


def _signer(text: str, folded: str, lexicon: Lexicon) -> list[str]:
    """The one body that signs on a line of its own, unless it only passes on another's call."""
    if _RELAYS.search(folded.partition("\n")[0]):
        return []
    start = max(len(folded) - _OPENING, 0)
    for line in _SIGNATURE.finditer(folded, start):
        above = folded[start : line.start()].rstrip().rpartition("\n")[2].strip()
        found = split_names(text[slice(*line.span(1))], line[1], lexicon, is_prose=True)
        is_listed = above.endswith((":", "单位")) or is_body(above, lexicon)
        if len(found) == 1 and is_body(found[0][1], lexicon) and not is_listed:
            return [found[0][0]]
    return []


def _chinese_subject(text: str, folded: str, lexicon: Lexicon) -> list[str]:
    clauses = []
    for verb in islice(_HOLDS.finditer(folded), _TRIES):
        start = max(folded.rfind(mark, 0, verb.start()) for mark in ",。;:!\n】") + 1
        if start == verb.start() and folded[start - 1 : start] == ",":  # X 为…，推出…
            start = max(folded.rfind(mark, 0, start - 1) for mark in ",。;:!\n】") + 1
        adverb = _BEFORE_VERB.search(folded, start, verb.start())
        clauses.append(slice(start, adverb.start() if adverb else verb.start()))
    if forwarded := _FORWARDED.search(folded.partition("\n")[0]):
        clauses.insert(0, slice(*forwarded.span(1)))
    for clause in clauses:
        found = split_names(text[clause], folded[clause], lexicon) if "关于" not in folded[clause] else []
        if found and all(len(each) > 2 and is_body(each, lexicon) for _, each in found):
            return [name for name, _ in found]
    return []


def _english_names(text: str, position: int) -> tuple[list[str], int]:
    """Capitalised names joined by commas and "and", and where they end."""
    names: list[str] = []
    end = position
    while len(names) < _MOST and (name := _EN_NAME.match(text, position, position + 200)):
        if names and _EN_PAIR.search(joined := names[-1] + text[end : name.end()]):
            names[-1] = joined  # Department of Arts and Culture
        else:
            names.append(name[0])
        end = name.end()
        if not (joint := _EN_AND.match(text, end)):
            break
        position = joint.end()
    return [name for name in names if not _EN_NOT_NAME.match(name.lower())], end


def _english_list(text: str, position: int, lexicon: Lexicon) -> list[str]:
    """One host a line. Where people are listed, the bodies beside them are only their employers."""
    bodies = lexicon.words("organizers", "english_bodies")
    lines = [line.strip(" -•*") for line in text[position : position + 1500].split("\n") if line.strip()]
    first, end = _english_names(lines[0].removeprefix("the "), 0) if lines else ([], 0)
    if not first or len(lines[0]) - end > 60:
        return []
    if text[position - 1] != "\n" or bodies.search(first[0].lower()):
        return first
    people = []
    for line in lines:
        name = re.split(r" ?[,(|]| [–-] ", line)[0]
        if _EN_NAME.fullmatch(name) and bodies.search(name.lower()):
            continue
        if not _EN_NAME.fullmatch(name) or not 2 <= len(name.split()) <= 4:
            break
        people.append(name)
    return people


def _after_by(text: str, folded: str) -> list[str]:
    if " by" not in folded:
        return []
    found = (_english_names(text, verb.end())[0] for verb in islice(_EN_BY.finditer(folded), _TRIES))
    return next(filter(None, found), [])


def _english_subject(text: str, folded: str) -> list[str]:
    for verb in islice(_EN_HOLDS.finditer(folded), _TRIES):
        for name in _EN_NAME.finditer(text, max(verb.start() - 120, 0), verb.start()):
            if _EN_OPENER.match(name[0]):
                continue
            names, end = _english_names(text[: verb.start()], name.start())
            if names and re.fullmatch(r"(?: \([^()]*\))?", text[end : verb.start()]):
                return names
    return []
