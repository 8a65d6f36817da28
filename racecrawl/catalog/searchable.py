"""The words by which search finds a contest. No database or clock."""

from racecrawl.extract.lexicon import fold
from racecrawl.items import Contest

# The site keeps every contest's words in memory, so a notice that holds a whole book is cut short.
SEARCHED_TEXT = 20_000


def words_of(contest: Contest) -> str:
    names = [contest.title, *(link.title for link in contest.links), *contest.organizers, contest.place]
    return fold("\n".join([*dict.fromkeys(filter(None, names)), (contest.text or "")[:SEARCHED_TEXT]]))
