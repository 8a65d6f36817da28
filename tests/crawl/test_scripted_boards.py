"""Boards that are paged by a script or a postback, or shown in a frame, read without a browser."""

import contextlib
import json

import pytest

from tests.support.boards import BOARDS, add_postback_board
from tests.support.cli import Racecrawl
from tests.support.sites import Site

# The grid passes two of its groups of ten pages.
SIZES = dict.fromkeys(BOARDS, (6, 2)) | {add_postback_board: (23, 1)}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The addresses of each board's notices and its state, at first and after three more have come."""
    racecrawl, results = Racecrawl(tmp_path_factory.mktemp("boards")), []
    with contextlib.ExitStack() as stack:
        sites = {add: stack.enter_context(contextlib.closing(Site())) for add in BOARDS}
        for more in (0, 3):
            seeds = {add: add(site, SIZES[add][0] + more, SIZES[add][1]) for add, site in sites.items()}
            (racecrawl.folder / "seeds.txt").write_text("\n".join(seeds.values()))
            racecrawl.crawl("seeds.txt")
            notices = racecrawl.notices()
            states = {each["source"]: each["state"] for each in json.loads(racecrawl("status", "--json").stdout)}
            paths = {
                add: {url.removeprefix(sites[add].origin) for url, each in notices.items() if each["source"] == seed}
                for add, seed in seeds.items()
            }
            results.append((more, {add: (paths[add], states[seed]) for add, seed in seeds.items()}))
    return results


@pytest.mark.parametrize("add", BOARDS)
def test_every_notice_is_read_and_the_source_is_ok(runs, add):
    for more, boards in runs:
        assert boards[add] == ({f"/info/{n + 1}.htm" for n in range(SIZES[add][0] + more)}, "ok")
