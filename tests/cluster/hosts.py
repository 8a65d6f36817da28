"""Sites that fall to chosen shards, and what crawls left of them."""

from collections import Counter

from racecrawl.scope.shards import Shard
from tests.support.cli import Racecrawl
from tests.support.pages import add_board, article, board, contest_title


def sites_of(make_site, number, count, how_many=1):
    hosts = [host for last in range(2, 100) if Shard(number, count).holds(host := f"127.0.0.{last}")]
    return [make_site(host) for host in hosts[:how_many]]


def entangle(ours, theirs):
    """Seed lines for two sites whose pages lead to each other, by a seed's redirect and by rows."""
    theirs.add("/moved/", board([(f"/info/{n}.htm", contest_title(n)) for n in (901, 902, 903)]))
    ours.add("/links/", board([(theirs.url(f"/shared/{n}.htm"), contest_title(n)) for n in (904, 905, 906)]))
    for number in range(901, 907):
        theirs.add(f"/{'info' if number < 904 else 'shared'}/{number}.htm", article(contest_title(number)))
    seeds = [ours.redirect("/old/", theirs.url("/moved/")), ours.url("/links/"), f"+{theirs.url('/shared/')}"]
    return [*seeds, add_board(theirs, 3, first=910)]


def fetched_twice(sites):
    counts = Counter(site.url(path) for site in sites for path in site.log if path != "/robots.txt")
    return [url for url, count in counts.items() if count > 1]


def results(racecrawl):
    notices = {url: {**each, "updated_at": None} for url, each in racecrawl.notices().items()}
    return notices, sorted(sorted(each["urls"]) for each in racecrawl.contests())


def results_alone(folder, seeds, sites):
    """Of one undisturbed process. The sites forget its requests."""
    folder.mkdir()
    alone = Racecrawl(folder)
    alone.crawl(seeds)
    for site in sites:
        site.hits.clear()
    return results(alone)
