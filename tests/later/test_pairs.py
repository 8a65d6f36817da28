from collections import Counter

import pytest

from racecrawl.store.database import Database
from tests.later.pairs import load, notices_of, outcome


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pairs", "more_pairs"])
def test_later_notices_find_their_calls_and_no_others(tmp_path, name):
    pairs = [(each, notices_of(each)) for each in load(name)]
    with Database(f"sqlite:///{tmp_path}/pairs.db") as database:
        counts = Counter(outcome(database, pair, notices, step) for pair, notices in pairs for step in (1, -1))
    assert counts["wrong"] == counts["own contest"] == 0
    assert counts["missed"] <= 0.1 * (counts.total() - counts["apart"])
    assert counts["matched but misread"] <= 0.1 * counts["right"]
